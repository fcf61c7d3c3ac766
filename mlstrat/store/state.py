"""A project as of one position in its log."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mlstrat.arrays import Ints
from mlstrat.caching import cached
from mlstrat.store import corrections, events
from mlstrat.store.answers import AnswerReader, Counts
from mlstrat.store.catalog import Catalog, Run
from mlstrat.store.corrections import Check, Corrections, majority
from mlstrat.store.dataset import Dataset, Sources
from mlstrat.store.events import Step
from mlstrat.store.history import Undos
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
    undos: Undos = field(default_factory=Undos)
    seq: int = 0
    step_id: str = ""
    """The id of the step at `seq`. It shows whether the log on disk is still the one that was read."""
    _replayed: tuple[Step, ...] = ()
    """The steps from which the catalog and the corrections are built again after an undo."""
    _counts: Counts = field(default_factory=dict)
    """Handed on to the next state if that only adds answers and notes, so that it need not count all again."""

    @classmethod
    def empty(cls, snapshots: Snapshots) -> "State":
        catalog = Catalog()
        return cls(snapshots, catalog, Dataset(Sources.of(catalog), snapshots))

    def advanced(self, steps: Sequence[Step]) -> "State":
        if not steps:
            return self
        # Nearly all of a long log is plain answers, which only the ledger needs.
        others = [s for s in steps if len(s.events) != 1 or type(s.events[0]) is not events.Answered]
        undos = self.undos.advanced(others)
        new = [step for step in others if not _SELF_UNDOING.issuperset(map(type, step.events))]
        replayed = (*self._replayed, *new) if new else self._replayed
        flipped = undos.undone.keys() ^ self.undos.undone.keys()
        revisited = _kinds([step for step in self._replayed if step.seq in flipped] if flipped else [])
        changed = revisited | _kinds(new)

        def live(source: Sequence[Step]) -> list[Step]:
            return [step for step in source if step.seq not in undos.undone]

        catalog = Catalog(live(replayed)) if changed.difference(corrections.EVENTS) else self.catalog
        sources = Sources.of(catalog)
        data = self.dataset if sources == self.dataset.sources else Dataset(sources, self.snapshots)
        corrected = self.corrections
        if revisited.intersection(corrections.EVENTS):
            corrected = Corrections(live(replayed))
        elif changed.intersection(corrections.EVENTS):
            corrected = Corrections(live(new), before=corrected)
        return State(
            self.snapshots,
            catalog,
            data,
            corrected,
            self.ledger.extended(steps, data),
            self.notes.extended(others),
            undos,
            steps[-1].seq,
            steps[-1].id,
            replayed,
            dict(self._counts) if undos is self.undos and not new else {},
        )

    @cached(most=16)
    def reader(self, run: str, labels: Ints) -> AnswerReader:
        """The answers as they hold for the run of that id, judged against these labels."""
        return AnswerReader(
            self.ledger, self.undos, self.dataset, self.catalog.all_runs.values(), run, labels, self._counts
        )

    def notes_on(self, example: str) -> list[Note]:
        return self.notes.standing(example, self.undos)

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

    def labels_at_import(self, run: Run) -> Ints:
        """The labels that a run's tally uses: those in force when it was imported, or last rebased."""
        return self.dataset.relabelled(run.corrections)


def _kinds(steps: Sequence[Step]) -> set[type]:
    return {type(event) for step in steps for event in step.events} - _SELF_UNDOING
