"""Every answer ever given, undone or not, as columns of numbers. store/answers.py works out which of them stand."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mlstrat.arrays import Ints
from mlstrat.store.dataset import NONE, Dataset
from mlstrat.store.events import Answered, Step

# In this order, the larger of two answers is the answer to "does it have either category?".
NO, CANT_TELL, MISSING, UNCHECKED, YES = range(5)
_LETTERS = b"n?m-y"
_VALUE_OF_LETTER = bytes.maketrans(_LETTERS, bytes(range(5)))
_LETTER_OF_VALUE = bytes.maketrans(bytes(range(5)), _LETTERS)

REVIEWED = ":reviewed"
"""Answered with yes by every full review. No category can have this id."""

UNRECORDED = 0
"""The number for no tab, and for a run that is not known."""

GIVEN = -2
"""As the label of a look: the one that the example was imported with."""


def letters(values: Ints | Sequence[int]) -> str:
    """Answers as `Answered` spells them.

    >>> letters([YES, NO, CANT_TELL])
    'yn?'
    """
    return np.asarray(values, np.int8).tobytes().translate(_LETTER_OF_VALUE).decode()


def values_of(text: str) -> Ints:
    return np.frombuffer(text.encode().translate(_VALUE_OF_LETTER), np.int8)


class Looks(NamedTuple):
    """One entry for each time that someone answered an example. The columns follow `Answered` and its `Step`."""

    seq: Ints
    who: Ints
    tab: Ints
    run: Ints
    shown: Ints
    sampled: Ints
    blind: Ints
    row: Ints
    label: Ints


class Entries(NamedTuple):
    """Answers for one category."""

    look: Ints
    """Positions in the ledger's looks."""
    value: Ints

    def where(self, chosen: np.ndarray) -> "Entries":
        return Entries(self.look[chosen], self.value[chosen])


NO_ENTRIES = Entries(np.zeros(0, np.int32), np.zeros(0, np.int8))


@dataclass(frozen=True)
class Ledger:
    looks: Looks = field(default_factory=lambda: Looks(*np.zeros((len(Looks._fields), 0), np.int32)))
    entries: dict[str, Entries] = field(default_factory=dict)
    """By category id."""
    numbers: dict[str, int] = field(default_factory=lambda: {"": UNRECORDED})
    """The number that stands for each reviewer, tab and run id in the looks."""

    def name(self, number: int) -> str:
        """The reviewer, tab or run id that a number stands for."""
        return list(self.numbers)[number]

    def extended(self, steps: Sequence[Step], dataset: Dataset) -> "Ledger":
        # Events that answer the same categories are read together, since most hold just one example.
        batches: defaultdict[tuple[str, ...], list[tuple[Step, Answered]]] = defaultdict(list)
        for step in steps:
            for event in step.events:
                if isinstance(event, Answered):
                    batches[tuple(event.answers)].append((step, event))
        if not batches:
            return self
        numbers, looks, start = dict(self.numbers), [self.looks], len(self.looks.seq)
        added: defaultdict[str, list[Entries]] = defaultdict(list)
        for categories, batch in batches.items():
            looks.append(_looks(batch, numbers, dataset))
            positions = np.arange(start, start + len(looks[-1].seq), dtype=np.int32)
            start += len(positions)
            said = [each for _, event in batch for each in event.answers.values()]
            for number, category in enumerate(categories):
                values = values_of("".join(said[number :: len(categories)]))
                added[category].append(Entries(positions, values).where(values != UNCHECKED))
        entries = {
            category: Entries(
                *map(np.concatenate, zip(self.entries.get(category, NO_ENTRIES), *new, strict=True))
            )
            for category, new in added.items()
        }
        return Ledger(Looks(*map(np.concatenate, zip(*looks, strict=True))), self.entries | entries, numbers)


def _looks(batch: list[tuple[Step, Answered]], numbers: dict[str, int], dataset: Dataset) -> Looks:
    def numbered(names: list[str]) -> list[int]:
        for name in dict.fromkeys(names):
            numbers.setdefault(name, len(numbers))
        return [numbers[name] for name in names]

    steps, events = zip(*batch, strict=True)
    by_event = [
        [step.seq for step in steps],
        numbered([step.who for step in steps]),
        numbered([step.tab for step in steps]),
        numbered([event.run or "" for event in events]),
        [event.shown for event in events],
        [event.sampled for event in events],
        [event.blind for event in events],
    ]
    by_example = np.repeat(np.array(by_event, np.int32), [len(event.examples) for event in events], axis=1)
    rows = dataset.rows([example for event in events for example in event.examples])
    labels = [event.corrected.get(example, GIVEN) for event in events for example in event.examples]
    label_ids = np.array([NONE if label is None else label for label in labels], np.int32)
    return Looks._make([*by_example, rows.astype(np.int32), label_ids])
