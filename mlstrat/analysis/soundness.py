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
_FEW = 100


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

    @property
    def verdict(self) -> str:
        if self.p_value >= ALPHA:
            return "no difference found"
        return "differs" if self.matters else "differs too little to matter"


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
        # Values with too few examples for the test are pooled, along with those that were too rare to be named.
        rare = counts.sum(axis=0) * counts.sum(axis=1).min() / counts.sum() < 2
        rare[0] = True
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
    # Two models cannot differ by more than they disagree, so a difference takes this many examples at the least.
    fewest = (Z + _POWER_Z) ** 2
    return min(1, max(sqrt(fewest * disagreement / examples), fewest / examples))


def examples_needed(difference: float, disagreement: float) -> int:
    return ceil(max(disagreement, difference) * ((Z + _POWER_Z) / difference) ** 2)


@dataclass(frozen=True)
class Leakage:
    """Identical inputs in different splits."""

    groups: list[list[str]]
    """The ids that share each input."""
    splits: list[str]
    """Those that the groups lie in."""
    compared: list[str]
    """What was compared by its content, and how."""
    caveats: list[str]
    """What was not compared, or not counted."""

    @property
    def headline(self) -> str:
        if self.groups:
            return (
                f"{formatting.count(len(self.groups), 'input is', 'inputs are each')} in more than one split "
                f"({', '.join(self.splits)}). Such a leak makes a model look better than it is: keep each in one split."
            )
        if self.compared:
            return f"No input is in two splits, comparing {' and '.join(self.compared)}."
        return "Leaks between splits are not ruled out." if self.caveats else ""


@dataclass(frozen=True)
class Soundness:
    dev_examples: int
    test_examples: int
    shifts: list[Shift]
    untested: list[str]
    """Columns that one split lacks, or whose values are all alike or all too rare for a test."""
    disagreement: float
    """How often two models are taken to differ in being right: as often as this run errs."""
    wanted: float
    leakage: Leakage

    @property
    def identical(self) -> list[list[str]] | None:
        """Groups of ids with identical inputs in different splits; None if no input's content was compared."""
        return self.leakage.groups if self.leakage.groups or self.leakage.compared else None

    @property
    def detectable(self) -> float:
        return detectable(self.dev_examples, self.disagreement)

    @property
    def examples_needed(self) -> int:
        return examples_needed(self.wanted, self.disagreement)

    @property
    def headline(self) -> str:
        return self.leakage.headline if self.leakage.groups else self._likeness()

    def _likeness(self) -> str:
        if not self.test_examples:
            return "There is no test split to compare dev with."
        if differing := [shift.column for shift in self.shifts if shift.matters]:
            return (
                f"Dev and test differ in {formatting.quoted(differing)}. Draw both from the data that the model "
                "will meet in use."
            )
        if not self.shifts:
            return "Dev and test could not be compared: no column has enough examples in both."
        said = f"Dev and test show no difference that matters in {formatting.quoted(s.column for s in self.shifts)}."
        if (fewest := min(self.dev_examples, self.test_examples)) < _FEW:
            said += (
                f" With {formatting.count(fewest, 'example')} in one of them, only a large one would show."
            )
        return said

    @property
    def notes(self) -> list[str]:
        said = [self._likeness() if self.leakage.groups else self.leakage.headline]
        if self.leakage.groups:
            said.append(f"For example, {formatting.quoted(self.leakage.groups[0], 4)} have the same input.")
        said += self.leakage.caveats
        if self.shifts and self.untested:
            said.append(
                f"Dev and test could not be compared in {formatting.quoted(self.untested)}: one of them has no "
                "values there, or the values are all the same or all rare."
            )
        said.append(
            f"With {formatting.count(self.dev_examples, 'example')}, dev can tell two models apart if their errors "
            f"differ by about {formatting.points(self.detectable)}. To see a difference of "
            f"{formatting.points(self.wanted)}, it needs about {self.examples_needed:,} examples. That assumes that "
            f"the two disagree on {formatting.percent(self.disagreement)} of the examples; more similar models need fewer."
        )
        return [note for note in said if note]

    def identical_frame(self) -> pd.DataFrame:
        rows = [(number, id) for number, group in enumerate(self.identical or [], 1) for id in group]
        return pd.DataFrame(rows, columns=["group", "id"])

    def frame(self) -> pd.DataFrame:
        rows = [(s.column, s.effect, s.p_value, s.matters, s.largest) for s in self.shifts]
        return pd.DataFrame(rows, columns=["column", "effect", "p_value", "matters", "largest"])

    def table(self) -> pd.DataFrame:
        rows = [
            (s.column, s.verdict, s.largest, f"{s.effect:.2f}", formatting.p_value(s.p_value))
            for s in self.shifts
        ]
        columns = ["column", "dev against test", "largest difference", "size, from 0 to 1", "p-value"]
        return pd.DataFrame(rows, columns=columns)
