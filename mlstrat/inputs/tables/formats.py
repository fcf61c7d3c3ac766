"""Any file or Python object that holds a table, read into a `Table`."""

import io
import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import limits
from mlstrat.errors import MlstratError
from mlstrat.formatting import quoted
from mlstrat.inputs.tables.delimited import read_delimited
from mlstrat.inputs.tables.encodings import encoding_remarks, find_encoding, to_utf8
from mlstrat.inputs.tables.layout import SAMPLE_ROWS, Layout, find_top
from mlstrat.inputs.tables.table import Table, as_text, key, tidy
from mlstrat.messages import DoFirst, UseOption
from mlstrat.paths import user_path

UNNAMED = "column "
_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"}


@dataclass(frozen=True)
class Upload:
    """A file that came through the browser."""

    name: str
    content: bytes


def read_table(source: Any, layout: Layout) -> Table:
    """Read a path, an upload, a DataFrame, a list of records, or a mapping of lists, arrays or tensors."""
    if isinstance(source, Table):
        return source
    if not isinstance(source, str | Path | Upload):
        return _finish(Table(_from_python(source), "the table"))
    path = None if isinstance(source, Upload) else user_path(source)
    name = source.name if isinstance(source, Upload) else str(source)
    try:
        if path and path.is_dir():
            table = _parquet_folder(path, name)
        else:
            if path and path.stat().st_size > limits.FILE_BYTES:
                raise MlstratError(
                    f"{name}: larger than {limits.FILE_BYTES >> 30} GB. Import it a split at a time."
                )
            table = _file(
                source.content if isinstance(source, Upload) else Path(path or "").read_bytes(), name, layout
            )
    except OSError as error:
        raise MlstratError(f"{name}: cannot be read ({error.strerror or error}). Check the path.") from error
    return _finish(replace(table, path=path and path.resolve()))


def read_names(given: str) -> list[str]:
    """Names separated by commas, or the lines of the file of that name."""
    if not os.path.isfile(given):
        return given.split(",")
    content, layout = Path(given).read_bytes(), Layout(lambda _: False)
    return (
        to_utf8(content, find_encoding(content, given, layout), given, layout).decode().strip().splitlines()
    )


def _file(content: bytes, name: str, layout: Layout) -> Table:
    suffix = Path(name).suffix.lower()
    if suffix in (".parquet", ".pq") or content.startswith(b"PAR1"):
        return _parquet(content, name)
    if suffix in _WORKBOOKS:
        return _workbook(content, name, layout)
    is_json = suffix in (".json", ".jsonl", ".ndjson")
    if is_json and layout.encoding is None:  # JSON is Unicode by its standard, so nothing is guessed
        layout = replace(layout, encoding=json.detect_encoding(content))
    encoding = find_encoding(content, name, layout)
    utf8 = to_utf8(content, encoding, name, layout)
    table = _json(utf8.decode(), name) if is_json else read_delimited(utf8, name, layout)
    return replace(table, remarks=(*encoding_remarks(utf8, encoding, name, layout), *table.remarks))


def _finish(table: Table) -> Table:
    frame = table.frame
    if len(frame) > limits.ROWS:
        raise table.error(
            f"more than {limits.ROWS:,} rows. Import a random part, such as dev and test alone."
        )
    names = [tidy(name) or f"{UNNAMED}{position}" for position, name in enumerate(frame.columns, 1)]
    frame = frame.set_axis(range(len(names)), axis=1)
    blank = np.ones(len(frame), bool)
    for position in range(len(names)):
        if blank.any():
            blank[blank] = (as_text(frame[position][blank]) == "").to_numpy()
    kept: dict[str, int] = {}
    for position, name in enumerate(names):
        if name in kept and not frame[position].equals(frame[kept[name]]):
            raise table.error(f'two different columns are named "{name}". Rename one.')
        if not (name.startswith(UNNAMED) and (as_text(frame[position]) == "").all()):
            kept.setdefault(name, position)
    if len(kept) < len(names):
        frame = frame[list(kept.values())]
    table = replace(table, frame=frame.set_axis(list(kept), axis=1)).keep(~blank)
    if not len(table):
        raise table.error("has no rows of data.")
    return table


def _workbook(content: bytes, name: str, layout: Layout) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    def cell(value: object) -> str:
        return str(value).removesuffix(".0") if isinstance(value, float) else str(value)

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in book.sheet_names}
    except CalamineError as error:
        raise MlstratError(f"{name}: not a readable workbook ({error}). Save it again, or as CSV.") from error
    heads = {
        title: find_top([list(map(cell, row)) for row in sheet.to_python(False, SAMPLE_ROWS)], layout)
        for title, sheet in sheets.items()
    }
    best = max(top.known for top in heads.values())
    fitting = [title for title in sheets if heads[title].known == best and sheets[title].height]
    if layout.sheet is not None:
        fitting = [title for title in sheets if title == layout.sheet]
    if len(fitting) != 1:
        question = f"{name}: which sheet holds the table: {quoted(fitting or sheets, last='or')}?"
        if layout.offers_sheet:
            raise MlstratError(question, UseOption("Choose it", {"sheet": None}, fitting or list(sheets)))
        raise MlstratError(f"{question} Save that sheet alone.")
    top = heads[fitting[0]]
    rows = [[cell(value) for value in row] for row in sheets[fitting[0]].to_python(False)]
    start = top.position + top.is_header
    header = rows[top.position] if top.is_header else [""] * len(rows[0])
    frame = pd.DataFrame(rows[start:], columns=header, dtype="str")
    return Table(frame, name, lambda record: f"row {start + record + 1}", guarded=True, headed=top.is_header)


def _parquet(source: bytes | Path, name: str) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        dataset = pq.ParquetDataset(pa.BufferReader(source) if isinstance(source, bytes) else source)
        if sum(fragment.count_rows() for fragment in dataset.fragments) > limits.ROWS:
            raise MlstratError(f"{name}: more than {limits.ROWS:,} rows. Import a random part of it.")
        table = dataset.read(use_pandas_metadata=True)
        # Whole numbers stay whole beside a missing one: as floats, long ids would lose digits.
        frame = (
            table.flatten()
            .replace_schema_metadata(table.schema.metadata)
            .to_pandas(integer_object_nulls=True)
        )
    except (pa.ArrowException, OSError) as error:
        raise MlstratError(f"{name}: not readable as Parquet ({error}). Write it again.") from error
    return Table(_from_python(frame), name)


def _parquet_folder(path: Path, name: str) -> Table:
    if not any(path.rglob("*.parquet")):
        raise MlstratError(
            f"{name}: a folder with no Parquet files.",
            DoFirst("For a folder of pictures, train a first model", "baseline"),
        )
    return _parquet(path, name)


def _json(text: str, name: str) -> Table:
    decoder, values, at = json.JSONDecoder(), [], 0
    start = re.compile(r"[^\s\ufeff]")
    try:
        while found := start.search(text, at):
            value, at = decoder.raw_decode(text, found.start())
            values.append(value)
    except json.JSONDecodeError as error:
        raise MlstratError(f"{name}, line {error.lineno}: not valid JSON ({error.msg}).") from error
    data = values[0] if len(values) == 1 else values
    if isinstance(data, dict) and data:
        tables = [v for v in data.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        if {"columns", "data"} <= data.keys():
            data = pd.DataFrame(data["data"], columns=data["columns"])
        elif len(tables) == 1:
            data = tables[0]
        elif all(isinstance(value, dict) for value in data.values()):
            by_column = any(key(outer) in ("label", "prediction", "id", "pred", "ytrue") for outer in data)
            data = pd.DataFrame(data) if by_column else [{"id": id, **record} for id, record in data.items()]
        elif not all(isinstance(value, list) for value in data.values()):
            data = [data]
    try:
        return Table(_from_python(data), name, lambda record: f"record {record + 1}")
    except MlstratError as error:
        raise MlstratError(f"{name}: {error}") from error


def to_array(values: Any) -> Any:
    """A tensor of any framework, or a list of them, in a form that pandas takes."""
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        return (values.float() if values.is_floating_point() else values).numpy()
    if isinstance(values, list | tuple | range):
        return [to_array(v).tolist() if hasattr(v, "shape") and not isinstance(v, str) else v for v in values]
    return values.array if isinstance(values, pd.Series) else np.asarray(values)


def _from_python(data: Any) -> pd.DataFrame:
    if isinstance(data, Mapping):
        columns = {name: to_array(values) for name, values in data.items()}
        lengths = {name: len(values) if getattr(values, "ndim", 1) else 0 for name, values in columns.items()}
        if len(set(lengths.values())) > 1:
            raise MlstratError(f"the columns differ in length: {lengths}.")
        data = pd.DataFrame({k: list(v) if getattr(v, "ndim", 1) > 1 else v for k, v in columns.items()})
    elif isinstance(data, list | tuple) and all(isinstance(record, Mapping) for record in data):
        data = pd.json_normalize(list(data))
    elif isinstance(data, np.ndarray) and data.dtype.names:
        data = pd.DataFrame(data)
    elif hasattr(data, "to_pandas"):
        data = data.to_pandas()
    elif isinstance(data, list | tuple | np.ndarray) and all(
        isinstance(row, list | tuple | np.ndarray) for row in data[:9]
    ):
        data = pd.DataFrame(data).rename(columns=lambda name: "" if isinstance(name, int) else name)
    if not isinstance(data, pd.DataFrame):
        raise MlstratError("not a table. Give a DataFrame, a list of records, or a column a key.")
    named = any(data.index.names) and not set(data.index.names) & set(data.columns)
    if named or pd.api.types.is_string_dtype(data.index):
        return data.reset_index(names=[name or "" for name in data.index.names], allow_duplicates=True)
    return data.reset_index(drop=True)
