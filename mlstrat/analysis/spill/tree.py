"""Building a class tree for those who have none, and tracing examples through it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mlstrat.arrays import Bools, Floats, Ints
from mlstrat.errors import MlstratError
from mlstrat.progress import track
from mlstrat.public import public


def least_confused(confusion: Floats) -> Bools:
    """Two halves of the classes with few mistakes between them: a spectral cut, then the swaps that improve it."""
    links = confusion + confusion.T + 1e-3
    np.fill_diagonal(links, 0)
    fiedler = np.linalg.eigh(np.diag(links.sum(axis=1)) - links)[1][:, 1]
    side = np.where(np.argsort(np.argsort(fiedler)) < len(links) // 2, -1, 1)
    while True:
        pull = -side * (links @ side)
        gain = np.where(side[:, None] < side, pull[:, None] + pull - 2 * links, 0)
        if gain.max() < 1e-9:
            return side > 0
        side[list(np.unravel_index(gain.argmax(), gain.shape))] *= -1


def pairwise_decisions(classes: int) -> float:
    """What a one-against-one classifier, such as scikit-learn's SVC, costs."""
    return classes * (classes - 1) / 2


@public
def build_trace(
    features: ArrayLike,
    labels: ArrayLike,
    splits: ArrayLike,
    classifier: Any,
    *,
    branch: Any = None,
    depth: int = 3,
    cost: Callable[[int], float] = pairwise_decisions,
) -> pd.DataFrame:
    """Train a cascade on the rows whose split is "train", and give the trace of all other rows.

    `classifier` and `branch` (by default the same) are scikit-learn estimators, cloned for each node.
    `cost(n)` is the cost of deciding among n classes. An example's id is its row number.
    """
    from sklearn.base import clone
    from sklearn.metrics import confusion_matrix
    from sklearn.model_selection import cross_val_predict

    x, split, y = np.asarray(features), np.asarray(splits), pd.factorize(np.asarray(labels))[0]
    if not len(x) == len(y) == len(split):
        raise MlstratError(
            f"There are {len(x):,} rows of features, {len(y):,} labels and {len(split):,} splits."
        )
    train = split == "train"
    known, counts = np.unique(y[train], return_counts=True)
    if len(known) < 2 or counts.min() < 3 or train.all() or depth < 1:
        raise MlstratError(
            'A tree needs a depth of 1 or more, two classes with three "train" rows each, and dev rows.'
        )
    guessed = cross_val_predict(classifier, x[train], y[train], cv=3)
    confusion = confusion_matrix(y[train], guessed, labels=np.arange(y.max() + 1)).astype(float)
    waiting: list[tuple[int, Ints, Ints]] = [(1, known, np.flatnonzero(~train))]
    pieces = []
    for level in track(range(depth + 1), "Training the tree"):
        nodes, waiting = [entry for entry in waiting if len(entry[2])], []
        for node, classes, rows in nodes:
            own = train & np.isin(y, classes)
            answers = (
                clone(classifier).fit(x[own], y[own]).predict(x[rows]) if len(classes) > 1 else classes[0]
            )
            score, splitting = np.full(len(rows), np.nan), level < depth and len(classes) > 1
            if splitting:
                right = classes[least_confused(confusion[np.ix_(classes, classes)])]
                model = clone(branch or classifier).fit(x[own], np.isin(y[own], right))
                lean = (
                    model.decision_function(x[rows])
                    if hasattr(model, "decision_function")
                    else model.predict_proba(x[rows])[:, 1] - 0.5
                )
                score = np.abs(lean)
                waiting += [
                    (2 * node, np.setdiff1d(classes, right), rows[lean <= 0]),
                    (2 * node + 1, right, rows[lean > 0]),
                ]
            columns = {
                "id": rows,
                "split": split[rows],
                "level": level,
                "node": node,
                "score": score,
                "correct": (answers == y[rows]).astype(int),
            }
            pieces.append(
                pd.DataFrame(columns).assign(branch_cost=cost(2) * splitting, stop_cost=cost(len(classes)))
            )
    return pd.concat(pieces).sort_values(["id", "level"], ignore_index=True)
