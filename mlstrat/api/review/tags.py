"""Tags and notes, one by one or as the error-analysis spreadsheet."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.tally import Tally
from mlstrat.api.base import Capability, id_list, rows_of
from mlstrat.api.review import categories, sheet_export
from mlstrat.api.review.answering import Seen, add_answers, add_note
from mlstrat.api.review.sheet_edits import load_sheet
from mlstrat.api.review.sheet_import import SheetImported, SheetOptions, apply_sheet
from mlstrat.api.review.tallying import tally_of
from mlstrat.api.view import View
from mlstrat.arrays import Ints
from mlstrat.errors import MlstratError
from mlstrat.store.events import About
from mlstrat.store.ledger import NO, YES
from mlstrat.store.store import Action


def tagging_title(examples: int, category: str, value: bool) -> str:
    return f'{"tagging" if value else "untagging"} of {formatting.count(examples, "example")} as "{category}"'


def totals_row(tally: Tally, sheet: pd.DataFrame) -> dict[str, str]:
    """The cells of the spreadsheet's row of totals, by column."""
    shares = {
        row.name: formatting.percent(row.share)
        for row in tally.rows()
        if row.name in sheet and row.share is not None
    }
    return {"id": "% of total", **shares}


class Tags(Capability):
    """Tags and notes on examples that you pick, and the spreadsheet."""

    def add(
        self, ids: Iterable[object] | str, category: str, value: bool = True, *, run: str | None = None
    ) -> None:
        """Tag examples that you picked from a run, by default the newest. A new category is about the output.

        Such a tag changes a review that is in the sample at once. It never adds an example to the sample.
        """
        examples = id_list(ids)
        with self._action(tagging_title(len(examples), category, value)) as action:
            view, rows = View.of(action.state, run), rows_of(action.state, examples)
            answers = {categories.create(action, category): YES if value else NO}
            add_answers(action, Seen.now(view), rows, answers, sampled=False)

    def note(self, example: str, text: str, *, run: str | None = None) -> None:
        """Write your note on an example, or delete it with "". Other people's notes stay.

        In a graded project it is about the output of `run`, by default the newest.
        """
        with self._action(f"note on {example}") as action:
            add_note(action.under(action.state.catalog.run(run).id), str(example), text)

    def preview_sheet(
        self,
        source: Any,
        run: str | None = None,
        *,
        about: About | None = None,
        default_run: str | None = None,
    ) -> SheetImported:
        """What `import_sheet` would change. Nothing is stored."""
        loaded = load_sheet(self._store, source)
        return apply_sheet(
            Action(self._state(), self._reviewer, ""),
            loaded,
            SheetOptions(run, default_run, about),
            stored=False,
        )

    def import_sheet(
        self,
        source: Any,
        run: str | None = None,
        *,
        about: About | None = None,
        default_run: str | None = None,
        previewed: SheetImported | None = None,
    ) -> SheetImported:
        """Take tags from a table of examples that has a column for each category, or one that names the causes.

        From an export of this project, only the cells that were edited since are taken. `run` is the run whose
        errors the sheet describes: by default the exported one, else `default_run`, else the newest. `about` says what
        its new categories are about. With `previewed`, the import stops if it would now change anything else.
        """
        loaded = load_sheet(self._store, source)
        with self._action(f"import of {loaded.name}") as action:
            imported = apply_sheet(action, loaded, SheetOptions(run, default_run, about), stored=True)
            if previewed is not None and not previewed.changes.equals(imported.changes):
                raise MlstratError(
                    "The tags have changed since the preview, so nothing was imported. Look again."
                )
        return imported

    def export(
        self,
        run: str | None = None,
        split: str | None = None,
        *,
        totals: bool = False,
        assisted: bool = False,
    ) -> pd.DataFrame:
        """The spreadsheet: every error in queue order, then the split's other examples that have a tag or note.

        `totals` adds a last row with the tally's shares, which are those of the assisted tally with `assisted`.
        """
        view = View.of(self._state(), run, split)
        sheet = self.sheet(view, sheet_export.exported_rows(view))
        if not totals:
            return sheet
        last = pd.DataFrame([totals_row(tally_of(view, assisted=assisted), sheet)])
        return pd.concat([sheet.astype(object), last], ignore_index=True)

    def sheet(self, view: View, rows: Ints) -> pd.DataFrame:
        """Some rows of the spreadsheet."""
        return sheet_export.sheet(self._store, view, rows)
