"""Tags and notes, one by one or as the error-analysis spreadsheet."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import limits, words
from mlstrat.api import categories
from mlstrat.api.base import Capability, id_list, known_examples, rows_of
from mlstrat.api.view import View, marks
from mlstrat.arrays import Bools, Ints
from mlstrat.errors import MlstratError
from mlstrat.inputs.sheets import EXPORT_MARK, read_sheet
from mlstrat.inputs.table import BLANK, key
from mlstrat.store.answers import REVIEWED, UNCHECKED
from mlstrat.store.state import State
from mlstrat.store.store import Action


@dataclass(frozen=True)
class SheetImported:
    examples: int
    answers_changed: int
    overruled: int
    """Of those, the answers that replace a different one."""
    notes_changed: int
    categories: list[str]
    ignored: list[str]
    blanks: str
    not_sampled: list[str]
    """Categories for which the sheet leaves errors unanswered, so that its new tags extend no sample."""

    @property
    def headline(self) -> str:
        said = [
            f"Read {words.count(self.examples, 'example')} for {words.quoted(self.categories) or 'notes'}: "
            f"{words.count(self.answers_changed, 'answer')} and {words.count(self.notes_changed, 'note')} are new."
        ]
        if self.overruled:
            said.append(
                f"{self.overruled:,} of them overrule an earlier answer; `mlstrat undo` takes the import back."
            )
        if self.ignored:
            said.append(f"Ignored columns: {words.quoted(self.ignored, 20)}.")
        if self.not_sampled:
            said.append(
                f"The sheet does not answer every error for {words.quoted(self.not_sampled)}, so its new tags are "
                "pre-filled in the queue and count once confirmed there."
            )
        return " ".join([*said, self.blanks]).strip()


def add_tags(action: Action, ids: list[str], answers: dict[str, bool], *, sampled: bool) -> None:
    rows_of(action.state, ids)
    if ids:
        action.add(
            "tags", ids=ids, answers={id: int(value) for id, value in answers.items()}, sampled=int(sampled)
        )


def add_note(action: Action, example: str, note: str) -> None:
    rows_of(action.state, [example])
    if len(note) > limits.NOTE_LENGTH:
        raise MlstratError(f"A note has at most {limits.NOTE_LENGTH:,} characters.")
    action.add("notes", notes={example: note.strip()})


def _whole_groups(state: State, answered: Bools) -> Bools:
    """The examples of every group that was answered in full: some run's errors or correct answers in a split."""
    whole = np.zeros_like(answered)
    for run in state.catalog.runs:
        for split in run.splits:
            view = View(state, run, split)
            for group in (view.wrong, view.right):
                if answered[group].all():
                    whole |= group
    return whole


class Tags(Capability):
    def add(self, ids: Iterable[object] | str, category: str, value: bool = True) -> None:
        """Tag examples that you picked. Such tags count in the tally once the queue has confirmed them."""
        with self._action() as action:
            add_tags(action, id_list(ids), {categories.create(action, category): value}, sampled=False)

    def note(self, example: str, text: str) -> None:
        with self._action() as action:
            add_note(action, str(example), text)

    def import_sheet(self, source: Any) -> SheetImported:
        """Take tags from a table with a row an example and a column a category."""
        state = self._state()
        reserved = {key(name): id for id, name in categories.UNANSWERABLE.items()}
        sheet = read_sheet(source, known_examples(state), [c.name for c in state.catalog.categories])
        with self._action() as action:
            state, dataset = action.state, action.state.dataset
            changed, overruled, partial, made = 0, 0, [], set()
            reviewed = np.zeros(dataset.size, bool)
            for name, ticks in sheet.answers.items():
                if name.casefold() in made:
                    raise MlstratError(f'Two columns of the sheet are named "{name}". Keep one.')
                made.add(name.casefold())
                id = reserved.get(key(name)) or categories.create(action, name)
                values = np.full(dataset.size, BLANK, np.int8)
                values[sheet.rows] = ticks
                whole, stored = _whole_groups(state, values != BLANK), state.answers(id)
                differs = (values != BLANK) & (values != stored.value)
                due = differs | (whole & (~stored.sampled | stored.disputed))
                counted = whole | stored.sampled  # editing a reviewed row of the sheet corrects that review
                for value in (0, 1):
                    for sampled in (False, True):
                        rows = np.flatnonzero(due & (values == value) & (counted == sampled))
                        add_tags(action, dataset.ids(rows), {id: bool(value)}, sampled=sampled)
                changed += int(differs.sum())
                overruled += int((differs & (stored.value != UNCHECKED)).sum())
                if id not in reserved.values():
                    reviewed |= whole
                    partial += [name] * bool((differs & ~whole & ~stored.sampled).any())
            fresh = np.flatnonzero(reviewed & ~state.answers(REVIEWED).sampled)
            add_tags(action, dataset.ids(fresh), {REVIEWED: True}, sampled=True)
            written = zip(dataset.ids(sheet.rows), sheet.notes or [], strict=False)
            notes = {example: note for example, note in written if note and note != state.notes.get(example)}
            if notes:
                action.add("notes", notes=notes)
        return SheetImported(
            len(sheet.rows),
            changed,
            overruled,
            len(notes),
            list(sheet.answers),
            sheet.ignored,
            sheet.blanks,
            partial,
        )

    def export(
        self, run: str | None = None, split: str | None = None, *, totals: bool = False
    ) -> pd.DataFrame:
        """The spreadsheet: every error in queue order, then the split's other examples that have a tag or note."""
        view = View.of(self._state(), run, split)
        others = touched(view.state) & view.state.dataset.in_split(view.split) & ~view.wrong
        sheet = self.sheet(view, np.concatenate([view.errors, np.flatnonzero(others)]))
        if not totals:
            return sheet
        estimates = {
            c.name: marks(view.state, c.id, view.errors).estimate for c in view.state.catalog.categories
        }
        shares = {name: words.percent(estimate.value) for name, estimate in estimates.items() if estimate}
        return pd.concat(
            [sheet.astype(object), pd.DataFrame([{"id": "% of total", **shares}])], ignore_index=True
        )

    def sheet(self, view: View, rows: Ints) -> pd.DataFrame:
        state, dataset = view.state, view.state.dataset
        ids = dataset.ids(rows)
        columns: dict[str, Any] = {"id": ids}
        for name in ("image", "text"):
            if (dataset.column(name) != "").any():
                columns[name] = dataset.column(name).array.take(rows)
        columns["split"] = dataset.splits[rows]
        columns["label"] = dataset.names(view.labels[rows])
        columns["prediction"] = dataset.names(view.predictions.classes[rows])
        columns["confidence"] = view.predictions.confidence[rows].astype(float).round(4)
        last = np.zeros(len(rows), int)
        for id, name in {
            **{c.id: c.name for c in state.catalog.categories},
            **categories.UNANSWERABLE,
        }.items():
            answers = state.answers(id)
            values = answers.value[rows]
            if id not in categories.UNANSWERABLE or (values == 1).any():
                columns[name] = pd.arrays.IntegerArray(values, values == UNCHECKED)
            last = np.maximum(last, answers.seq[rows])
        signed = self._store.read(lambda log: log.signatures(np.unique(last).tolist()))
        columns["note"] = [state.notes.get(example, "") for example in ids]
        for position, name in enumerate(("reviewer", "reviewed_at")):
            columns[name] = [signed.get(seq, ("", ""))[position] for seq in last.tolist()]
        return pd.DataFrame(columns).assign(**{EXPORT_MARK: view.labels_used})


def touched(state: State) -> Bools:
    """The examples with any answer or note."""
    found = state.answers(REVIEWED).value != UNCHECKED
    for category in state.catalog.categories:
        found = found | (state.answers(category.id).value != UNCHECKED)
    return found | state.dataset.among(list(state.notes))
