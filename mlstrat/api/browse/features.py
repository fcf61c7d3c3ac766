"""What examples look like, as numbers: embeddings where the project has them, else what is at hand."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd

from mlstrat.analysis.assisted import assisted_share
from mlstrat.analysis.features import MEASURED_SIDE, MEASURES, picture_measures, standardized
from mlstrat.analysis.intervals import Estimate
from mlstrat.analysis.sample import Marks
from mlstrat.api.view import View
from mlstrat.arrays import Bools, Floats, Ints
from mlstrat.caching import cached
from mlstrat.errors import MlstratError
from mlstrat.media import pictures
from mlstrat.progress import track
from mlstrat.store.catalog import Logged
from mlstrat.store.dataset import Dataset
from mlstrat.store.events import EmbeddingsAdded
from mlstrat.store.state import State

MOST_MEASURED = 3000
"""Pictures decoded for one request, where there are no embeddings."""
_MOST_ASSISTED = 20_000
_COMMONEST = 20


Pieces = tuple[Logged[EmbeddingsAdded], ...]


def embedding_pieces(state: State) -> Pieces:
    """The stored pieces of the newest kind of embedding, since those of different models cannot be mixed."""
    kinds = [(part.model, part.width) for _, part in state.catalog.embeddings]
    return tuple(
        piece for piece, kind in zip(state.catalog.embeddings, kinds, strict=True) if kind == kinds[-1]
    )


def embedded(dataset: Dataset, pieces: Pieces) -> Bools:
    """The examples that have an embedding of the input that they have now."""
    found = np.zeros(dataset.size, bool)
    for seq, part in pieces:
        rows = dataset.part_rows(part.snapshot)
        found[rows[dataset.same_input_since(rows, seq)]] = True
    return found


def embeddings(dataset: Dataset, pieces: Pieces, rows: Ints) -> Floats:
    """Those of these rows. One that has none gets the others' mean."""
    result = np.empty((len(rows), pieces[0].event.width), np.float32)
    place, filled = np.full(dataset.size, -1), np.zeros(len(rows), bool)
    place[rows] = np.arange(len(rows))
    for seq, part in pieces:
        stored = dataset.part_rows(part.snapshot)
        places = np.where(dataset.same_input_since(stored, seq), place[stored], -1)
        result[places[places >= 0]] = dataset.snapshots.matrix(part.matrix)[places >= 0]
        filled[places[places >= 0]] = True
    if not filled.all():
        result[~filled] = result[filled].mean(axis=0) if filled.any() else 0
    return result


@cached(most=10 * MOST_MEASURED)
def _measure(dataset: Dataset, file: str | None) -> Floats:
    try:
        return picture_measures(pictures.load(file or "", MEASURED_SIDE), os.path.getsize(file or ""))
    except (MlstratError, OSError):
        return np.full(MEASURES, np.nan, np.float32)


def measures(dataset: Dataset, rows: Ints) -> Floats:
    with ThreadPoolExecutor(2) as pool:
        files = dataset.picture_files(rows)
        jobs = [
            pool.submit(lambda block: [_measure(dataset, file) for file in block], files[start : start + 50])
            for start in range(0, len(files), 50)
        ]
        measured = [each for job in track(jobs, "Measuring pictures") for each in job.result()]
    return standardized(np.array(measured).reshape(-1, MEASURES))


def facts(view: View, rows: Ints) -> Floats:
    """Labels, probabilities and metadata, as numbers."""
    dataset = view.state.dataset

    def indicators(codes: Ints) -> Floats:
        return codes[:, None] == pd.Series(codes).value_counts().index.to_numpy()[:_COMMONEST]

    columns = [view.predictions.confidence[rows]]
    if view.has_probabilities:
        columns.append(dataset.probabilities(view.run.id, rows)[np.arange(len(rows)), view.labels[rows]])
    columns += [indicators(view.labels[rows]), indicators(view.predictions.outputs[rows])]
    for name, column in list(view.columns.items())[:_COMMONEST]:
        values = dataset.metadata(column)
        columns.append(
            values.to_numpy(float)[rows]
            if values.dtype.kind in "fiub"
            else indicators(view.levels(name).codes[rows])
        )
    return standardized(np.column_stack(columns).astype(np.float32))


def assisted_estimates(view: View, marked: dict[str, Marks]) -> dict[str, tuple[Estimate, float]]:
    if not any(marks.is_sample and marks.length < len(marks.yes) for marks in marked.values()):
        return {}
    dataset, pieces = view.state.dataset, embedding_pieces(view.state)
    rows = view.errors[: _MOST_ASSISTED if pieces else MOST_MEASURED]
    sets = [facts(view, rows), embeddings(dataset, pieces, rows) if pieces else measures(dataset, rows)]
    return {name: found for name, marks in marked.items() if (found := assisted_share(marks, sets))}
