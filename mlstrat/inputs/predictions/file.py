"""A predictions file in one clean form, with an account of what was taken for what."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.arrays import Bools, Floats, Ints
from mlstrat.inputs.predictions.examples import Examples
from mlstrat.inputs.predictions.fields import READERS, file_kind
from mlstrat.inputs.predictions.ids import distinct_rows
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.roles import Roles, first_cells, from_first_filled, holds_numbers
from mlstrat.inputs.tables.formats import UNNAMED
from mlstrat.inputs.tables.table import Table
from mlstrat.media.fields import PICTURE_FIELD, FileKind
from mlstrat.settings import Settings
from mlstrat.split_names import split_name

_LONGEST_LIST = 20
BY_LABEL = "a column for each label"


@dataclass(frozen=True)
class Targets:
    """What a task reads from a table: a label and an output for each row, both as text."""

    roles: Roles
    """With the columns that they came from. Its table lacks the rows that have no label or no output."""
    labels: pd.Categorical
    outputs: pd.Categorical
    summary: Sequence[str] = ()
    """What the import says about them, such as how many classes there are."""
    confidence: Floats | None = None
    probabilities: Floats | None = None
    probability_classes: Sequence[str] = ()
    inputs: Mapping[str, pd.Series] = field(default_factory=dict)
    """Further fields of the examples, such as a reference."""
    run_fields: Mapping[str, pd.Series] = field(default_factory=dict)
    """Texts that belong to the run, besides its outputs."""
    grader: str = ""
    """Where labels are grades: where they came from, in a few words. A file with none has no label in any row."""
    role_names: Mapping[str, str] = field(default_factory=dict)
    """What the task calls a role, where it has a word of its own."""
    by_label: Sequence[str] = ()
    """The roles that have a column for each label, of which `roles` has only the first."""


@dataclass(frozen=True)
class PredictionFile:
    """Each column has an entry for every row that was kept."""

    task: str
    table: Table
    """Those rows, for naming a place in a message."""
    kept: Ints
    """Their positions among the file's rows."""
    rows_read: int
    incomplete: int
    """How many of those were left out for lack of a label or an output."""
    keyed_by: str
    ids: pd.Series
    inputs: dict[str, pd.Series]
    splits: pd.Categorical
    states_split: bool
    labels: pd.Categorical
    outputs: pd.Categorical
    confidence: Floats
    probabilities: Floats | None
    probability_classes: list[str]
    metadata: pd.DataFrame
    columns: dict[str, str]
    """The column taken for each role."""
    said: list[str]
    run_fields: dict[str, pd.Series]
    grader: str
    asked: Settings
    wrong: Bools = field(default_factory=lambda: np.zeros(0, bool))
    errors_only: bool = False
    settings: Settings = field(default_factory=Settings)
    rule: str = ""
    """These four come from `api.runs.judging`."""
    model: str | None = None
    """Its name, where the file has several models."""
    file_kind: FileKind | None = None
    """What `images` name, where they show it."""
    signed: pd.Series | None = None
    """In place of `images` for fetching, where their addresses came with secrets."""
    by_label: Sequence[str] = ()

    @property
    def folder(self) -> Path | None:
        return self.table.path.parent if self.table.path else None

    def input(self, name: str) -> pd.Series:
        """The cells of an input field, all empty if the file lacks it."""
        return self.inputs[name] if name in self.inputs else pd.Series("", self.ids.index, dtype="str")

    @property
    def images(self) -> pd.Series:
        return self.input(PICTURE_FIELD)


def assemble(task: str, examples: Examples, targets: Targets, options: ImportOptions) -> PredictionFile:
    """Keep each example once, and only those of the wanted split. The columns left over become metadata."""
    roles, table = targets.roles, targets.roles.table
    rows_read = len(examples.ids)
    rows = np.arange(rows_read)
    if len(table) < rows_read:
        rows = examples.roles.table.frame.index.get_indexer(table.frame.index)
        examples = examples.at(rows)
    # An input that came with the labels, from a second table.
    later = {
        name: table.text(roles.taken[name])
        for name in READERS
        if name in roles.taken and name not in examples.inputs
    }
    examples = replace(examples, inputs=examples.inputs | later | dict(targets.inputs))
    too_long = [name for name in roles.free() if _holds_long_lists(table, name)]
    left_over = [*roles.spending(too_long).free(), *roles.also_metadata]
    metadata = pd.DataFrame({name: _metadata(table, name) for name in left_over})
    if too_long:
        roles = roles.saying(
            f"left out, as lists of over {_LONGEST_LIST} items: {formatting.quoted(too_long)}"
        )
    facts = [
        targets.labels.codes,
        targets.outputs.codes,
        examples.splits,
        *(cells.array for cells in examples.inputs.values()),
    ]
    kept = distinct_rows(table, examples.ids, facts)
    if repeats := len(table) - len(kept):
        roles = roles.saying(f"left out as repeats: {formatting.count(repeats, 'row')}")
    if len(metadata.columns):
        roles = roles.saying(f"kept as metadata: {formatting.quoted(metadata)}")
    if options.split and "split_column" in roles.taken:
        kept = _in_split(examples, kept, options.split)
    is_whole = len(kept) == len(table)

    def cut(values: Any) -> Any:
        if isinstance(values, pd.Series | pd.DataFrame):
            return (values if is_whole or values.empty else values.iloc[kept]).reset_index(drop=True)
        return values if is_whole or values is None else values[kept]

    kind = file_kind(roles, options)
    unknown = np.full(len(table), np.nan, np.float32)
    return PredictionFile(
        task=task,
        table=table if is_whole else replace(table, frame=table.frame.iloc[kept]),
        kept=rows[kept],
        rows_read=rows_read,
        incomplete=rows_read - len(table),
        keyed_by=examples.keyed_by,
        ids=cut(examples.ids),
        inputs={name: cut(cells) for name, cells in examples.inputs.items()},
        splits=examples.splits if is_whole else cut(examples.splits).remove_unused_categories(),
        states_split="split_column" in roles.taken or options.split is not None,
        labels=cut(targets.labels),
        outputs=cut(targets.outputs),
        confidence=cut(unknown if targets.confidence is None else targets.confidence),
        probabilities=cut(targets.probabilities),
        probability_classes=list(targets.probability_classes),
        metadata=cut(metadata),
        columns={**roles.taken, **({"text": ", ".join(roles.fields.values())} if roles.fields else {})},
        said=[
            line
            for line in (_roles_said(targets, kind), *targets.summary, *table.remarks, *roles.said)
            if line
        ],
        run_fields={name: cut(cells) for name, cells in targets.run_fields.items()},
        grader=targets.grader,
        asked=Settings.parse(options.tolerance, options.strict),
        file_kind=kind,
        signed=cut(examples.signed),
        by_label=targets.by_label,
    )


def _roles_said(targets: Targets, kind: FileKind | None) -> str:
    roles, names = targets.roles, {"split_column": "split", **targets.role_names}
    if kind == "audio":
        names[PICTURE_FIELD] = "audio"
    columns = {role: [column] for role, column in roles.taken.items()} | {
        "input": list(roles.fields.values())
    }
    return "; ".join(
        f"{names.get(role, role)}: {BY_LABEL if role in targets.by_label else formatting.quoted(columns[role])}"
        for role in ("id", *READERS, "input", "split_column", "label", "prediction")
        if columns.get(role)
    )


def _in_split(examples: Examples, rows: Ints, split: str) -> Ints:
    rows = rows[np.asarray(examples.splits == split_name(split))[rows]]
    if not len(rows):
        has = formatting.quoted(examples.splits.categories)
        raise examples.roles.table.error(f'no row is in the split "{split}". It has {has}.')
    return rows


def _holds_long_lists(table: Table, name: str) -> bool:
    """Such as embeddings, which are of no use as metadata."""
    lists = [cell for cell in first_cells(table, name) if isinstance(cell, list | tuple | np.ndarray)]
    return any(max(len(cell), getattr(cell, "size", 0)) > _LONGEST_LIST for cell in lists)


def _metadata(table: Table, name: str) -> pd.Series:
    """As numbers, unless that would lose a leading zero or the last digits of a long one."""
    text = from_first_filled(table, name).head(200, name).text(name)
    if (
        holds_numbers(table, name)
        and not text.str.match(r"0\d|\d{16}").any()
        and not name.startswith(UNNAMED)
    ):
        values, readable = replace(table, decimal_comma=bool(table.decimal_comma)).parse_numbers(name)
        if readable.all():
            return pd.Series(values, index=table.frame.index)
    return table.text(name).replace("", None)
