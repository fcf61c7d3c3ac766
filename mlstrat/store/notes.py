"""Each reviewer's notes. One replaces only the notes that its writer had in front of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mlstrat.store.events import Noted, Step
from mlstrat.store.history import History


class Note(NamedTuple):
    seq: int
    who: str
    tab: str
    text: str
    shown: int
    replaces_others: bool

    def replaces(self, earlier: "Note") -> bool:
        own = earlier.who == self.who
        if own and self.tab and earlier.tab == self.tab:
            return True
        return earlier.seq <= self.shown and (own or self.replaces_others)


@dataclass(frozen=True)
class Notes:
    written: dict[str, tuple[Note, ...]] = field(default_factory=dict)
    """By example, every note ever written, undone or not."""

    def extended(self, steps: Sequence[Step]) -> "Notes":
        noted = [(step, event) for step in steps for event in step.events if isinstance(event, Noted)]
        if not noted:
            return self
        written = dict(self.written)
        for step, event in noted:
            for example, text in event.notes.items():
                note = Note(step.seq, step.who, step.tab, text, event.shown, event.replaces_others)
                written[example] = (*written.get(example, ()), note)
        return Notes(written)

    def standing(self, example: str, history: History) -> list[Note]:
        """The example's notes, oldest first."""
        live = [
            note._replace(seq=history.redone.get(note.seq, note.seq))
            for note in self.written.get(example, ())
            if note.seq not in history.undone
        ]
        found: list[Note] = []
        for note in sorted(live):
            found = [earlier for earlier in found if not note.replaces(earlier)] + [note]
        return [note for note in found if note.text]


def as_one_text(notes: list[Note]) -> str:
    """A lone note as it is; several, each under its writer's name."""
    if len({note.text for note in notes}) == 1:
        return notes[0].text
    return "\n".join(f"{note.who}: {note.text}" for note in notes)
