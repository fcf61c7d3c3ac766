"""The error-analysis tally: each category's share of the errors, and what fixing it could gain."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mlstrat import words
from mlstrat.analysis.intervals import Estimate
from mlstrat.analysis.leader import rivals
from mlstrat.analysis.sample import SMALLEST, Marks, union


@dataclass(frozen=True)
class Share:
    """A category's part of the errors. Without a random sample, plain counts of all tags and no share."""

    name: str
    count: int
    checked: int
    share: float | None
    share_low: float | None
    share_high: float | None
    error_points: float | None
    best_case_error: float | None
    all_count: int
    all_checked: int
    reviews_needed: int
    """Reviews that would close the gaps, until the sample is as long as the reviews so far, and at least ten."""
    worth: float | None = None
    """How many plain reviews an assisted estimate is worth."""


def measure(
    name: str, marks: Marks, error_rate: float | None, assisted: tuple[Estimate, float] | None = None
) -> Share:
    estimate, worth = assisted or (marks.estimate, None)
    everything = int(marks.tagged.sum()), int(marks.answered.sum())
    needed = marks.missing(max(SMALLEST, int(marks.sampled.sum())))
    if estimate is None:
        return Share(name, *everything, None, None, None, None, None, *everything, needed)
    points = None if error_rate is None else error_rate * estimate.value
    best = None if error_rate is None else error_rate * (1 - estimate.value)
    limits = estimate.value, estimate.low, estimate.high
    return Share(name, marks.count, marks.checked, *limits, points, best, *everything, needed, worth)


@dataclass(frozen=True)
class Tally:
    run: str
    split: str
    labels: str
    """Which labels decide what an error is."""
    errors: int
    error_rate: float | None
    reviewed: int
    categories: list[Share]
    no_category: Share | None
    unanswerable: list[Share]
    """Reviews answered with "can't tell" or "image missing". They count as not yes in every category."""
    leader: str | None
    leader_is_ahead: bool
    rivals: list[str]
    marks: dict[str, Marks] = field(repr=False, compare=False)
    together: Share | None = None

    def union(self, names: Sequence[str]) -> Share:
        """The errors in any of these categories: what fixing them all is worth."""
        return measure(" or ".join(names), union([self.marks[name] for name in names]), self.error_rate)

    @property
    def headline(self) -> str:
        if not self.errors:
            return f"{self.run} makes no errors on {self.split}."
        top = next((row for row in self.categories if row.name == self.leader), None)
        if top and top.best_case_error is not None:
            return (
                f'Fixing "{top.name}" could take {self.split} error from {words.percent(self.error_rate)} '
                f"to {words.percent(top.best_case_error)} at best."
            )
        if top:
            return f'Fixing "{top.name}" could remove {words.percent(top.share)} of the errors at best.'
        if any(row.share is not None for row in self.categories):
            return "No error in the sample falls in a category yet."
        needed = min((row.reviews_needed for row in self.categories), default=SMALLEST)
        return f"Review {words.count(needed, 'more error')} in the queue to get a first estimate."

    @property
    def verdict(self) -> str:
        said = []
        sampled = [row for row in self.categories if row.share is not None]
        if self.leader and len(sampled) > 1:
            if self.leader_is_ahead:
                said.append(f'"{self.leader}" is ahead of the others, beyond the luck of the draw.')
            elif all(row.checked == self.errors for row in sampled):
                said.append(f'"{self.leader}" ties with {words.quoted(self.rivals)}.')
            else:
                said.append(
                    f'"{self.leader}" leads, but {words.quoted(self.rivals)} could still be larger. '
                    "More reviews are needed to tell."
                )
        if self.leader and self.no_category and (self.no_category.share or 0) > (sampled[0].share or 0):
            said.append("More errors fall in no category than in any one: look there for another.")
        if self.errors and (loose := [row for row in self.categories if row.share is None]):
            said.append(
                f"The counts for {words.quoted(row.name for row in loose)} are of all tags, which are no random "
                f"sample: {words.count(max(row.reviews_needed for row in loose), 'review')} would close the gaps."
            )
        disputed = [marks.disputed for marks in self.marks.values() if marks.disputed is not None]
        if changed := int(np.logical_or.reduce(disputed).sum()):
            said.append(
                f"Tags changed outside the queue count once it confirms them: {words.count(changed, 'error')} to go."
            )
        return " ".join(said)

    @property
    def scope(self) -> str:
        reviewed = f"{self.reviewed:,} of {words.count(self.errors, 'error')} reviewed"
        counted = max(
            (row.checked for row in self.categories if row.share is not None), default=self.reviewed
        )
        ahead = f" {self.reviewed - counted:,} are further on in the queue, and count once it gets there." * (
            counted < self.reviewed
        )
        return f"{self.run} on {self.split}: {reviewed}, against the {self.labels}.{ahead}"

    def rows(self) -> list[Share]:
        return [*self.categories, *filter(None, [self.together, self.no_category]), *self.unanswerable]

    def frame(self) -> pd.DataFrame:
        """The figures, for a file."""
        frame = pd.DataFrame(self.rows(), columns=list(Share.__dataclass_fields__))
        frame = frame.rename(columns={"name": "category"})
        if frame["worth"].isna().all():
            frame = frame.drop(columns="worth")
        return frame.assign(errors=self.errors, run=self.run, split=self.split, labels_used=self.labels)

    def table(self) -> pd.DataFrame:
        """The figures, for reading."""
        return share_table(self.rows())

    def all_tags(self) -> pd.DataFrame:
        """Plain counts, with the tags outside the random sample."""
        rows = [(row.name, row.all_count, row.all_checked) for row in self.rows()]
        return pd.DataFrame(rows, columns=["category", "tagged yes (no random sample)", "answered"])


def share_table(rows: Sequence[Share]) -> pd.DataFrame:
    table = {
        "category": [row.name for row in rows],
        "count": [f"{row.count:,} of {row.checked:,}" for row in rows],
        "share": ["no sample" if row.share is None else words.percent(row.share) for row in rows],
        "95% interval": [words.span(row.share_low, row.share_high) for row in rows],
        "points of error": [words.percent(row.error_points).removesuffix("%") for row in rows],
        "best-case error": [words.percent(row.best_case_error) for row in rows],
    }
    if any(row.worth for row in rows):
        table["worth"] = [f"{row.worth or row.checked:,.0f} reviews" for row in rows]
    return pd.DataFrame(table)


def tally(
    marks: dict[str, Marks],
    reviewed: Marks,
    unanswerable: dict[str, Marks],
    *,
    error_rate: float | None,
    run: str = "",
    split: str = "dev",
    labels: str = "",
    assisted: dict[str, tuple[Estimate, float]] | None = None,
) -> Tally:
    """Tally `marks`, each of which covers a run's errors in the project's random order."""
    rows = [measure(name, mark, error_rate, (assisted or {}).get(name)) for name, mark in marks.items()]
    rows.sort(key=lambda row: (row.share is None, -(row.share or 0), -row.count))
    leader = rows[0].name if rows and rows[0].share else None
    close = rivals(leader, {name: mark for name, mark in marks.items() if mark.is_sample}) if leader else []
    unclear = {name: Marks(m.yes, reviewed.answered, reviewed.sampled) for name, m in unanswerable.items()}
    nothing = None
    if marks:
        some = union(list(marks.values()))
        complete = np.logical_and.reduce([mark.answered for mark in marks.values()])
        explained = np.logical_or.reduce([some.yes, *(mark.yes for mark in unclear.values())])
        nothing = measure("no category", Marks(complete & ~explained, complete, some.sampled), error_rate)
    return Tally(
        run=run,
        split=split,
        labels=labels,
        errors=len(reviewed.yes),
        error_rate=error_rate,
        reviewed=int(reviewed.sampled.sum()),
        categories=rows,
        no_category=nothing,
        unanswerable=[measure(name, mark, error_rate) for name, mark in unclear.items() if mark.yes.any()],
        leader=leader,
        leader_is_ahead=leader is not None and not close,
        rivals=close,
        marks=marks,
    )
