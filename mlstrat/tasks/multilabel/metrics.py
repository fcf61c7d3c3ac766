"""Micro and macro F1, and each label's scores, with intervals."""

from dataclasses import dataclass
from math import nan

import numpy as np
import pandas as pd

from mlstrat.analysis.intervals import Estimate, rate, rate_like
from mlstrat.arrays import Floats
from mlstrat.tasks.multilabel.sets import Matches
from mlstrat.tasks.per_class import PerClassMetrics, macro_average, scores_by_class


@dataclass(frozen=True)
class LabelMetrics(PerClassMetrics):
    micro_f1: Estimate
    macro_f1: Estimate

    def remark(self) -> str:
        return "Micro F1 counts each label of each example the same, and macro F1 each label that some example has."

    def table(self) -> pd.DataFrame:
        return super().table().rename(columns={"class": "label"})


def label_metrics(found: Matches, examples: int) -> LabelMetrics:
    errors = np.concatenate([found.missed.rows, found.extra.rows])
    error = rate(len(np.unique(errors)), examples)
    hits, missed, extra = (np.bincount(cells.labels, minlength=len(found.names)) for cells in found[1:4])
    involved = hits + missed + extra
    frame = scores_by_class(found.names, hits, hits + missed, hits + extra)[involved > 0]
    if not involved.any():
        return LabelMetrics(
            examples, error, Estimate(nan, nan, nan), Estimate(nan, nan, nan), per_class=frame
        )

    def variance(for_hit: Floats, for_error: Floats) -> float:
        """By the delta method, over examples, since the labels of one are not independent."""
        slopes = np.bincount(found.right.rows, for_hit[found.right.labels], examples)
        slopes = slopes + np.bincount(
            errors, for_error[np.concatenate([found.missed.labels, found.extra.labels])], examples
        )
        return float((slopes**2).sum())

    # F1 is 2J / (1 + J), where J is the share of hits among hits and errors.
    total, ones = int(involved.sum()), np.ones(len(hits))
    jaccard = int(hits.sum()) / total
    with_any = len(np.unique(np.concatenate([found.right.rows, errors])))
    spread = variance(ones * (1 - jaccard) / total, -ones * jaccard / total)
    micro = rate_like(jaccard, spread, total if spread else with_any)
    # Leaving out labels that are only predicted keeps the same ones for every run.
    is_true, averaged, macro = hits + missed > 0, frame[frame["examples"] > 0], Estimate(nan, nan, nan)
    if is_true.any():
        base = np.maximum(involved + hits, 1) ** 2 * len(averaged)
        joint = rate_like(
            float(averaged["f1"].mean()), variance(2 * (involved - hits) / base, -2 * hits / base), total
        )
        macro = macro_average(averaged, "f1", joint, involved[is_true])
    return LabelMetrics(
        examples, error, Estimate(*(2 * j / (1 + j) for j in vars(micro).values())), macro, per_class=frame
    )
