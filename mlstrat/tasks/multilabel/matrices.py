"""A number for each example and label: from a column for each label, or from a vector or a record in one cell."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlstrat import formatting, limits
from mlstrat.arrays import Floats
from mlstrat.inputs.predictions.roles import first_cells
from mlstrat.inputs.tables.table import BLANK, Table, is_nested, read_ticks, unwrap
from mlstrat.tasks.classification.ranked import guesses_in, parsed_cell

_HIDDEN = ["-1", "-1.0", "-100", "-100.0"]


class Matrix(NamedTuple):
    values: Floats
    """NaN where there is none."""
    names: Sequence[str] | None = None
    """None where only its place tells whose a number is."""

    @property
    def has_flags(self) -> bool:
        return bool(((self.values == 0) | (self.values == 1) | np.isnan(self.values)).all())


def ticks_in(table: Table, column: str) -> Floats:
    """As `read_ticks`. Training code hides a label with -1 or -100, which is then unknown as a blank is."""
    text = table.text(column)
    return read_ticks(text.mask(text.isin(_HIDDEN), ""))


def holds_flags(table: Table, column: str) -> bool:
    """Whether its cells say yes or no, but for a few slips."""
    are_slips = np.isnan(ticks_in(table, column))
    are_fractions = table.text(column)[are_slips].str.fullmatch(r"-?\d*[.,]\d+(e-?\d+)?%?")
    return bool(are_slips.mean() < 0.2) and not are_fractions.any()


def read_flags(table: Table, columns: Mapping[str, str]) -> Matrix:
    """`columns` has each label's."""
    ticks = np.column_stack([ticks_in(table, column) for column in columns.values()])
    for column, cells in zip(columns.values(), ticks.T, strict=True):
        table.require_cells(column, ~np.isnan(cells), '1, 0, or "?" for unknown')
    if (ticks == BLANK).any() and not (ticks == 0).any():
        raise table.error(
            f"no cell of {formatting.quoted(columns.values(), 3)} says no. A blank or a -1 is unknown, so write 0 for no."
        )
    return Matrix(np.where(ticks == BLANK, np.nan, ticks), list(columns))


def read_numbers(table: Table, columns: Mapping[str, str]) -> Matrix:
    return Matrix(
        np.column_stack([table.numbers(name, blanks=True) for name in columns.values()]), list(columns)
    )


def is_matrix(table: Table, column: str) -> bool:
    """Unlike lists of indexes, vectors are all as long, and hold either 1 and 0 or fractions."""
    if table.frame[column].dtype.kind != "O":
        return False
    cells = first_cells(table, column)
    if cells and any(map(_scores_by_name, cells)):
        return True
    if not any(not isinstance(cell, str) or cell.rstrip().endswith(("]", ")")) for cell in cells):
        return False
    lengths, numbers = _flattened(table.head(2000, column), column)
    if numbers is None or lengths.max() < 2 or (lengths == lengths.max()).sum() < 0.9 * (lengths > 0).sum():
        return False
    numbers = numbers[np.isfinite(numbers)]
    return bool(np.isin(numbers, (0, 1, -1, -100)).all() or (numbers % 1 != 0).any())


def read_matrix(table: Table, column: str) -> Matrix:
    if any(map(_scores_by_name, first_cells(table, column))):
        return _from_records(table, column)
    lengths, numbers = _flattened(table, column)
    if numbers is None:
        raise table.error(f'"{column}" needs a list of numbers in every row, but some hold other things.')
    width = int(np.median(lengths[lengths > 0]))
    table.require(
        (lengths == width) | (lengths == 0),
        lambda i: (
            f'"{column}" has {lengths[i]:,} numbers here and {width:,} in most rows. Give one for each label.'
        ),
    )
    values = np.full((len(table), width), np.nan)
    values[lengths > 0] = numbers.reshape(-1, width)
    hidden = Matrix(np.where(np.isin(values, (-1, -100)), np.nan, values))
    return hidden if hidden.has_flags and (values == 0).any() else Matrix(values)


def _flattened(table: Table, column: str) -> tuple[np.ndarray, Floats | None]:
    """The length of each list, and all their items; None if those are no numbers."""
    cells = table.frame[column]
    if is_nested(cells):
        with suppress(ValueError, TypeError, OverflowError):
            values = np.array(cells.tolist(), float).reshape(len(cells), -1)
            return np.full(len(cells), values.shape[1]), values.ravel()
    text = unwrap(table.text(column)).str.lower()
    for written, meant in (("true", "1"), ("false", "0"), (r"none|null|'?\?'?", "nan"), (r"np\.\w+", "")):
        if text.str.contains(written).any():
            text = text.str.replace(written, meant, regex=True)
    spaced = pa.array(text.array)
    for sign in "[](),":
        spaced = pc.replace_substring(spaced, sign, " ")
    spaced = pc.utf8_trim_whitespace(spaced)
    lists = pc.utf8_split_whitespace(pc.if_else(pc.equal(spaced, ""), None, spaced))
    lengths = np.asarray(pc.list_value_length(lists).fill_null(0))
    try:
        return lengths, np.asarray(pc.list_flatten(lists).cast(pa.float64()))
    except pa.ArrowInvalid:
        return lengths, None


def _scores_by_name(cell: Any) -> dict[str, float]:
    """
    >>> _scores_by_name("{'joy': 0.9}"), _scores_by_name([{"label": "joy", "score": 0.9}]), _scores_by_name("['joy']")
    ({'joy': 0.9}, {'joy': 0.9}, {})
    """
    if isinstance(cell, str) and not cell.lstrip().startswith(("{", "[{", "[(", "[[")):
        return {}
    record = parsed_cell(cell)
    if isinstance(record, Mapping) and all(isinstance(value, int | float) for value in record.values()):
        return {str(name): float(value) for name, value in record.items() if abs(value) < 1e300}
    return dict(guesses_in(record))


def _from_records(table: Table, column: str) -> Matrix:
    """A label that a record leaves out has the score 0, as where a tool lists only those above its threshold."""
    cells = table.frame[column]
    records = [_scores_by_name(cell) for cell in cells.tolist()]
    is_blank = (table.text(column) == "").to_numpy()
    is_read = (
        np.array([bool(record) for record in records]) | is_blank | table.text(column).isin(["[]", "{}"])
    )
    table.require_cells(column, np.asarray(is_read), "labels with their scores")
    positions, names = pd.factorize(pd.Series([name for record in records for name in record], dtype="str"))
    if limits.too_sparse(len(records) * len(names), len(positions)):
        raise table.error(
            f'"{column}" has scores for {len(names):,} labels, each in few rows. List the names alone.'
        )
    values = np.zeros((len(records), len(names)))
    rows = np.repeat(np.arange(len(records)), list(map(len, records)))
    values[rows, positions] = [score for record in records for score in record.values()]
    values[is_blank] = np.nan
    return Matrix(values, names.tolist())
