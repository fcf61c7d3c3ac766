"""A project as of one position in its log."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mlstrat.arrays import Ints
from mlstrat.store import corrections, dataset, events
from mlstrat.store.answers import Reader
from mlstrat.store.catalog import Catalog, Run
from mlstrat.store.corrections import Check, Corrections, majority
from mlstrat.store.dataset import Dataset
from mlstrat.store.events import Step
from mlstrat.store.history import History
from mlstrat.store.ledger import Ledger
from mlstrat.store.notes import Note, Notes
from mlstrat.store.snapshots import Snapshots

_SELF_UNDOING = {events.Answered, events.Noted, events.Undone, events.Redone}
"""The ledger and the notes keep these whether or not they are undone, so an undo need not read them again."""


@dataclass(frozen=True)
class State:
    """Never changed once made, so threads can share it. `advanced` gives the next one."""

    snapshots: Snapshots
    catalog: Catalog
    dataset: Dataset
    corrections: Corrections = field(default_factory=Corrections)
    ledger: Ledger = field(default_factory=Ledger)
    notes: Notes = field(default_factory=Notes)
    history: History = field(default_factory=History)
    seq: int = 0
    step_id: str = ""
    """The id of the step at `seq`. It shows whether the log on disk is still the one that was read."""
    _replayed: tuple[Step, ...] = ()
    """The steps from which the catalog and the corrections are built again after an undo."""
    _readers: dict[tuple[str, bool], Reader] = field(default_factory=dict)

    @classmethod
    def empty(cls, snapshots: Snapshots) -> "State":
        catalog = Catalog()
        return cls(snapshots, catalog, Dataset(catalog, snapshots))

    def advanced(self, steps: Sequence[Step]) -> "State":
        if not steps:
            return self
        history = self.history.advanced(steps)
        new = [step for step in steps if not _SELF_UNDOING.issuperset(map(type, step.events))]
        replayed = (*self._replayed, *new) if new else self._replayed
        flipped = history.undone.keys() ^ self.history.undone.keys()
        revisited = _kinds([step for step in self._replayed if step.seq in flipped] if flipped else [])
        changed = revisited | _kinds(new)

        def live(source: Sequence[Step]) -> list[Step]:
            return [step for step in source if step.seq not in history.undone]

        catalog = Catalog(live(replayed)) if changed.difference(corrections.EVENTS) else self.catalog
        data = Dataset(catalog, self.snapshots) if changed.intersection(dataset.EVENTS) else self.dataset
        corrected = self.corrections
        if revisited.intersection(corrections.EVENTS):
            corrected = Corrections(live(replayed))
        elif changed.intersection(corrections.EVENTS):
            corrected = Corrections(live(new), before=corrected)
        ledger, notes, last = self.ledger.extended(steps, data), self.notes.extended(steps), steps[-1]
        return State(
            self.snapshots, catalog, data, corrected, ledger, notes, history, last.seq, last.id, replayed
        )

    def reader(self, run: Run, *, current: bool) -> Reader:
        """The answers as they hold for a run, against the current labels or against those of its tally."""
        if (run.id, current) not in self._readers:
            labels = self.labels if current else self.basis(run)
            reader = Reader(self.ledger, self.history, self.catalog, self.dataset, run, labels)
            self._readers[run.id, current] = reader
        return self._readers[run.id, current]

    def notes_on(self, example: str) -> list[Note]:
        return self.notes.standing(example, self.history)

    @cached_property
    def all_notes(self) -> dict[str, list[Note]]:
        return {example: notes for example in self.notes.written if (notes := self.notes_on(example))}

    @cached_property
    def checks(self) -> dict[str, Check]:
        """The blind check that counts for each example's label, leaving out those made on another input."""
        made = [(example, check) for example, found in self.corrections.checks.items() for check in found]
        rows = self.dataset.rows([example for example, _ in made])
        holds = self.dataset.same_input_since(rows, np.array([check.seq for _, check in made], int))
        standing: dict[str, list[Check]] = {}
        for position in np.flatnonzero(holds).tolist():
            standing.setdefault(made[position][0], []).append(made[position][1])
        return {
            example: found[0] if len(found) == 1 else majority(found) for example, found in standing.items()
        }

    @cached_property
    def labels(self) -> Ints:
        """The current labels: the given ones with the accepted corrections."""
        return self.dataset.relabelled(self.corrections.accepted)

    def basis(self, run: Run) -> Ints:
        """The labels that a run's tally uses."""
        return self.dataset.memo(("basis", run.basis_seq), lambda: self.dataset.relabelled(run.basis))


def _kinds(steps: Sequence[Step]) -> set[type]:
    return {type(event) for step in steps for event in step.events} - _SELF_UNDOING
