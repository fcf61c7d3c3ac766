"""Results as CSV, xlsx and JSON. Users' text stays text in a spreadsheet."""

import codecs
import dataclasses
import io
import json
import math
import os
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlstrat.errors import MlstratError
from mlstrat.messages import Wording, worded
from mlstrat.paths import user_path

# What a spreadsheet would run as a formula. Apostrophes already there are counted, so that `unguard` is exact.
_FORMULA = r"'*[=+\-@\t\r]"
_NUMBER = r"[+-]?\d+(\.\d+)?"


def _guard(text: pd.Series) -> pd.Series:
    risky = text.str.match(_FORMULA)
    return text.mask(risky & ~text.str.fullmatch(_NUMBER), "'" + text) if risky.any() else text


def unguard(cells: pd.Series) -> pd.Series:
    """Take off the apostrophe that `to_csv` puts before a would-be formula."""
    return cells.mask(cells.str.match("'" + _FORMULA), cells.str.slice(1))


_EXCEL_CELL = 32_767
"""The most characters that a cell holds."""


def _one_cell(value: object) -> object:
    """A list or a record as JSON. Printed, an array would lose all but its ends."""
    if not isinstance(value, list | tuple | dict | np.ndarray | bytes):
        return value

    def listed(inner: object) -> object:
        if isinstance(inner, bytes):
            raise MlstratError(
                "The table holds raw bytes, which only Parquet can keep. Write it as FILE.parquet."
            )
        return inner.tolist() if isinstance(inner, np.ndarray | np.generic) else str(inner)

    return json.dumps(value, ensure_ascii=False, default=listed)


def _csv_cells(cells: pd.Series, delimiter: str, *, guard: bool) -> pa.Array:
    """A column as it is written, with quotes only around the cells that need them."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        written = _csv_cells(pd.Series(cells.cat.categories), delimiter, guard=guard)
        codes = cells.cat.codes.to_numpy()
        return written.take(pa.array(codes, mask=codes < 0)).fill_null("")
    if not pd.api.types.is_numeric_dtype(cells):
        if cells.dtype == object:
            cells = pd.Series(list(map(_one_cell, cells)), dtype=object)
        cells = _guard(cells.astype("str")) if guard else cells.astype("str")
        awkward = cells.str.contains(f'["{delimiter}\r\n]')
        if awkward.any():
            cells = cells.mask(awkward, '"' + cells.str.replace('"', '""') + '"')
    return pa.table({"cells": cells})["cells"].cast(pa.large_string()).fill_null("").combine_chunks()


def to_csv(frame: pd.DataFrame, *, guard: bool = True, delimiter: str = ",") -> bytes:
    """With `guard`, for a spreadsheet: no cell can run as a formula. Without, for a program: every cell is as it is."""
    header = _csv_cells(pd.Series(frame.columns, dtype="str"), delimiter, guard=guard).to_pylist()
    columns = [_csv_cells(frame.iloc[:, i], delimiter, guard=guard) for i in range(frame.shape[1])]
    content = (delimiter.join(header) + "\n").encode()
    if columns and len(frame):
        lines = pc.binary_join_element_wise(*columns, pa.scalar(delimiter, pa.large_string()))
        all_lines = pa.LargeListArray.from_arrays([0, len(lines)], lines)
        body = pc.binary_join(all_lines, pa.scalar("\n", pa.large_string()))[0].as_buffer()
        content = b"".join([content, body, b"\n"])
    # Excel reads UTF-8 only after a byte order mark, which programs and plain ASCII are better off without.
    return codecs.BOM_UTF8 + content if guard and not content.isascii() else content


def to_xlsx(frame: pd.DataFrame, *, guard: bool = True) -> bytes:
    if len(frame) >= 2**20 or frame.shape[1] > 2**14:
        raise MlstratError(
            f"{len(frame):,} rows of {frame.shape[1]:,} columns do not fit in an Excel sheet. Export as CSV instead."
        )

    def written(cell: object) -> object:
        if isinstance(cell, str) and len(cell) >= _EXCEL_CELL:
            cell = cell[: _EXCEL_CELL - 2] + "…"
        # Cells are typed as text here, so only what `unguard` would shorten needs its apostrophe.
        return (
            f"'{cell}"
            if guard and isinstance(cell, str) and re.match("'" + _FORMULA, cell)
            else _one_cell(cell)
        )

    buffer = io.BytesIO()
    options = {"options": {"strings_to_formulas": False, "strings_to_urls": False}}
    cells = frame.map(written)
    with pd.ExcelWriter(buffer, engine="xlsxwriter", engine_kwargs=options) as writer:
        cells.to_excel(writer, index=False, sheet_name="mlstrat", freeze_panes=(1, 1))
        writer.sheets["mlstrat"].autofit(400)
    return buffer.getvalue()


def to_parquet(frame: pd.DataFrame) -> bytes:
    try:
        return frame.to_parquet(index=False)
    except (pa.ArrowException, ValueError, OverflowError) as error:
        raise MlstratError(
            f"The table cannot be written as Parquet ({error.args[-1]}). Write it as CSV."
        ) from error


def to_bytes(frame: pd.DataFrame, name: str | Path, *, guard: bool = True) -> bytes:
    """A table as xlsx, Parquet, TSV or CSV, by the ending of a file's name."""
    ending = Path(name).suffix.lower()
    if ending == ".xlsx":
        return to_xlsx(frame, guard=guard)
    if ending == ".parquet":
        return to_parquet(frame)
    return to_csv(frame, guard=guard, delimiter="\t" if ending == ".tsv" else ",")


def plain(value: Any, wording: Wording) -> Any:
    """A result as JSON-ready data: a dataclass gives its shown fields and its properties, NaN gives null."""
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if field.repr]
        names += [name for name in dir(type(value)) if isinstance(getattr(type(value), name), property)]
        return {name: plain(getattr(value, name), wording) for name in names}
    if isinstance(value, pd.DataFrame):
        return plain(value.to_dict("records"), wording)
    if isinstance(value, dict):
        return {str(key): plain(item, wording) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist(), wording)
    if isinstance(value, list | tuple):
        return [plain(item, wording) for item in value]
    if isinstance(value, str):
        return worded(value, wording)
    if value is pd.NA or (isinstance(value, float) and not math.isfinite(value)):
        return None
    return str(value) if isinstance(value, Path) else value


def write(path: str | Path, content: bytes | pd.DataFrame) -> None:
    """Write a file whole or not at all. A table is written by `to_bytes`, with its guard."""
    path = user_path(path)
    if not path.name:
        raise MlstratError(f"{path}: this is a folder. Name a file.")
    if isinstance(content, pd.DataFrame):
        content = to_bytes(content, path)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        if os.path.exists(draft):
            draft.unlink()
        raise MlstratError(f"{path}: cannot be written ({error.strerror}). Choose another place.") from error
