"""Two runs on the same examples: what the second fixed and broke, overall and by category."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from mlstrat import words
from mlstrat.analysis.intervals import ALPHA, Estimate, combine
from mlstrat.analysis.sample import SMALLEST, Marks


@dataclass(frozen=True)
class CategoryChange:
    name: str
    change: Estimate | None
    """In error rate: the category's broken examples less its fixed ones, over all examples."""
    errors_before: float | None
    errors_after: float | None
    reviews_needed: int
    """To have a first estimate."""


def _total(*terms: tuple[float, Marks]) -> Estimate | None:
    """A weighted sum of how many examples of each group are in the category, if every group has a sample."""
    known = [(weight * len(group.yes), group.estimate) for weight, group in terms if len(group.yes)]
    found = [(weight, estimate) for weight, estimate in known if estimate]
    return combine(found) if len(found) == len(known) else None


def category_change(name: str, groups: Sequence[Marks], examples: int) -> CategoryChange:
    """`groups` has the category's answers among the fixed, the broken and the still wrong."""
    fixed, broken, still_wrong = groups
    before, after = (_total((1, group), (1, still_wrong)) for group in (fixed, broken))
    return CategoryChange(
        name,
        _total((1 / examples, broken), (-1 / examples, fixed)),
        before.value if before else None,
        after.value if after else None,
        fixed.missing(SMALLEST) + broken.missing(SMALLEST),
    )


@dataclass(frozen=True)
class Comparison:
    first: str
    second: str
    split: str
    labels: str
    examples: int
    left_out: int
    """Examples that only one of the runs covers."""
    fixed: int
    broken: int
    still_wrong: int
    p_value: float
    difference: Estimate
    """The second run's error rate less the first's."""
    unreviewed: int
    """Fixed and broken examples that nobody has looked at."""
    categories: list[CategoryChange]

    @property
    def headline(self) -> str:
        verdict = "better" if self.fixed > self.broken else "worse"
        verdict = f"is {verdict} than" if self.p_value < ALPHA else "cannot be told from"
        return f'"{self.second}" {verdict} "{self.first}": it fixed {words.count(self.fixed, "error")} and broke {self.broken:,}.'

    @property
    def detail(self) -> str:
        change = self.difference
        said = (
            f"Error changes by {words.signed(change.value)} points (95% interval {words.signed(change.low)} to "
            f"{words.signed(change.high)}; exact McNemar p = {self.p_value:.4g}), "
            f"on {words.count(self.examples, f'{self.split} example')}, against the {self.labels}."
        )
        return said + (
            f" Only their overlap is compared: {self.left_out:,} that one run lacks are left out."
            if self.left_out
            else ""
        )

    def frame(self) -> pd.DataFrame:
        """The change in all errors, then in each category."""
        everything = CategoryChange(
            "(all errors)", self.difference, self.fixed + self.still_wrong, self.broken + self.still_wrong, 0
        )
        rows = [
            (
                c.name,
                c.errors_before,
                c.errors_after,
                *(vars(c.change).values() if c.change else [None] * 3),
                c.reviews_needed,
            )
            for c in (everything, *self.categories)
        ]
        columns = [
            "category",
            "errors_before",
            "errors_after",
            "change",
            "change_low",
            "change_high",
            "reviews_needed",
        ]
        return pd.DataFrame(rows, columns=columns).assign(labels_used=self.labels)

    def table(self) -> pd.DataFrame:
        def told(c: CategoryChange) -> tuple[str, str, str, str]:
            if c.change is None:
                return c.name, "", f"needs {words.count(c.reviews_needed, 'review')}", ""
            exact = c.change.low == c.change.high
            counts = (
                ""
                if c.errors_before is None or c.errors_after is None
                else f"{c.errors_before:,.0f} → {c.errors_after:,.0f}"
            )
            limits = "exact" if exact else f"{words.signed(c.change.low)} to {words.signed(c.change.high)}"
            return (
                c.name,
                counts if exact or not counts else f"about {counts}",
                words.signed(c.change.value),
                limits,
            )

        table = pd.DataFrame(
            map(told, self.categories), columns=["category", "errors", "change in points", "95% interval"]
        )
        return table if table["errors"].any() else table.drop(columns="errors")
