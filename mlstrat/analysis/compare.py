"""Two runs on the same examples: what the second fixed and broke, overall and by category."""

from dataclasses import dataclass

import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.intervals import ALPHA, Estimate, combine, paired_difference
from mlstrat.analysis.loss_tally import LossChange
from mlstrat.analysis.sample import SMALLEST, FromAnswers, Marks, either_way

_COUNTS = "errors before and after"


@dataclass(frozen=True)
class CategoryChange:
    name: str
    change: Estimate | None
    """In error rate: the category's broken examples less its fixed ones, over all examples."""
    errors_before: float | None
    errors_after: float | None
    reviews_needed: int
    """To have a first estimate."""


@dataclass(frozen=True)
class Groups:
    """A category's answers among the errors of two runs, each under the run that makes the mistake."""

    fixed: Marks
    broken: Marks
    same: Marks
    """Wrong in both, with one answer for both. They cancel."""
    other_before: Marks
    other_after: Marks
    """Wrong in both but in different ways, where the category is about the output: an answer for each run."""


def _size(group: Marks) -> Estimate | None:
    """How many of the group's examples have the category."""
    if not len(group.yes):
        return Estimate(0, 0, 0)
    return combine([(len(group.yes), term)]) if (term := group.term) else None


def _more_errors(broken: Marks, other_after: Marks, fixed: Marks, other_before: Marks) -> Estimate | None:
    gained, after, lost, before = map(_size, (broken, other_after, fixed, other_before))
    if not (gained and after and lost and before):
        return None
    # These two are samples of the same examples, so their limits add in full.
    moved = Estimate(after.value - before.value, after.low - before.high, after.high - before.low)
    return combine([(1, gained), (-1, lost), (1, moved)])


def _errors(*groups: Marks) -> float | None:
    sizes = [_size(group) for group in groups]
    return sum(size.value for size in sizes if size) if all(sizes) else None


def category_change(name: str, groups: Groups, examples: int, *, is_sample: bool = False) -> CategoryChange:
    """`is_sample`: the examples are only a random part of their split, which adds luck of its own."""
    rising, falling = [groups.broken, groups.other_after], [groups.fixed, groups.other_before]
    more = either_way(_more_errors, rising=rising, falling=falling)
    change = combine([(1 / examples, more)]) if more else None
    if change and is_sample:
        both_ways = min(_errors(groups.other_before) or 0, _errors(groups.other_after) or 0) / 2
        gained, lost = (round((_errors(*side) or 0) - both_ways) for side in (rising, falling))
        luck = paired_difference(gained, lost, examples)
        change = combine([(1, change), (1, Estimate(0, luck.low - luck.value, luck.high - luck.value))])
    return CategoryChange(
        name,
        change,
        _errors(*falling, groups.same),
        _errors(*rising, groups.same),
        sum(group.missing(SMALLEST) for group in (*rising, *falling)),
    )


@dataclass(frozen=True)
class Comparison(FromAnswers):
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
    """Changed examples that nobody has looked at."""
    categories: list[CategoryChange]
    caveat: str = ""
    loss: LossChange | None = None
    """Where errors differ in size."""

    @property
    def headline(self) -> str:
        verdict = "better" if self.fixed > self.broken else "worse"
        verdict = f"is {verdict} than" if self.p_value < ALPHA else "is not clearly better or worse than"
        if self.loss:  # which may give another verdict
            verdict = "errs less often than" if self.fixed > self.broken else "errs more often than"
            verdict = verdict if self.p_value < ALPHA else "does not clearly err more or less often than"
        return (
            f'"{self.second}" {verdict} "{self.first}": it fixed {formatting.count(self.fixed, "error")} and '
            f"broke {self.broken:,}.{f' {self.loss.headline}' if self.loss else ''}"
        )

    @property
    def detail(self) -> str:
        change = self.difference
        said = (
            f"On {formatting.count(self.examples, f'{self.split} example')}, against the {self.labels}, error changes by "
            f"{formatting.signed(change.value)} points (95% interval {formatting.signed_span(change.low, change.high)}). "
            f"The p-value of McNemar's test is {formatting.p_value(self.p_value)}."
        )
        if self.left_out:
            said += f" Only examples that both runs have are compared: {self.left_out:,} that one run lacks are left out."
        return " ".join(filter(None, [said, self.caveat]))

    def frame(self) -> pd.DataFrame:
        """The change in all errors, then in each category, then in any loss."""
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
        if loss := self.loss:
            rows.append((f"({loss.score})", loss.before, loss.after, *vars(loss.change).values(), 0))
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
            if c.change is None and not c.reviews_needed:
                return c.name, "", "could not be judged", ""
            if c.change is None:
                return c.name, "", f"needs {formatting.count(c.reviews_needed, 'review')}", ""
            exact = c.change.low == c.change.high
            counts = (
                ""
                if c.errors_before is None or c.errors_after is None
                else f"{c.errors_before:,.0f}, then {c.errors_after:,.0f}"
            )
            limits = "exact" if exact else formatting.signed_span(c.change.low, c.change.high)
            return (
                c.name,
                counts if exact or not counts else f"about {counts}",
                formatting.signed(c.change.value),
                limits,
            )

        table = pd.DataFrame(
            map(told, self.categories),
            columns=["category", _COUNTS, "change in error, in points", "95% interval"],
        )
        return table if table[_COUNTS].any() else table.drop(columns=_COUNTS)
