"""Examples whose label the model doubts most."""

import numpy as np

from mlstrat.api.view import View
from mlstrat.arrays import Floats, Ints
from mlstrat.caching import cached
from mlstrat.errors import MlstratError
from mlstrat.messages import DoFirst
from mlstrat.store.dataset import Dataset
from mlstrat.tasks.base import ClassAbilities

_CELLS_AT_ONCE = 2**22


def suspect_rows(view: View) -> tuple[Ints, Floats]:
    """The view's examples with their scores, likeliest label error first."""
    dataset, classes, run = view.state.dataset, view.class_abilities("Looking for suspects"), view.run.id
    if not view.has_probabilities:
        raise MlstratError(
            f'Finding likely wrong labels takes class probabilities, and "{view.run.name}" has none.',
            DoFirst("Import it again, with a column p_<class> for each class,", "import"),
        )
    # Ranking is slow, so it is done once for the given labels, and the few corrected examples are then moved.
    rows, scores = _ranked_as_given(dataset, classes, run, view.split)
    corrected = (view.labels != dataset.given)[rows]
    moved = rows[corrected & view.covered[rows]]
    rows, scores, fresh = (
        rows[~corrected],
        scores[~corrected],
        _scores(dataset, classes, run, moved, view.labels),
    )
    order = np.argsort(fresh)
    places = np.searchsorted(scores, fresh[order])
    return np.insert(rows, places, moved[order]), np.insert(scores, places, fresh[order])


@cached(most=4)
def _ranked_as_given(dataset: Dataset, classes: ClassAbilities, run: str, split: str) -> tuple[Ints, Floats]:
    rows = np.flatnonzero(dataset.in_split(split))
    scores = _scores(dataset, classes, run, rows, dataset.given)
    order = np.argsort(scores, kind="stable")[: np.isfinite(scores).sum()]
    return rows[order], scores[order]


def _scores(dataset: Dataset, classes: ClassAbilities, run: str, rows: Ints, labels: Ints) -> Floats:
    blocks = np.array_split(rows, 1 + len(rows) * len(dataset.classes) // _CELLS_AT_ONCE)
    return np.concatenate(
        [classes.doubt(dataset.probabilities(run, block), labels[block]) for block in blocks]
    )
