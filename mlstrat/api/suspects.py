"""Examples whose label the model doubts most."""

import numpy as np

from mlstrat.analysis.labels import normalized_margin
from mlstrat.api.view import View
from mlstrat.arrays import Floats, Ints
from mlstrat.errors import MlstratError


def has_probabilities(view: View) -> bool:
    return any(part.probabilities for part in view.run.parts)


def suspect_rows(view: View) -> tuple[Ints, Floats]:
    """The view's examples by normalized margin, likeliest label error first."""
    dataset = view.state.dataset
    if not has_probabilities(view):
        raise MlstratError(
            f'Suspects need class probabilities, and "{view.run.name}" has none. Add p_<class> columns.'
        )

    def margins(rows: Ints, labels: Ints) -> Floats:
        blocks = np.array_split(rows, 1 + len(rows) * len(dataset.classes) // 2**22)
        return np.concatenate(
            [normalized_margin(dataset.probabilities(view.run, b), labels[b]) for b in blocks]
        )

    def ranked() -> tuple[Ints, Floats]:
        rows = np.flatnonzero(dataset.in_split(view.split))
        scores = margins(rows, dataset.given)
        order = np.argsort(scores, kind="stable")[: np.isfinite(scores).sum()]
        return rows[order], scores[order]

    rows, scores = dataset.memo(("suspects", view.run.id, view.split), ranked)
    corrected = (view.labels != dataset.given)[rows]
    moved = rows[corrected & view.covered[rows]]
    rows, scores, fresh = rows[~corrected], scores[~corrected], margins(moved, view.labels)
    order = np.argsort(fresh)
    places = np.searchsorted(scores, fresh[order])
    return np.insert(rows, places, moved[order]), np.insert(scores, places, fresh[order])
