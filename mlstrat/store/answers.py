"""Tags and notes, kept as columns of log entries so that undo and replay cost a few array passes."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mlstrat.arrays import Bools, Ints
from mlstrat.store.dataset import Dataset
from mlstrat.store.log import Event

UNCHECKED = -1

# Answers that are stored like categories, under ids that no category can have.
REVIEWED = ":reviewed"
CANT_TELL = ":cant-tell"
IMAGE_MISSING = ":image-missing"

_SEQ, _ROW, _VALUE, _SAMPLED = range(4)


@dataclass(frozen=True)
class Answers:
    """One category's standing answers, with an entry for every example."""

    value: Ints
    """1, 0 or UNCHECKED."""
    seq: Ints
    """The log position of the answer that stands, or 0."""
    sampled_value: Ints
    """The last answer that may extend a random sample. Later picked tags leave it alone, so they cannot bias one."""
    sampled_seq: Ints
    """Its log position, or 0."""

    @property
    def sampled(self) -> Bools:
        return self.sampled_seq > 0

    @cached_property
    def disputed(self) -> Bools:
        """Changed outside the queue since it was sampled."""
        return self.sampled & (self.value != self.sampled_value)

    def absorb(self, other: "Answers", merge_seq: int) -> "Answers":
        """This category after `other` was merged into it."""
        # One that had no answers yet is only another name for this one, and takes nothing from its sample.
        alias = not ((other.seq > 0) & (other.seq <= merge_seq)).any()

        def joined(value: Ints, seq: Ints, their_value: Ints, their_seq: Ints) -> Ints:
            """Yes if either was, until it is answered anew."""
            either = np.where((value == 1) | (their_value == 1), 1, np.minimum(value, their_value))
            anew = (seq > their_seq) & (alias | (seq > merge_seq))
            return np.where(anew, value, np.where(alias & (their_seq > seq), their_value, either)).astype(
                np.int8
            )

        whole = alias | (self.sampled_seq > merge_seq) | (self.sampled & other.sampled)
        return Answers(
            joined(self.value, self.seq, other.value, other.seq),
            np.maximum(self.seq, other.seq),
            joined(self.sampled_value, self.sampled_seq, other.sampled_value, other.sampled_seq),
            np.maximum(self.sampled_seq, other.sampled_seq) * whole,
        )


@dataclass(frozen=True)
class Ledger:
    """Every answer and note ever given, undone or not."""

    entries: dict[str, Ints]
    notes: tuple[tuple[int, str, str], ...] = ()

    def extended(self, events: Iterable[Event], dataset: Dataset) -> "Ledger":
        ids: list[str] = []
        notes: list[tuple[int, str, str]] = []
        spans: defaultdict[str, list[int]] = defaultdict(list)
        for seq, _, _, _, kind, data in events:
            if kind == "tags":
                start, count, sampled = len(ids), len(data["ids"]), data["sampled"]
                ids += data["ids"]
                for category, value in data["answers"].items():
                    spans[category] += (seq, start, value, sampled, count)
            elif kind == "notes":
                notes += [(seq, example, text) for example, text in data["notes"].items()]
        rows = dataset.rows(ids)
        entries = dict(self.entries)
        for category, flat in spans.items():
            table = np.array(flat, np.int32).reshape(-1, 5)
            counts = table[:, 4]
            new = np.repeat(table[:, :4].T, counts, axis=1)
            within = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
            new[_ROW] = rows[new[_ROW] + within]
            entries[category] = np.hstack([entries[category], new]) if category in entries else new
        return Ledger(entries, self.notes + tuple(notes))

    def answers(self, category: str, undone: frozenset[int], size: int) -> Answers:
        entries = self.entries.get(category, np.zeros((4, 0), np.int32))
        if undone:
            entries = entries[:, ~np.isin(entries[_SEQ], list(undone))]

        def latest(chosen: Ints) -> tuple[Ints, Ints]:
            value, seq = np.full(size, UNCHECKED, np.int8), np.zeros(size, np.int32)
            # Where an index repeats, NumPy keeps the last value: the later answer stands.
            value[chosen[_ROW]], seq[chosen[_ROW]] = chosen[_VALUE], chosen[_SEQ]
            return value, seq

        return Answers(*latest(entries), *latest(entries[:, entries[_SAMPLED] == 1]))

    def standing_notes(self, undone: frozenset[int]) -> dict[str, str]:
        latest = {example: text for seq, example, text in self.notes if seq not in undone}
        return {example: text for example, text in latest.items() if text}
