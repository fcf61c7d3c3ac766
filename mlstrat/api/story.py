"""What an event says about one example, in words."""

from collections.abc import Iterable

from mlstrat.api.review.categories import UNJUDGED
from mlstrat.store import events
from mlstrat.store.events import Event, Label
from mlstrat.store.ledger import NO, REVIEWED, YES, values_of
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
        return state.dataset.name_of(label) or "excluded"

    if example not in examples_in(event):
        return []
    match event:
        case events.Answered():
            return _answers(event, example, state)
        case events.Noted():
            return [f"note: {event.notes[example]}" if event.notes[example] else "deleted the note"]
        case events.LabelsChecked():
            return [f"checked the label blind ({event.source}): {name(event.labels[example])}"]
        case events.Proposed():
            mine = [proposal for proposal in event.proposals if proposal.example == example]
            return [
                f"proposed {name(p.old)} → {name(p.new)}" + (f" ({p.reason})" if p.reason else "")
                for p in mine
            ]
        case events.Decided():
            return list(
                dict.fromkeys(f"{v.state} {name(v.new)}" for v in event.verdicts if v.example == example)
            )
    return []


def _answers(event: events.Answered, example: str, state: State) -> list[str]:
    catalog, position = state.catalog, event.examples.index(example)
    given = {id: int(values_of(spelled[position])[0]) for id, spelled in event.answers.items()}
    named = {
        catalog.all_categories[id].name: value for id, value in given.items() if id in catalog.all_categories
    }
    under = f" (under {catalog.all_runs[event.run].name})" if event.run and len(catalog.all_runs) > 1 else ""
    if given.get(REVIEWED) == YES:
        found = [name for name, value in named.items() if value == YES]
        found += [name for value, name in UNJUDGED.items() if value in named.values()]
        return [f"reviewed: {', '.join(found) or 'no category'}{under}"]
    prefixes = {YES: "tagged: ", NO: "tagged: not "} | {
        value: f"{name}: " for value, name in UNJUDGED.items()
    }
    return [f"{prefixes[value]}{name}{under}" for name, value in named.items() if value in prefixes]
