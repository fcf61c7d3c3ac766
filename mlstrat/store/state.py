"""A project as of one position in its log."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from mlstrat.arrays import Ints
from mlstrat.store.answers import Answers, Ledger
from mlstrat.store.catalog import Catalog, Run
from mlstrat.store.corrections import Corrections
from mlstrat.store.dataset import Dataset
from mlstrat.store.log import Event
from mlstrat.store.snapshots import Snapshots


@dataclass(frozen=True)
class State:
    """Never changed once made, so threads can share it. `advanced` gives the next one."""

    snapshots: Snapshots
    catalog: Catalog
    dataset: Dataset
    corrections: Corrections = field(default_factory=Corrections)
    ledger: Ledger = field(default_factory=lambda: Ledger({}))
    seq: int = 0
    undone: frozenset[int] = frozenset()
    kept: tuple[Event, ...] = ()
    """The events that an undo makes us fold again: all but tags and notes."""
    _answers: dict[str, Answers] = field(default_factory=dict)

    @classmethod
    def empty(cls, snapshots: Snapshots) -> "State":
        catalog = Catalog()
        return cls(snapshots, catalog, Dataset(catalog, snapshots))

    def advanced(self, events: Sequence[Event]) -> "State":
        if not events:
            return self
        new = tuple(event for event in events if event.kind not in ("tags", "notes"))
        kept = self.kept + new
        undone = _undone(kept) if any(event.kind == "undo" for event in new) else self.undone
        flipped = undone ^ self.undone
        refold = {event.kind for event in self.kept if event.seq in flipped} if flipped else set()
        touched = refold | {event.kind for event in new}

        def live(source: Sequence[Event], kinds: frozenset[str]) -> list[Event]:
            return [event for event in source if event.kind in kinds and event.seq not in undone]

        catalog = Catalog(live(kept, Catalog.KINDS)) if touched & Catalog.KINDS else self.catalog
        stale = touched & {"examples", "pictures", "run", "class"}
        dataset = Dataset(catalog, self.snapshots) if stale else self.dataset
        corrections = self.corrections
        if refold & Corrections.KINDS:
            corrections = Corrections(live(kept, Corrections.KINDS))
        elif touched & Corrections.KINDS:
            corrections = Corrections(live(new, Corrections.KINDS), corrections)
        ledger = self.ledger.extended(events, dataset)
        return State(self.snapshots, catalog, dataset, corrections, ledger, events[-1].seq, undone, kept)

    def answers(self, category_id: str) -> Answers:
        if category_id not in self._answers:
            answers = self.ledger.answers(category_id, self.undone, self.dataset.size)
            if category := self.catalog.all_categories.get(category_id):
                for source, seq in category.merged:
                    answers = answers.absorb(self.answers(source), seq)
            self._answers[category_id] = answers
        return self._answers[category_id]

    @cached_property
    def notes(self) -> dict[str, str]:
        return self.ledger.standing_notes(self.undone)

    @cached_property
    def labels(self) -> Ints:
        """The current labels: the given ones with the accepted corrections."""
        return self.dataset.relabelled(self.corrections.accepted)

    def basis(self, run: Run) -> Ints:
        """The labels that a run's tally uses."""
        return self.dataset.memo(("basis", run.basis_seq), lambda: self.dataset.relabelled(run.basis))


def _undone(events: Sequence[Event]) -> frozenset[int]:
    undone: set[int] = set()
    for event in reversed(events):  # backwards, because an undo can itself be undone
        if event.kind == "undo" and event.seq not in undone:
            undone.update(event.data["seqs"])
    return frozenset(undone)
