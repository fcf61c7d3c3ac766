"""Each reviewer's notes. One replaces only the notes that its writer had in front of them."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mlstrat.store.events import Noted, Step
from mlstrat.store.history import Undos


class Note(NamedTuple):
    seq: int
    who: str
    tab: str
    text: str
    shown: int
    replaces_others: bool
    keeping: list[str]
    run: str | None

    def replaces(self, earlier: "Note", undos: Undos) -> bool:
        own = earlier.who == self.who
        if own and self.tab and earlier.tab == self.tab:
            return True
        was_shown = earlier.seq <= self.shown and not undos.was_away(earlier.seq, np.array([self.shown]))[0]
        return was_shown and (own or (self.replaces_others and earlier.who not in self.keeping))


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
                note = Note(
                    step.seq,
                    step.who,
                    step.tab,
                    text,
                    event.shown,
                    event.replaces_others,
                    event.keeping,
                    event.run,
                )
                written[example] = (*written.get(example, ()), note)
        return Notes(written)

    def narrowed(self, kept: Container[tuple[str, str | None]]) -> "Notes":
        """Only those about these pairs of an example and a run."""
        return Notes(
            {
                example: tuple(note for note in notes if (example, note.run) in kept)
                for example, notes in self.written.items()
            }
        )

    def live(self, example: str, undos: Undos) -> list[Note]:
        """The example's notes that are not undone, replaced or not, oldest first."""
        return [note for note in self.written.get(example, ()) if note.seq not in undos.undone]

    def standing(self, example: str, undos: Undos) -> list[Note]:
        found: list[Note] = []
        for note in self.live(example, undos):
            found = [earlier for earlier in found if not note.replaces(earlier, undos)] + [note]
        return [note for note in found if note.text]


def as_one_text(notes: list[Note]) -> str:
    """A lone note as it is; several, each under its writer's name."""
    if len({note.text for note in notes}) == 1:
        return notes[0].text
    return "\n".join(f"{note.who}: {note.text}" for note in notes)


def edited_cell(notes: list[Note], cell: str, editor: str) -> tuple[str, list[str]]:
    """What an edit of `as_one_text(notes)` means: the editor's own note, and whose notes are still there whole."""
    signed, rest, keeping = len({note.text for note in notes}) > 1, f"\n{cell}\n", []
    for note in notes:
        lines = f"\n{note.who}: {note.text}\n" if signed else f"\n{note.text}\n"
        if note.who != editor and lines in rest:
            rest = rest.replace(lines, "\n", 1)
            keeping.append(note.who)
    return (rest.replace(f"\n{editor}: ", "\n") if signed else rest).strip(), keeping
