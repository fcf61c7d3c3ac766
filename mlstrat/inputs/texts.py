"""Cells that hold more than a plain text: conversations and lists, real or printed into a CSV file."""

import ast
import json
import re
import warnings
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from mlstrat.inputs.chats import chat_text, read_turns, written
from mlstrat.inputs.tables.objects import to_frame
from mlstrat.inputs.tables.table import Table

_QUOTED = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
_PRINTED_TEXTS = re.compile(rf"\[\s*(?:{_QUOTED}[,\s]*)*+\]")
_PRINTED_START = r"""\[\s*[{"'\]]|\{["']text["']"""
_PRINTED_ARRAY = re.compile(rf"array\((\[(?:{_QUOTED}|[\d,\s])*+\])(?:,\s*dtype=\w+)?\)")
_LONG_ITEM = 80


def unpacked(cell: object) -> object:
    """A cell as plain lists and mappings. A text that prints a list is that list.

    >>> unpacked("['a' 'b']"), unpacked('[{"role": "user"}]'), unpacked("[sic]")
    (['a', 'b'], [{'role': 'user'}], '[sic]')
    """
    if not isinstance(cell, str):
        return _plain(cell)
    if not re.match(_PRINTED_START, cell):
        return cell
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        pass
    try:
        with warnings.catch_warnings(action="ignore"):  # about odd escapes
            if _PRINTED_TEXTS.fullmatch(cell):  # NumPy prints no commas, and Python would join the texts
                return list(map(ast.literal_eval, re.findall(_QUOTED, cell)))
            return ast.literal_eval(_PRINTED_ARRAY.sub(r"\1", cell))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return cell


def _plain(value: object) -> object:
    if isinstance(value, list | tuple | np.ndarray):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping):
        return {str(name): _plain(item) for name, item in value.items()}
    return value.item() if isinstance(value, np.generic) else value


def structured_cells(table: Table, column: str) -> pd.Series:
    """Those of a column's cells that hold a list or a mapping, unpacked."""
    cells = table.frame[column]
    if cells.dtype == "str":
        cells = cells[cells.str.match(_PRINTED_START, na=False)]
    elif cells.dtype != object:
        cells = cells.iloc[:0]
    values = pd.Series([unpacked(cell) for cell in cells], cells.index, dtype=object)
    return values[np.array([isinstance(value, list | dict) for value in values], bool)]


def with_records_spread(table: Table, column: str) -> Table:
    """A column of JSON objects as a column for each key, as if the file itself were JSON. Any other stays as it is."""
    try:
        records = [json.loads(cell or "{}") for cell in table.text(column)]
    except (ValueError, RecursionError):
        return table
    if not any(records) or not all(isinstance(record, dict) for record in records):
        return table
    spread = to_frame(records).add_prefix(f"{column}.").set_axis(table.frame.index)
    others = table.frame.drop(columns=[column, *spread], errors="ignore")
    return replace(table, frame=pd.concat([others, spread], axis=1))


def overwritten(texts: pd.Series, some: Mapping[object, str]) -> pd.Series:
    """With other texts at some of its index."""
    return texts.mask(texts.index.isin(list(some)), pd.Series(some, dtype="str")) if some else texts


def readable(table: Table, column: str, *, lists: bool = True) -> pd.Series:
    """A column as the texts to keep. Without `lists`, a text that prints a list stays as the model wrote it."""
    found = {}
    for row, value in structured_cells(table, column).items():
        if (turns := read_turns(value)) is not None:
            found[row] = chat_text(turns)
        elif lists or not isinstance(table.frame[column][row], str):
            found[row] = _listed(value)
    return overwritten(table.text(column), found)


def _listed(value: object) -> str:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        return written(value)
    return ("\n\n" if any(len(item) > _LONG_ITEM for item in value) else "\n").join(value).strip()
