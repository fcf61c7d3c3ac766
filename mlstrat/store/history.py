"""Which steps are undone, and which later work a step carries."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mlstrat.arrays import Bools, Ints
from mlstrat.store import events
from mlstrat.store.events import Event, Step


class Undo(NamedTuple):
    seq: int
    who: str


@dataclass(frozen=True)
class Undos:
    undone: dict[int, Undo] = field(default_factory=dict)
    """By the position of the step that is taken back."""
    gaps: dict[int, tuple[tuple[int, int], ...]] = field(default_factory=dict)
    """For each step that was ever redone, the positions of each undo and of the redo after it."""

    def advanced(self, steps: Iterable[Step]) -> "Undos":
        turns = [(s, e) for s in steps for e in s.events if isinstance(e, events.Undone | events.Redone)]
        if not turns:
            return self
        undone, gaps = dict(self.undone), dict(self.gaps)
        for step, event in turns:
            if isinstance(event, events.Undone):
                undone[event.step] = Undo(step.seq, step.who)
            else:
                gaps[event.step] = (*gaps.get(event.step, ()), (undone.pop(event.step).seq, step.seq))
        return Undos(undone, gaps)

    def was_away(self, step: int, positions: Ints) -> Bools:
        """Whether a step that has been redone was undone at each of these log positions."""
        away = np.zeros(len(positions), bool)
        for undone_at, redone_at in self.gaps.get(step, ()):
            away |= (undone_at <= positions) & (positions < redone_at)
        return away


def rests_on(later: Step, earlier: Step) -> bool:
    """Whether taking the earlier step away would lose the later one's work, or change what it means."""
    return any(_builds_on(new, old, earlier.seq) for old in earlier.events for new in later.events)


def _builds_on(new: Event, old: Event, old_seq: int) -> bool:
    if (setting := _setting(old)) is not None and setting == _setting(new):
        return True
    match old:
        case events.CategoryAdded():
            return old.category in _categories(new)
        case events.CategoriesMerged() if isinstance(new, events.CategoriesMerged | events.CategoryRemoved):
            return not _categories(old).isdisjoint(_categories(new))
        case events.CategoryRemoved() if isinstance(new, events.CategoriesMerged):
            return old.category in _categories(new)
        case events.ClassesMerged() if isinstance(new, events.ClassesMerged):
            return not _classes(old).isdisjoint(_classes(new))
        case events.CategoriesMerged():
            # A later answer is for both categories together, and cannot be split again.
            return old.target in _categories(new) and not isinstance(new, events.CategoryEdited)
        case events.CategoryEdited() if isinstance(new, events.CategoryEdited):
            fields = [(old.name, new.name), (old.about, new.about), (old.description, new.description)]
            return old.category == new.category and any(None not in both for both in fields)
        case events.FiguresAttached() if isinstance(new, events.FiguresAttached):
            return old.run == new.run and not old.figures.keys().isdisjoint(new.figures)
        case events.Proposed() if isinstance(new, events.Decided):
            return any(verdict.proposed_at == old_seq for verdict in new.verdicts)
        case events.Decided() if isinstance(new, events.Decided):
            return not {v.example for v in old.verdicts}.isdisjoint(v.example for v in new.verdicts)
        case events.Decided() if isinstance(new, events.Proposed):
            relabelled = {v.example for v in old.verdicts if v.state in ("accepted", "reverted")}
            return not relabelled.isdisjoint(proposal.example for proposal in new.proposals)
        case events.AuditStarted():
            return isinstance(new, events.LabelsChecked) and new.source == "audit"
        case events.ClassesMerged():
            # Whoever names the merged class alone means both of the old ones.
            named = _classes(new)
            return old.target in named and old.source not in named
    return False


def _setting(event: Event) -> tuple[object, ...] | None:
    """Names what an event sets outright, so that a later one for the same thing hides it."""
    match event:
        case events.GoalSet() | events.HumanErrorsSet() | events.CurveSet() | events.JudgingSet():
            return (type(event),)
        case events.CategoriesOrdered() | events.AuditStarted():
            return (type(event),)
        case events.RunRenamed() | events.RunRebased() | events.TotalsSet() | events.RunRemoved():
            return type(event), event.run
        case events.ErrorRatesTyped():
            return type(event), event.run
        case events.AssumptionSet():
            return type(event), event.name
        case events.CategoryRemoved():
            return type(event), event.category
        case events.Rule() | events.GuessesImported() | events.GuessesRemoved():
            return "guesses", event.category
        case events.ClassRenamed():
            return type(event), event.id
        case events.AnalysisSaved() | events.AnalysisRemoved():
            return event.analysis, event.name
        case events.SpillAimSet():
            return "spill", event.name
    return None


def _categories(event: Event) -> set[str]:
    match event:
        case events.Answered():
            return set(event.answers)
        case events.CategoryEdited() | events.CategoryRemoved():
            return {event.category}
        case events.Rule() | events.GuessesImported() | events.GuessesRemoved():
            return {event.category}
        case events.CategoriesMerged():
            return {event.source, event.target}
        case events.GoalSet():
            return set(event.category_weights)
    return set()


def _classes(event: Event) -> set[events.Label]:
    match event:
        case events.PredictionsAdded():
            return set(event.classes.values())
        case events.Proposed():
            return {proposal.new for proposal in event.proposals}
        case events.LabelsChecked():
            return set(event.labels.values())
        case events.ClassesMerged():
            return {event.source, event.target}
    return set()
