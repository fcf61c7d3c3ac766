"""Finding examples by filter, by confusion and by metadata."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.slices import Slices, find_slices
from mlstrat.api.base import Capability, rows_of
from mlstrat.api.browse import rotation, suggestions
from mlstrat.api.browse.filters import CHANGES, Filter, is_rotation, matching, suggested
from mlstrat.api.pipelines.ceilings import blamed_on
from mlstrat.api.review.cards import Card, cards
from mlstrat.api.review.tallying import tally_of
from mlstrat.api.view import View, column_levels
from mlstrat.arrays import Bools
from mlstrat.caching import cached
from mlstrat.store.dataset import Column, Dataset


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


@cached(most=8)
def _slices(
    dataset: Dataset,
    columns: tuple[tuple[str, Column], ...],
    covered: Bools,
    wrong: Bools,
    turned: pd.Categorical | None,
) -> Slices:
    levels = {} if turned is None else {rotation.COLUMN: turned}
    levels |= {title: column_levels(dataset, column) for title, column in columns}
    return find_slices({title: each[covered] for title, each in levels.items()}, wrong[covered])


def worst_confusion(cells: pd.DataFrame) -> str:
    mistakes = cells[cells["wrong"]]
    if mistakes.empty:
        return "No class is taken for another."
    label, prediction, count = mistakes.iloc[0][["label", "prediction", "count"]]
    errors = formatting.count(mistakes["count"].sum(), "error")
    return f'The commonest mistake is "{label}" taken for "{prediction}": {count:,} of {errors}.'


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
        rows = matching(view, wanted)
        categories = [
            {"id": category.id, "name": category.name} for category in view.state.catalog.categories
        ]
        shown = cards(view, rows[start : start + size], self._reviewer)
        return Page(shown, len(rows), wanted.is_queue, categories, view.state.seq, view.run.id, view.current)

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
        return cards(view, rows_of(view.state, [example]), self._reviewer)[0]

    def confusion(self, run: str | None = None, split: str | None = None) -> pd.DataFrame:
        """The confusion matrix's non-empty cells, largest first."""
        view = View.of(self._state(), run, split)
        return view.class_abilities("A confusion matrix").confusion(*view.values(view.covered))

    def groups(self, run: str | None = None, split: str | None = None) -> list[int]:
        """The sizes of the groups of look-alike errors without a tag."""
        return [len(rows) for rows in suggestions.in_groups(View.of(self._state(), run, split)).members]

    def columns(self, run: str | None = None) -> list[str]:
        """The columns to filter by: the file's other columns, and "EXIF rotation" where there are pictures."""
        view = View.of(self._state(), run)
        return [*view.columns, rotation.COLUMN] if is_rotation(view, rotation.COLUMN) else list(view.columns)

    def values(self, column: str, run: str | None = None) -> list[str]:
        """The groups that a metadata column is cut into."""
        view = View.of(self._state(), run)
        return list(rotation.VALUES if is_rotation(view, column) else view.levels(column).categories)

    def slices(self, run: str | None = None, split: str | None = None) -> Slices:
        """The metadata slices with more errors than chance explains, by excess errors."""
        view = View.of(self._state(), run, split)
        view.need_correct_rows("An error rate by slice")
        turned = rotation.rotation_slice(view.state.dataset, view.covered).levels
        return _slices(view.state.dataset, tuple(view.columns.items()), view.covered, view.wrong, turned)

    def slices_remark(self, run: str | None = None, split: str | None = None) -> str:
        """Why "EXIF rotation" was not tested as a slice, where the split is too large to read every picture; or ""."""
        view = View.of(self._state(), run, split)
        return rotation.rotation_slice(view.state.dataset, view.covered).remark
