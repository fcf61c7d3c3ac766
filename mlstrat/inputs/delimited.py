"""CSV and its relatives, as any tool saves them."""

import csv
import io
import re
import warnings
from collections import Counter
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import limits
from mlstrat.errors import MlstratError
from mlstrat.export import unguard
from mlstrat.inputs.layout import SAMPLE_ROWS, Layout, find_top
from mlstrat.inputs.table import Table, as_text

# No leading zeros and no long integers: those are codes, which a number would spoil.
_DECIMAL = re.compile(r"-?(0|[1-9]\d{0,8})(\.\d+)?([eE][+-]?\d+)?")
csv.field_size_limit(2**27)


def read_delimited(content: bytes, encoding: str, name: str, layout: Layout) -> Table:
    def opened() -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(content), encoding, "replace", newline="")

    def records(stream: io.TextIOWrapper, delimiter: str) -> Any:
        return csv.reader(iter(stream.readline, ""), delimiter=delimiter, skipinitialspace=True)

    def locate(record: int) -> str:
        reader = records(opened(), delimiter)
        for _ in islice(reader, start + record):
            pass
        return f"line {reader.line_num + 1}"

    if len(content) > limits.ROWS and content.count(b"\n") > 2 * limits.ROWS:
        raise MlstratError(f"{name}: more than {limits.ROWS:,} rows. Import a random part of it.")
    samples = {sign: list(islice(records(opened(), sign), SAMPLE_ROWS)) for sign in ",\t;| "}
    delimiter = max(samples, key=lambda sign: _fit(sign, samples[sign], layout))
    rows = samples[delimiter]
    if not any(map(any, rows)):
        raise MlstratError(f"{name}: the file is empty.")
    top = find_top(rows, layout)
    start = top.position + top.is_header
    body = [row for row in rows[start:] if any(row)]
    width = max(map(len, rows[top.position :]))
    header = rows[top.position] if top.is_header else [""] * width
    if len(header) == width - 1 and all(len(row) == width and row[-1] for row in body):
        header = ["", *header]  # R writes row names without a header for them
    ragged = len(header) < width and any(len(row) == len(header) for row in body)
    header = [*header, *[""] * (width - len(header))]
    decimal_comma = _decimal_comma(body, delimiter)
    full = [row for row in body if len(row) == width]
    # Decimals parse several times faster as numbers than as the text that ids and classes must stay.
    text = [
        i
        for i in range(width)
        if decimal_comma
        or layout.verbatim(header[i], i + 1)
        or not full
        or not all(_DECIMAL.fullmatch(row[i]) for row in full)
    ]
    stream = opened()
    for _ in islice(records(stream, delimiter), start):
        pass
    advice = f'Put "quotes" around cells that hold "{delimiter}".'
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = pd.read_csv(
                stream,
                sep=delimiter,
                names=range(width),
                index_col=False,
                dtype=dict.fromkeys(text, "str"),
                keep_default_na=False,
                na_values=[""],
                skip_blank_lines=False,
                skipinitialspace=True,
            )
    except pd.errors.ParserError as error:
        found = re.search(r"(line|row) (\d+)", str(error))
        place = f", {locate(int(found[2]) - (found[1] == 'line'))}" if found else ""
        cause = (
            "a quote is never closed." if "EOF" in str(error) else f"more cells than the header has. {advice}"
        )
        raise MlstratError(f"{name}{place}: {cause}") from error
    table = Table(frame, name, locate, decimal_comma=decimal_comma, guarded=True, headed=top.is_header)
    if ragged:
        table.require(as_text(frame[width - 1]) == "", lambda _: f"more cells than the header has. {advice}")
    named = frame.set_axis(unguard(pd.Series(header, dtype="str")).tolist(), axis=1)
    return replace(table, frame=named).keep(~_repeats(frame, header))


def _fit(delimiter: str, sample: list[list[str]], layout: Layout) -> tuple[bool, float]:
    """How well a delimiter explains the first rows: a header of several cells, and rows as wide as it."""
    top = find_top(sample, layout)
    rows = [row for row in sample[top.position :] if any(row)]
    if not rows or len(rows[0]) < 2 or (delimiter == " " and top.known < 2):
        return False, -1
    width, agreeing = Counter(map(len, rows)).most_common(1)[0]
    return delimiter != " ", top.known + (agreeing / len(rows) if 1 < width <= len(rows[0]) + 1 else 0)


def _decimal_comma(rows: list[list[str]], delimiter: str) -> bool | None:
    """Whether the file writes one half as 0,5, judged by numbers that can be read only one way."""
    cells = [cell for row in rows for cell in row[:50]]
    for sign, verdict in ((",", True), (r"\.", False)):
        decimal = re.compile(rf"-?(0{sign}\d+|\d+{sign}(\d\d?|\d{{4,}})) ?%?")
        if any(map(decimal.fullmatch, cells)):
            return verdict
    return False if delimiter == "," else None


def _repeats(frame: pd.DataFrame, header: list[str]) -> np.ndarray:
    """The rows that repeat the header, as files that were concatenated do."""
    named = [i for i, name in enumerate(header) if name.strip()][:3]
    same = np.full(len(frame), len(named) > 1)
    for i in named:
        if same.any():
            same &= (
                frame[i].dtype.kind == "O"
                and (frame[i].astype("str").str.lstrip("\ufeff") == header[i]).to_numpy()
            )
    return same
