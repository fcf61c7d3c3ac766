"""Is the largest category really the largest? The answer stays valid when read after every review."""

import numpy as np

from mlstrat.analysis.intervals import ALPHA
from mlstrat.analysis.sample import Marks

_BETS = np.array([0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9])[:, None]


def evidence_ahead(first: Marks, second: Marks) -> float:
    """The log of an e-value against "the first is no commoner than the second".

    It is the wealth of a gambler who bets on the first at every review, at odds that are fair if the two tie
    over all the errors. Since errors are drawn without replacement, the odds follow what is left to draw. An example
    that could not be judged counts against the first.
    """
    checked, population = min(first.length, second.length), len(first.yes)
    steps = first.yes[:checked].astype(float) - second.at_most.yes[:checked]
    if steps.sum() > population - checked:
        return np.inf
    if steps.sum() <= 0:
        return -np.inf
    fair = -(steps.cumsum() - steps) / (population - np.arange(checked))
    wealth = np.log(1 - _BETS + _BETS * (1 + steps) / np.maximum(1 + fair, 1e-9)).sum(axis=1)
    return float(np.logaddexp.reduce(wealth) - np.log(len(_BETS)))


def rivals(leader: str, marks: dict[str, Marks]) -> list[str]:
    """The categories that the leader is not yet shown to beat. One without a sample is always among them.

    By Ville's inequality, each category has at most ALPHA / len(marks) chance of ever being wrongly named.
    """
    bar = np.log(len(marks) / ALPHA)
    return [name for name in marks if name != leader and evidence_ahead(marks[leader], marks[name]) < bar]
