"""Error, precision, recall and F1, each with its interval. What is undefined is NaN, never 0."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mlstrat import words
from mlstrat.analysis.intervals import Estimate, rate, rate_like, rate_limits
from mlstrat.arrays import Bools, Floats, Ints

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
class Metrics:
    examples: int
    error: Estimate
    precision: Estimate
    recall: Estimate
    f1: Estimate
    """These three are macro averages, over the classes for which they are defined."""
    per_class: pd.DataFrame = field(compare=False)

    def table(self) -> pd.DataFrame:
        """The classes, worst first."""
        frame = self.per_class.sort_values("f1", kind="stable")
        shown = {
            name: [
                "undefined" if np.isnan(value) else f"{words.percent(value)} ({words.span(low, high)})"
                for value, low, high in frame[[name, f"{name}_low", f"{name}_high"]].to_numpy()
            ]
            for name in SCORES
        }
        return frame[["class"]].assign(**shown, examples=frame["examples"])


def metrics(labels: Ints, predictions: Ints, classes: Sequence[str]) -> Metrics:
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
    return Metrics(len(labels), error, per_class=frame[actual + predicted > 0], **macros)


def weighted_error(wrong: Bools, weights: Floats) -> Estimate:
    """The weight of the errors over all weight. The interval is that of an equally informative plain sample.

    >>> round(weighted_error(np.arange(100) < 3, np.where(np.arange(100) < 3, 10.0, 1.0)).value, 3)
    0.236
    """
    value = float(weights[wrong].sum() / weights.sum())
    variance = (weights**2 * (wrong - value) ** 2).sum() / weights.sum() ** 2
    return rate_like(value, variance, weights.sum() ** 2 / (weights**2).sum())
