"""Where errors differ in size: each category's share of the loss, and the change in it between two runs."""

from dataclasses import dataclass
from math import isnan

import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.intervals import Estimate, estimate_columns
from mlstrat.analysis.losses import loss_share
from mlstrat.analysis.sample import Marks
from mlstrat.arrays import Floats


def _shown(value: float, *, is_rate: bool) -> str:
    return formatting.percent(value) if is_rate else formatting.number(value, 3, grouped=True)


@dataclass(frozen=True)
class LossChange:
    """Two runs' scores on the same examples."""

    score: str
    before: float
    after: float
    change: Estimate
    is_rate: bool

    @property
    def headline(self) -> str:
        before, after = (_shown(each, is_rate=self.is_rate) for each in (self.before, self.after))
        said = f"{self.score[0].upper()}{self.score[1:]} goes from {before} to {after}"
        if isnan(self.change.low):
            return f"{said}."
        low, high = (
            formatting.signed(end)
            if self.is_rate
            else "+" * (end > 0) + _shown(end, is_rate=False).replace("-", "−")
            for end in (self.change.low, self.change.high)
        )
        verdict = "is more than chance" if self.is_clear else "could be chance"
        return f"{said}, which {verdict} (95% interval of the change: {low} to {high}{' points' * self.is_rate})."

    @property
    def is_clear(self) -> bool:
        return self.change.low > 0 or self.change.high < 0


@dataclass(frozen=True)
class LossShare:
    name: str
    share: Estimate
    """Of all the loss, that of outputs within the tolerance included."""
    if_fixed: Estimate | None
    """The score, if the category's errors were all made exact."""


@dataclass(frozen=True)
class LossTally:
    score: str
    value: float | None
    """Unknown for a run that lists only its errors."""
    is_rate: bool
    categories: list[LossShare]
    """Those that have a sample, largest first."""

    def _shown(self, value: float) -> str:
        return _shown(value, is_rate=self.is_rate)

    def _span(self, estimate: Estimate) -> str:
        is_exact = estimate.high - estimate.low < 1e-12
        return "exact" if is_exact else f"{self._shown(estimate.low)} to {self._shown(estimate.high)}"

    @property
    def headline(self) -> str:
        top = self.categories[0] if self.categories else None
        if top is None or not top.share.value or top.if_fixed is None or self.value is None:
            return ""
        span = self._span(top.if_fixed)
        return (
            f'Fixing "{top.name}" could take {self.score} from {self._shown(self.value)} to '
            f"{self._shown(top.if_fixed.value)} at best{'' if span == 'exact' else f' (95% interval {span})'}."
        )

    def frame(self) -> pd.DataFrame:
        rows = [
            {"category": row.name, "loss": self.score}
            | estimate_columns("loss_share", row.share)
            | estimate_columns("loss_if_fixed", row.if_fixed)
            for row in self.categories
        ]
        return pd.DataFrame(rows)

    def table(self) -> pd.DataFrame:
        rows = [
            (
                row.name,
                formatting.percent(row.share.value),
                formatting.span(round(row.share.low, 12), round(row.share.high, 12)),
                f"{self._shown(row.if_fixed.value)} ({self._span(row.if_fixed)})"
                if row.if_fixed
                else formatting.UNKNOWN,
            )
            for row in self.categories
        ]
        return pd.DataFrame(
            rows,
            columns=["category", f"share of {self.score}", "95% interval", f"{self.score} if fixed, at best"],
        )


def loss_tally(
    marks: dict[str, Marks], sizes: Floats, *, total: float, score: str, value: float | None, is_rate: bool
) -> LossTally:
    """`marks` and `sizes` cover the errors in the project's random order. `total` also has the loss of what is right."""
    rows = []
    for name, mark in marks.items():
        if total and (among_errors := loss_share(mark, sizes)):
            share = Estimate(*(part * float(sizes.sum()) / total for part in vars(among_errors).values()))
            left = (share.value, share.high, share.low)
            rows.append(
                LossShare(
                    name,
                    share,
                    None if value is None else Estimate(*(max(0, value * (1 - part)) for part in left)),
                )
            )
    return LossTally(score, value, is_rate, sorted(rows, key=lambda row: -row.share.value))
