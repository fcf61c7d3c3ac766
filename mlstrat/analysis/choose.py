"""Choosing a run by one optimizing metric and any number of satisficing limits."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isnan, nan

import pandas as pd

from mlstrat import formatting
from mlstrat.errors import MlstratError
from mlstrat.rates import parse_rate

HIGHER_IS_BETTER = ("accuracy", "precision", "recall", "f1", "micro_f1", "macro_f1")
_RATES = (*HIGHER_IS_BETTER, "error", "weighted_error", "wer", "cer")
_NAMES = {
    "wer": "WER",
    "cer": "CER",
    "mae": "MAE",
    "rmse": "RMSE",
    "micro_f1": "micro F1",
    "macro_f1": "macro F1",
}


def _is_rate(metric: str) -> bool:
    return metric.partition(":")[0] in _RATES


def score_name(metric: str) -> str:
    return _NAMES.get(metric, metric.replace("_", " "))


def figure(metric: str, value: float) -> str:
    return (
        formatting.percent(value)
        if _is_rate(metric) or isnan(value)
        else formatting.number(value, 4 if metric in _NAMES else 15, grouped=True)
    )


@dataclass(frozen=True)
class Limit:
    metric: str
    at_most: bool
    value: float

    @classmethod
    def parse(cls, text: str) -> "Limit":
        """
        >>> Limit.parse("recall:cat >= 90%")
        Limit(metric='recall:cat', at_most=False, value=0.9)
        """
        found = re.fullmatch(r"\s*(.+?)\s*(<=|>=|≤|≥)\s*(-?\d*\.?\d+(?:e[+-]?\d+)?)\s*(%?)\s*", text)
        if not found:
            raise MlstratError(
                f'"{text}" needs a name, <= or >=, and a number, as in "latency_ms<=100" or "recall>=90%".'
            )
        metric, sign, number, percent = found.groups()
        value = parse_rate(number + percent) if _is_rate(metric) else float(number) / (100 if percent else 1)
        return cls(metric, sign in ("<=", "≤"), value)

    def failure(self, value: float) -> str:
        if isnan(value):
            return f"has no {self.metric}"
        if (value - self.value) * (1 if self.at_most else -1) <= 1e-12:
            return ""
        side = "over" if self.at_most else "under"
        return f"{self.metric} {figure(self.metric, value)} is {side} the limit of {figure(self.metric, self.value)}"


@dataclass(frozen=True)
class Choice:
    winner: str | None
    runner_up: str | None
    metric: str
    figures: dict[str, dict[str, float]]
    """Of each run, those that the choice rests on."""
    reasons: dict[str, str]
    """Why each other run lost."""
    caveat: str = ""

    @property
    def headline(self) -> str:
        if self.winner is None:
            return "No run meets every limit."
        best = figure(self.metric, self.figures[self.winner][self.metric])
        if len(self.figures) == 1:
            return f'"{self.winner}" is the only run, with {_NAMES.get(self.metric, self.metric)} {best}.'
        within = " within the limits" if len(self.figures[self.winner]) > 1 else ""
        return f'"{self.winner}" wins, with the best {_NAMES.get(self.metric, self.metric)}{within}: {best}.'

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            [
                {"run": run, **known, "verdict": self.reasons.get(run, "wins")}
                for run, known in self.figures.items()
            ]
        )

    def table(self) -> pd.DataFrame:
        frame = self.frame()
        return frame.assign(
            **{name: [figure(name, value) for value in frame[name]] for name in frame.columns[1:-1]}
        )


def choose(
    figures: Mapping[str, Mapping[str, float]],
    optimize: str,
    limits: Sequence[Limit] = (),
    *,
    maximize: bool | None = None,
) -> Choice:
    """The best run among those within every limit. A figure of the user's own is minimized unless `maximize`."""
    used = list(dict.fromkeys([optimize, *(limit.metric for limit in limits)]))
    for metric in used:
        if not any(metric in known for known in figures.values()):
            names = dict.fromkeys(name for known in figures.values() for name in known if ":" not in name)
            has_classes = any(":" in name for known in figures.values() for name in known)
            of_one = ', and one class\'s scores, as "recall:CLASS"' if has_classes else ""
            raise MlstratError(f'No run has "{metric}". They have {formatting.quoted(names, 12)}{of_one}.')
    values = {run: {metric: known.get(metric, nan) for metric in used} for run, known in figures.items()}
    sign = -1 if (optimize.partition(":")[0] in HIGHER_IS_BETTER if maximize is None else maximize) else 1
    reasons = {}
    for run, known in values.items():
        failures = [limit.failure(known[limit.metric]) for limit in limits]
        if isnan(known[optimize]):
            failures.append(f"has no {optimize}")
        if any(failures):
            reasons[run] = "; ".join(dict.fromkeys(filter(None, failures)))
    ranked = sorted(
        (run for run in values if run not in reasons), key=lambda run: sign * values[run][optimize]
    )
    for run in ranked[1:]:
        mine, best = values[run][optimize], values[ranked[0]][optimize]
        how = (
            "ties with the earlier"
            if mine == best
            else f"{figure(optimize, mine)} is worse than the {figure(optimize, best)} of"
        )
        reasons[run] = f'{optimize} {how} "{ranked[0]}"'
    winner, runner_up, *_ = *ranked, None, None
    return Choice(winner, runner_up, optimize, values, reasons)
