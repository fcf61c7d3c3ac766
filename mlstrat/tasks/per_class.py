"""Each class's precision, recall and F1, and their averages, for the tasks that have classes or labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import sqrt

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mlstrat import formatting
from mlstrat.analysis.intervals import Estimate, rate_limits
from mlstrat.tasks.base import Metrics

SCORES = {"precision": (0, 1), "recall": (1, 0), "f1": (0.5, 0.5)}
"""Each is hits / (a * actual + b * predicted), for this a and b."""
_F1_BIAS = 0.2
"""On average, a class's F1 from n examples is too low by less than this / n, whatever its true value."""

_Counts = NDArray[np.number]


@dataclass(frozen=True)
class PerClassMetrics(Metrics):
    per_class: pd.DataFrame = field(compare=False, kw_only=True)

    def figures(self) -> dict[str, float]:
        found = super().figures()
        for name in SCORES:
            found |= zip(f"{name}:" + self.per_class["class"], self.per_class[name].tolist(), strict=True)
        return found

    def of_class(self, metric: str) -> Estimate | None:
        """One class's score, named as in `figures`: "recall:cat"."""
        score, _, name = metric.partition(":")
        rows = self.per_class[self.per_class["class"] == name]
        if score not in SCORES or rows.empty:
            return None
        return Estimate(*rows[[score, f"{score}_low", f"{score}_high"]].iloc[0].tolist())

    def table(self) -> pd.DataFrame:
        """The classes, worst first."""
        frame = self.per_class.sort_values("f1", kind="stable")
        shown = {
            name: [
                "undefined"
                if np.isnan(value)
                else f"{formatting.percent(value)} ({formatting.span(low, high)})"
                for value, low, high in frame[[name, f"{name}_low", f"{name}_high"]].to_numpy()
            ]
            for name in SCORES
        }
        return frame[["class"]].assign(**shown, examples=frame["examples"])


def scores_by_class(
    classes: Sequence[str], hits: _Counts, actual: _Counts, predicted: _Counts
) -> pd.DataFrame:
    """With exact limits. What is undefined is NaN, never 0."""
    frame = pd.DataFrame({"class": classes, "examples": actual.astype(int)})
    for name, (a, b) in SCORES.items():
        base = a * actual + b * predicted
        value = np.divide(hits, base, out=np.full(len(base), np.nan), where=base > 0)
        low, high = rate_limits(hits, actual + predicted - hits if name == "f1" else base)
        if name == "f1":  # an increasing function of the binomial share hits / (hits + misses + false alarms)
            low, high = 2 * low / (1 + low), 2 * high / (1 + high)
        frame[[name, f"{name}_low", f"{name}_high"]] = np.column_stack([value, low, high])
    return frame


def macro_average(frame: pd.DataFrame, score: str, joint: Estimate, involved: _Counts) -> Estimate:
    """The mean over the classes for which a score is defined.

    `joint` is that mean by the delta method, which allows for classes sharing examples. The exact limits are wider
    where counts are small. `involved` counts each class's hits and errors.
    """
    value, low, high = frame[[score, f"{score}_low", f"{score}_high"]].to_numpy().T
    defined, mean = ~np.isnan(value), joint.value
    down, up = (float(np.sqrt(np.nansum((limit - value) ** 2)) / defined.sum()) for limit in (low, high))
    # A sum is less skewed than its terms, so the shorter side reaches as far as the two do on average.
    down, up = (max(side, sqrt((down**2 + up**2) / 2)) for side in (down, up))
    # Luck averages out over many classes, but this does not.
    bias = _F1_BIAS * float(np.mean(1 / involved[defined])) if score == "f1" else 0
    return Estimate(mean, max(0, min(joint.low, mean - down)), min(1, max(joint.high, mean + up) + bias))
