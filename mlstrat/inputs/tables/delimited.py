"""CSV and its relatives, as any tool saves them. Every cell is read as text."""

import csv
import io
import re
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from mlstrat import limits
from mlstrat.errors import MlstratError
from mlstrat.export import unguard
from mlstrat.inputs.tables.layout import SAMPLE_ROWS, Layout, find_top, has_decimal_commas
from mlstrat.inputs.tables.table import Table

_LONGEST_CELL = 2**27
_FAR = 1000
_OPEN_QUOTE = "Look for a quote that is never closed."
_limit_lock = threading.RLock()


@contextmanager
def _long_cells() -> Iterator[None]:
    """The csv module has one limit on a cell's length for the whole process, so it is raised only for a moment."""
    with _limit_lock:
        before = csv.field_size_limit(_LONGEST_CELL)
        try:
            yield
        finally:
            csv.field_size_limit(before)


def read_delimited(content: bytes, name: str, layout: Layout) -> Table:
    """Read UTF-8 text."""

    def records(delimiter: str, *, trimmed: bool = True) -> Any:
        lines = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")
        return csv.reader(lines, delimiter=delimiter, skipinitialspace=trimmed)

    def lines_before(record: int) -> int:
        reader = records(delimiter)
        with _long_cells():
            for _ in islice(reader, start + record):
                pass
        return reader.line_num

    def locate(record: int) -> str:
        return f"line {lines_before(record) + 1}"

    def refuse(record: int, cause: str) -> MlstratError:
        return MlstratError(f"{name}, {locate(record)}: {cause}")

    if len(content) > limits.ROWS and content.count(b"\n") > 2 * limits.ROWS:
        raise MlstratError(f"{name}: more than {limits.ROWS:,} rows. Import a random part of it.")
    try:
        with _long_cells():
            samples = {sign: list(islice(records(sign), SAMPLE_ROWS)) for sign in ",\t;| "}
    except csv.Error as error:
        raise MlstratError(f"{name}: cannot be read as a table ({error}). {_OPEN_QUOTE}") from error
    delimiter = max(samples, key=lambda sign: _fit(sign, samples[sign], layout))
    rows = samples[delimiter]
    if not any(map(any, rows)):
        raise MlstratError(f"{name}: the file is empty.")
    top = find_top(rows, layout)
    start = top.position + top.is_header
    body = [row for row in rows[start:] if any(row)]
    if not body and len(rows) < SAMPLE_ROWS:
        raise MlstratError(f"{name}: has no rows of data.")
    header = rows[top.position] if top.is_header else [""] * max(map(len, body), default=0)
    if body and all(len(row) == len(header) + 1 and row[-1] for row in body):
        header = ["", *header]  # R writes row names without a header for them
    elif body and all(len(row) > len(header) for row in body):
        header = [*header, *[""] * (min(map(len, body)) - len(header))]
    if len(header) > limits.COLUMNS:
        raise MlstratError(f"{name}: more than {limits.COLUMNS:,} columns. Give a row for each example.")
    lines = max(content.count(b"\n"), content.count(b"\r")) if len(header) > 50 else 0
    if limits.too_sparse(lines * len(header), len(content)):
        raise MlstratError(f"{name}: the header has {len(header):,} cells, but most rows have far fewer.")
    used = _used_width([header, *body], len(header))
    try:
        frame = _cells(content, delimiter, len(header), used, lines_before(0), refuse)
    except pa.ArrowInvalid as error:
        raise MlstratError(f"{name}: cannot be read as a table ({error}). {_OPEN_QUOTE}") from error
    header, original = header[:used], None
    if layout.keeps_original:
        with _long_cells():
            typed: list[str] = next(islice(records(delimiter, trimmed=False), top.position, None), [])
        is_same = [cell.lstrip(" ") for cell in typed] == header
        original = frame.set_axis(typed if is_same else header, axis=1)
    named = frame.set_axis(unguard(pd.Series(header, dtype="str")).tolist(), axis=1)
    commas = has_decimal_commas(body)
    if commas is None and delimiter == ",":
        commas = False
    table = Table(
        named,
        name,
        locate,
        decimal_comma=commas,
        guarded=True,
        headed=top.is_header,
        original=original,
    )
    return table.keep(~_repeats(frame, header))


def _used_width(sample: list[list[str]], width: int) -> int:
    """Without the thousands of empty columns that Excel writes when one cell far to the right was touched."""
    if width <= _FAR or any(row[width - 1].strip() for row in sample if len(row) >= width):
        return width
    filled = [i + 1 for row in sample for i, cell in enumerate(row[:width]) if cell.strip()]
    return max(filled) if filled and width - max(filled) > _FAR else width


def _cells(
    content: bytes,
    delimiter: str,
    width: int,
    used: int,
    skip: int,
    refuse: Callable[[int, str], MlstratError],
) -> pd.DataFrame:
    """A row a record, empty ones included, so that a row's position says where it is in the file."""
    uneven: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        uneven[row.number - skip - 1] = row.text
        return "skip"

    names = list(map(str, range(width)))
    frame = (
        pyarrow.csv.read_csv(
            pa.BufferReader(content),
            # Rows have numbers only without threads.
            pyarrow.csv.ReadOptions(column_names=names, skip_rows=skip, use_threads=False, block_size=2**24),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), include_columns=names[:used]
            ),
        )
        .to_pandas()
        .set_axis(range(used), axis=1)
    )
    if f'{delimiter} "'.encode() in content[:100_000]:  # Arrow sees no quote after a space
        frame = frame.apply(lambda cells: cells.str.replace(r'^ +"(.*)"$', r"\1", regex=True))
    mended = {}
    for record, text in uneven.items():
        with _long_cells():
            cells = next(
                csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True), []
            )
        if any(map(str.strip, cells[width:])):
            raise refuse(
                record, f'more cells than the header has. Put "quotes" around cells that hold "{delimiter}".'
            )
        mended[record] = [*cells, *[""] * used][:used]
    if mended:
        frame.index = pd.RangeIndex(len(frame) + len(mended)).difference(list(mended))
        frame = pd.concat([frame, pd.DataFrame.from_dict(mended, orient="index", dtype="str")]).sort_index()
    # An open quote takes the rest of the file into one cell, or all rows up to the next stray quote.
    cut_off = len(frame) - 1 in uneven or (len(frame) and re.search("[\r\n]", "".join(frame.iloc[-1])))
    if cut_off and content.count(b'"') % 2:
        raise refuse(len(frame) - 1, "a quote is never closed.")
    for column in frame if delimiter == "\t" and b'"' in content else ():
        if (swallowed := frame[column].str.contains(r"(?s)\t.*\n|\n.*\t")).any():
            raise refuse(
                int(swallowed.argmax()), 'a quote is never closed. Write it as "" inside a quoted cell.'
            )
    return frame


def _fit(delimiter: str, sample: list[list[str]], layout: Layout) -> tuple[bool, float]:
    """How well a delimiter explains the first rows: a header of several cells, and rows as wide as it."""
    top = find_top(sample, layout)
    rows = [row for row in sample[top.position :] if any(row)]
    if not rows or len(rows[0]) < 2 or (delimiter == " " and top.known < 2):
        return False, -1
    width, agreeing = Counter(map(len, rows)).most_common(1)[0]
    return delimiter != " ", top.known + (agreeing / len(rows) if 1 < width <= len(rows[0]) + 1 else 0)


def _repeats(frame: pd.DataFrame, header: list[str]) -> np.ndarray:
    """The rows that repeat the header, as files that were concatenated do. A number in it may well be data too."""
    named = [i for i, name in enumerate(header) if any(map(str.isalpha, name))][:3]
    same = np.full(len(frame), len(named) > 1)
    for i in named:
        if same.any():
            same &= (frame[i].str.lstrip("\ufeff ") == header[i]).to_numpy()
    return same
