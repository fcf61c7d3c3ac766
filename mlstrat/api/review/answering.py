"""The changes that store answers and notes, for the API, the browser and spreadsheets alike."""

from collections.abc import Mapping

import numpy as np

from mlstrat import limits
from mlstrat.api.base import rows_of
from mlstrat.api.proposals import withdraw
from mlstrat.api.view import View
from mlstrat.arrays import Ints
from mlstrat.errors import MlstratError
from mlstrat.store.catalog import MISLABELED
from mlstrat.store.events import Answered, Noted
from mlstrat.store.ledger import NO, REVIEWED, UNCHECKED, YES, letters
from mlstrat.store.store import Action

TAGGING = "tagging"
"""The source of the proposals that come with a "mislabeled" tag."""


def add_answers(
    action: Action,
    view: View,
    rows: Ints,
    answers: Mapping[str, Ints | int],
    *,
    sampled: bool,
    shown: int | None = None,
    blind: bool = False,
    labels: Ints | None = None,
) -> None:
    """Store answers, by category id: one for all the rows, or one a row, where UNCHECKED gives none.

    They were given under the view's run, as the project was at the log position `shown` (by default now), and
    with `labels` on show (by default the view's).
    """
    dataset = action.state.dataset
    values = {id: np.broadcast_to(given, len(rows)) for id, given in answers.items()}
    values = {id: given for id, given in values.items() if (given != UNCHECKED).any()}
    if not values:
        return
    kept = np.logical_or.reduce([given != UNCHECKED for given in values.values()])
    labels = (view.labels[rows] if labels is None else labels)[kept]
    rows, values = rows[kept], {id: given[kept] for id, given in values.items()}
    changed = labels != dataset.given[rows]
    corrected = dict(zip(dataset.ids(rows[changed]), dataset.labels_of(labels[changed]), strict=True))
    shown = action.state.seq if shown is None else shown
    spelled = {id: letters(given) for id, given in values.items()}
    action.add(Answered(dataset.ids(rows), spelled, view.run.id, shown, corrected, sampled, blind))
    if MISLABELED in values:
        is_current = labels == action.state.labels[rows]
        withdraw(action, dataset.ids(rows[is_current & (values[MISLABELED] == NO)]), TAGGING, shown)


def add_note(action: Action, example: str, note: str, shown: int | None = None) -> None:
    """Write this reviewer's note. Other people's stay."""
    rows_of(action.state, [example])
    if len(note) > limits.NOTE_LENGTH:
        raise MlstratError(f"A note has at most {limits.NOTE_LENGTH:,} characters.")
    action.add(Noted({example: note.strip()}, action.state.seq if shown is None else shown))


def answer_rest_no(action: Action, view: View, category: str) -> int:
    """Take the user's word that the reviewed errors without this tag do not have it. Gives how many that checks."""
    answers = view.answers(category)
    rows = view.errors[(view.reviewed & ~answers.sampled)[view.errors]]
    unjudged = view.unjudged[rows]
    rest = np.where(unjudged == UNCHECKED, NO, unjudged)  # what nobody could judge stays unknown
    values = np.where(answers.value[rows] == UNCHECKED, rest, answers.value[rows])
    add_answers(action, view, rows, {category: values}, sampled=True)
    return len(rows)


def full_review(answers: Mapping[str, Ints | int]) -> dict[str, Ints | int]:
    """These answers, marked as a review of the example and not only of some categories."""
    return {**answers, REVIEWED: YES}
