"""The random sample of a category: the answered stretch at the front of the shuffle."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mlstrat import formatting
from mlstrat.analysis.intervals import Estimate, loosened, share
from mlstrat.arrays import Bools, Ints

SMALLEST = 10
"""Below this many, a sample gives no estimate, unless it is the whole group."""


@dataclass(frozen=True)
class Marks:
    """One category's answers over a group of examples, in the project's random order."""

    yes: Bools
    no: Bools
    sampled: Bools
    """Asked in a way that did not depend on the answer. One that is neither yes nor no could not be judged."""
    taken_out: int = 0
    """Examples that left the sample and the group for what the review found, while their like in the rest stayed."""

    def followed_by(self, unseen: int) -> "Marks":
        """These marks, in a group that may have up to this many more members, which nobody has looked at.

        Intervals then hold whatever the group's true size is, since they only widen as it grows.
        """
        if not unseen:
            return self
        yes, no, sampled = (np.pad(mask, (0, unseen)) for mask in (self.yes, self.no, self.sampled))
        return Marks(yes, no, sampled, self.taken_out)

    def after_removing(self, places: Ints) -> "Marks":
        """These marks, given that examples were removed from these places in the order."""
        inside, rest = int((places <= self.length).sum()), len(self.yes) - self.length
        if not rest or not self.length:
            return self
        by_chance = (len(places) - inside) * self.length / rest
        return replace(self, taken_out=max(0, round(inside - by_chance)))

    @cached_property
    def length(self) -> int:
        """How many examples the sample has."""
        return len(self.sampled) if self.sampled.all() else int(self.sampled.argmin())

    @property
    def count(self) -> int:
        return int(self.yes[: self.length].sum())

    @property
    def judged(self) -> int:
        return self.count + int(self.no[: self.length].sum())

    @property
    def unknown(self) -> int:
        """The sample's examples that could not be judged."""
        return self.length - self.judged

    @property
    def is_sample(self) -> bool:
        return self.length >= min(SMALLEST, len(self.yes)) and self.judged > 0

    @property
    def shown_count(self) -> int:
        """The count that every page and export shows: the sample's, or without a sample, that of all tags."""
        return self.count if self.is_sample else int(self.yes.sum())

    @property
    def at_least(self) -> "Marks":
        """These answers, if all that could not be judged are no."""
        return Marks(self.yes, self.no | (self.sampled & ~self.yes), self.sampled) if self.unknown else self

    @property
    def at_most(self) -> "Marks":
        """These answers, if all that could not be judged are yes."""
        return Marks(self.yes | (self.sampled & ~self.no), self.no, self.sampled) if self.unknown else self

    @property
    def opposite(self) -> "Marks":
        return replace(self, yes=self.no, no=self.yes)

    @property
    def estimate(self) -> Estimate | None:
        """The share among the examples that could be judged. Its interval allows for the others being either."""
        if not self.is_sample:
            return None
        size, value = len(self.yes), self.count / self.judged
        checked, population = self.length + self.taken_out, size + self.taken_out
        least = share(self.count, checked, population).low
        most = share(self.count + self.unknown + self.taken_out, checked, population).high
        if self.taken_out:
            least, most = least * population / size, (most * population - self.taken_out) / size
        return Estimate(value, min(least, value), max(most, value))

    @property
    def term(self) -> Estimate | None:
        """The estimate, for a figure that is made from several samples."""
        return self.estimate and loosened(self.estimate, self.length, len(self.yes))

    def missing(self, goal: int) -> int:
        """How many more reviews would make the sample this long."""
        return int((~self.sampled[:goal]).sum())


def union(members: Sequence[Marks]) -> Marks:
    """Any of the categories. Its sample is the shortest of theirs."""
    return Marks(
        np.logical_or.reduce([member.yes for member in members]),
        np.logical_and.reduce([member.no for member in members]),
        np.logical_and.reduce([member.sampled for member in members]),
        max(member.taken_out for member in members),
    )


def either_way(
    figure: Callable[..., Estimate | None], *, rising: Sequence[Marks], falling: Sequence[Marks]
) -> Estimate | None:
    """A figure made from several samples, with limits that hold whatever the examples not judged are.

    `figure` takes the samples that it rises with, then those that it falls with.
    """
    found = figure(*rising, *falling)
    if found is None or not any(marks.unknown for marks in (*rising, *falling)):
        return found
    least = figure(*(marks.at_least for marks in rising), *(marks.at_most for marks in falling)) or found
    most = figure(*(marks.at_most for marks in rising), *(marks.at_least for marks in falling)) or found
    return Estimate(found.value, min(least.low, found.value), max(most.high, found.value))


@dataclass(frozen=True, kw_only=True)
class FromAnswers:
    """What every result that rests on people's answers says about them."""

    disagreements: int = 0
    """Examples on which reviewers disagree."""
    from_other_runs: int = 0
    """Examples that were reviewed while another run's output was on show."""

    def disagreement_note(self) -> str:
        if not self.disagreements:
            return ""
        examples = formatting.count(self.disagreements, "example")
        return f"Reviewers disagree on {examples}. The majority counts, and on a tie the earlier answer."

    def other_runs_note(self) -> str:
        if not self.from_other_runs:
            return ""
        reviews = formatting.count(self.from_other_runs, "review was", "reviews were")
        return (
            f"{reviews} made under another run, and {'counts' if self.from_other_runs == 1 else 'count'} here too, "
            "since this run has the same input or makes the same mistake."
        )

    def answer_notes(self) -> str:
        return f"{self.disagreement_note()} {self.other_runs_note()}".strip()
