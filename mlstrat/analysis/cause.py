"""Is a category a cause? Only if errors are likelier with it than without."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, log, sqrt

import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.intervals import ALPHA, Estimate, estimate_columns
from mlstrat.analysis.sample import SMALLEST, FromAnswers, Marks, either_way

_NO_ERRORS = "no errors to explain"
_RULED_OUT = 1.6
"""The ratio that "no sign of it" must rule out. It is under 2, to allow for a look after every review."""


@dataclass(frozen=True)
class Cause:
    name: str
    among_errors: Estimate | None
    among_correct: Estimate | None
    error_with: Estimate | None
    error_without: Estimate | None
    verdict: str
    reviews_needed: int


def _least_ratio(top: Estimate, bottom: Estimate) -> float:
    """The lower limit of top / bottom (MOVER for a ratio)."""
    if top.low == 0:
        return 0
    product, room = top.value * bottom.value, top.low * (2 * top.value - top.low)
    reach = product + sqrt(max(0, product**2 - room * bottom.high * (2 * bottom.value - bottom.high)))
    return room / reach if reach else inf


def _error_rate(among_errors: Marks, among_correct: Marks) -> Estimate | None:
    """The error rate of the examples that have a category."""
    wrong, right = among_errors.term, among_correct.term
    errors, correct = len(among_errors.yes), len(among_correct.yes)
    if wrong is None or right is None or (not wrong.value and not right.value):
        return None
    value = errors * wrong.value / (errors * wrong.value + correct * right.value)
    low = 1 - correct / (correct + errors * _least_ratio(wrong, right))
    high = errors / (errors + correct * _least_ratio(right, wrong))
    return Estimate(value, *((value, value) if high - low < 1e-6 else (low, high)))


def _evidence(groups: Sequence[tuple[int, int]]) -> float:
    """The log of an e-value against one common share, valid however often it is read (universal inference)."""
    from scipy.special import betaln

    apart = sum(betaln(k + 0.5, n - k + 0.5) - betaln(0.5, 0.5) for k, n in groups)
    yes, total = (sum(column) for column in zip(*groups, strict=True))
    return apart - sum(count * log(count / total) for count in (yes, total - yes) if count)


def _is_no_commoner(errors: Marks, correct: Marks) -> bool:
    """Whether it was seen no more often among the errors, in samples large enough to rule out twice as often."""
    wrong, right = errors.estimate, correct.estimate
    if wrong is None or right is None or wrong.value > right.value:
        return False
    return not wrong.high or _least_ratio(right, wrong) > 1 / _RULED_OUT


def _verdict(errors: Marks, correct: Marks) -> str:
    """It holds whatever the examples that could not be judged are."""
    if _is_no_commoner(errors.at_most, correct.at_least):
        return "no sign of it"
    least, most = errors.at_least, correct.at_most
    likelier = least.count / least.length > most.count / most.length
    if likelier and _evidence([(least.count, least.length), (most.count, most.length)]) >= -log(ALPHA):
        return "a cause"
    return "too close to call"


def cause(name: str, errors: Marks, correct: Marks) -> Cause:
    wrong, right = errors.estimate, correct.estimate
    if not len(errors.yes):
        return Cause(name, wrong, right, None, None, _NO_ERRORS, 0)
    if wrong is None or right is None:
        needed = errors.missing(SMALLEST) + correct.missing(SMALLEST)
        verdict = f"needs {formatting.count(needed, 'review')}" if needed else "could not be judged"
        return Cause(name, wrong, right, None, None, verdict, needed)
    with_it = either_way(_error_rate, rising=[errors], falling=[correct])
    without = either_way(_error_rate, rising=[errors.opposite], falling=[correct.opposite])
    return Cause(name, wrong, right, with_it, without, _verdict(errors, correct), 0)


@dataclass(frozen=True)
class Causes(FromAnswers):
    categories: list[Cause]

    @property
    def headline(self) -> str:
        if found := [row.name for row in self.categories if row.verdict == "a cause"]:
            return (
                "The model is wrong more often on examples tagged "
                f"{formatting.quoted(found, last='or')} than on the others."
            )
        if any(row.verdict == _NO_ERRORS for row in self.categories):
            return "The model makes no errors here, so there is nothing to explain."
        if all(row.reviews_needed for row in self.categories):
            return (
                "A category hurts only if it is commoner among the errors than among the examples that the model got "
                "right. Review some of each to tell."
            )
        return "So far, no category is clearly commoner among the errors than among the examples that the model got right."

    def caveat(self, leader: str | None) -> str:
        """A warning, if the tally's leader looks no worse than the other examples."""
        if any(row.name == leader and row.verdict == "no sign of it" for row in self.categories):
            return (
                f'But "{leader}" is so far at least as common among the examples that the model got right, '
                "so it may not be what hurts."
            )
        return ""

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"category": c.name}
            | estimate_columns("among_errors", c.among_errors)
            | estimate_columns("among_correct", c.among_correct)
            | estimate_columns("error_with", c.error_with)
            | estimate_columns("error_without", c.error_without)
            | {"verdict": c.verdict, "reviews_needed": c.reviews_needed}
            for c in self.categories
        )

    def table(self) -> pd.DataFrame:
        def plain(estimate: Estimate | None) -> str:
            return formatting.percent(estimate.value) if estimate else ""

        rows = [
            (
                c.name,
                plain(c.among_errors),
                plain(c.among_correct),
                str(c.error_with or ""),
                str(c.error_without or ""),
                c.verdict,
            )
            for c in self.categories
        ]
        return pd.DataFrame(
            rows,
            columns=[
                "category",
                "share of errors",
                "share of correct",
                "error rate with it (95% interval)",
                "error rate without",
                "a cause?",
            ],
        )
