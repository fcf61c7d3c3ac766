"""Whether reading more errors still turns up new categories."""

from dataclasses import dataclass

import numpy as np

from mlstrat import formatting
from mlstrat.analysis.intervals import ALPHA
from mlstrat.analysis.sample import Marks
from mlstrat.arrays import Bools

_QUIET = 20
"""Reviews in a row with no new category, after which they are said to have stopped turning up."""


@dataclass(frozen=True)
class Discovery:
    reviews: int
    """Those at the front of the queue, with no gap."""
    first_seen: dict[str, int]
    """For each category that has turned up, the review at which it did, counting from 1."""
    uncategorized: int
    """Among the latest reviews, those that are in no category, and so may have a cause that has no name yet."""
    is_everything: bool

    @property
    def since_last(self) -> int:
        return self.reviews - max(self.first_seen.values(), default=0)

    @property
    def has_settled(self) -> bool:
        return self.since_last >= _QUIET and self.uncategorized <= _QUIET // 4

    @property
    def largest_unseen(self) -> float:
        """The share of errors from which a cause would have been among these reviews, nineteen times in twenty."""
        return 1 - ALPHA ** (1 / self.reviews) if self.reviews else 1.0

    @property
    def headline(self) -> str:
        if not self.first_seen or self.is_everything:
            return ""
        newest = max(self.first_seen, key=self.first_seen.__getitem__)
        if self.since_last < _QUIET:
            return (
                f'New categories are still turning up: "{newest}" first did in review {self.first_seen[newest]:,} of '
                f"{self.reviews:,}. Keep reading until {_QUIET} in a row bring no new one."
            )
        quiet = f"No new category has turned up in the last {self.since_last:,} reviews"
        if not self.has_settled:
            return (
                f"{quiet}, but {self.uncategorized} of the last {_QUIET} are in no category. "
                "Look through those before you stop reading."
            )
        return (
            f"{quiet}, so you can stop reading for new ones. A cause of more than "
            f"{formatting.percent(self.largest_unseen)} of the errors would very likely have been among the {self.reviews:,}."
        )


def discovery(marks: dict[str, Marks], reviewed: Bools) -> Discovery:
    """The masks cover a run's errors in the project's random order."""
    reviews = int(np.logical_and.accumulate(reviewed).sum())
    tagged = {name: mark.yes[:reviews] for name, mark in marks.items()}
    in_any = np.logical_or.reduce([np.zeros(reviews, bool), *tagged.values()])
    first_seen = {name: int(yes.argmax()) + 1 for name, yes in tagged.items() if yes.any()}
    return Discovery(reviews, first_seen, int((~in_any[-_QUIET:]).sum()), reviews == len(reviewed))
