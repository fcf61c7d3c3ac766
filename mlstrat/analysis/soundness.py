"""Do dev and test come from one distribution, and is dev large enough?"""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil, sqrt

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.intervals import ALPHA, Z
from mlstrat.analysis.slices import holm
from mlstrat.arrays import Bools

_POWER_Z = 0.8416212335729143
"""For a chance of 80% to see a real difference."""
_NEGLIGIBLE = 0.05


@dataclass(frozen=True)
class Shift:
    column: str
    effect: float
    """Cramér's V, corrected for its bias: 0 for equal distributions, 1 for disjoint ones."""
    p_value: float
    """Chi-squared, adjusted for the number of columns."""
    largest: str

    @property
    def matters(self) -> bool:
        return self.p_value < ALPHA and self.effect >= _NEGLIGIBLE


def shifts(columns: Mapping[str, pd.Categorical], dev: Bools, test: Bools) -> list[Shift]:
    from scipy.special import chdtrc

    found = []
    for name, groups in columns.items():
        counts = np.array(
            [
                np.bincount(groups.codes[side].astype(np.intp) + 1, minlength=len(groups.categories) + 1)
                for side in (dev, test)
            ]
        )
        shares = counts / counts.sum(axis=1, keepdims=True)
        top = int(np.abs(shares[0] - shares[1])[1:].argmax()) + 1
        largest = (
            f"{groups.categories[top - 1]}: {formatting.percent(shares[0, top])} of dev, "
            f"{formatting.percent(shares[1, top])} of test"
        )
        rare = (
            counts.sum(axis=0) * counts.sum(axis=1).min() / counts.sum() < 2
        )  # too few for the test, so pooled
        counts = np.column_stack([counts[:, ~rare], counts[:, rare].sum(axis=1)])
        counts = counts[:, counts.any(axis=0)]
        if freedom := counts.shape[1] - 1:
            expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
            statistic = float(((counts - expected) ** 2 / expected).sum())
            found.append(
                (
                    name,
                    sqrt(max(0, statistic - freedom) / counts.sum()),
                    float(chdtrc(freedom, statistic)),
                    largest,
                )
            )
    adjusted = holm(np.array([p for _, _, p, _ in found])).tolist()
    return sorted(
        (Shift(name, v, p, largest) for (name, v, _, largest), p in zip(found, adjusted, strict=True)),
        key=lambda s: -s.effect,
    )


def detectable(examples: int, disagreement: float) -> float:
    """The difference in error that a paired test finds four times in five, between models that disagree this often."""
    return (Z + _POWER_Z) * sqrt(disagreement / examples)


def examples_needed(difference: float, disagreement: float) -> int:
    return ceil(max(disagreement, difference) * ((Z + _POWER_Z) / difference) ** 2)


@dataclass(frozen=True)
class Soundness:
    dev_examples: int
    test_examples: int
    shifts: list[Shift]
    disagreement: float
    """How often two models are taken to differ in being right: as often as this run errs."""
    wanted: float
    identical: list[list[str]] | None
    """Groups of ids with identical pictures in different splits; None if they were not looked for."""

    @property
    def detectable(self) -> float:
        return detectable(self.dev_examples, self.disagreement)

    @property
    def examples_needed(self) -> int:
        return examples_needed(self.wanted, self.disagreement)

    @property
    def headline(self) -> str:
        if self.identical:
            return f"Identical pictures lie in different splits: {formatting.count(len(self.identical), 'group')}, which leak."
        if not self.test_examples:
            return "There is no test split to compare dev with."
        if differing := [shift.column for shift in self.shifts if shift.matters]:
            return f"Dev and test differ in {formatting.quoted(differing)}. Draw both from the distribution that matters in use."
        return "Dev and test look alike."

    @property
    def notes(self) -> list[str]:
        said = [
            f"With {self.dev_examples:,} examples, dev can detect a difference of about "
            f"{formatting.points(self.detectable)} between "
            f"two models that disagree on {formatting.percent(self.disagreement)} of them. To detect "
            f"{formatting.points(self.wanted)}, "
            f"it needs about {self.examples_needed:,}."
        ]
        if self.identical is not None:
            said.append(
                f"Identical, for one: {formatting.quoted(self.identical[0])}."
                if self.identical
                else "No picture is in two splits."
            )
        return said

    def identical_frame(self) -> pd.DataFrame:
        rows = [(number, id) for number, group in enumerate(self.identical or [], 1) for id in group]
        return pd.DataFrame(rows, columns=["group", "id"])

    def frame(self) -> pd.DataFrame:
        rows = [(s.column, s.effect, s.p_value, s.matters, s.largest) for s in self.shifts]
        return pd.DataFrame(rows, columns=["column", "effect", "p_value", "matters", "largest"])

    def table(self) -> pd.DataFrame:
        rows = [
            (
                s.column,
                f"{s.effect:.2f}",
                formatting.p_value(s.p_value),
                "differs" if s.matters else "alike",
                s.largest,
            )
            for s in self.shifts
        ]
        return pd.DataFrame(
            rows, columns=["column", "effect (Cramér's V)", "adjusted p", "verdict", "largest difference"]
        )
