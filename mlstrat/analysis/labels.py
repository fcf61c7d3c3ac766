"""How much wrong labels matter, and what an audit says about the true error."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

from mlstrat import formatting
from mlstrat.analysis.intervals import Estimate, combine, loosened, share
from mlstrat.analysis.leader import shown_to_exceed
from mlstrat.analysis.sample import Marks

_FIX_FIRST_FROM = 0.2
"""The share of errors from which wrong labels blur comparisons between models enough to fix them first."""


class StillWrong(NamedTuple):
    share: Estimate
    """Of the errors against the current labels."""
    is_settled: bool
    """Whether it is shown to lie on one side of the bar, even for someone who looked after every review."""


def still_wrong(mislabeled: Marks, *, fixed: int, wrong_again: int, errors_now: int) -> StillWrong | None:
    """The wrong labels that corrections have left. None without a sample.

    `mislabeled` covers the errors against the given labels, of which `fixed` are corrected and marked yes. Leaving
    those out instead would empty the sample of wrong labels, and hide the ones that nobody has reviewed yet.
    `wrong_again` counts the errors whose corrected label is said to be wrong too.
    """
    size, gone = len(mislabeled.yes), fixed - wrong_again
    least, most = int(mislabeled.yes.sum()), size - int(mislabeled.no.sum())
    if least == most:
        counts = [float(least)] * 3
    elif estimate := mislabeled.estimate:
        counts = [min(max(round(part * size, 9), least), most) for part in vars(estimate).values()]
    else:
        return None
    bar = gone + ceil(round(_FIX_FIRST_FROM * errors_now, 9))
    is_settled = (
        not least < bar <= most
        or shown_to_exceed(mislabeled, bar - 1)
        or shown_to_exceed(mislabeled.opposite, size - bar)
    )
    return StillWrong(Estimate(*((count - gone) / max(errors_now, 1) for count in counts)), is_settled)


@dataclass(frozen=True)
class LabelCost:
    """An error rate, parted into wrong labels and everything else."""

    error_rate: float | None
    share: Estimate
    """The tally's: it holds still while labels are corrected."""
    remaining: Estimate | None = None
    """The share of today's errors whose label is still wrong. The verdict rests on this."""
    fixed: int = 0
    """The errors whose label has been corrected."""
    is_settled: bool = True
    noun: str = "label"

    @property
    def from_labels(self) -> float | None:
        return None if self.error_rate is None else self.error_rate * self.share.value

    @property
    def from_other_causes(self) -> float | None:
        return None if self.error_rate is None else self.error_rate * (1 - self.share.value)

    @property
    def verdict(self) -> str:
        left = self.remaining or self.share
        if not self.is_settled or left.low < _FIX_FIRST_FROM <= left.high:
            return "too close to call"
        return f"fix the {self.noun}s" if left.low >= _FIX_FIRST_FROM else "other causes matter more"

    @property
    def headline(self) -> str:
        left = self.remaining or self.share
        done = f"{formatting.count(self.fixed, 'wrong ' + self.noun)} among the errors {'is' if self.fixed == 1 else 'are'} fixed"
        if self.fixed and not left.high:
            return f"{done} and none is left, so other causes matter more."
        limits = "" if left.low == left.high else f" (likely {formatting.span(left.low, left.high)})"
        size = formatting.percent(left.value)
        found = (
            f"{done}. {self.noun.capitalize()}s that are still wrong cause {size} of the remaining errors{limits}"
            if self.fixed
            else f"Wrong {self.noun}s cause {size} of the errors{limits}"
        )
        if self.verdict != "too close to call":
            return f"{found}, so {self.verdict}."
        if left.low < _FIX_FIRST_FROM <= left.high:
            return (
                f"{found}. Fixing them is worth it once they cause about {_FIX_FIRST_FROM:.0%}, "
                "so review more errors to be sure."
            )
        side = "under" if left.high < _FIX_FIRST_FROM else "over"
        return (
            f"{found}. That is probably {side} the {_FIX_FIRST_FROM:.0%} at which fixing them pays: "
            "review a few more errors to be sure."
        )


@dataclass(frozen=True)
class AuditedGroup:
    """An audit's random draws from one group of examples."""

    size: int
    checked: int
    errors: int
    """Draws whose prediction differs from the audited label."""
    excluded: int = 0

    def share(self, count: int) -> Estimate | None:
        """The part of the group that is like this many of its draws. The interval allows for excluded ones being so too."""
        if self.checked == self.excluded:
            return None
        value = count / (self.checked - self.excluded)
        least, most = (share(known, self.checked, self.size) for known in (count, count + self.excluded))
        return Estimate(value, min(least.low, value), max(most.high, value))

    def term(self, count: int) -> tuple[float, Estimate]:
        """How many of the whole group are like this many of its draws, as `combine` takes it."""
        return self.size, loosened(share(count, self.checked, self.size), self.checked, self.size)


class TrueError(NamedTuple):
    errors: Estimate
    """How many there are against audited labels."""
    rate: Estimate
    """Among the examples that a full audit would not exclude."""


def true_error(strata: Sequence[AuditedGroup]) -> TrueError | None:
    """None if a stratum is unseen, or if every draw was excluded.

    The number of exclusions is an estimate too. So a rate r is within the interval if errors + r * exclusions, with
    its own interval, can equal r * examples (Fieller's method). A draw cannot be both, so it errs on the wide side
    to add the two as if they were independent.
    """
    filled = [stratum for stratum in strata if stratum.size]
    if not all(s.checked for s in filled) or all(s.excluded == s.checked for s in filled):
        return None
    errors = combine([s.term(s.errors) for s in filled])
    excluded = combine([s.term(s.excluded) for s in filled])
    examples = sum(s.size for s in filled)
    value = errors.value / (examples - excluded.value)
    if errors.low == errors.high and excluded.low == excluded.high:
        return TrueError(errors, Estimate(value, value, value))

    def both(rate: float) -> Estimate:
        return combine([(1, errors), (rate, excluded)])

    low = _last_rate(lambda rate: both(rate).low >= rate * examples)
    high = _last_rate(lambda rate: both(rate).high >= rate * examples)
    return TrueError(errors, Estimate(value, min(low, value), max(high, value)))


def _last_rate(holds: Callable[[float], bool]) -> float:
    """The largest rate for which something holds that holds for all smaller ones."""
    low, high = 0.0, 1.0
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low
