"""The one kind of classifier that all three stages use."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from mlstrat.arrays import Floats, Ints


def fit(patches: Floats, labels: Ints, *, units: int, epochs: int) -> MLPClassifier:
    network = MLPClassifier(
        (units,), batch_size=128, learning_rate_init=0.002, alpha=1e-3, max_iter=epochs, random_state=0
    )
    # The epochs are a time budget.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return network.fit(patches.astype(np.float32), labels)
