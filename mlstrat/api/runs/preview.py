"""What an import would give, before anything is stored."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from mlstrat.api.runs.finding_media import find_pictures, with_known_pictures
from mlstrat.api.runs.importing import split_sizes
from mlstrat.api.runs.join import join
from mlstrat.api.runs.judging import as_in_project
from mlstrat.api.runs.same_fields import with_known_fields
from mlstrat.errors import MlstratError
from mlstrat.inputs.predictions.file import PredictionFile
from mlstrat.media.locate import Located
from mlstrat.split_names import in_order
from mlstrat.store.state import State


@dataclass(frozen=True)
class Preview:
    examples: int
    errors: int
    splits: dict[str, int]
    """How many examples each split gets. Those that the project has keep their split."""
    known: int
    """How many of the examples the project already has."""
    pictures: Located
    """For each example, the picture that the file leads to, else the project's own."""
    notes: list[str]
    problem: MlstratError | None = None
    """Why the file does not fit this project. The figures are then those for a new one."""


def preview(state: State | None, file: PredictionFile, images: str | Path | None) -> Preview:
    pictures, sizes = find_pictures(file, images), pd.Series(file.splits).value_counts()
    if state is not None:
        file = with_known_fields(state.dataset, as_in_project(state, file))
    known, problem, notes = 0, None, list(filter(None, [*file.said, file.rule]))
    if state is not None:
        try:
            joined = join(state, file, same_run=False, replace=False)
        except MlstratError as error:
            problem = error
        else:
            pictures = with_known_pictures(state.dataset, pictures, joined.rows, ~pictures.found)
            notes += joined.said
            sizes, known = split_sizes(state.dataset, file, joined), int((joined.rows >= 0).sum())
    splits = {split: int(sizes[split]) for split in in_order(sizes.index) if sizes[split]}
    notes += pictures.said
    return Preview(len(file.ids), int(file.wrong.sum()), splits, known, pictures, notes, problem)
