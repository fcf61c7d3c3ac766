"""How often a learning curve's verdict is right, for real classifiers that are then trained on ten times the data.

python -m benchmarks.curves
"""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import mlstrat

MODELS = [
    LogisticRegression,
    GaussianNB,
    partial(KNeighborsClassifier, algorithm="brute"),
    partial(DecisionTreeClassifier, min_samples_leaf=3, random_state=0),
    partial(QuadraticDiscriminantAnalysis, solver="eigen", shrinkage=0.1),
]
CURVES = [[50, 100, 200, 400], [200, 400, 800, 1600], [50, 100, 200, 400, 800, 1600]]
SIZES = sorted({size for sizes in CURVES for size in (*sizes, 10 * sizes[-1])})
HELD_OUT = 5000
VERDICTS = {True: "will help", None: "may help", False: "will do little"}


def problem(seed):
    rng = np.random.default_rng(seed)
    return make_classification(
        SIZES[-1] + HELD_OUT,
        rng.choice([12, 30]),
        n_informative=8,
        n_classes=rng.choice([2, 4]),
        n_clusters_per_class=rng.choice([1, 2, 4]),
        flip_y=rng.choice([0, 0.05, 0.15]),
        class_sep=rng.choice([1, 1.6]),
        random_state=seed,
    )


def outcomes(model, features, labels):
    """For each curve and size of dev: the part of the error that ten times the data removed, and the verdict."""
    wrong = {
        size: model().fit(features[:size], labels[:size]).predict(features[-HELD_OUT:]) != labels[-HELD_OUT:]
        for size in SIZES
    }
    for sizes, dev in product(CURVES, (500, HELD_OUT)):
        curve = mlstrat.curve({"size": sizes, "dev_error": [wrong[size][:dev].mean() for size in sizes]})
        yield 1 - wrong[10 * sizes[-1]].mean() / wrong[sizes[-1]].mean(), VERDICTS[curve.helps]


if __name__ == "__main__":
    found = pd.DataFrame(
        [row for seed in range(100, 124) for model in MODELS for row in outcomes(model, *problem(seed))],
        columns=["gain", "verdict"],
    )
    print(pd.crosstab(pd.cut(found["gain"], [-np.inf, 0.05, 0.15, 0.25, 1]), found["verdict"]))
