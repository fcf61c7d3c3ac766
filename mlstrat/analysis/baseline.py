"""A first classifier: a linear one on embeddings, with predictions that it was not trained on."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlstrat.analysis.splitting import interleaved
from mlstrat.arrays import Bools, Floats, Ints
from mlstrat.progress import track

_FOLDS = 5
_CURVE = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1)


@dataclass(frozen=True)
class Fitted:
    probabilities: Floats
    curve: pd.DataFrame


def _probabilities(features: Floats, labels: Ints, rows: Ints, classes: int) -> Floats:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    result, present = np.zeros((len(features), classes), np.float32), np.unique(labels[rows])
    if len(present) == 1:
        result[:, present] = 1
        return result
    model = make_pipeline(StandardScaler(), LogisticRegression(C=10 / features.shape[1], max_iter=300))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        result[:, present] = model.fit(features[rows], labels[rows]).predict_proba(features)
    return result


def fit_baseline(features: Floats, labels: Ints, train: Bools | None, dev: Bools, seed: int = 0) -> Fitted:
    """Train on `train` and predict every row; without it, predict each fifth from the other four."""
    classes, order = (
        int(labels.max()) + 1,
        interleaved(labels, np.ones(len(labels), int), np.random.default_rng(seed)),
    )
    if train is None:
        parts = np.array_split(order, _FOLDS)
        folds = [(order[~np.isin(order, part)], part) for part in parts if len(part)]
    else:
        folds = [(order[train[order]], np.arange(len(labels)))]
    probabilities, points = np.zeros((len(labels), classes), np.float32), []
    for share in track(_CURVE, "Training"):
        sizes, train_errors = [], []
        for learn, predict in folds:
            rows = learn[: max(classes, round(len(learn) * share))]
            found = _probabilities(features, labels, rows, classes)
            probabilities[predict] = found[predict]
            sizes.append(len(rows))
            train_errors.append((found[rows].argmax(axis=1) != labels[rows]).mean())
        points.append(
            (
                round(np.mean(sizes)),
                np.mean(train_errors),
                (probabilities.argmax(axis=1) != labels)[dev].mean(),
            )
        )
    return Fitted(probabilities, pd.DataFrame(points, columns=["size", "train_error", "dev_error"]))
