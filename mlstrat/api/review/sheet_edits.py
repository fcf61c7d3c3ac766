"""What a spreadsheet says: all of someone's own sheet, or just the cells of an export that were edited."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mlstrat.api.base import known_examples
from mlstrat.api.review.categories import UNJUDGED
from mlstrat.api.review.sheet_export import ExportId
from mlstrat.api.view import View, task_of
from mlstrat.arrays import Bools, Ints
from mlstrat.errors import MlstratError
from mlstrat.inputs.causes import Vocabulary
from mlstrat.inputs.sheets import Sheet, read_sheet
from mlstrat.inputs.spellings import class_key
from mlstrat.store.ledger import CANT_TELL, MISSING, NO, UNCHECKED, YES
from mlstrat.store.notes import as_one_text
from mlstrat.store.store import Store

_MOST_EXPORTS = 20


@dataclass(frozen=True)
class Edits:
    """For some of a sheet's rows: the answers and notes to store."""

    exported: View | None
    """The project as it was when these rows were exported. None for rows that did not come from it."""
    rows: Ints
    answers: dict[str, Ints]
    """By column, an answer a row. UNCHECKED where the sheet says nothing new."""
    filled: dict[str, Bools]
    """By column, the rows that have an answer, new or not."""
    notes: dict[str, str]
    labels_edited: int = 0


@dataclass(frozen=True)
class LoadedSheet:
    name: str
    sheet: Sheet
    edits: list[Edits]


def load_sheet(store: Store, source: Any) -> LoadedSheet:
    store.require()
    state = store.state()
    names = [name for c in state.catalog.all_categories.values() for name in (c.name, *c.earlier_names)]
    columns = {
        column
        for parts in state.dataset.sources.predictions.values()
        for part in parts
        for column in part.metadata
    }
    sheet = read_sheet(
        source,
        known_examples(state),
        Vocabulary(names, state.dataset.classes if task_of(state).classes else [], columns),
    )
    exports = {text: _exported(store, text, sheet) for text in _export_ids(sheet)}
    # A row that was added to an export by hand has no export id, and is read like the others.
    exports[""] = exports.get("") or next(filter(None, exports.values()), None)
    edits = [
        _edits(
            sheet, sheet.export_ids == text, exported, state.dataset.ids(sheet.rows[sheet.export_ids == text])
        )
        for text, exported in exports.items()
        if (sheet.export_ids == text).any()
    ]
    return LoadedSheet(sheet.name, sheet, edits)


def _export_ids(sheet: Sheet) -> list[str]:
    found = list(dict.fromkeys(sheet.export_ids.tolist()))
    if len(found) > _MOST_EXPORTS:
        raise MlstratError(
            f'{sheet.name}: its rows come from more than {_MOST_EXPORTS} exports, or "export_id" was edited. '
            "Import one export at a time."
        )
    return found


def _exported(store: Store, export_id: str, sheet: Sheet) -> View | None:
    """What was exported, if it came from this project."""
    if (parsed := ExportId.parse(export_id)) is not None:
        step = store.read(lambda log: log.at(parsed.seq))
        if step and parsed == ExportId.of(parsed.run, step.seq, step.id):
            state = store.state_at(parsed.seq)
            run = state.catalog.all_runs.get(parsed.run)
            return View(state, run, "all") if run else None
    elif not any(sheet.export_ids) and sheet.review_times:
        # Without export ids, the latest review that the sheet shows tells how old it is.
        seq = store.read(lambda log: log.last_signed_at(sheet.review_times))
        if seq and (state := store.state_at(seq)).catalog.runs:
            return View(state, state.catalog.run(), "all")
    return None


def _edits(sheet: Sheet, chosen: Bools, exported: View | None, ids: list[str]) -> Edits:
    rows = sheet.rows[chosen]
    unjudged = np.full(len(rows), UNCHECKED)
    for value, name in UNJUDGED.items():
        if name in sheet.unjudged:
            unjudged[sheet.unjudged[name][chosen]] = value
    cells = {
        name: np.select([ticks[chosen] == 1, ticks[chosen] == 0], [YES, NO], UNCHECKED)
        for name, ticks in sheet.answers.items()
    }
    notes = {} if sheet.notes is None else dict(zip(ids, sheet.notes[chosen].tolist(), strict=True))
    if exported is None:
        answers = {
            name: np.where((v != YES) & (unjudged != UNCHECKED), unjudged, v) for name, v in cells.items()
        }
        filled = {name: values != UNCHECKED for name, values in answers.items()}
        return Edits(None, rows, answers, filled, {example: note for example, note in notes.items() if note})
    was_unjudged = exported.unjudged[rows]
    for value, name in UNJUDGED.items():
        if name not in sheet.unjudged:  # a column that was deleted says nothing
            unjudged[(was_unjudged == value) & (unjudged == UNCHECKED)] = value
    answers, filled = {}, {}
    for name, now in cells.items():
        category = exported.state.catalog.find_category(name)
        before = exported.answers(category.id).value[rows] if category else np.full(len(rows), UNCHECKED)
        if category and not any(sheet.export_ids):
            # Exports without ids had a 0 for what could not be judged, and kept "mislabeled" after a correction.
            now = np.where((now == NO) & (unjudged != UNCHECKED) & (before != YES), UNCHECKED, now)
            if category.about == "label":
                now = np.where(exported.labels[rows] != exported.state.given[rows], before, now)
        answers[name] = _edited(before, now, was_unjudged, unjudged)
        filled[name] = (answers[name] != UNCHECKED) | (before != UNCHECKED)
    written = {example: as_one_text(exported.state.notes_on(example)) for example in notes}
    notes = {
        example: note for example, note in notes.items() if note != written[example].replace("\r\n", "\n")
    }
    return Edits(exported, rows, answers, filled, notes, _labels_edited(sheet, chosen, exported))


def _edited(before: Ints, now: Ints, was_unjudged: Ints, unjudged: Ints) -> Ints:
    """The answers that editing a column gave, with UNCHECKED for each cell that is as it was exported."""
    was_unknown = (before == CANT_TELL) | (before == MISSING)
    cases: list[tuple[Bools, Ints | int]] = [
        ((now != UNCHECKED) & (now != before), now),
        (
            (unjudged != was_unjudged) & (unjudged != UNCHECKED) & (now != YES),
            unjudged,
        ),  # "can't tell" was ticked
        ((now == UNCHECKED) & (before == YES), NO),  # the tick was deleted
        ((now == UNCHECKED) & was_unknown & (unjudged == UNCHECKED), NO),  # "can't tell" was deleted
    ]
    return np.select([case for case, _ in cases], [answer for _, answer in cases], UNCHECKED)


def _labels_edited(sheet: Sheet, chosen: Bools, exported: View) -> int:
    if sheet.labels is None:
        return 0
    names = exported.state.dataset.names(exported.labels[sheet.rows[chosen]])
    pairs = zip(sheet.labels[chosen].tolist(), names, strict=True)
    return sum(cell != (name or "") and class_key(cell) != class_key(name or "") for cell, name in pairs)
