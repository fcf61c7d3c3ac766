"""Who did what and when, and taking it back."""

import pandas as pd

from mlstrat import words
from mlstrat.api.base import Capability, rows_of
from mlstrat.api.categories import UNANSWERABLE
from mlstrat.errors import MlstratError
from mlstrat.store.log import Event
from mlstrat.store.state import State


def shown(label: str | None) -> str:
    return "excluded" if label is None else label


def _told(event: Event, example: str, state: State) -> list[str]:
    """What an event says about one example."""
    data = event.data
    if event.kind == "tags" and example in data["ids"]:
        names = {id: category.name for id, category in state.catalog.all_categories.items()} | UNANSWERABLE
        answers = [(names[id], value) for id, value in data["answers"].items() if id in names]
        if data["sampled"] and len(answers) > 1:
            return ["reviewed: " + (", ".join(name for name, value in answers if value) or "no category")]
        return [f"tagged: {'' if value else 'not '}{name}" for name, value in answers]
    if event.kind == "notes" and example in data["notes"]:
        return [f"note: {data['notes'][example]}"]
    if event.kind == "check" and example in data["labels"]:
        return [f"checked the label blind ({data['source']}): {shown(data['labels'][example])}"]
    if event.kind == "propose":
        mine = [row for row in data["proposals"] if row[0] == example]
        return [
            f"proposed {shown(old)} → {shown(new)}" + (f" ({why})" if why else "")
            for _, old, new, why in mine
        ]
    if event.kind == "decide":
        return [f"{data['state']} {shown(new)}" for id, _, new in data["proposals"] if id == example]
    return []


def _summed_up(event: Event, state: State) -> str:
    data, catalog = event.data, state.catalog
    match event.kind:
        case "tags" | "notes":
            return f"{event.kind} on {words.count(len(data.get('ids') or data['notes']), 'example')}"
        case "propose" | "decide":
            return words.count(len(data["proposals"]), f"{data.get('state', 'proposed')} correction")
        case "category" | "run":
            owner = (catalog.all_categories if event.kind == "category" else catalog.all_runs)[data["id"]]
            return f'{"removal of" if data.get("removed") else "change to"} the {event.kind} "{owner.name}"'
        case "merge":
            return "merge of two categories"
        case "class":
            return f'renaming of the class "{data["old"]}"'
        case _:
            return {"check": "label check", "pictures": "picture folder", "features": "embeddings"}.get(
                event.kind, event.kind
            )


class History(Capability):
    def of(self, example: str) -> pd.DataFrame:
        """Everything that was ever said about an example, oldest first."""
        state = self._state()
        rows_of(state, [example])
        rows = [
            (event.at, event.who, told + (" (undone)" if event.seq in state.undone else ""))
            for event in self._store.read(lambda log: log.mentioning(example))
            for told in _told(event, example, state)
        ]
        return pd.DataFrame(rows, columns=["when", "who", "what"])

    def last(self, *kinds: str) -> tuple[str, str] | None:
        """This reviewer's latest action that can be undone, among these kinds of event: its id and a description."""
        state = self._state()
        for event in self._store.read(lambda log: log.latest(self._reviewer, kinds, state.undone)):
            return event.action, _summed_up(event, state)
        return None

    def undo(self, action_id: str | None = None) -> str:
        """Take back an action, by default this reviewer's latest. The log keeps it, and the undo."""
        described = "that action"
        with self._action() as action:
            if action_id is None:
                if (last := self.last()) is None:
                    raise MlstratError(f"{self._reviewer} has done nothing that can be undone.")
                action_id, described = last
            self._store.undo(action, action_id)
        return described
