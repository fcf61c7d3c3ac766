"""How much wrong labels matter, and what an audit says about the true error."""

from collections.abc import Sequence
from dataclasses import dataclass

from mlstrat import formatting
from mlstrat.analysis.intervals import Estimate, combine, share

_FIX_FIRST_FROM = 0.2
"""The share of errors from which wrong labels blur comparisons between models enough to fix them first."""


@dataclass(frozen=True)
class LabelCost:
    """An error rate, parted into wrong labels and everything else."""

    error_rate: float | None
    share: Estimate

    @property
    def from_labels(self) -> float | None:
        return None if self.error_rate is None else self.error_rate * self.share.value

    @property
    def from_other_causes(self) -> float | None:
        return None if self.error_rate is None else self.error_rate * (1 - self.share.value)

    @property
    def verdict(self) -> str:
        if self.share.low >= _FIX_FIRST_FROM:
            return "fix the labels"
        return "other causes matter more" if self.share.high < _FIX_FIRST_FROM else "too close to call"

    @property
    def headline(self) -> str:
        advice = self.verdict + (", so review more errors" if self.verdict == "too close to call" else "")
        return f"Wrong labels cause {formatting.percent(self.share.value)} of the errors: {advice}."


@dataclass(frozen=True)
class AuditedGroup:
    """An audit's random draws from one group of examples."""

    size: int
    checked: int
    errors: int
    """Draws whose prediction differs from the audited label."""
    excluded: int = 0


def true_errors(strata: Sequence[AuditedGroup]) -> tuple[Estimate, float] | None:
    """The number of errors against audited labels, and of examples that have a class. None if a stratum is unseen."""
    filled = [stratum for stratum in strata if stratum.size]
    if not filled or not all(stratum.checked for stratum in filled):
        return None
    errors = combine([(s.size, share(s.errors, s.checked, s.size)) for s in filled])
    return errors, sum(s.size * (1 - s.excluded / s.checked) for s in filled)
