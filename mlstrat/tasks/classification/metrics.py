"""Error, precision, recall and F1, each with its interval. What is undefined is NaN, never 0."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import nan, sqrt

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.intervals import Estimate, rate, rate_like, rate_limits
from mlstrat.arrays import Floats, Ints
from mlstrat.messages import Message
from mlstrat.tasks.base import Metrics

SCORES = ("precision", "recall", "f1")
_F1_BIAS = 0.2
"""On average, a class's F1 from n examples is too low by less than this / n, whatever its true value."""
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
class ClassMetrics(Metrics):
    precision: Estimate
    recall: Estimate
    f1: Estimate
    """These three are macro averages, over the classes for which they are defined."""
    per_class: pd.DataFrame = field(compare=False)
    caveats: list[str] = field(default_factory=list)
    """Why an interval is wide, or missing."""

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

    def remark(self) -> str:
        return Message(
            "Precision, recall and F1 are macro averages: each class counts the same.", *self.caveats
        )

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
    frame = pd.DataFrame({"class": classes, "examples": actual.astype(int)})
    macros = {}
    # Each score is hits / (a * actual + b * predicted).
    for name, (a, b) in {"precision": (0, 1), "recall": (1, 0), "f1": (0.5, 0.5)}.items():
        base = a * actual + b * predicted
        defined = base > 0
        inverse = np.divide(1, base, out=np.zeros(len(base)), where=defined)
        value = np.where(defined, hits * inverse, np.nan)
        low, high = rate_limits(hits, involved if name == "f1" else base)
        if name == "f1":  # an increasing function of the binomial share hits / (hits + misses + false alarms)
            low, high = 2 * low / (1 + low), 2 * high / (1 + high)
        frame[[name, f"{name}_low", f"{name}_high"]] = np.column_stack([value, low, high])
        # Classes share examples, which the delta method allows for; exact limits are wider where counts are small.
        pull = hits * inverse**2
        slope = right * inverse[truth] - a * pull[truth] - b * pull[guess]
        mean = float(np.nanmean(value))
        joint = rate_like(mean, (counts * slope**2).sum() / defined.sum() ** 2, len(labels))
        down, up = (float(np.sqrt(np.nansum((limit - value) ** 2)) / defined.sum()) for limit in (low, high))
        # A sum is less skewed than its terms, so the shorter side reaches as far as the two do on average.
        down, up = (max(side, sqrt((down**2 + up**2) / 2)) for side in (down, up))
        # Luck averages out over many classes, but this does not.
        bias = _F1_BIAS * float(np.mean(1 / involved[defined])) if name == "f1" else 0
        known = Estimate(mean, max(0, min(joint.low, mean - down)), min(1, max(joint.high, mean + up) + bias))
        unknown = seen - int(defined.sum()) + unseen
        macros[name] = (
            _with_unknown(known, int(defined.sum()), unknown) if has_intervals else Estimate(mean, nan, nan)
        )
    error, frame = rate(int(counts[~right].sum()), len(labels)), frame[involved > 0]
    caveats = _caveats(frame, involved, has_intervals=has_intervals)
    return ClassMetrics(len(labels), error, per_class=frame, caveats=caveats, **macros)
