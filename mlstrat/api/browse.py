"""Finding examples by filter, by confusion and by metadata."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mlstrat import words
from mlstrat.analysis.metrics import confusions
from mlstrat.analysis.sample import union
from mlstrat.analysis.slices import Slices, find_slices
from mlstrat.analysis.tally import NO_CATEGORY
from mlstrat.api import suggestions
from mlstrat.api.base import Capability, rows_of
from mlstrat.api.ceilings import blamed_on
from mlstrat.api.review.cards import Card, cards
from mlstrat.api.review.categories import UNJUDGED
from mlstrat.api.view import View, column_levels
from mlstrat.arrays import Bools, Ints
from mlstrat.store.ledger import NO, UNCHECKED, YES

SHOWS = ("errors", "correct", "all")
CHANGES = ("fixed", "broken", "still wrong")
SORTS = ("queue order", "most confident", "least confident")
ANSWERS = {"yes": YES, "no": NO, "not checked": UNCHECKED}


@dataclass(frozen=True)
class Filter:
    run: str | None = None
    split: str | None = None
    show: str = "errors"
    """One of SHOWS, or of CHANGES with `versus`."""
    versus: str | None = None
    label: str | None = None
    prediction: str | None = None
    tag: str | None = None
    answer: str = "yes"
    reviewed: bool | None = None
    low: float = 0
    high: float = 1
    """The range of confidence."""
    note: str = ""
    """Text in the note, or "*" for any note."""
    column: str | None = None
    value: str | None = None
    ceiling: str | None = None
    stage: str | None = None
    """The errors that a saved ceiling analysis blames on this stage."""
    sort: str = "queue order"
    like: str | None = None
    """Suggest: order by likeness to this example."""
    probably: str | None = None
    """Suggest: those not yet checked for this category, likeliest first."""
    group: int | None = None
    """Suggest: this group of look-alike errors without a tag, counting from 1."""
    near_duplicates: bool = False

    @property
    def is_queue(self) -> bool:
        """Whether it lists the random queue itself, so that a page of it can be confirmed as reviewed."""
        plain = Filter(self.run, self.split, self.show)
        return (
            self.show in ("errors", "correct") and not self.reviewed and replace(self, reviewed=None) == plain
        )


@dataclass(frozen=True)
class Page:
    cards: list[Card]
    total: int
    is_queue: bool
    categories: list[dict[str, str]]
    shown: int
    """The log position that the page shows."""
    run: str
    """The id of the run that it shows."""
    current: bool
    """Whether it shows the current labels."""


@dataclass(frozen=True)
class Selection:
    """All that a filter matches."""

    ids: list[str]
    tagged: dict[str, list[int]]
    """By category id, the positions of the examples that have the tag."""


def _shown(view: View, wanted: Filter) -> Bools:
    if wanted.show == "all":
        return view.covered
    if wanted.show in SHOWS:
        return view.wrong if wanted.show == "errors" else view.right
    other = View.of(view.state, wanted.versus, view.split, current=True)
    before, after = {"fixed": (True, False), "broken": (False, True), "still wrong": (True, True)}[
        wanted.show
    ]
    return view.covered & other.covered & (other.wrong == before) & (view.wrong == after)


def _tagged(view: View, tag: str, answer: str) -> Bools:
    catalog = view.state.catalog
    if tag == NO_CATEGORY and catalog.categories:
        rows = np.arange(view.state.dataset.size)
        return union([view.marks(category.id, rows) for category in catalog.categories]).no
    for value, name in UNJUDGED.items():
        if tag == name:
            return view.unjudged == value if answer == "yes" else view.reviewed & (view.unjudged != value)
    return view.answers(catalog.category(tag).id).value == ANSWERS[answer]


def matching(view: View, wanted: Filter) -> Ints:
    state, dataset = view.state, view.state.dataset
    keep, confidence = _shown(view, wanted).copy(), view.predictions.confidence
    if wanted.label is not None:
        keep &= view.labels == dataset.code(wanted.label)
    if wanted.prediction is not None:
        keep &= view.predictions.classes == dataset.code(wanted.prediction)
    if wanted.tag:
        keep &= _tagged(view, wanted.tag, wanted.answer)
    if wanted.reviewed is not None:
        keep &= view.reviewed == wanted.reviewed
    if (wanted.low, wanted.high) != (0, 1):
        keep &= (confidence >= np.float32(wanted.low)) & (confidence <= np.float32(wanted.high))
    if wanted.note:
        text = "" if wanted.note == "*" else wanted.note.casefold()
        noted = [
            id for id, notes in state.all_notes.items() if any(text in note.text.casefold() for note in notes)
        ]
        keep &= dataset.among(noted)
    if wanted.column and wanted.value is not None:
        keep &= np.asarray(column_levels(view, wanted.column) == wanted.value)
    if wanted.ceiling and wanted.stage:
        keep &= blamed_on(state, wanted.ceiling, wanted.stage)
    if wanted.near_duplicates:
        return suggestions.near_duplicates(view)
    if wanted.group:
        rows = np.concatenate(
            [np.zeros(0, int), *suggestions.look_alikes(view)[wanted.group - 1 : wanted.group]]
        )
        return rows[keep[rows]]
    if wanted.like:
        return suggestions.like(view, dataset.shuffled(keep), wanted.like)
    if wanted.probably:
        return suggestions.probably(view, dataset.shuffled(keep), wanted.probably)
    if wanted.sort == "queue order":
        return dataset.shuffled(keep)
    sign = -1 if wanted.sort == "most confident" else 1
    order = dataset.memo(
        ("by confidence", view.run.id, sign), lambda: np.argsort(sign * confidence).astype(np.int32)
    )
    return order[keep[order]]


def worst_confusion(cells: pd.DataFrame) -> str:
    mistakes = cells[cells["wrong"]]
    if mistakes.empty:
        return "No class is taken for another."
    label, prediction, count = mistakes.iloc[0][["label", "prediction", "count"]]
    errors = words.count(mistakes["count"].sum(), "error")
    return f'The commonest mistake is "{label}" taken for "{prediction}": {count:,} of {errors}.'


class Browse(Capability):
    def _view(self, wanted: Filter) -> View:
        return View.of(self._state(), wanted.run, wanted.split, current=wanted.show in CHANGES)

    def ids(self, wanted: Filter | None = None, *, limit: int | None = None) -> list[str]:
        view = self._view(wanted or Filter())
        return view.state.dataset.ids(matching(view, wanted or Filter())[:limit])

    def page(self, wanted: Filter, start: int = 0, size: int = 60) -> Page:
        view = self._view(wanted)
        rows = matching(view, wanted)
        categories = [
            {"id": category.id, "name": category.name} for category in view.state.catalog.categories
        ]
        shown = cards(view, rows[start : start + size], self._reviewer)
        return Page(shown, len(rows), wanted.is_queue, categories, view.state.seq, view.run.id, view.current)

    def selection(self, wanted: Filter, limit: int) -> Selection:
        view = self._view(wanted)
        rows = matching(view, wanted)[:limit]
        tagged = {
            c.id: np.flatnonzero(view.marks(c.id, rows).yes).tolist() for c in view.state.catalog.categories
        }
        return Selection(view.state.dataset.ids(rows), tagged)

    def card(self, wanted: Filter, example: str) -> Card:
        view = self._view(wanted)
        return cards(view, rows_of(view.state, [example]), self._reviewer)[0]

    def confusion(self, run: str | None = None, split: str | None = None) -> pd.DataFrame:
        """The confusion matrix's non-empty cells, largest first."""
        view = View.of(self._state(), run, split)
        classes = pd.Index(view.state.dataset.classes, dtype="str")
        truth, guess, counts = confusions(
            view.labels[view.covered], view.predictions.classes[view.covered], len(classes)
        )
        frame = pd.DataFrame(
            {
                "label": pd.Categorical.from_codes(truth, classes),
                "prediction": pd.Categorical.from_codes(guess, classes),
                "count": counts,
                "of_label": counts / np.bincount(truth, counts)[truth] if len(counts) else counts,
                "wrong": truth != guess,
            }
        )
        return frame.sort_values("count", ascending=False, kind="stable", ignore_index=True)

    def groups(self, run: str | None = None, split: str | None = None) -> list[int]:
        """The sizes of the groups of look-alike errors without a tag."""
        return [len(rows) for rows in suggestions.look_alikes(View.of(self._state(), run, split))]

    def values(self, column: str, run: str | None = None) -> list[str]:
        """The groups that a metadata column is cut into."""
        return list(column_levels(View.of(self._state(), run), column).categories)

    def slices(self, run: str | None = None, split: str | None = None) -> Slices:
        """The metadata slices with more errors than chance explains, by excess errors."""
        view = View.of(self._state(), run, split)
        view.need_correct_rows("An error rate by slice")
        dataset = view.state.dataset

        def search() -> Slices:
            columns = {name: column_levels(view, name)[view.covered] for name in dataset.columns(view.run)}
            return find_slices(columns, view.wrong[view.covered])

        return dataset.memo(("slices", view.run.basis_seq, view.split), search)
