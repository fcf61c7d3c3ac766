"""Error, precision, recall and F1, each with its interval. What is undefined is NaN, never 0."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.intervals import Estimate, rate, rate_like, rate_limits
from mlstrat.arrays import Ints
from mlstrat.tasks.base import Metrics

SCORES = ("precision", "recall", "f1")


def confusions(labels: Ints, predictions: Ints, classes: int) -> tuple[Ints, Ints, Ints]:
    """The confusion matrix's non-empty cells: label, prediction and count."""
    keys = labels.astype(np.int64) * classes + predictions
    if classes**2 <= 4 * len(keys):
        counts = np.bincount(keys)
        cells = np.flatnonzero(counts)
        counts = counts[cells]
    else:
        cells, counts = np.unique(keys, return_counts=True)
    return cells // classes, cells % classes, counts


@dataclass(frozen=True)
class ClassMetrics(Metrics):
    precision: Estimate
    recall: Estimate
    f1: Estimate
    """These three are macro averages, over the classes for which they are defined."""
    per_class: pd.DataFrame = field(compare=False)

    def figures(self) -> dict[str, float]:
        found = super().figures()
        for name in SCORES:
            found |= zip(f"{name}:" + self.per_class["class"], self.per_class[name].tolist(), strict=True)
        return found

    def remark(self) -> str:
        return "Precision, recall and F1 are macro averages."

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


def class_metrics(labels: Ints, predictions: Ints, classes: Sequence[str]) -> ClassMetrics:
    truth, guess, counts = confusions(labels, predictions, len(classes))
    right = truth == guess
    actual, predicted, hits = (
        np.bincount(index, weights, len(classes))
        for index, weights in ((truth, counts), (guess, counts), (truth, counts * right))
    )
    frame = pd.DataFrame({"class": classes, "examples": actual.astype(int)})
    macros = {}
    # Each score is hits / (a * actual + b * predicted).
    for name, (a, b) in {"precision": (0, 1), "recall": (1, 0), "f1": (0.5, 0.5)}.items():
        base = a * actual + b * predicted
        defined = base > 0
        inverse = np.divide(1, base, out=np.zeros(len(base)), where=defined)
        value = np.where(defined, hits * inverse, np.nan)
        low, high = rate_limits(hits, actual + predicted - hits if name == "f1" else base)
        if name == "f1":  # an increasing function of the binomial share hits / (hits + misses + false alarms)
            low, high = 2 * low / (1 + low), 2 * high / (1 + high)
        frame[[name, f"{name}_low", f"{name}_high"]] = np.column_stack([value, low, high])
        # Classes share examples, which the delta method allows for; exact limits are wider where counts are small.
        pull = hits * inverse**2
        slope = right * inverse[truth] - a * pull[truth] - b * pull[guess]
        mean = float(np.nanmean(value))
        joint = rate_like(mean, (counts * slope**2).sum() / defined.sum() ** 2, len(labels))
        down, up = (float(np.sqrt(np.nansum((limit - value) ** 2)) / defined.sum()) for limit in (low, high))
        macros[name] = Estimate(mean, max(0, min(joint.low, mean - down)), min(1, max(joint.high, mean + up)))
    error = rate(int(counts[~right].sum()), len(labels))
    return ClassMetrics(len(labels), error, per_class=frame[actual + predicted > 0], **macros)
