"""The changes that store answers and notes, for the API, the browser and spreadsheets alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mlstrat import limits
from mlstrat.api.base import rows_of
from mlstrat.api.labels.proposals import answer_label, withdraw
from mlstrat.api.view import View
from mlstrat.arrays import Ints
from mlstrat.errors import MlstratError
from mlstrat.store.catalog import MISLABELED
from mlstrat.store.events import Answered, Label, Noted
from mlstrat.store.ledger import NO, REVIEWED, UNCHECKED, YES, letters
from mlstrat.store.store import Action

TAGGING = "tagging"
"""The source of the proposals that come with a "mislabeled" tag."""


@dataclass(frozen=True)
class Seen:
    """What a reviewer had in front of them."""

    view: View
    """The run whose outputs were on show."""
    position: int
    """The log position at which the examples were shown."""
    blind: bool = False
    """Whether other people's answers were out of sight."""
    labels: Ints | None = None
    """Those on show, a row each, where they may differ from the view's by now."""

    @classmethod
    def now(cls, view: View, *, blind: bool = False) -> "Seen":
        return cls(view, view.state.seq, blind)


def add_answers(
    action: Action, seen: Seen, rows: Ints, answers: Mapping[str, Ints | int], *, sampled: bool
) -> None:
    """Store answers, by category id: one for all the rows, or one a row, where UNCHECKED gives none."""
    dataset = action.state.dataset
    values = {id: np.broadcast_to(given, len(rows)) for id, given in answers.items()}
    values = {id: given for id, given in values.items() if (given != UNCHECKED).any()}
    if not values:
        return
    kept = np.logical_or.reduce([given != UNCHECKED for given in values.values()])
    labels = (seen.view.labels[rows] if seen.labels is None else seen.labels)[kept]
    rows, values = rows[kept], {id: given[kept] for id, given in values.items()}
    changed = labels != dataset.given[rows]
    if (
        dataset.labels_by_run
    ):  # the given grade differs from run to run, so the one on show is always recorded
        changed[:] = True
    corrected = dict(zip(dataset.ids(rows[changed]), dataset.labels_of(labels[changed]), strict=True))
    spelled = {id: letters(given) for id, given in values.items()}
    action.add(
        Answered(dataset.ids(rows), spelled, seen.view.run.id, seen.position, corrected, sampled, seen.blind)
    )
    if MISLABELED in values:
        action = action.under(seen.view.run.id)
        is_current = labels == action.state.labels[rows]
        withdraw(action, dataset.ids(rows[is_current & (values[MISLABELED] == NO)]), TAGGING, seen.position)


def add_note(action: Action, example: str, note: str, shown: int | None = None) -> None:
    """Write this reviewer's note. Other people's stay."""
    rows_of(action.state, [example])
    if len(note) > limits.NOTE_LENGTH:
        raise MlstratError(f"A note has at most {limits.NOTE_LENGTH:,} characters.")
    action.add(
        Noted({example: note.strip()}, action.state.seq if shown is None else shown, run=action.state.run)
    )


def answer_rest_no(action: Action, view: View, category: str) -> int:
    """Take the user's word that the reviewed errors without this tag do not have it. Gives how many that checks."""
    answers = view.answers(category)
    rows = view.errors[(view.reviewed & ~answers.sampled)[view.errors]]
    unjudged = view.unjudged[rows]
    rest = np.where(unjudged == UNCHECKED, NO, unjudged)  # what nobody could judge stays unknown
    values = np.where(answers.value[rows] == UNCHECKED, rest, answers.value[rows])
    add_answers(action, Seen.now(view), rows, {category: values}, sampled=True)
    return len(rows)


def add_review(
    action: Action,
    seen: Seen,
    example: str,
    answers: Mapping[str, int],
    *,
    fix: Sequence[Label] = (),
    catch_up: bool = False,
) -> None:
    """Store the answers that a queue got for one example. `fix` has the label proposed with "mislabeled", if any.

    A catch-up answers only a late category, and so is no review of the example.
    """
    given = answers if catch_up else {**answers, REVIEWED: YES}
    rows, dataset = rows_of(action.state, [example]), action.state.dataset
    add_answers(action, seen, rows, given, sampled=True)
    if answers.get(MISLABELED) == YES:
        if dataset.labels_by_run and not fix:  # there is only one other grade
            fix = [id for id in dataset.class_ids if dataset.code_of(id) != seen.view.labels[rows[0]]][:1]
        answer_label(action.under(seen.view.run.id), example, fix, TAGGING, seen.position)
    action.title = f"review of {example}"
