"""JSON and JSON Lines, in the shapes that pandas and evaluation scripts write."""

import json
import re
from itertools import chain
from types import ModuleType
from typing import Any

import pandas as pd

from mlstrat import limits
from mlstrat.errors import MlstratError
from mlstrat.inputs.logs import harness, inspect_ai, promptfoo
from mlstrat.inputs.tables.layout import SAMPLE_ROWS, Layout, find_top
from mlstrat.inputs.tables.objects import to_frame
from mlstrat.inputs.tables.table import Table

ENDINGS = {".json", ".jsonl", ".ndjson"}
START = re.compile(rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
"""How records begin, whatever their file is called."""
_LOGS = (harness, inspect_ai, promptfoo)
_VALUE = re.compile(r"[^\s\ufeff]")
_EXACT_DIGITS = 15
"""A whole number with more may lose some as a float, which it becomes beside a missing value."""
_SURROGATE = re.compile(r"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w", re.IGNORECASE)


def read_json(text: str, name: str, layout: Layout) -> Table:
    values = _decode(text, name)
    if layout.reads_logs and values and (tool := next((tool for tool in _LOGS if tool.is_log(values)), None)):
        return _from_log(tool, values, name)
    try:
        frame = _frame(values[0], layout) if len(values) == 1 else to_frame(values)
    except MlstratError as error:
        raise MlstratError(f"{name}: {error}") from error
    return Table(frame, name, lambda record: f"record {record + 1}")


def read_inspect_archive(content: bytes, name: str) -> Table:
    log: dict[str, Any] = {"samples": []}
    for kind, member in inspect_ai.archived(content, name):
        for value in _decode(member.decode(errors="replace"), name):
            if not isinstance(value, dict):
                continue
            if kind == "sample":
                value.pop("events", None)  # most of a log's bulk
                log["samples"].append(value)
            else:
                log["eval"] = value.get("eval")
    return _from_log(inspect_ai, [log], name)


def _from_log(tool: ModuleType, values: list[Any], name: str) -> Table:
    try:
        records, log = tool.read(values)
        frame = to_frame(records)
    except MlstratError as error:
        raise MlstratError(f"{name}: {error}") from error
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise MlstratError(
            f"{name}: starts like a log of {tool.TOOL}, but part of it is missing or has another form ({error!r}). "
            "Import the file as the tool wrote it, or a table of inputs, outputs and grades."
        ) from error
    ids = frame["id"]
    remarks = (f"read as a log of {tool.TOOL}", *log.remarks)
    return Table(frame, name, lambda record: f"sample {ids[record]}", remarks=remarks, log=log)


def _decode(text: str, name: str) -> list[Any]:
    """The file's one value, or one a line."""
    if "\\ud" in text or "\\uD" in text:  # half an emoji, where a text was cut short, is not Unicode
        text = _SURROGATE.sub(lambda escape: escape[1] or "\ufffd", text)
    decoder, values, at = json.JSONDecoder(parse_int=_whole_number), [], 0
    too_deep = (
        f"{name}: values are nested more than {limits.NESTING} deep. Write a flat record for each example."
    )
    try:
        while found := _VALUE.search(text, at):
            value, at = decoder.raw_decode(text, found.start())
            values.append(value)
    except json.JSONDecodeError as error:
        raise MlstratError(f"{name}, line {error.lineno}: not valid JSON ({error.msg}).") from error
    except RecursionError as error:
        raise MlstratError(too_deep) from error
    if _depth(values) > limits.NESTING:
        raise MlstratError(too_deep)
    return values


def _whole_number(digits: str) -> int | str:
    """One that is too long to calculate with is an id, and stays text."""
    return int(digits) if len(digits) <= _EXACT_DIGITS else digits


def _depth(values: list[Any]) -> int:
    """
    >>> _depth([1, {"a": [2]}])
    2
    """
    depth = 0
    while not {list, dict}.isdisjoint(map(type, values)):
        inner = (
            value.values() if isinstance(value, dict) else value
            for value in values
            if isinstance(value, list | dict)
        )
        values, depth = list(chain.from_iterable(inner)), depth + 1
    return depth


def _frame(data: Any, layout: Layout) -> pd.DataFrame:
    if isinstance(data, list) and data and all(isinstance(row, list) for row in data):
        top = find_top([list(map(str, row[:100])) for row in data[:SAMPLE_ROWS]], layout)
        if top.known and top.position == 0:
            return to_frame(data).iloc[1:].set_axis(list(map(str, data[0])), axis=1)
    if not isinstance(data, dict) or not data:
        return to_frame(data)
    if isinstance(data.get("columns"), list) and isinstance(data.get("data"), list):
        return _from_rows(data["columns"], data["data"], data.get("index"))
    lists = {name: value for name, value in data.items() if isinstance(value, list) and value}
    tables = [value for value in lists.values() if isinstance(value[0], dict)]
    if len(lists) == len(data) > 1 and len(set(map(len, lists.values()))) == 1 and _are_headers(data, layout):
        return to_frame(data)
    if len(tables) == 1:
        return to_frame(tables[0])
    if all(isinstance(value, dict) for value in data.values()):
        return _from_nested(data, layout)
    if layout.keyed_values and not _are_headers(data, layout):
        return to_frame({"id": list(data), layout.keyed_values: list(data.values())})
    return to_frame(data if all(isinstance(value, list) for value in data.values()) else [data])


def _are_headers(names: dict[str, Any], layout: Layout) -> bool:
    """Whether these keys name columns. The names of examples are many, and few look like a header."""
    return sum(map(layout.known, list(names)[:100])) >= max(1, min(len(names), 100) / 20)


def _from_rows(columns: list[Any], rows: list[Any], index: Any) -> pd.DataFrame:
    """What pandas writes for `orient="split"`."""
    for number, row in enumerate(rows, 1):
        if not isinstance(row, list) or len(row) != len(columns):
            raise MlstratError(
                f'row {number} of "data" needs one value for each of the {len(columns):,} "columns".'
            )
    frame = to_frame(rows).set_axis(list(map(str, columns)), axis=1) if rows else pd.DataFrame()
    if isinstance(index, list) and len(index) == len(frame) and all(isinstance(id, str) for id in index):
        frame.insert(0, "", index, allow_duplicates=True)
    return frame


def _from_nested(data: dict[str, dict[str, Any]], layout: Layout) -> pd.DataFrame:
    """Columns of cells by row, or records by id: whichever has the headers."""
    inner = dict.fromkeys(chain.from_iterable(data.values()))

    def headers_among(names: dict[str, Any]) -> tuple[float, int]:
        some = list(names)[:100]
        return sum(map(layout.known, some)) / max(1, len(some)), -len(names)

    if headers_among(data) <= headers_among(inner):
        return to_frame([{"id": id, **record} for id, record in data.items()])
    rows: dict[str, dict[str, Any]] = {row: {} for row in inner}
    for column, cells in data.items():
        for row, cell in cells.items():
            rows[row][column] = cell
    frame = to_frame(list(rows.values()))
    frame.insert(0, "", list(rows), allow_duplicates=True)
    return frame
