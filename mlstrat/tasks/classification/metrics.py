"""Error, precision, recall and F1, each with its interval. What is undefined is NaN, never 0."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import nan

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.intervals import Estimate, rate, rate_like
from mlstrat.arrays import Floats, Ints
from mlstrat.messages import Message
from mlstrat.tasks.per_class import SCORES, PerClassMetrics, macro_average, scores_by_class

_MOST_UNSEEN = 0.1
"""Where more than this part of the classes may be missing from the examples, a macro average has no interval."""
_MANY_SINGLES = 10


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
class ClassMetrics(PerClassMetrics):
    precision: Estimate
    recall: Estimate
    f1: Estimate
    """These three are macro averages, over the classes for which they are defined."""
    caveats: list[str] = field(default_factory=list)
    """Why an interval is wide, or missing."""

    def remark(self) -> str:
        return Message(
            "Precision, recall and F1 are macro averages: each class counts the same.", *self.caveats
        )


def _unseen_classes(involved: Floats) -> float:
    """How many classes no example has as its label or prediction: twice Chao's estimate, which is a lower bound."""
    once, twice = int((involved == 1).sum()), int((involved == 2).sum())
    return once * (once - 1) / (twice + 1)


def _with_unknown(known: Estimate, classes: int, unknown: float) -> Estimate:
    """An average over some classes, with limits that hold whatever the scores of further ones are."""
    part = classes / (classes + unknown)
    return Estimate(known.value, known.low * part, 1 - (1 - known.high) * part)


def _caveats(frame: pd.DataFrame, involved: Floats, *, has_intervals: bool) -> list[str]:
    if not has_intervals:
        return [
            f"The averages have no interval: {int((involved == 1).sum()):,} of the "
            f"{len(frame):,} classes occur only once, so "
            "other data would have many classes that this lacks."
        ]
    said = []
    for name, cause in (("precision", "never predicted"), ("recall", "never the label")):
        if len(lacking := frame["class"][frame[name].isna()]):
            said.append(
                f"{name.capitalize()} is undefined for what is {cause} ({formatting.quoted(lacking, 3)}). The average "
                "leaves that out, and its interval allows for any value there."
            )
    return said


def class_metrics(labels: Ints, predictions: Ints, classes: Sequence[str]) -> ClassMetrics:
    truth, guess, counts = confusions(labels, predictions, len(classes))
    right = truth == guess
    actual, predicted, hits = (
        np.bincount(index, weights, len(classes))
        for index, weights in ((truth, counts), (guess, counts), (truth, counts * right))
    )
    involved = actual + predicted - hits
    seen, unseen = int((involved > 0).sum()), _unseen_classes(involved)
    has_intervals = unseen <= _MOST_UNSEEN * seen or (involved == 1).sum() < _MANY_SINGLES
    frame, macros = scores_by_class(classes, hits, actual, predicted), {}
    for name, (a, b) in SCORES.items():
        base = a * actual + b * predicted
        defined = base > 0
        inverse = np.divide(1, base, out=np.zeros(len(base)), where=defined)
        pull = hits * inverse**2
        slope = right * inverse[truth] - a * pull[truth] - b * pull[guess]
        mean = float(frame[name].mean())
        joint = rate_like(mean, (counts * slope**2).sum() / defined.sum() ** 2, len(labels))
        known = macro_average(frame, name, joint, involved)
        unknown = seen - int(defined.sum()) + unseen
        macros[name] = (
            _with_unknown(known, int(defined.sum()), unknown) if has_intervals else Estimate(mean, nan, nan)
        )
    error, frame = rate(int(counts[~right].sum()), len(labels)), frame[involved > 0]
    caveats = _caveats(frame, involved, has_intervals=has_intervals)
    return ClassMetrics(len(labels), error, per_class=frame, caveats=caveats, **macros)
