"""Tables of decisions about known examples: error-analysis spreadsheets, and lists of labels."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import limits
from mlstrat.addresses import without_secrets
from mlstrat.arrays import Bools, Ints
from mlstrat.errors import MlstratError
from mlstrat.formatting import quoted
from mlstrat.inputs import causes
from mlstrat.inputs.causes import Causes, Vocabulary
from mlstrat.inputs.headers import role_of
from mlstrat.inputs.media_headers import announced_media
from mlstrat.inputs.predictions.fields import READERS
from mlstrat.inputs.spellings import class_key, match_classes
from mlstrat.inputs.tables.footers import NOTE_HEADERS, footers, is_note
from mlstrat.inputs.tables.formats import UNNAMED, read_table
from mlstrat.inputs.tables.layout import Layout
from mlstrat.inputs.tables.table import BLANK, Table, is_nested, key, read_ticks, tidy, tokens
from mlstrat.media.fields import MEDIA_ENDING, OUTPUT
from mlstrat.media.locate import stems
from mlstrat.messages import UseOption

EXPORT_MARK = "labels_used"
"""The column by which an export of ours is known."""
EXPORT_ID = "export_id"
EXPORT_COLUMNS = (
    *("id", *READERS, "split", "label", "prediction", "confidence"),
    *("note", "reviewer", "reviewed_at", EXPORT_MARK, EXPORT_ID),
)
UNJUDGED_COLUMNS = ("can't tell", "image missing")
EXCLUDE = "(exclude)"
NOTHING = "(nothing)"
"""An empty transcript, where an empty cell would be passed over."""
_MOST_RETYPED = 0.05
"""The part of a sheet's outputs that may differ from the run's, as when a spreadsheet takes one for a date."""
TEXT_MARK = " (text)"
"""Follows the header of an example's field where a category has the same name."""

_BOOKKEEPING = {
    key(EXPORT_MARK),
    key(EXPORT_ID),
    *("reviewer", "reviewedat", "reviewedby", "annotator", "author", "who", "by", "date", "time"),
    "correct",
    "iscorrect",
    "done",
    "reviewed",
    "checked",
    "error",
    "wrong",
    "status",
    "no",
}
_MISLABELED = {"mislabelled", "wronglabel", "incorrectlylabeled", "incorrectlylabelled", "labelerror"}


@dataclass(frozen=True)
class Known:
    """The project's examples, for telling which one a row means."""

    rows: Callable[[pd.Series], Ints]
    ids: pd.Series
    images: Callable[[], pd.Series]
    texts: Collection[str] = ()
    """The names of the columns in which an export shows an example, besides those that every export has."""
    outputs: Callable[[], pd.Series] | None = None
    """Those of the run that a sheet of grades or guesses is taken to be about."""


@dataclass(frozen=True)
class Sheet:
    """Each array has an entry for every row."""

    name: str
    rows: Ints
    answers: Mapping[str, Ints]
    """By column: 1, 0 or BLANK (not checked)."""
    unjudged: Mapping[str, Bools]
    """Those of UNJUDGED_COLUMNS that the sheet has."""
    notes: np.ndarray | None
    ignored: list[str]
    remarks: list[str]
    """How the sheet was read, such as what its empty cells were taken to mean."""
    export_ids: np.ndarray
    """Empty texts, unless the sheet is an export of ours. The same goes for the next two."""
    review_times: list[str]
    labels: np.ndarray | None


def _example_column(table: Table, known: Known) -> str:
    """The column that names the most examples exactly. A bare row count comes last, since it names any by chance."""

    def fit(name: str) -> tuple[bool, int, bool]:
        cells = table.head(1000, name).text(name)
        exact = (known.rows(cells) >= 0) | cells.isin(known.images()[known.images().isin(cells)]).to_numpy()
        return key(name) not in ("index", "idx") or len(named) == 1, int(exact.sum()), key(name) == "id"

    def holds_ids(name: str) -> bool:
        cells = table.head(20, name).text(name)
        found = (known.rows(cells) >= 0) | cells.isin(known.images()[known.images().isin(cells)]).to_numpy()
        return bool((found & (cells != "") & ~cells.str.isdecimal()).mean() > 0.5)

    named = [
        name
        for name in table.columns
        if role_of(name) in ("id", "image")
        or key(name) in ("example", "sample", "name")
        or (announced_media(name) and holds_ids(name))
    ]
    named = named or list(filter(holds_ids, table.columns[:20])) or [table.need("id")]
    return max(named, key=fit) if len(named) > 1 else named[0]


def _same_folders(first: str, second: str) -> bool:
    """Whether one path's folders end as the other's do."""
    ours, theirs = (re.split(r"[\\/]", path.casefold())[-2::-1] for path in (first, second))
    return all(a == b for a, b in zip(ours, theirs, strict=False))


def example_rows(table: Table, column: str, known: Known) -> Ints:
    """The project's row for each of the table's. An unknown or ambiguous id is refused.

    Excel turns the id 007 into 7, and people write a file's name for its path, so those are understood.
    """
    names = table.filled(column, "id")
    rows = known.rows(names).copy()
    if (rows >= 0).all():
        return rows
    ids, images = known.ids.tolist(), known.images().tolist()
    similar: defaultdict[str, set[int]] = defaultdict(set)
    for row, (id, *short) in enumerate(zip(ids, stems(known.ids), stems(known.images()), strict=True)):
        for spelling in (class_key(id), *map(str.casefold, short)):
            similar[spelling].add(row)
    for position in np.flatnonzero(rows < 0).tolist():
        name = without_secrets(names.iloc[position])
        stem = re.sub(MEDIA_ENDING, "", re.split(r"[\\/]", name)[-1], flags=re.IGNORECASE).casefold()
        fitting = [
            row
            for row in sorted(similar[class_key(name)] | similar[stem])
            if _same_folders(name, images[row] or ids[row])
        ]
        fitting = [row for row in fitting if images[row] == name] or fitting
        if len(fitting) != 1:
            cause = (
                f"could be {quoted((ids[row] for row in fitting), 3, 'or')}"
                if fitting
                else f'is no example of this project, whose ids are like "{ids[0]}"'
            )
            raise table.error(f'"{name}" {cause}. Correct the id, or remove the row.', position=position)
        (rows[position],) = fitting
    return rows


def _without_footers(table: Table, column: str, known: Known) -> Table:
    table = table.keep(~footers(table, column) | (known.rows(table.text(column)) >= 0))
    if not len(table):
        raise table.error("has no rows of examples.")
    return table


def _by_example(table: Table, known: Known) -> Table:
    """A table that lists the examples of each cause, turned into one with a row for each example and cause."""
    if len(table.columns) != 2 or not is_nested(table.frame.iloc[:, 1]):
        return table
    cause, examples = table.columns
    turned = replace(
        table, frame=table.frame[[examples, cause]].explode(examples).set_axis(["id", "cause"], axis=1)
    )
    turned = turned.keep(turned.text("id") != "")
    if (
        len(turned)
        and (known.rows(turned.text("id")) >= 0).any()
        and (known.rows(table.text(cause)) < 0).all()
    ):
        return turned
    return table


def read_sheet(source: Any, known: Known, project: Vocabulary) -> Sheet:
    """Read a sheet with a column of ticks for each category, or with the categories' names in its cells."""
    existing = {key(name) for name in project.categories}
    headers = {*existing, *NOTE_HEADERS}
    layout = Layout(
        lambda cell: role_of(cell) is not None or key(cell) in headers or causes.suggests_causes(cell),
        keyed_values="cause",
    )
    table = _by_example(read_table(source, layout), known)
    column = _example_column(table, known)
    table = _without_footers(table, column, known)
    rows = example_rows(table, column, known)
    ours = EXPORT_MARK in table.columns or EXPORT_ID in table.columns
    grades = table.text("grade") if ours and "grade" in {*known.texts} & {*table.columns} - existing else None
    table = _without_texts(table, column, known, existing)
    columns = _export_columns(table, column, existing) if ours else _own_columns(table, column, rows, project)
    answers, remarks = _read_ticked(table, columns.ticked, ours=ours)
    unjudged = {name: _ticks(table, found) == 1 for name, found in _unjudged_columns(table).items()}
    if columns.naming:
        said = _ticks(table, columns.answer) if columns.answer else None
        named = causes.read_causes(table, columns.naming, rows, project, said)
        answers, unjudged = _with_causes(answers, unjudged, named)
        remarks += named.remarks
    remarks += [f'If "{name}" names the causes, rename it to "cause".' for name in columns.doubtful]
    answers, note = _with_one_mislabeled(answers, _MISLABELED - existing), columns.note
    if not answers and note is None:
        raise table.error(
            f"no tags and no notes among {quoted(table.columns)}. Give each category a column of ticks (1 or x), "
            'or name the categories in a column "cause".'
        )
    if len(answers) > limits.CATEGORIES:
        raise table.error(f"{len(answers):,} columns of ticks; the limit is {limits.CATEGORIES} categories.")
    notes = table.text(note) if note else None
    if notes is not None:
        table.require(
            notes.str.len() <= limits.NOTE_LENGTH,
            lambda _: f"the note is over {limits.NOTE_LENGTH:,} characters.",
        )
    _consistent(table, rows, list(answers.values()))
    once = np.sort(np.unique(rows, return_index=True)[1])

    def own_column(name: str) -> np.ndarray | None:
        return table.text(name).to_numpy(object)[once] if ours and name in table.columns else None

    export_ids, times = own_column(EXPORT_ID), own_column("reviewed_at")
    return Sheet(
        name=Path(table.name).name if table.name != "the table" else "a table of tags",
        rows=rows[once],
        answers={name: ticks[once] for name, ticks in answers.items()},
        unjudged={name: marked[once] for name, marked in unjudged.items()},
        notes=None if notes is None else _joined_notes(notes, rows)[once],
        ignored=columns.ignored,
        remarks=[*table.remarks, *remarks],
        export_ids=np.full(len(once), "", object) if export_ids is None else export_ids,
        review_times=[] if times is None else sorted(set(times) - {""}),
        labels=own_column("label") if grades is None else grades.to_numpy(object)[once],
    )


@dataclass(frozen=True)
class _Columns:
    """What each of a sheet's columns is for."""

    ticked: list[str]
    note: str | None
    ignored: list[str]
    naming: list[str] = field(default_factory=list)
    """Those whose cells name causes."""
    answer: str | None = None
    """The one that says yes or no to the cause that its row names."""
    doubtful: list[str] = field(default_factory=list)
    """The ignored ones that might name causes too."""


def _without_texts(table: Table, example: str, known: Known, existing: set[str]) -> Table:
    """Without the columns that repeat the examples and their outputs. A category may have the name of one."""
    texts = [
        name
        for name in table.columns
        if name != example
        and name.removesuffix(TEXT_MARK) in known.texts
        and not (key(name) in existing and _holds_ticks(table, name, ours=True))
    ]
    return replace(table, frame=table.frame.drop(columns=texts))


def _unjudged_columns(table: Table) -> dict[str, str]:
    return {name: found for name in UNJUDGED_COLUMNS if (found := table.find(name))}


def _export_columns(table: Table, example: str, existing: set[str]) -> _Columns:
    note = table.find(*NOTE_HEADERS)
    taken = {example, note, *_unjudged_columns(table).values(), *EXPORT_COLUMNS}
    free = [name for name in table.columns if name not in taken]
    ticked = [name for name in free if key(name) in existing or _holds_ticks(table, name, ours=True)]
    return _Columns(ticked, note, [name for name in free if name not in ticked])


def _own_columns(table: Table, example: str, rows: Ints, project: Vocabulary) -> _Columns:
    """Those of a sheet that the user made."""
    existing, note = set(map(key, project.categories)), table.find(*NOTE_HEADERS)
    free = [name for name in table.columns if name not in (example, note, *_unjudged_columns(table).values())]
    ticked = [name for name in free if key(name) in existing or _holds_ticks(table, name, ours=False)]
    rest = [name for name in free if name not in ticked]
    note = note or next(
        (name for name in rest if is_note(name) or causes.holds_explanations(table, name)), None
    )
    fitting = [
        name
        for name in rest
        if name != note
        and key(name) not in _BOOKKEEPING - {"error"}
        and causes.could_name_causes(table, name, project)
    ]
    answer = causes.answer_column(table, ticked, rows) if fitting else None
    naming = causes.cause_columns(
        table, fitting, project, has_ticks=bool(ticked) and not answer, has_notes=bool(note) and not answer
    )
    ignored = [name for name in rest if name not in (note, *naming)]
    if not naming:
        return _Columns(ticked, note, ignored, doubtful=list(filter(causes.suggests_causes, fitting)))
    return _Columns([name for name in ticked if name != answer], note, ignored, naming, answer)


def _with_causes(
    answers: dict[str, Ints], unjudged: dict[str, Bools], named: Causes
) -> tuple[dict[str, Ints], dict[str, Bools]]:
    """Where a category has a column of ticks and is named as a cause too, a yes in either counts."""
    answers, unjudged = dict(answers), dict(unjudged)
    cannot_tell = {UNJUDGED_COLUMNS[0]: named.cannot_tell.astype(np.int8)}
    for name, ticks in (*named.answers.items(), *cannot_tell.items()):
        if flag := next((flag for flag in UNJUDGED_COLUMNS if key(flag) == key(name)), None):
            unjudged[flag] = (ticks == 1) | unjudged.get(flag, False)
        else:
            name = next((header for header in answers if class_key(header) == class_key(name)), name)
            answers[name] = np.maximum(ticks, answers.get(name, BLANK))
    return answers, unjudged


def _read_ticked(table: Table, columns: list[str], *, ours: bool) -> tuple[dict[str, Ints], list[str]]:
    """The answers in columns of ticks, and a remark on how their empty cells were read."""
    answers = {name: _ticks(table, name) for name in columns}
    if ours or not any((ticks == BLANK).any() for ticks in answers.values()):
        return answers, []
    if noes := [name for name, ticks in answers.items() if (ticks == 0).any()]:
        return answers, [
            f"Empty cells count as not checked, since the sheet has explicit noes in {quoted(noes)}."
        ]
    return {name: (ticks == 1).astype(np.int8) for name, ticks in answers.items()}, [
        "Empty cells count as no, since the sheet has no explicit noes: leave out rows that nobody looked at."
    ]


def _with_one_mislabeled(answers: dict[str, Ints], other_names: set[str]) -> dict[str, Ints]:
    """With "wrong label" and the like under the name of the category that every project has."""
    merged: dict[str, Ints] = {}
    for name, ticks in answers.items():
        name = "mislabeled" if key(name) in {"mislabeled", *other_names} else name
        merged[name] = np.maximum(ticks, merged.get(name, BLANK))
    return merged


def _ticks(table: Table, name: str) -> Ints:
    ticks = read_ticks(table.text(name))
    table.require_cells(name, ~np.isnan(ticks), "1, x or yes; 0 or no; or nothing")
    return ticks.astype(np.int8)


def _holds_ticks(table: Table, name: str, *, ours: bool) -> bool:
    """Whether a column that names no category yet is one. In an export of ours, any column that was added can be."""
    ticks = read_ticks(table.text(name))
    readable = ~np.isnan(ticks)
    if name.startswith(UNNAMED) or key(name) in _BOOKKEEPING:
        return False
    # A header such as "label" or "score" describes the model, unless the rest of it, or its cells, say otherwise.
    qualified = bool({"wrong", "bad", "low", "high", "incorrect"} & set(tokens(name)))
    ticked_by_hand = np.isin(ticks, (1, BLANK)).all() and (ticks == BLANK).any()
    if not ours and role_of(name) is not None and not qualified and not ticked_by_hand:
        return False
    return bool((readable & (ticks != BLANK)).sum() >= max(not ours, 2 * (~readable).sum()))


def _joined_notes(notes: pd.Series, rows: Ints) -> np.ndarray:
    """Each row's note. An example that is listed twice gets the notes of both rows."""
    notes = notes.str.replace("\r\n", "\n")
    if len(np.unique(rows)) < len(rows):
        notes = notes.groupby(rows).transform(lambda both: "\n".join(dict.fromkeys(filter(None, both))))
    return notes.to_numpy(object)


def _consistent(table: Table, rows: Ints, facts: Sequence[np.ndarray]) -> None:
    _, first, inverse = np.unique(rows, return_index=True, return_inverse=True)
    earlier = first[inverse]
    same = np.logical_and.reduce([np.ones(len(rows), bool), *(fact == fact[earlier] for fact in facts)])
    table.require(
        same, lambda i: f"this example is also on {table.place(earlier[i])}, with other answers. Keep one."
    )


def _require_same_outputs(table: Table, rows: Ints, known: Known) -> None:
    """By their starts and without their spacing, which a spreadsheet may have changed."""
    if known.outputs is None or OUTPUT not in table.columns:
        return
    theirs, ours = (
        cells.str.slice(0, 2000).str.replace(r"[\W_]+", "", regex=True).str.slice(0, 500).to_numpy()
        for cells in (table.text(OUTPUT), known.outputs().iloc[rows])
    )
    if (theirs != ours).mean() > _MOST_RETYPED:
        table.require(
            theirs == ours,
            lambda _: "this is not the run's output, so the sheet is about another run.",
            UseOption("Name that one", {"run": None}),
        )


def read_example_columns(source: Any, known: Known) -> tuple[Table, Ints, list[str]]:
    """A table with a row for each of some examples: it, their rows in the project, and the columns that say more."""
    table = read_table(source, Layout(lambda cell: role_of(cell) is not None))
    example = _example_column(table, known)
    table = _without_footers(table, example, known)
    rows = example_rows(table, example, known)
    _require_same_outputs(table, rows, known)
    table = _without_texts(table, example, known, set())
    columns = [
        name
        for name in table.columns
        if name not in (example, *EXPORT_COLUMNS)
        and key(name) not in _BOOKKEEPING
        and not name.startswith(UNNAMED)
    ]
    _consistent(table, rows, [table.text(name).to_numpy(object) for name in columns])
    return table, rows, columns


@dataclass(frozen=True)
class LabelList:
    rows: Ints
    labels: list[str | None]
    """None excludes the example."""
    reasons: list[str]


def read_labels(
    source: Any,
    known: Known,
    meanings: Callable[[set[str]], dict[str, str]],
    classes: Sequence[str],
    *,
    audit: bool = False,
    texts_of: Callable[[Ints], Sequence[str | None]] | None = None,
) -> LabelList:
    """Read `id,label[,reason]`. Rows with an empty label are passed over. `meanings` spells those that are labels.

    Where labels are free texts, `texts_of` gives the current ones of some examples.
    """
    preferred = (
        "new_label",
        "corrected_label",
        "correct_label",
        "true_label",
        "proposed_label",
        "audited_label",
        "new",
        *("new_grade", "true_grade"),
    )
    table = read_table(
        source, Layout(lambda cell: role_of(cell) is not None or key(cell) in map(key, preferred))
    )
    named = [name for name in table.columns if role_of(name) in ("label", "class")]
    column = table.find(*preferred, "label", "labels", "grade", "reference") or (
        named[0] if len(named) == 1 else table.need("label")
    )
    if audit:  # a plain "label" is too often just the given one, which would pass every example
        column = table.find(*preferred) or table.need("true_label")
    example = _example_column(table, known)
    table = _without_footers(table, example, known)
    table = table.keep((table.text(column) != "") | (_were_corrected(table) & bool(texts_of)))
    if not len(table):
        raise table.error(f'"{column}" is empty in every row.')
    rows = example_rows(table, example, known)
    _require_same_outputs(table, rows, known)
    if texts_of:
        labels = list(map(_text_meant, table.text(column), texts_of(rows), _were_corrected(table)))
    else:
        labels = _labels_meant(table, column, meanings, classes)
    if audit:
        _consistent(table, rows, [np.array(labels, dtype=object)])
    reason = table.find("reason", "why", *NOTE_HEADERS)
    return LabelList(rows, labels, table.text(reason).tolist() if reason else [""] * len(rows))


def _were_corrected(table: Table) -> Bools:
    """The rows of an export of labels that say so."""
    if {"was", "change"} <= set(table.columns):
        return (table.text("change") == "corrected").to_numpy()
    return np.zeros(len(table), bool)


def _text_meant(cell: str, current: str | None, was_corrected: bool) -> str | None:
    """Any word can be a transcript, so "exclude" is an order only where it is not known to be the text."""
    if current is not None and (cell == current or tidy(cell) == tidy(current)):
        return current
    if cell.casefold() == EXCLUDE or (cell.casefold() in ("exclude", "excluded") and not was_corrected):
        return None
    return "" if cell.casefold() == NOTHING else cell


def _labels_meant(
    table: Table, column: str, meanings: Callable[[set[str]], dict[str, str]], classes: Sequence[str]
) -> list[str | None]:
    cells = [tidy(cell) for cell in table.text(column)]
    meaning: dict[str, str | None] = {
        cell: None
        for cell in set(cells)
        if key(cell) in ("exclude", "excluded") and not match_classes([cell], classes)
    }
    try:
        meaning |= meanings(set(cells) - set(meaning))
    except MlstratError as error:
        raise table.error(str(error)) from error
    table.require(
        np.array([cell in meaning for cell in cells]),
        lambda i: f'"{cells[i]}" is not a class. Use one of {quoted(classes)}, or "exclude".',
    )
    return [meaning[cell] for cell in cells]
