"""A project as of one position in its log."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from mlstrat.arrays import Bools, Ints
from mlstrat.caching import cached
from mlstrat.store import corrections, events
from mlstrat.store.answers import AnswerReader, Counts
from mlstrat.store.catalog import Catalog, Run
from mlstrat.store.corrections import Check, Corrections, standing_checks
from mlstrat.store.dataset import NONE, Dataset, Sources
from mlstrat.store.events import Step
from mlstrat.store.grades import grades, notes_on_outputs_of, on_outputs_of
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
    all_corrections: Corrections = field(default_factory=Corrections)
    ledger: Ledger = field(default_factory=Ledger)
    every_note: Notes = field(default_factory=Notes)
    undos: Undos = field(default_factory=Undos)
    seq: int = 0
    step_id: str = ""
    """The id of the step at `seq`. It shows whether the log on disk is still the one that was read."""
    _replayed: tuple[Step, ...] = ()
    """The steps from which the catalog and the corrections are built again after an undo."""
    _counts: Counts = field(default_factory=dict)
    """Handed on to the next state if that only adds answers and notes, so that it need not count all again."""
    run: str | None = None
    """Where labels belong to runs: the id of the run whose labels, corrections, notes and audit this state has."""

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
        corrected = self.all_corrections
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
            self.every_note.extended(others),
            undos,
            steps[-1].seq,
            steps[-1].id,
            replayed,
            dict(self._counts) if undos is self.undos and not new else {},
            self.run,
        )

    def under(self, run: str) -> "State":
        """The project with the labels that hold for the run of that id. Where examples have the labels, itself."""
        return self._under(run) if self.dataset.labels_by_run and run != self.run else self

    @cached(most=64)
    def _under(self, run: str) -> "State":
        return replace(self, run=run)

    @property
    def run_in_view(self) -> Run:
        """The run that this state is under, else the newest."""
        return self.catalog.all_runs[self.run] if self.run else self.catalog.run()

    @property
    def corrections(self) -> Corrections:
        if self.run is None:
            return self.all_corrections
        return on_outputs_of(self.all_corrections, self.dataset, self.run)

    @property
    def notes(self) -> Notes:
        return (
            self.every_note
            if self.run is None
            else notes_on_outputs_of(self.every_note, self.dataset, self.run)
        )

    @property
    def audit(self) -> events.AuditStarted | None:
        """The latest."""
        return next((each for each in reversed(self.catalog.audits) if self.run in (None, each.run)), None)

    @cached(most=16)
    def reader(self, run: str, labels: Ints) -> AnswerReader:
        """The answers as they hold for the run of that id, judged against these labels."""
        return AnswerReader(
            self.ledger,
            self.undos,
            self.dataset,
            self.catalog.all_runs.values(),
            run,
            self.given,
            labels,
            self._counts,
        )

    def notes_on(self, example: str) -> list[Note]:
        return self.notes.standing(example, self.undos)

    @cached_property
    def all_notes(self) -> dict[str, list[Note]]:
        return {example: notes for example in self.notes.written if (notes := self.notes_on(example))}

    @property
    def checks(self) -> dict[str, Check]:
        """The blind check that counts for each example's label."""
        return standing_checks(self.corrections, self.dataset)

    @property
    def given(self) -> Ints:
        """The labels before any correction."""
        return (
            self.dataset.given if self.run is None else grades(self.corrections, self.dataset, self.run).given
        )

    @property
    def graded_by_people(self) -> Bools:
        """The random sample of a run that came without grades."""
        if self.run is None:
            return np.zeros(self.dataset.size, bool)
        return grades(self.corrections, self.dataset, self.run).by_people

    @cached_property
    def labels(self) -> Ints:
        """The current labels: the given ones with the accepted corrections."""
        return self.dataset.relabelled(self.given, self.corrections.accepted)

    @property
    def kept(self) -> Bools:
        """The examples that no correction has excluded."""
        return (self.labels != NONE) | (self.given == NONE)

    def labels_at_import(self, run: Run) -> Ints:
        """The labels that a run's tally uses: those in force when it was imported, or last rebased."""
        return self.dataset.relabelled(self.given, run.corrections)


def _kinds(steps: Sequence[Step]) -> set[type]:
    return {type(event) for step in steps for event in step.events} - _SELF_UNDOING
