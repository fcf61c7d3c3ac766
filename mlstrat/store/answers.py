"""Which answers stand for a run, out of all that the ledger holds.

1. An answer *holds* while what it describes is unchanged: the input, and by its category the label and the output.
2. Of those, an answer is *replaced* by a later one that was given with it in view, or from the same tab.
3. The rest are *votes*. store/votes.py counts them.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from mlstrat.arrays import Bools, Ints
from mlstrat.store.catalog import Category, Run
from mlstrat.store.dataset import Dataset
from mlstrat.store.history import Undos
from mlstrat.store.ledger import GIVEN, MISSING, NO, NO_ENTRIES, REVIEWED, UNRECORDED, YES, Entries, Ledger
from mlstrat.store.votes import Votes, for_either, majority, not_replaced


@dataclass(frozen=True)
class Answers:
    """One category under one run. Each array has an entry for every example of the project."""

    value: Ints
    """YES, NO, CANT_TELL, MISSING or UNCHECKED."""
    sampled: Bools
    """Answered at least once in a way that may extend a random sample. A later change keeps that."""
    lapsed: Bools
    """Was in a sample, but the answer describes another input, label or output. The queue asks again."""
    disagreed: Bools
    votes: Votes
    """The answers that stand."""
    outdated: Votes
    """The answers that do not hold here."""

    def updated(self, rows: Ints, new: "Answers") -> "Answers":
        """These, except that some examples take theirs from `new`, which has no others."""

        def patched(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
            if np.array_equal(ours[rows], theirs[rows]):
                return ours
            both = ours.copy()
            both[rows] = theirs[rows]
            return both

        def replaced(ours: Votes, theirs: Votes) -> Votes:
            return Votes.joined([ours.where(~np.isin(ours.row, rows)), theirs])

        return Answers(
            value=patched(self.value, new.value),
            sampled=patched(self.sampled, new.sampled),
            lapsed=patched(self.lapsed, new.lapsed),
            disagreed=patched(self.disagreed, new.disagreed),
            votes=replaced(self.votes, new.votes),
            outdated=replaced(self.outdated, new.outdated),
        )


class _Count(NamedTuple):
    answers: Answers
    looks: int
    """How many looks the ledger had."""
    labels: Ints
    """Kept so that no other array can take its id."""


Counts = dict[tuple[str, int, str], _Count]
"""The latest count for each run, id of an array of labels, and category."""


class _Part(NamedTuple):
    """The answers of a category that has not been merged, or of one side of a merge."""

    votes: Votes
    outdated: Votes
    sampled: Bools
    lapsed: Bools


class AnswerReader:
    """Reads the ledger for one run, judged against one set of labels."""

    def __init__(
        self,
        ledger: Ledger,
        undos: Undos,
        dataset: Dataset,
        runs: Iterable[Run],
        run: str,
        given: Ints,
        labels: Ints,
        counts: Counts,
    ) -> None:
        self._ledger, self._undos, self._dataset, self._labels = ledger, undos, dataset, labels
        self._looks = looks = ledger.looks
        self._run, self._given, self._counts = run, given, counts
        # These have an entry for each look.
        self._live = ~np.isin(looks.seq, list(undos.undone))
        self._label_seen = np.where(
            looks.label == GIVEN, given[looks.row], dataset.codes(looks.label.clip(-1))
        )
        self._same_input = dataset.same_input_since(looks.row, looks.shown)
        self._same_label = self._label_seen == labels[looks.row]
        self._same_output = self._saw_the_output_of(run, runs)
        self._under_this_run = (looks.run == ledger.numbers.get(run, -1)) | (looks.run == UNRECORDED)

    def _saw_the_output_of(self, this_run: str, runs: Iterable[Run]) -> Bools:
        """Where the run was not recorded, the output may have been that of any run of the time."""
        looks, outputs = self._looks, self._dataset.predictions(this_run).outputs
        same, unrecorded = np.zeros(len(looks.row), bool), looks.run == UNRECORDED
        for run in runs:
            under = (looks.run == self._ledger.numbers.get(run.id, -1)) | (
                unrecorded & (looks.seq > run.added_at)
            )
            if under.any():
                rows = looks.row[under]
                same[under] |= self._dataset.predictions(run.id).outputs[rows] == outputs[rows]
        return same

    @cached_property
    def reviewed_here(self) -> Bools:
        """The examples that were reviewed under this very run, with the input and the label that they have now."""
        look = self._entries(REVIEWED).look
        return self._among(
            self._looks.row[look[(self._under_this_run & self._same_input & self._same_label)[look]]]
        )

    def answers(self, category: Category) -> Answers:
        """Each example's answers depend on its own looks alone, so only those looked at since are counted again."""
        key, looks = (self._run, id(self._labels), category.id), len(self._looks.row)
        earlier = self._counts.get(key)
        if earlier and earlier.looks == looks:
            return earlier.answers
        sides = self._sides(category, NO_ENTRIES)
        if earlier:
            rows = self._looks.row[earlier.looks :]
            is_theirs = self._among(rows)[self._looks.row]
            recounted = self._count([side.where(is_theirs[side.look]) for side in sides], category.about)
            answers = earlier.answers.updated(rows, recounted)
        else:
            answers = self._count(sides, category.about)
        self._counts[key] = _Count(answers, looks, self._labels)
        return answers

    def _count(self, sides: list[Entries], about: str) -> Answers:
        parts = [self._part(entries, about) for entries in sides]
        votes = for_either([part.votes for part in parts], self._dataset.size)
        says_yes, says_no = (votes.row[votes.value == value] for value in (YES, NO))
        return Answers(
            value=majority(votes, self._dataset.size),
            sampled=reduce(np.logical_and, [part.sampled for part in parts]),
            lapsed=reduce(np.logical_or, [part.lapsed for part in parts]),
            disagreed=self._among(says_no[self._among(says_yes)[says_no]]),
            votes=votes,
            outdated=Votes.joined([part.outdated for part in parts]),
        )

    def last_said(self, category: str, who: str, tab: str) -> Votes:
        """Each example's latest answer from one tab or sheet, whether or not it still stands."""
        said, numbers = self._as_votes(self._entries(category)), self._ledger.numbers
        said = said.where((said.who == numbers.get(who, -1)) & (said.tab == numbers.get(tab, -1)))
        latest_first = np.argsort(-said.seq, kind="stable")
        return said.where(latest_first[np.unique(said.row[latest_first], return_index=True)[1]])

    def _entries(self, category: str) -> Entries:
        entries = self._ledger.entries.get(category, NO_ENTRIES)
        return entries.where(self._live[entries.look]) if self._undos.undone else entries

    def _sides(self, category: Category, inherited: Entries) -> list[Entries]:
        """The answers of each category that was merged into this one, and its own.

        An answer given after a merge is an answer for both sides. A side with no answer before the merge is only
        another name for the other, and leaves no gap in its sample.
        """
        own, merges = _together(self._entries(category.id), inherited), []
        for merged_at, source in category.merged:
            theirs = [self._entries(member.id) for member in _with_merged(source)]
            if any((self._looks.seq[entries.look] <= merged_at).any() for entries in theirs):
                merges.append((merged_at, source))
            else:
                own = _together(own, *theirs)
        if not merges:
            return [own]
        given_at = self._looks.seq[own.look]
        sides = [side for at, source in merges for side in self._sides(source, own.where(given_at > at))]
        was_answered = (given_at <= merges[0][0]).any()
        return [own, *sides] if was_answered else sides

    def _part(self, entries: Entries, about: str) -> _Part:
        given, look = self._as_votes(entries), entries.look
        found_since = self._picture_found_since(entries)
        same_subject = self._same_input[look]
        if about == "label" and self._dataset.labels_by_run:  # a grade is about one output
            same_subject = same_subject & self._same_output[look]
        holds = same_subject & ~found_since
        if about != "input":
            holds &= self._same_label[look]
        if about == "output":
            holds &= self._same_output[look]
        voting = holds
        if about == "label":
            # Once the label that was seen is corrected, the answer is no, unless someone has judged the new label.
            is_corrected = self._labels[given.row] != self._given[given.row]
            settled = same_subject & ~self._same_label[look] & is_corrected
            given = given._replace(value=np.where(settled, NO, given.value).astype(np.int8))
            voting = holds | (settled & ~self._among(given.row[holds])[given.row])
            holds = holds | settled
        votes, shown, blind = (
            given.where(voting),
            self._looks.shown[look[voting]],
            self._looks.blind[look[voting]],
        )
        in_a_sample = self._looks.sampled[look] == 1
        sampled = self._among(given.row[holds & in_a_sample])
        # An answer under another run takes nothing from a review made under this one: the category is just late here.
        lapsed = in_a_sample & ~sampled[given.row] & (found_since | ~self.reviewed_here[given.row])
        standing = votes.where(not_replaced(votes, shown, blind, self._undos))
        return _Part(standing, given.where(~holds), sampled, self._among(given.row[lapsed]))

    def _as_votes(self, entries: Entries) -> Votes:
        looks, look = self._looks, entries.look
        columns = looks.who, looks.tab, looks.seq, looks.run, self._label_seen
        return Votes(looks.row[look], entries.value, *(column[look] for column in columns))

    def _picture_found_since(self, entries: Entries) -> Bools:
        found, missing = np.zeros(len(entries.look), bool), np.flatnonzero(entries.value == MISSING)
        look = entries.look[missing]
        found[missing] = self._dataset.located_since(self._looks.row[look], self._looks.shown[look])
        return found

    def _among(self, rows: Ints) -> Bools:
        found = np.zeros(self._dataset.size, bool)
        found[rows] = True
        return found


def _with_merged(category: Category) -> Iterator[Category]:
    yield category
    for _, source in category.merged:
        yield from _with_merged(source)


def _together(first: Entries, *others: Entries) -> Entries:
    """One answer a look: where a look answered several of these categories, whether it has any."""
    if not any(len(entries.look) for entries in others):
        return first
    look, value = map(np.concatenate, zip(first, *others, strict=True))
    yes_first = np.argsort(-value, kind="stable")
    return Entries(look, value).where(yes_first[np.unique(look[yes_first], return_index=True)[1]])
