"""Which answers stand for a run, out of all that the ledger holds.

1. An answer *holds* while what it describes is unchanged: the input, and by its category the label and the output.
2. Of those, an answer is *replaced* by a later one that was given with it in view, or from the same tab.
3. The rest are *votes*. The majority counts, and the earliest on a tie.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from mlstrat.arrays import Bools, Ints
from mlstrat.store.catalog import Catalog, Category, Run
from mlstrat.store.dataset import Dataset
from mlstrat.store.history import History
from mlstrat.store.ledger import GIVEN, MISSING, NO, NO_ENTRIES, REVIEWED, UNCHECKED, YES, Entries, Ledger

_UNKNOWN_OUTPUT = -2


class Votes(NamedTuple):
    """Answers as columns. `who` and `run` are the ledger's numbers, and `label` is a class code."""

    row: Ints
    value: Ints
    who: Ints
    seq: Ints
    run: Ints
    label: Ints

    def where(self, chosen: Bools) -> "Votes":
        return Votes(*(column[chosen] for column in self))


@dataclass(frozen=True)
class Answers:
    """One category under one run. Each array has an entry for every example of the project."""

    value: Ints
    """YES, NO, CANT_TELL, MISSING or UNCHECKED."""
    sampled: Bools
    """Answered at least once in a way that may extend a random sample. A later change keeps that."""
    lapsed: Bools
    """Was in a sample, but the answer describes another input, label or output. The queue asks again."""
    some_yes: Bools
    some_no: Bools
    votes: Votes
    """The answers that stand."""
    outdated: Votes
    """The answers that do not hold here."""

    @property
    def disagreed(self) -> Bools:
        return self.some_yes & self.some_no

    def either(self, other: "Answers") -> "Answers":
        """The answers to "does it have one category or the other?"."""
        return Answers(
            np.maximum(self.value, other.value),
            self.sampled & other.sampled,
            self.lapsed | other.lapsed,
            self.some_yes | other.some_yes,
            self.some_no & other.some_no,
            Votes(*map(np.concatenate, zip(self.votes, other.votes, strict=True))),
            Votes(*map(np.concatenate, zip(self.outdated, other.outdated, strict=True))),
        )


class Reader:
    """Reads the ledger for one run, judged against one set of labels."""

    def __init__(
        self, ledger: Ledger, history: History, catalog: Catalog, dataset: Dataset, run: Run, labels: Ints
    ) -> None:
        self._ledger, self._looks, self._dataset, self._labels = ledger, ledger.looks, dataset, labels
        rows = self._looks.row
        self._live = ~np.isin(self._looks.seq, list(history.undone))
        self._seq = _with_redos(self._looks.seq, history.redone)
        self._same_input = dataset.same_input_since(rows, self._looks.shown)
        self._label = np.where(
            self._looks.label == GIVEN, dataset.given[rows], dataset.codes(self._looks.label.clip(-1))
        )
        self._same_label = self._label == labels[rows]
        self._same_output = self._outputs_seen(catalog) == dataset.predictions(run).classes[rows]
        self._run = ledger.numbers.get(run.id, -1)
        self._read: dict[str, Answers] = {}

    def _outputs_seen(self, catalog: Catalog) -> Ints:
        outputs = np.full(len(self._looks.row), _UNKNOWN_OUTPUT)
        for run in catalog.all_runs.values():
            if run.id in self._ledger.numbers:
                under = self._looks.run == self._ledger.numbers[run.id]
                outputs[under] = self._dataset.predictions(run).classes[self._looks.row[under]]
        return outputs

    def answers(self, category: Category) -> Answers:
        if category.id not in self._read:
            first, *rest = (self._count(part, category.about) for part in self._parts(category, NO_ENTRIES))
            for other in rest:
                first = first.either(other)
            self._read[category.id] = first
        return self._read[category.id]

    def reviewed_here(self) -> Bools:
        """The examples with a review that was made under this run, or whose run was not recorded."""
        look = self._ledger.entries.get(REVIEWED, NO_ENTRIES).look
        run = self._looks.run[look]
        here = self._live[look] & self._same_input[look] & ((run == self._run) | (run == 0))
        return self._among(self._looks.row[look[here]])

    def _entries(self, category: Category) -> Entries:
        entries = self._ledger.entries.get(category.id, NO_ENTRIES)
        return entries.where(self._live[entries.look])

    def _parts(self, category: Category, inherited: Entries) -> list[Entries]:
        """The answers of each category that was merged into this one, and its own.

        An answer given after a merge is an answer for both sides. A side with no answer before the merge is only
        another name for the other, and leaves no gap in its sample.
        """
        own, merges = _joined(self._entries(category), inherited), []
        for seq, source in category.merged:
            theirs = [self._entries(member) for member in _family(source)]
            if any((self._seq[entries.look] <= seq).any() for entries in theirs):
                merges.append((seq, source))
            else:
                own = _joined(own, *theirs)
        given_at = self._seq[own.look]
        parts = [part for seq, source in merges for part in self._parts(source, own.where(given_at > seq))]
        return [own, *parts] if not merges or (given_at <= merges[0][0]).any() else parts

    def _count(self, entries: Entries, about: str) -> Answers:
        look, looks = entries.look, self._looks
        row = looks.row[look]
        given = Votes(
            row, entries.value, looks.who[look], self._seq[look], looks.run[look], self._label[look]
        )
        holds = self._holds(entries, about)
        voting = holds
        if about == "label":
            # Once the label that was seen is corrected, the answer is no, unless someone has judged the new label.
            corrected = self._labels[row] != self._dataset.given[row]
            settled = self._same_input[look] & ~self._same_label[look] & corrected
            given = given._replace(value=np.where(settled, NO, given.value).astype(np.int8))
            voting = holds | (settled & ~self._among(row[holds])[row])
            holds = holds | settled
        votes = given.where(voting)
        votes = votes.where(
            ~_replaced(votes, *(column[look[voting]] for column in (looks.tab, looks.shown, looks.blind)))
        )
        in_sample = looks.sampled[look] == 1
        sampled = self._among(row[holds & in_sample])
        return Answers(
            value=_majority(votes, self._dataset.size),
            sampled=sampled,
            lapsed=self._among(row[in_sample & ~sampled[row]]),
            some_yes=self._among(votes.row[votes.value == YES]),
            some_no=self._among(votes.row[votes.value == NO]),
            votes=votes,
            outdated=given.where(~holds),
        )

    def _holds(self, entries: Entries, about: str) -> Bools:
        holds = self._same_input[entries.look]
        if about != "input":
            holds &= self._same_label[entries.look]
        if about == "output":
            holds &= self._same_output[entries.look]
        missing = np.flatnonzero(entries.value == MISSING)
        look = entries.look[missing]
        holds[missing] &= ~self._dataset.located_since(self._looks.row[look], self._looks.shown[look])
        return holds

    def _among(self, rows: Ints) -> Bools:
        found = np.zeros(self._dataset.size, bool)
        found[rows] = True
        return found


def _with_redos(seqs: Ints, redone: dict[int, int]) -> Ints:
    if not redone:
        return seqs
    position = pd.Index(list(redone)).get_indexer(seqs)
    return np.where(position >= 0, np.array(list(redone.values()), seqs.dtype)[position], seqs)


def _family(category: Category) -> Iterator[Category]:
    yield category
    for _, source in category.merged:
        yield from _family(source)


def _joined(first: Entries, *others: Entries) -> Entries:
    """One answer a look: where a look answered several of these categories, whether it has any."""
    if not any(len(entries.look) for entries in others):
        return first
    look, value = map(np.concatenate, zip(first, *others, strict=True))
    order = np.argsort(-value, kind="stable")
    return Entries(look, value).where(order[np.unique(look[order], return_index=True)[1]])


def _largest(values: Ints, groups: Ints) -> Ints:
    """For each entry, the largest value in its group."""
    largest = np.zeros(groups.max(initial=0) + 1, values.dtype)
    np.maximum.at(largest, groups, values)
    return largest[groups]


def _grouped(groups: Ints, by: Ints) -> Ints:
    """The groups, split further by another column."""
    return groups if (by == by[:1]).all() else pd.factorize(groups.astype(np.int64) << 32 | by)[0]


def _replaced(votes: Votes, tab: Ints, shown: Ints, blind: Ints) -> Bools:
    example = pd.factorize(votes.row)[0]
    person = _grouped(example, votes.who)
    seen_by_anyone = votes.seq <= _largest(np.where(blind, 0, shown), example)
    seen_by_author = votes.seq <= _largest(shown, person)
    changed_in_tab = (tab != 0) & (votes.seq < _largest(votes.seq, _grouped(person, tab)))
    return seen_by_anyone | seen_by_author | changed_in_tab


def _majority(votes: Votes, size: int) -> Ints:
    """Whoever could not tell abstains, unless nobody could."""
    value = np.full(size, UNCHECKED, np.int8)
    judged = (votes.value == YES) | (votes.value == NO)
    value[votes.row[~judged]] = votes.value[~judged]
    votes = votes.where(judged)
    example, rows = pd.factorize(votes.row)
    side = np.where(votes.value == YES, 1, -1)
    earliness = votes.seq.max(initial=0) - votes.seq
    first = earliness == _largest(earliness, example)
    # The earliest vote weighs a little more, which breaks a tie and nothing else.
    lead = np.bincount(example, side * np.where(first, 1.25, 1))
    value[rows] = np.where(lead >= 0, YES, NO)
    return value
