"""How much wrong labels matter, what an audit says about the true error, and which labels to suspect."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlstrat import words
from mlstrat.analysis.intervals import Estimate, combine, share
from mlstrat.arrays import Floats, Ints

_WORTH_FIXING = 0.2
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
        if self.share.low >= _WORTH_FIXING:
            return "fix the labels"
        return "other causes matter more" if self.share.high < _WORTH_FIXING else "too close to call"

    @property
    def headline(self) -> str:
        advice = self.verdict + (", so review more errors" if self.verdict == "too close to call" else "")
        return f"Wrong labels cause {words.percent(self.share.value)} of the errors: {advice}."


@dataclass(frozen=True)
class Stratum:
    """An audit's random draws from one group of examples."""

    size: int
    checked: int
    errors: int
    """Draws whose prediction differs from the audited label."""
    excluded: int = 0


def true_errors(strata: Sequence[Stratum]) -> tuple[Estimate, float] | None:
    """The number of errors against audited labels, and of examples that have a class. None if a stratum is unseen."""
    filled = [stratum for stratum in strata if stratum.size]
    if not filled or not all(stratum.checked for stratum in filled):
        return None
    errors = combine([(s.size, share(s.errors, s.checked, s.size)) for s in filled])
    return errors, sum(s.size * (1 - s.excluded / s.checked) for s in filled)


def normalized_margin(probabilities: Floats, labels: Ints) -> Floats:
    """0 where the model is sure of another class than the label, 1 where it is sure of the label.

    >>> normalized_margin(np.array([[0.9, 0.1], [0.9, 0.1]]), np.array([0, 1])).round(2).tolist()
    [0.9, 0.1]
    """
    rows, others = np.arange(len(labels)), probabilities.copy()
    others[rows, labels] = 0
    return (probabilities[rows, labels] - others.max(axis=1) + 1) / 2
