"""Results as CSV, xlsx and JSON. Users' text stays text in a spreadsheet."""

import codecs
import csv
import dataclasses
import io
import math
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mlstrat.errors import MlstratError
from mlstrat.messages import Wording, worded

# What a spreadsheet would run as a formula. Apostrophes already there are counted, so that `unguard` is exact.
_FORMULA = r"'*[=+\-@\t\r]"
_NUMBER = r"[+-]?\d+(\.\d+)?"


def _guard(cells: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(cells):
        return cells
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return pd.Series(
            _guard(pd.Series(cells.cat.categories)).array.take(cells.cat.codes.to_numpy(), allow_fill=True)
        )
    text = cells.astype("str")
    risky = text.str.match(_FORMULA)
    return text.mask(risky & ~text.str.fullmatch(_NUMBER), "'" + text) if risky.any() else text


def unguard(cells: pd.Series) -> pd.Series:
    """Take off the apostrophe that `to_csv` puts before a would-be formula."""
    return cells.mask(cells.str.match("'" + _FORMULA), cells.str.slice(1))


def to_csv(frame: pd.DataFrame) -> bytes:
    header = io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(_guard(pd.Series(frame.columns, dtype="str")))
    table = pa.table({str(i): pa.array(_guard(frame.iloc[:, i])) for i in range(frame.shape[1])})
    texts = [column for column in table.columns if pa.types.is_large_string(column.type)]
    # Arrow quotes every text or none, so quotes appear only in a table that needs some.
    awkward = any(pc.any(pc.match_substring_regex(column, '[",\r\n]')).as_py() for column in texts)
    body = io.BytesIO()
    pyarrow.csv.write_csv(
        table,
        body,
        pyarrow.csv.WriteOptions(include_header=False, quoting_style="needed" if awkward else "none"),
    )
    content = header.getvalue().encode() + body.getvalue()
    # Excel reads UTF-8 only after a byte order mark, which plain ASCII is better off without.
    return content if content.isascii() else codecs.BOM_UTF8 + content


def to_xlsx(frame: pd.DataFrame) -> bytes:
    if len(frame) >= 2**20:
        raise MlstratError(f"{len(frame):,} rows do not fit in an Excel sheet. Export as CSV instead.")
    buffer = io.BytesIO()
    options = {"options": {"strings_to_formulas": False, "strings_to_urls": False}}
    with pd.ExcelWriter(buffer, engine="xlsxwriter", engine_kwargs=options) as writer:
        # Cells are typed as text here, so only what `unguard` would shorten needs its apostrophe.
        kept = frame.map(
            lambda cell: f"'{cell}" if isinstance(cell, str) and re.match("'" + _FORMULA, cell) else cell
        )
        kept.to_excel(writer, index=False, sheet_name="mlstrat", freeze_panes=(1, 1))
        writer.sheets["mlstrat"].autofit(400)
    return buffer.getvalue()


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
    """Write a file whole or not at all. A table is written as xlsx, Parquet or CSV, by the file's ending."""
    path = Path(path)
    if isinstance(content, pd.DataFrame):
        writers: dict[str, Callable[[pd.DataFrame], bytes]] = {
            ".xlsx": to_xlsx,
            ".parquet": lambda frame: frame.to_parquet(index=False),
        }
        content = writers.get(path.suffix.lower(), to_csv)(content)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        if draft.exists():
            draft.unlink()
        raise MlstratError(f"{path}: cannot be written ({error.strerror}). Choose another place.") from error
