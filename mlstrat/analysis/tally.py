"""The error-analysis tally: each category's share of the errors, and what fixing it could gain."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.discovery import Discovery, discovery
from mlstrat.analysis.intervals import Estimate
from mlstrat.analysis.leader import rivals
from mlstrat.analysis.loss_tally import LossTally
from mlstrat.analysis.sample import SMALLEST, FromAnswers, Marks, union
from mlstrat.arrays import Bools, Ints

NO_CATEGORY = "no category"


@dataclass(frozen=True)
class Share:
    """A category's part of the errors. Without a random sample, plain counts of all tags and no share."""

    name: str
    count: int
    checked: int
    """The examples that could be judged."""
    share: float | None
    share_low: float | None
    share_high: float | None
    error_points: float | None
    best_case_error: float | None
    all_count: int
    all_checked: int
    reviews_needed: int
    """Reviews that would close the gaps, until the sample is as long as the reviews so far, and at least ten."""
    unknown: int = 0
    """The sample's examples that could not be judged. They widen the interval."""
    equivalent_reviews: float | None = None
    """How many plain reviews would be as precise as an assisted estimate."""


def measure(
    name: str, marks: Marks, error_rate: float | None, assisted: tuple[Estimate, float] | None = None
) -> Share:
    estimate, equivalent = assisted if assisted and not marks.taken_out else (marks.estimate, None)
    if (
        estimate
        and marks.estimate
        and estimate.high - estimate.low >= marks.estimate.high - marks.estimate.low
    ):
        equivalent = equivalent and marks.judged
    everything = int(marks.yes.sum()), int((marks.yes | marks.no).sum())
    needed = marks.missing(max(SMALLEST, int(marks.sampled.sum())))
    if estimate is None:
        return Share(name, *everything, None, None, None, None, None, *everything, needed)
    points = None if error_rate is None else error_rate * estimate.value
    best = None if error_rate is None else error_rate * (1 - estimate.value)
    limits = estimate.value, estimate.low, estimate.high
    return Share(
        name, marks.count, marks.judged, *limits, points, best, *everything, needed, marks.unknown, equivalent
    )


@dataclass(frozen=True)
class Unchecked:
    """A category that some of the reviewed errors were never checked for, as happens to one that is added late."""

    name: str
    tagged: int
    reviews: int

    @property
    def headline(self) -> str:
        reviews = formatting.count(self.reviews, "reviewed error was", "reviewed errors were")
        if not self.tagged:
            return f'{reviews} never checked for "{self.name}".'
        tagged = formatting.count(self.tagged, "error is", "errors are")
        return f'{tagged} tagged "{self.name}", but {reviews} never checked for it in the queue.'


@dataclass(frozen=True)
class KindCount:
    """A sort of error that the task can tell by itself."""

    name: str
    count: int
    """How often it occurs, which can be several times in one error."""
    examples: int


@dataclass(frozen=True)
class Tally(FromAnswers):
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
    """Reviews answered with "can't tell" or "image missing". They are neither yes nor no."""
    unchecked: list[Unchecked]
    leader: str | None
    leader_is_ahead: bool
    rivals: list[str]
    marks: dict[str, Marks] = field(repr=False, compare=False)
    discovery: Discovery
    together: Share | None = None
    ungraded: int = 0
    """Outputs that wait for a grade. `errors` then counts the failures found so far."""
    failure_rate: Estimate | None = None
    """Where people grade a sample: the error rate, with its interval."""
    kinds: list[KindCount] = field(default_factory=list)
    loss: LossTally | None = None
    """Where errors differ in size."""

    def union(self, names: Sequence[str]) -> Share:
        """The errors in any of these categories: what fixing them all is worth."""
        return measure(" or ".join(names), union([self.marks[name] for name in names]), self.error_rate)

    @property
    def headline(self) -> str:
        if self.ungraded and self.reviewed == self.errors < SMALLEST:
            found = formatting.count(self.errors, "failure")
            return f"Grade more outputs: shares take {SMALLEST} failures, and you have found {found}."
        if not self.errors:
            return f'"{self.run}" makes no errors on {self.split}.'
        top = next((row for row in self.categories if row.name == self.leader), None)
        if top and top.best_case_error is not None:
            return (
                f'Fixing "{top.name}" could take {self.split} error from {formatting.percent(self.error_rate)} '
                f"to {formatting.percent(top.best_case_error)} at best."
            )
        if top:
            return f'Fixing "{top.name}" could remove {formatting.percent(top.share)} of the errors at best.'
        if any(row.share is not None for row in self.categories):
            return "None of the errors that you reviewed in the queue is in a category yet."
        if all(marks.length >= min(SMALLEST, self.errors) for marks in self.marks.values()) and self.marks:
            return "None of the errors reviewed so far could be judged."
        needed = min((row.reviews_needed for row in self.categories), default=SMALLEST)
        return f"Review {formatting.count(needed, 'more error')} in the queue to get a first estimate."

    @property
    def verdict(self) -> str:
        said = [self._lead()]
        sampled = [row for row in self.categories if row.share is not None]
        if self.leader and self.no_category and (self.no_category.share or 0) > (sampled[0].share or 0):
            said.append(
                "More errors are in no category than in any one of them: "
                "look through those for a cause that you have not named yet."
            )
        if any(row.unknown for row in sampled):
            unknown = sum(row.count for row in self.unanswerable)
            noun = "output" if self.failure_rate else "error"
            said.append(
                f"{formatting.count(unknown, noun)} could not be judged. The shares leave them out, "
                "and the intervals are wide enough for any answer that they might have."
            )
        if any(self.marks[row.name].taken_out for row in sampled):
            said.append(
                "Corrections took wrong labels out of the reviewed errors more than out of the rest, so wrong labels "
                "are probably commoner than they look here. The intervals allow for that."
            )
        # Before any review, the headline has said all that there is to say.
        if loose := [row.name for row in self.categories if row.share is None and (sampled or row.count)]:
            said.append(
                f"There is no random sample for {formatting.quoted(loose, 3)} yet, so there is a count of tags but no "
                "share. A share takes "
                f"{formatting.count(min(SMALLEST, self.errors + self.ungraded), 'error')} checked in the queue's order."
            )
        return " ".join(filter(None, said))

    def _lead(self) -> str:
        """Whether the largest share belongs to the largest category."""
        if not self.leader or len(self.categories) < 2:
            return ""
        if self.leader_is_ahead:
            return f'"{self.leader}" is clearly the largest category: its lead is more than chance.'
        contenders = [row for row in self.categories if row.name in (self.leader, *self.rivals)]
        size = self.errors + self.ungraded
        if all(row.share is not None and row.checked == size for row in contenders):
            return f'"{self.leader}" ties with {formatting.quoted(self.rivals)}.'
        said = f'"{self.leader}" leads, but {formatting.quoted(self.rivals)} could still be larger.'
        if all(self.marks[row.name].length == size for row in contenders):
            return said
        if self.reviewed == size:
            return f"{said} Check the reviewed errors for what they were not asked about, to tell."
        return f"{said} Review more errors to tell."

    @property
    def scope(self) -> str:
        reviewed = f"{self.reviewed:,} of {formatting.count(self.errors, 'error')} reviewed"
        counted = max(
            (marks.length for marks in self.marks.values() if marks.is_sample), default=self.reviewed
        )
        ahead = ""
        if counted < self.reviewed:
            ahead = (
                f" The shares rest on the {counted:,} that form a random sample. The other "
                f"{self.reviewed - counted:,} will count once the queue reaches them."
            )
        elif counted > self.reviewed and not self.failure_rate:
            ahead = " Some categories count more, since their answers from another run hold here too."
        return f'"{self.run}" on {self.split}: {reviewed}, against the {self.labels}.{ahead}'

    def rows(self) -> list[Share]:
        return [*self.categories, *filter(None, [self.together, self.no_category]), *self.unanswerable]

    def frame(self) -> pd.DataFrame:
        """The figures, for a file."""
        frame = pd.DataFrame(self.rows(), columns=list(Share.__dataclass_fields__))
        frame = frame.rename(columns={"name": "category"})
        if frame["equivalent_reviews"].isna().all():
            frame = frame.drop(columns="equivalent_reviews")
        if self.loss and self.loss.categories:
            frame = frame.merge(self.loss.frame(), on="category", how="left")
        return frame.assign(errors=self.errors, run=self.run, split=self.split, labels_used=self.labels)

    def table(self) -> pd.DataFrame:
        """The figures, for reading."""
        return share_table(self.rows())

    def kinds_table(self) -> pd.DataFrame:
        rows = [
            (kind.name, kind.count, kind.examples, formatting.percent(kind.examples / max(1, self.errors)))
            for kind in self.kinds
        ]
        return pd.DataFrame(rows, columns=["kind", "count", "errors that have it", "share of errors"])

    def all_tags(self) -> pd.DataFrame:
        """Plain counts, with the tags outside the random sample."""
        rows = [(row.name, row.all_count, row.all_checked) for row in self.rows()]
        return pd.DataFrame(rows, columns=["category", "tagged (not a random sample)", "checked for it"])


def _counted(row: Share) -> str:
    if row.share is None and row.name == NO_CATEGORY:
        return formatting.UNKNOWN
    return f"{row.count:,} tagged" if row.share is None else f"{row.count:,} of {row.checked:,}"


def share_table(rows: Sequence[Share]) -> pd.DataFrame:
    table = {
        "category": [row.name for row in rows],
        "count": [_counted(row) for row in rows],
        "share of errors": [
            "no sample yet" if row.share is None else formatting.percent(row.share) for row in rows
        ],
        "95% interval": [formatting.span(row.share_low, row.share_high) for row in rows],
        "most to gain, in points": [formatting.percent(row.error_points).removesuffix("%") for row in rows],
        "error if fixed, at best": [formatting.percent(row.best_case_error) for row in rows],
    }
    if any(row.equivalent_reviews for row in rows):
        table["as precise as"] = [
            f"{row.equivalent_reviews or row.checked:,.0f} plain reviews" for row in rows
        ]
    return pd.DataFrame(table)


def tally(
    marks: dict[str, Marks],
    reviewed: Bools,
    unanswerable: dict[str, Bools],
    *,
    error_rate: float | None,
    run: str = "",
    split: str = "dev",
    labels: str = "",
    assisted: dict[str, tuple[Estimate, float]] | None = None,
    corrected_away: Ints | None = None,
) -> Tally:
    """The masks cover a run's errors in the project's random order.

    `corrected_away` has the places in that order of the errors that corrections have removed.
    """
    if corrected_away is not None:
        marks = {name: mark.after_removing(corrected_away) for name, mark in marks.items()}
    rows = [measure(name, mark, error_rate, (assisted or {}).get(name)) for name, mark in marks.items()]
    rows.sort(key=lambda row: (row.share is None, -(row.share or 0), -row.count))
    leader = rows[0].name if rows and rows[0].share else None
    close = rivals(leader, marks) if leader else []
    behind = {name: int((reviewed & ~mark.sampled).sum()) for name, mark in marks.items()}
    return Tally(
        run=run,
        split=split,
        labels=labels,
        errors=len(reviewed),
        error_rate=error_rate,
        reviewed=int(reviewed.sum()),
        categories=rows,
        no_category=measure(NO_CATEGORY, union(list(marks.values())).opposite, error_rate) if marks else None,
        unanswerable=[
            measure(name, Marks(found, reviewed & ~found, reviewed), error_rate)
            for name, found in unanswerable.items()
            if found.any()
        ],
        unchecked=[Unchecked(row.name, row.all_count, behind[row.name]) for row in rows if behind[row.name]],
        leader=leader,
        leader_is_ahead=leader is not None and not close,
        rivals=close,
        marks=marks,
        discovery=discovery(marks, reviewed),
    )
