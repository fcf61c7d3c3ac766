"""What an event says about one example, in words."""

from collections.abc import Iterable

from mlstrat.api.review.categories import UNJUDGED
from mlstrat.api.view import task_of
from mlstrat.store import events
from mlstrat.store.events import Event, Label
from mlstrat.store.ledger import CANT_TELL, NO, REVIEWED, YES, values_of
from mlstrat.store.state import State


def examples_in(event: Event) -> Iterable[str]:
    match event:
        case events.Answered():
            return event.examples
        case events.Noted():
            return event.notes
        case events.LabelsChecked():
            return event.labels
        case events.Proposed():
            return (proposal.example for proposal in event.proposals)
        case events.Decided():
            return (verdict.example for verdict in event.verdicts)
    return ()


def told(event: Event, example: str, state: State) -> list[str]:
    """Classes, categories and runs go by the names that they have now."""

    def name(label: Label) -> str:
        return "excluded" if label is None else state.dataset.name_of(label) or "(nothing)"

    if example not in examples_in(event):
        return []
    match event:
        case events.Answered():
            return _answers(event, example, state)
        case events.Noted():
            return [
                f"note{_under(event.run, state)}: {event.notes[example]}"
                if event.notes[example]
                else "deleted the note"
            ]
        case events.LabelsChecked(source="grading"):
            grade = state.dataset.name_of(event.labels[example]) or UNJUDGED[CANT_TELL]
            return [f"graded: {grade}{_under(event.run, state)}"]
        case events.LabelsChecked():
            checked = f"checked the {task_of(state).words.label} blind ({event.source})"
            return [f"{checked}: {name(event.labels[example])}{_under(event.run, state)}"]
        case events.Proposed():
            mine = [proposal for proposal in event.proposals if proposal.example == example]
            return [
                f"proposed {name(p.old)} → {name(p.new)}"
                + (f" ({p.reason})" if p.reason else "")
                + _under(event.run, state)
                for p in mine
            ]
        case events.Decided():
            return list(
                dict.fromkeys(f"{v.state} {name(v.new)}" for v in event.verdicts if v.example == example)
            )
    return []


def _under(run: str | None, state: State) -> str:
    runs = state.catalog.all_runs
    return f" (under {runs[run].name})" if run and len(runs) > 1 else ""


def _answers(event: events.Answered, example: str, state: State) -> list[str]:
    catalog, position = state.catalog, event.examples.index(example)
    given = {id: int(values_of(spelled[position])[0]) for id, spelled in event.answers.items()}
    named = {
        catalog.all_categories[id].name: value for id, value in given.items() if id in catalog.all_categories
    }
    under = _under(event.run, state)
    if given.get(REVIEWED) == YES:
        found = [name for name, value in named.items() if value == YES]
        found += [name for value, name in UNJUDGED.items() if value in named.values()]
        return [f"reviewed: {', '.join(found) or 'no category'}{under}"]
    prefixes = {YES: "tagged: ", NO: "tagged: not "} | {
        value: f"{name}: " for value, name in UNJUDGED.items()
    }
    return [f"{prefixes[value]}{name}{under}" for name, value in named.items() if value in prefixes]
