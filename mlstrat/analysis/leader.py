"""Verdicts on shares that stay valid when read after every review, such as which category is the largest."""

import numpy as np

from mlstrat.analysis.intervals import ALPHA
from mlstrat.analysis.sample import Marks

_BETS = np.array([0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9])[:, None]
_ODDS = np.array([1.25, 1.5, 2, 3, 5, 10])[:, None]


def evidence_ahead(first: Marks, second: Marks) -> float:
    """The log of an e-value against "the first is no commoner than the second".

    It is the wealth of a gambler who bets on the first at every review, at odds that are fair if the two tie
    over all the errors. Since errors are drawn without replacement, the odds follow what is left to draw. An example
    that could not be judged, or was taken out of the sample, counts against the first.
    """
    checked, population = min(first.length, second.length), len(first.yes)
    steps = first.yes[:checked].astype(float) - second.at_most.yes[:checked]
    if taken_out := max(first.taken_out, second.taken_out):
        steps = np.concatenate([np.full(taken_out, -1.0), steps])
        checked, population = checked + taken_out, population + taken_out
    if steps.sum() > population - checked:
        return np.inf
    if steps.sum() <= 0:
        return -np.inf
    fair = -(steps.cumsum() - steps) / (population - np.arange(checked))
    wealth = np.log(1 - _BETS + _BETS * (1 + steps) / np.maximum(1 + fair, 1e-9)).sum(axis=1)
    return float(np.logaddexp.reduce(wealth) - np.log(len(_BETS)))


def shown_to_exceed(marks: Marks, most: int) -> bool:
    """Whether more than `most` of the whole group are yes. If they are not, this is ever said one time in twenty at most.

    A gambler bets at every review that yes has better odds than it would have with `most` of them. An example that
    could not be judged counts as no.
    """
    yes = marks.yes[: marks.length]
    if yes.sum() > most:
        return True
    fair = np.minimum(1, (most - (yes.cumsum() - yes)) / (len(marks.yes) - np.arange(len(yes))))
    wealth = np.log(np.where(yes, _ODDS, 1) / (1 + (_ODDS - 1) * fair)).sum(axis=1)
    return bool(np.logaddexp.reduce(wealth) - np.log(len(_ODDS)) >= -np.log(ALPHA))


def rivals(leader: str, marks: dict[str, Marks]) -> list[str]:
    """The categories that the leader is not yet shown to beat. One without a sample is always among them.

    By Ville's inequality, each category has at most ALPHA / len(marks) chance of ever being wrongly named.
    """
    bar = np.log(len(marks) / ALPHA)
    return [name for name in marks if name != leader and evidence_ahead(marks[leader], marks[name]) < bar]
