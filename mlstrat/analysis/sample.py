"""The random sample of a category: the answered stretch at the front of the shuffle."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlstrat.analysis.intervals import Estimate, share
from mlstrat.arrays import Bools

SMALLEST = 10
"""Below this many, a sample gives no estimate, unless it is the whole group."""


@dataclass(frozen=True)
class Marks:
    """One category's answers over a group of examples, in the project's random order."""

    yes: Bools
    answered: Bools
    sampled: Bools
    """Answered in a way that did not depend on the answer: in the queue, or in a complete sheet."""
    disputed: Bools | None = None
    """Sampled, but tagged otherwise since. `yes` keeps the sampled answer until the queue confirms the change."""

    @property
    def tagged(self) -> Bools:
        """Yes by the latest answer of any kind."""
        return self.yes if self.disputed is None else self.yes ^ self.disputed

    @cached_property
    def checked(self) -> int:
        return len(self.sampled) if self.sampled.all() else int(self.sampled.argmin())

    @property
    def count(self) -> int:
        return int(self.yes[: self.checked].sum())

    @property
    def is_sample(self) -> bool:
        return self.checked > 0 and self.checked >= min(SMALLEST, len(self.yes))

    @property
    def estimate(self) -> Estimate | None:
        return share(self.count, self.checked, len(self.yes)) if self.is_sample else None

    def missing(self, goal: int) -> int:
        """How many more reviews would make the sample this long."""
        return int((~self.sampled[:goal]).sum())


def union(members: Sequence[Marks]) -> Marks:
    """Any of the categories. Its sample is the shortest of theirs."""
    yes = np.logical_or.reduce([member.yes for member in members])
    answered = yes | np.logical_and.reduce([member.answered for member in members])
    return Marks(yes, answered, np.logical_and.reduce([member.sampled for member in members]))
