"""How well a reading fits the data. Every check of a reading goes by these measures."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log

import numpy as np
import pandas as pd

from mlstrat.arrays import Ints
from mlstrat.inputs.spellings import longer_or_shorter, renamed

_MOST_RENAMED = 1000
"""With more classes, no other naming of them is tried."""


@dataclass(frozen=True)
class Agreement:
    """How often two columns of classes say the same, in the rows where both say something."""

    rows: int
    hits: int
    chance: float
    """The share of rows on which they would agree if one column were shuffled."""

    @property
    def share(self) -> float:
        return self.hits / max(self.rows, 1)

    @property
    def skill(self) -> float:
        """Cohen's kappa: 0 at chance and 1 where all rows agree."""
        return (self.share - self.chance) / (1 - self.chance) if self.chance < 1 else 0.0

    @property
    def surprise(self) -> float:
        """Chance gives this many hits with a probability of at most exp(-surprise), by Chernoff's bound."""
        if self.share <= self.chance or not self.chance:
            return 0.0
        pairs = (self.share, self.chance), (1 - self.share, 1 - self.chance)
        return self.rows * sum(seen * log(seen / expected) for seen, expected in pairs if seen)

    @property
    def beats_chance(self) -> bool:
        return self.surprise > 3

    @property
    def is_good(self) -> bool:
        """Clearly above chance, and at least half of the way from there to perfect."""
        return self.beats_chance and self.skill >= 0.5

    def is_contradicted_by(self, other: "Agreement") -> bool:
        """Whether this reading is hardly better than chance and the other is good.

        A reading without a single hit never is: that is how a file of errors only looks.
        """
        return self.hits > 0 and self.skill < other.skill / 4 and other.is_good

    def __str__(self) -> str:
        return f"{self.hits:,} of {self.rows:,} rows"


def agreement(first: pd.Categorical, second: pd.Categorical) -> Agreement:
    both = (first.codes >= 0) & (second.codes >= 0)
    classes = len(first.categories)
    positions = first.categories.get_indexer(second.categories)
    ours, theirs = first.codes[both], np.where(positions < 0, classes, positions)[second.codes[both]]
    counts = np.bincount(ours, minlength=classes + 1) * np.bincount(theirs, minlength=classes + 1)
    return Agreement(len(ours), int((ours == theirs).sum()), counts.sum() / max(len(ours), 1) ** 2)


def are_twins(first: pd.Categorical, second: pd.Categorical) -> bool:
    """Whether they say the same under other names, as a class's number and its name do."""
    both = (first.codes >= 0) & (second.codes >= 0)
    return bool(both.any()) and np.array_equal(
        pd.factorize(first.codes[both])[0], pd.factorize(second.codes[both])[0]
    )


def abbreviations(labels: pd.Categorical, others: pd.Categorical) -> dict[str, str] | None:
    """The label that each other class is a longer or shorter form of, if each has one and the rows bear that out."""
    names = {name: longer_or_shorter(name, labels.categories) or "" for name in others.categories}
    if "" in names.values() or len(set(names.values())) < len(names):
        return None
    return names if agreement(labels, renamed(others, names)).skill >= 0.2 else None


def best_order(names: pd.Categorical, others: pd.Categorical, slots: Sequence[str]) -> list[str] | None:
    """For each slot, a class of `others`, the class of `names` that it stands for, so that most rows agree.

    None unless the data tells: an order that fits about as well, or one that chance could give, is no answer.
    """
    if not 1 < len(slots) == len(names.categories) <= _MOST_RENAMED:
        return None
    slot_of: Ints = np.append(pd.Index(slots).get_indexer(others.categories), -1)[others.codes]
    both = (slot_of >= 0) & (names.codes >= 0)
    size = len(slots)
    counts = np.bincount(slot_of[both] * size + names.codes[both], minlength=size**2).reshape(size, size)
    order = counts.argmax(axis=1)
    if len(set(order)) < size:
        from scipy.optimize import linear_sum_assignment

        order = linear_sum_assignment(counts, maximize=True)[1]
    counts = counts[:, order]
    hits = np.diag(counts)
    lost_by_swapping = hits[:, None] + hits - counts - counts.T + np.eye(size)
    chance = (counts.sum(axis=0) * counts.sum(axis=1)).sum() / max(counts.sum(), 1) ** 2
    fit = Agreement(int(counts.sum()), int(hits.sum()), chance)
    # The best of many orders looks better than chance even where none is, so more is asked of it.
    is_clear = fit.skill >= 0.5 or fit.surprise > 3 + size * log(size)
    return list(names.categories[order]) if is_clear and (lost_by_swapping > 0).all() else None
