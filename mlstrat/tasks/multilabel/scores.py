"""A score for each label, as a probability of its own. Unlike a classifier's, a row's need not add up to 1."""

import numpy as np

from mlstrat.arrays import Floats
from mlstrat.inputs.headers import words_of


def as_probabilities(values: Floats, header: str) -> tuple[Floats, str]:
    """With what they were taken for.

    >>> as_probabilities(np.array([[0.0, -800]]), "output")[0].round(3).tolist()
    [[0.5, 0.0]]
    """
    words = words_of(header)
    if words & {"logprob", "logprobs", "log"} and not (values > 0).any():
        return np.exp(values), "log-probabilities"
    if words & {"logit", "logits"} or ((values < 0) | (values > 100)).any():
        return (1 + np.tanh(values / 2)) / 2, "logits"
    if (values > 1.001).any():
        return values / 100, "percentages"
    return values, "probabilities"


def cut(probabilities: Floats, threshold: float) -> Floats:
    """1 from the threshold up, else 0, and NaN where there is no score."""
    is_given = probabilities.astype(np.float32) >= np.float32(threshold)
    return np.where(np.isnan(probabilities), np.nan, is_given)
