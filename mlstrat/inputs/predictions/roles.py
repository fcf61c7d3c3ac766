"""Which of a table's columns have been taken for what. Two plausible readings are put to the user."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.arrays import Bools, Floats, Ints
from mlstrat.inputs.headers import qualifiers, role_of, words_of
from mlstrat.inputs.predictions.options import COLUMN_OPTIONS, ImportOptions
from mlstrat.inputs.predictions.questions import which_column
from mlstrat.inputs.tables.table import Table, is_nested
from mlstrat.media.fields import PICTURE_FIELD

_SAMPLE_ROWS = 2000


@lru_cache(maxsize=4)
def sample_rows(rows: int) -> Ints:
    """Positions from all over a table. Its first rows would not do: files are often sorted by class."""
    return np.sort(np.random.default_rng(0).choice(rows, min(rows, _SAMPLE_ROWS), replace=False))


@dataclass(frozen=True)
class Roles:
    """A table and what is known of its columns so far. Each step of a reading takes one and returns the next."""

    table: Table
    taken: Mapping[str, str] = field(default_factory=dict)
    """The column of each role."""
    spent: frozenset[str] = frozenset()
    """Columns that have no role of their own and are no metadata either: repeats, or one score of many."""
    said: tuple[str, ...] = ()
    """What the import should tell its user about this reading."""
    rivals: tuple[str, ...] = ()
    """The columns of other models' predictions."""
    fields: Mapping[str, str] = field(default_factory=dict)
    """The column of each input that has a name of its own, the main one first."""
    also_metadata: tuple[str, ...] = ()
    """Columns that have a role, and are worth filtering by as well."""
    may_be_empty: bool = False
    """Whether an empty label or output is ordinary, and so no sign of a footer."""

    @classmethod
    def chosen(cls, table: Table, options: ImportOptions) -> "Roles":
        """The roles for which the user has named one column."""
        choices = {role: options.choices(role) for role in COLUMN_OPTIONS}
        if options.labels is not None:
            del choices["label"]  # it names a column of the second table
        if options.ignores_grades(table):
            del choices["correct"]
        taken = {role: table.chosen(given[0], role) for role, given in choices.items() if len(given) == 1}
        if "audio" in taken:  # clips take the place of pictures
            if PICTURE_FIELD in taken:
                raise table.error(
                    "an example has a picture or a clip, but not both. Name only one of the columns."
                )
            taken[PICTURE_FIELD] = taken.pop("audio")
        if "label" in taken and taken["label"] == taken.get("prediction"):
            raise table.error("the label and the prediction are given the same column. Change one.")
        return cls(table, taken)

    @cached_property
    def top(self) -> Table:
        """The first rows, for seeing what form a column's cells have."""
        return self.table.head(_SAMPLE_ROWS)

    def sample(self, column: str) -> Table:
        """One column at `sample_rows`, for checking a reading against the data."""
        cells = self.table.frame[column]
        return replace(self.table, frame=cells.iloc[sample_rows(len(cells))].to_frame())

    def sampled_numbers(self, column: str) -> Floats:
        """NaN for a cell that is no finite number."""
        sample = replace(self.sample(column), decimal_comma=self.table.decimal_comma is not False)
        values, _ = sample.parse_numbers(column)
        return np.where(np.isfinite(values), values, np.nan)

    def free(self, *suggested: str | None) -> list[str]:
        """The columns without a role: all, or those whose header suggests one of these."""
        used = self.spent.union(self.taken.values(), self.fields.values())
        unused = [name for name in self.table.columns if name not in used]
        return [name for name in unused if role_of(name) in suggested] if suggested else unused

    def model_of(self, column: str) -> str | None:
        """Among several models' predictions, the one that a score belongs to: by its header, else by its place."""
        models = [self.taken["prediction"], *self.rivals]
        named = [model for model in models if qualifiers(model) <= words_of(column)]
        if named:
            return max(named, key=lambda model: len(qualifiers(model)))
        columns = self.table.columns
        before = dict(zip(columns[1:], columns, strict=False))
        is_interleaved = not any(before.get(model) in models for model in models)
        return before[column] if is_interleaved and before.get(column) in models else None

    def taking(self, role: str, candidates: Sequence[str]) -> "Roles":
        """With the one candidate in this role. A role that is taken stays so, and several candidates are a question."""
        if role in self.taken or not candidates:
            return self
        if len(candidates) > 1:
            raise which_column(self.table, role, candidates)
        return replace(self, taken={**self.taken, role: candidates[0]})

    def deriving(self, role: str, name: str, cells: object) -> "Roles":
        """With a new column in this role, whose cells were worked out from others."""
        while name in self.table.frame:
            name += "'"
        frame = self.table.frame.copy(deep=False)
        frame = pd.concat([frame, pd.Series(np.asarray(cells, object), frame.index, "str", name)], axis=1)
        return replace(self, table=replace(self.table, frame=frame), taken={**self.taken, role: name})

    def spending(self, columns: Iterable[str]) -> "Roles":
        return replace(self, spent=self.spent.union(columns))

    def saying(self, remark: str) -> "Roles":
        return replace(self, said=(*self.said, remark))

    def leaving_out(self, rows: Bools, lacking: str) -> "Roles":
        """Without these rows, which are counted in a remark."""
        if not rows.any():
            return self
        if rows.all():
            raise self.table.error(f"every row has {lacking}.")
        first = self.table.place(int(rows.argmax()))
        remark = f"left out, with {lacking}: {formatting.count(int(rows.sum()), 'row')}, from {first}"
        return replace(self, table=self.table.keep(~rows)).saying(remark)


def from_first_filled(table: Table, column: str) -> Table:
    """The table from the column's first cell that is not empty. A whole split may lack what the others have."""
    cells = table.frame[column]
    first = cells.array[0]
    if not pd.api.types.is_scalar(first) or not (pd.isna(first) or first == ""):
        return table
    is_filled = cells.notna() & (cells != "") if cells.dtype == "str" else cells.notna()
    return replace(table, frame=cells.iloc[int(is_filled.to_numpy().argmax()) :].to_frame())


def first_cells(table: Table, column: str) -> list[object]:
    """A few cells that are not empty."""
    cells = from_first_filled(table, column).frame[column].array[:30]
    filled = [cell for cell, is_missing in zip(cells.tolist(), cells.isna(), strict=True) if not is_missing]
    return [cell for cell in filled if not isinstance(cell, str) or cell.strip()]


def holds_numbers(table: Table, column: str) -> bool:
    return from_first_filled(table, column).is_numeric(column)


def holds_lists(table: Table, column: str) -> bool:
    return is_nested(from_first_filled(table, column).frame[column])


def holds_vectors(table: Table, column: str) -> bool:
    """Whether its cells are lists of numbers with fractions, real or printed."""
    cells = first_cells(table, column)
    if holds_lists(table, column):
        lists = [
            np.ravel(np.array(cell, object)) for cell in cells if isinstance(cell, list | tuple | np.ndarray)
        ]
        return any(len(items) > 1 and any(isinstance(item, float) for item in items) for items in lists)
    return any(re.match(r"\s*([\w.]+\()?[\[{(].*\d\.\d*[^\s,\]]*[\s,]+\S", str(cell)[:300]) for cell in cells)


def holds_fractions(table: Table, column: str) -> bool:
    table = from_first_filled(table, column)
    if not table.is_numeric(column):
        return False
    values, _ = replace(
        table.head(500, column), decimal_comma=table.decimal_comma is not False
    ).parse_numbers(column)
    return bool((values[np.isfinite(values)] % 1 != 0).any())
