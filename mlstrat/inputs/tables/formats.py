"""Any file or Python object that holds a table, read into a `Table`."""

import json
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import limits
from mlstrat.addresses import without_secrets
from mlstrat.errors import MlstratError
from mlstrat.formatting import quoted
from mlstrat.inputs.logs import inspect_ai
from mlstrat.inputs.tables import records, workbooks
from mlstrat.inputs.tables.delimited import read_delimited
from mlstrat.inputs.tables.embedded import with_embedded
from mlstrat.inputs.tables.encodings import encoding_remarks, find_encoding, to_utf8
from mlstrat.inputs.tables.layout import Layout
from mlstrat.inputs.tables.objects import to_frame
from mlstrat.inputs.tables.parquet import holds_media, read_parquet, read_parquet_folder
from mlstrat.inputs.tables.remote import downloaded
from mlstrat.inputs.tables.table import Table, as_text, tidy
from mlstrat.media.allowance import is_address
from mlstrat.paths import is_allowed, user_path

UNNAMED = "column "
_BINARY = object()


@dataclass(frozen=True)
class Upload:
    """A file that came through the browser."""

    name: str
    content: bytes


def read_table(source: Any, layout: Layout) -> Table:
    """Read a path, an address, an upload, a DataFrame, a list of records, or a mapping of lists, arrays or tensors."""
    if isinstance(source, Table):
        return source
    if isinstance(source, Upload):
        table = _from_bytes(source.content, source.name, layout)
    elif is_address(source):
        address = without_secrets(source).partition("?")[0]  # the rest of a query is no part of the name
        with downloaded(source) as copy:
            table = replace(_from_path(copy, address, layout), path=None, address=address)
    elif isinstance(source, str | Path):
        table = _from_path(user_path(source), str(source), layout)
    else:
        try:
            table = Table(to_frame(source), "the table")
        except UnicodeError as error:
            raise MlstratError(
                f"the table: a text in it is not valid Unicode ({error}). Correct that text."
            ) from error
    if layout.keeps_original and table.original is None:
        table = replace(table, original=table.frame)
    if layout.expects_media:
        table = with_embedded(table, layout.expects_media)
    return _tidied(_without_bytes(table))


def read_names(given: str) -> list[str]:
    """Names separated by commas, or the lines of the file of that name."""
    path = os.path.expanduser(given.replace("\0", ""))
    if not (is_allowed(path) and os.path.isfile(path)):
        return given.split(",")
    content, layout = _read_bytes(Path(path), given), Layout(lambda _: False)
    return (
        to_utf8(content, find_encoding(content, given, layout), given, layout).decode().strip().splitlines()
    )


def _read_bytes(path: Path, name: str) -> bytes:
    try:
        if path.stat().st_size > limits.FILE_BYTES:
            raise MlstratError(
                f"{name}: larger than {limits.FILE_BYTES >> 30} GB. Import it a split at a time."
            )
        return path.read_bytes()
    except OSError as error:
        raise MlstratError(f"{name}: cannot be read ({error.strerror or error}). Check the path.") from error


def _from_path(path: Path, name: str, layout: Layout) -> Table:
    if os.path.isdir(path):
        return replace(read_parquet_folder(path, name, layout), path=path.resolve())
    if layout.expects_media and holds_media(path):  # which is read a few rows at a time, whatever its size
        return replace(read_parquet(path, name, layout), path=path.resolve())
    return replace(_from_bytes(_read_bytes(path, name), name, layout), path=path.resolve())


def _from_bytes(content: bytes, name: str, layout: Layout) -> Table:
    ending = Path(name).suffix.lower()
    if ending in (".parquet", ".pq") or content.startswith(b"PAR1"):
        return read_parquet(content, name, layout)
    if ending == inspect_ai.ENDING and layout.reads_logs:
        return records.read_inspect_archive(content, name)
    if ending in workbooks.ENDINGS:
        return workbooks.read_workbook(content, name, layout)
    is_json = ending in records.ENDINGS or bool(records.START.match(content))
    if is_json and layout.encoding is None:  # JSON is Unicode by its standard, so nothing is guessed
        layout = replace(layout, encoding=json.detect_encoding(content))
    encoding = find_encoding(content, name, layout)
    utf8 = to_utf8(content, encoding, name, layout)
    table = records.read_json(utf8.decode(), name, layout) if is_json else read_delimited(utf8, name, layout)
    return replace(table, remarks=(*encoding_remarks(utf8, encoding, name, layout), *table.remarks))


def _without_bytes(table: Table) -> Table:
    """Bytes that spell text, as TensorFlow's strings do, become text. Any other column of bytes is left out."""
    frame, left_out = table.frame.copy(deep=False), []
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "OS" or isinstance(dtype, pd.StringDtype):
            continue
        cells = frame.iloc[:, position].astype(object)
        if {bytes, bytearray, np.bytes_}.isdisjoint(map(type, cells)):
            continue
        texts = [_spelled(cell) if isinstance(cell, bytes | bytearray) else cell for cell in cells]
        if any(text is _BINARY for text in texts):
            left_out.append(position)
        else:
            frame.isetitem(position, pd.Series(texts, frame.index, dtype="str"))
    if not left_out:
        return replace(table, frame=frame)
    remark = f"Left out {quoted(map(str, frame.columns[left_out]))}: raw bytes cannot be shown."
    # Hugging Face keeps a path beside a picture's bytes. It is of use only if it names each one.
    paths = {str(name).removesuffix("bytes") + "path" for name in frame.columns[left_out]}
    for position in np.flatnonzero(frame.columns.isin(paths)).tolist():
        names = as_text(frame.iloc[:, position])
        if (names == "").any() or not names.is_unique:
            left_out.append(position)
    frame = frame.iloc[:, np.delete(np.arange(frame.shape[1]), left_out)]
    return replace(table, frame=frame, remarks=(*table.remarks, remark))


def _spelled(cell: bytes | bytearray) -> object:
    try:
        return _BINARY if b"\0" in cell else cell.decode()
    except UnicodeDecodeError:
        return _BINARY


def _tidied(table: Table) -> Table:
    """With one tidy name for each column, and without empty rows and nameless empty columns."""
    frame = table.frame
    if len(frame) > limits.ROWS:
        raise table.error(
            f"more than {limits.ROWS:,} rows. Import a random part, such as dev and test alone."
        )
    names = [tidy(name) or f"{UNNAMED}{position}" for position, name in enumerate(frame.columns, 1)]
    frame = frame.set_axis(range(len(names)), axis=1)
    kept: dict[str, int] = {}
    for position, name in enumerate(names):
        if name in kept and not frame[position].equals(frame[kept[name]]):
            raise table.error(f'two different columns are named "{name}". Rename one.')
        if not (name.startswith(UNNAMED) and (as_text(frame[position]) == "").all()):
            kept.setdefault(name, position)
    blank = np.ones(len(frame), bool)
    for position in kept.values():
        if blank.any():
            blank[blank] = (as_text(frame[position][blank]) == "").to_numpy()
    if len(kept) < len(names):
        frame = frame[list(kept.values())]
    table = replace(table, frame=frame.set_axis(list(kept), axis=1)).keep(~blank)
    if not len(table):
        raise table.error(" ".join(["has no rows of data.", *table.remarks]))
    return table
