"""Counting the answers that several people, or one person at several times, gave for an example."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from mlstrat.arrays import Bools, Ints
from mlstrat.store.history import Undos
from mlstrat.store.ledger import NO, UNCHECKED, UNRECORDED, YES


class Votes(NamedTuple):
    """Answers as columns. `who`, `tab` and `run` are the ledger's numbers, and `label` is a class code."""

    row: Ints
    value: Ints
    who: Ints
    tab: Ints
    seq: Ints
    run: Ints
    label: Ints

    def where(self, chosen: Bools | Ints) -> "Votes":
        if chosen.dtype == bool and chosen.all():
            return self
        return Votes(*(column[chosen] for column in self))

    @classmethod
    def joined(cls, several: Sequence["Votes"]) -> "Votes":
        return several[0] if len(several) == 1 else cls(*map(np.concatenate, zip(*several, strict=True)))


def not_replaced(votes: Votes, shown: Ints, blind: Ints, undos: Undos) -> Bools:
    """An answer is replaced by a later one from the same tab, and by any that was given with it in view.

    `shown` is the log position that each was given at. A blind one had only its author's own answers in view.
    """
    example, rows = pd.factorize(votes.row)
    if len(rows) == len(example):
        return np.ones(len(example), bool)
    person = _split(example, votes.who)

    def in_view_of(positions: Ints) -> Bools:
        of_anyone = _largest(np.where(blind, 0, positions), example)
        return votes.seq <= np.maximum(of_anyone, _largest(positions, person))

    was_seen = in_view_of(shown)
    for step in undos.gaps:  # nobody saw an answer while it was undone
        if (unseen := undos.was_away(step, shown)).any():
            was_seen = np.where(votes.seq == step, in_view_of(np.where(unseen, 0, shown)), was_seen)
    changed_in_tab = (votes.tab != UNRECORDED) & (votes.seq < _largest(votes.seq, _split(person, votes.tab)))
    return ~was_seen & ~changed_in_tab


def majority(votes: Votes, size: int) -> Ints:
    """Each example's answer: the commoner of yes and no, or on a tie the earliest. Whoever could not tell abstains."""
    value = np.full(size, UNCHECKED, np.int8)
    is_judged = (votes.value == YES) | (votes.value == NO)
    value[votes.row[~is_judged]] = votes.value[~is_judged]
    judged = votes.where(is_judged)
    example, rows = pd.factorize(judged.row)
    earliness = judged.seq.max(initial=0) - judged.seq
    weight = np.where(
        earliness == _largest(earliness, example), 1.25, 1
    )  # enough to break a tie, and no more
    lead_of_yes = np.bincount(example, np.where(judged.value == YES, weight, -weight))
    value[rows] = np.where(lead_of_yes >= 0, YES, NO)
    return value


def for_either(sides: Sequence[Votes], size: int) -> Votes:
    """Each voter's answer to "does it have any of these categories?". Where they have none, the majority's stands in."""
    if len(sides) == 1:
        return sides[0]
    votes = Votes.joined(sides)
    voter = _split(_split(pd.factorize(votes.row)[0], votes.who), votes.tab)
    latest_first = np.argsort(-votes.seq, kind="stable")
    voters = votes.where(latest_first[np.unique(voter[latest_first], return_index=True)[1]])
    by_side = np.array([majority(side, size)[voters.row] for side in sides])
    by_side[np.repeat(np.arange(len(sides)), [len(side.row) for side in sides]), voter] = votes.value
    voters = voters._replace(value=by_side.max(axis=0))
    return voters.where(voters.value != UNCHECKED)


def _split(groups: Ints, by: Ints) -> Ints:
    """The groups, numbered from 0, split further by another column."""
    return groups if (by == by[:1]).all() else pd.factorize(groups.astype(np.int64) << 32 | by)[0]


def _largest(values: Ints, groups: Ints) -> Ints:
    """For each entry, the largest value in its group."""
    largest = np.zeros(groups.max(initial=0) + 1, values.dtype)
    np.maximum.at(largest, groups, values)
    return largest[groups]
