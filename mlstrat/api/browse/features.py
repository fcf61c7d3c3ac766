"""What examples look like, as numbers: embeddings where the project has them, else what is at hand."""

import os

import numpy as np
import pandas as pd

from mlstrat.analysis import similar
from mlstrat.analysis.assisted import assisted_share
from mlstrat.analysis.features import MEASURED_SIDE, MEASURES, picture_measures, standardized
from mlstrat.analysis.intervals import Estimate
from mlstrat.analysis.sample import Marks
from mlstrat.api.browse.per_picture import per_picture
from mlstrat.api.browse.vectors import Pieces, embedding_pieces, embeddings, stored
from mlstrat.api.view import View
from mlstrat.arrays import Floats, Ints
from mlstrat.caching import cached
from mlstrat.media import pictures
from mlstrat.store.dataset import Dataset

MOST_MEASURED = 3000
"""Pictures decoded for one request, where there are no embeddings."""
_MOST_ASSISTED = 20_000
_COMMONEST = 20


@cached(most=1)
def directions(dataset: Dataset, pieces: Pieces) -> Floats:
    """Every example's embedding, at length 1 about their mean. Ask `vectors.current` which of them hold."""
    return similar.directions(embeddings(dataset, pieces, np.arange(dataset.size), stored(dataset, pieces)))


def _measure(file: str) -> Floats:
    return picture_measures(pictures.load(file, MEASURED_SIDE), os.path.getsize(file))


def measures(dataset: Dataset, rows: Ints) -> Floats:
    measured = np.full((len(rows), MEASURES), np.nan, np.float32)
    for position, found in enumerate(per_picture(dataset, rows, _measure, "Measuring pictures")):
        if found is not None:
            measured[position] = found
    return standardized(measured)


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
