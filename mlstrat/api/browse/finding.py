"""Finding examples by filter, by confusion and by metadata."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.slices import Slices
from mlstrat.api.base import Capability, rows_of
from mlstrat.api.browse import columns, rotation, suggestions, texts
from mlstrat.api.browse.filters import CHANGES, Filter, matching, suggested
from mlstrat.api.browse.plot import plot_cells
from mlstrat.api.browse.suggestions import Heading
from mlstrat.api.pipelines.ceilings import blamed_on
from mlstrat.api.review.cards import Card, cards
from mlstrat.api.review.kinds import kinds_of
from mlstrat.api.review.passages import Passage, passages
from mlstrat.api.review.tallying import tally_of
from mlstrat.api.view import View


@dataclass(frozen=True)
class PageCategory:
    id: str
    name: str
    behind: int
    """Reviewed errors that were never checked for it. Counted only for a page of notes."""


@dataclass(frozen=True)
class Page:
    cards: list[Card]
    total: int
    is_queue: bool
    categories: list[PageCategory]
    shown: int
    """The log position that the page shows."""
    run: str
    """The id of the run that it shows."""
    current: bool
    """Whether it shows the current labels."""
    headings: list[Heading]
    """For a page of notes, its groups."""


@dataclass(frozen=True)
class Selection:
    """All that a filter matches."""

    ids: list[str]
    tagged: dict[str, list[int]]
    """By category id, the positions of the examples that have the tag."""


def worst_confusion(cells: pd.DataFrame) -> str:
    mistakes = cells[cells["wrong"]]
    if mistakes.empty:
        return "No class is taken for another."
    label, prediction, count = mistakes.iloc[0][["label", "prediction", "count"]]
    errors = formatting.count(mistakes["count"].sum(), "error")
    return f'The commonest mistake is "{label}" taken for "{prediction}": {count:,} of {errors}.'


def _pair(view: View, wanted: Filter) -> tuple[View, View] | None:
    if wanted.show not in CHANGES:
        return None
    return View.of(view.state, wanted.versus, view.split, current=True), view


class Browse(Capability):
    """Finding examples by filter, by confusion and by metadata."""

    def _view(self, wanted: Filter) -> View:
        return View.of(self._state(), wanted.run, wanted.split, current=wanted.show in CHANGES)

    def ids(self, wanted: Filter | None = None, *, limit: int | None = None) -> list[str]:
        """The ids of the examples that a filter matches, in its order; by default the newest run's dev errors."""
        view = self._view(wanted or Filter())
        return view.state.dataset.ids(matching(view, wanted or Filter())[:limit])

    def page(self, wanted: Filter, start: int = 0, size: int = 60) -> Page:
        """Cards for some of the examples that match, with how many match in all."""
        view = self._view(wanted)
        suggestion = suggested(view, wanted)
        rows = suggestion.rows if suggestion else matching(view, wanted)
        reviewed = view.errors[view.reviewed[view.errors]] if wanted.by_notes else np.zeros(0, int)
        categories = [
            PageCategory(c.id, c.name, len(reviewed) and int((~view.answers(c.id).sampled[reviewed]).sum()))
            for c in view.categories
        ]
        shown = cards(view, rows[start : start + size], self._reviewer, _pair(view, wanted))
        headings = list(suggestion.headings) if suggestion else []
        return Page(
            shown, len(rows), wanted.is_queue, categories, view.state.seq, view.run.id, view.current, headings
        )

    def passages(self, example: str, runs: Sequence[str] = (), *, blind: bool = False) -> list[Passage]:
        """An example's texts and the outputs of the runs with these ids, laid out for the browser."""
        return passages(self._state(), example, runs, blind=blind)

    def remark(self, wanted: Filter) -> str:
        """What to know about a filter's result, such as which examples a suggestion could not put in order; or ""."""
        view = self._view(wanted)
        if suggestion := suggested(view, wanted):
            return suggestion.remark
        if wanted.ceiling and wanted.stage:
            blamed = blamed_on(view.state, wanted.ceiling, wanted.stage)
            if elsewhere := int((blamed & ~view.covered).sum()):
                return f"This stage has {blamed.sum():,} errors, of which {elsewhere:,} are outside {view.split}."
        if wanted.tag and wanted == Filter(wanted.run, wanted.split, tag=wanted.tag):
            for row in tally_of(view).rows():
                if row.name == wanted.tag and row.share is not None and row.all_count > row.count:
                    return f"The tally counts {row.count:,} of these: those in its random sample."
        return ""

    def selection(self, wanted: Filter, limit: int) -> Selection:
        """The first examples that match, and which of them have each category."""
        view = self._view(wanted)
        rows = matching(view, wanted)[:limit]
        tagged = {
            c.id: np.flatnonzero(view.marks(c.id, rows).yes).tolist() for c in view.state.catalog.categories
        }
        return Selection(view.state.dataset.ids(rows), tagged)

    def card(self, wanted: Filter, example: str) -> Card:
        """One example, as the filter's run sees it."""
        view = self._view(wanted)
        return cards(view, rows_of(view.state, [example]), self._reviewer, _pair(view, wanted))[0]

    def confusion(self, run: str | None = None, split: str | None = None) -> pd.DataFrame:
        """The confusion matrix's non-empty cells, largest first."""
        view = View.of(self._state(), run, split)
        return view.class_abilities("A confusion matrix").confusion(*view.values(view.covered))

    def plot(self, run: str | None = None, split: str | None = None) -> pd.DataFrame:
        """Prediction against truth, as the cells of a grid that have examples. `Filter(cell=…)` lists those of one."""
        return plot_cells(View.of(self._state(), run, split))

    def kinds(self, run: str | None = None, split: str | None = None) -> list[str]:
        """The kinds of error that the run has."""
        return [kind.name for kind in kinds_of(View.of(self._state(), run, split))]

    def groups(self, run: str | None = None, split: str | None = None) -> list[int]:
        """The sizes of the groups of look-alike errors without a tag."""
        return [len(rows) for rows in suggestions.in_groups(View.of(self._state(), run, split)).members]

    def loose_notes(self, run: str | None = None, split: str | None = None) -> int:
        """How many errors have a note and no tag."""
        view = View.of(self._state(), run, split)
        rows = np.flatnonzero(view.wrong & texts.noted(view))
        tagged = [view.marks(category.id, rows).yes for category in view.state.catalog.categories]
        return len(rows) - int(np.logical_or.reduce([np.zeros(len(rows), bool), *tagged]).sum())

    def columns(self, run: str | None = None) -> list[str]:
        """The columns to filter by: the file's other columns, "EXIF rotation", and the lengths and words of texts."""
        return columns.titles(View.of(self._state(), run))

    def values(self, column: str, run: str | None = None) -> list[str]:
        """The groups that a column is cut into."""
        return columns.values(View.of(self._state(), run), column)

    def slices(self, run: str | None = None, split: str | None = None) -> Slices:
        """The slices, by a column, a text's length or a word, with more errors than chance explains, by excess errors."""
        view = View.of(self._state(), run, split)
        view.need_correct_rows("An error rate by slice")
        view.need_grades()
        return columns.slices(view)

    def slices_remark(self, run: str | None = None, split: str | None = None) -> str:
        """Why "EXIF rotation" was not tested as a slice, where the split is too large to read every picture; or ""."""
        view = View.of(self._state(), run, split)
        return rotation.rotation_slice(view.state.dataset, view.covered).remark
