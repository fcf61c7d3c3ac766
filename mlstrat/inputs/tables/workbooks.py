"""Excel and OpenDocument workbooks. Every cell is read as text."""

import io
from typing import Any

import pandas as pd

from mlstrat.errors import MlstratError
from mlstrat.formatting import quoted
from mlstrat.inputs.tables.far_cells import Compacted, compact
from mlstrat.inputs.tables.layout import SAMPLE_ROWS, Layout, Top, find_top, has_decimal_commas
from mlstrat.inputs.tables.table import Table
from mlstrat.messages import UseOption

ENDINGS = {".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"}


def read_workbook(content: bytes, name: str, layout: Layout) -> Table:
    book = compact(content, name)
    sheets, refused, hidden = _sheets(book, name, layout)
    tops = {title: find_top(_rows(sheet, SAMPLE_ROWS), layout) for title, sheet in sheets.items()}
    title = _choose(tops, refused, hidden, name, layout)
    top, rows = tops[title], _rows(sheets[title])
    start = top.position + top.is_header
    header = rows[top.position] if top.is_header else [""] * len(rows[0])
    numbers = book.row_numbers.get(title)

    def locate(record: int) -> str:
        return f"row {numbers[start + record] if numbers else start + record + 1}"

    remarks = list(book.remarks)
    if top.is_header and (strays := _clear_strays(rows[start:], header)):
        record, text = strays[0]
        remarks.append(
            f'{name}: left out what stands alone to the right of the table, such as "{text[:40]}" in {locate(record)}.'
        )
    frame = pd.DataFrame(rows[start:], columns=header, dtype="str")
    # Numbers that were pasted as text keep their marks, while true numbers always come with a point.
    commas = has_decimal_commas(rows[start : start + SAMPLE_ROWS])
    if commas and any(
        isinstance(value, float) and value % 1 for row in sheets[title].iter_rows() for value in row
    ):
        commas = None
    return Table(
        frame, name, locate, decimal_comma=commas, guarded=True, headed=top.is_header, remarks=tuple(remarks)
    )


def _clear_strays(rows: list[list[str]], header: list[str]) -> list[tuple[int, str]]:
    """Empty the rows that have nothing under the header, but something beyond it. Gives their positions and texts."""
    width = max((position for position, cell in enumerate(header, 1) if cell.strip()), default=len(header))
    strays = []
    for position, row in enumerate(rows if width < len(header) else ()):
        if not "".join(row[:width]).strip() and (text := " ".join(row[width:]).strip()):
            strays.append((position, text))
            row[:] = [""] * len(row)
    return strays


def _rows(sheet: Any, most: int | None = None) -> list[list[str]]:
    return [
        [str(value).removesuffix(".0") if isinstance(value, float) else str(value) for value in row]
        for row in sheet.to_python(False, most)
    ]


def _sheets(book: Compacted, name: str, layout: Layout) -> tuple[dict[str, Any], dict[str, str], set[str]]:
    """The sheets that could hold the table, why each of the others cannot, and which are hidden."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        opened = CalamineWorkbook.from_filelike(io.BytesIO(book.content))
    except CalamineError as error:
        raise MlstratError(f"{name}: not a readable workbook ({error}). Save it again, or as CSV.") from error
    if layout.sheet is not None and layout.sheet not in opened.sheet_names:
        raise _which_sheet(
            f'{name}: no sheet "{layout.sheet}". It has', opened.sheet_names, "and", ".", layout
        )
    sheets, refused = {}, {}
    for title in opened.sheet_names if layout.sheet is None else [layout.sheet]:
        if title in book.scattered:
            refused[title] = "has its cells scattered too widely to be a table"
            continue
        try:
            sheet = opened.get_sheet_by_name(title, load_merged_cells=False)
        except CalamineError as error:
            refused[title] = f"cannot be read ({error})"
            continue
        if sheet.height:
            sheets[title] = sheet
    hidden = {sheet.name for sheet in opened.sheets_metadata if sheet.visible != SheetVisibleEnum.Visible}
    return sheets, refused, hidden


def _choose(
    tops: dict[str, Top], refused: dict[str, str], hidden: set[str], name: str, layout: Layout
) -> str:
    best = max((top.known for top in tops.values()), default=0)
    if refused and not best:
        title, why = next(iter(refused.items()))
        raise MlstratError(
            f'{name}: the sheet "{title}" {why}. Copy the table to a new sheet, or save it as CSV.'
        )
    if not tops:
        raise MlstratError(f"{name}: has no rows of data.")
    fitting = [title for title, top in tops.items() if top.known == best]
    fitting = [title for title in fitting if title not in hidden] or fitting
    if len(fitting) > 1:
        raise _which_sheet(f"{name}: which sheet holds the table:", fitting, "or", "?", layout)
    return fitting[0]


def _which_sheet(start: str, titles: list[str], last: str, end: str, layout: Layout) -> MlstratError:
    question = f"{start} {quoted(titles, last=last)}{end}"
    if layout.offers_sheet:
        return MlstratError(question, UseOption("Choose it", {"sheet": None}, titles))
    return MlstratError(f"{question} Save that sheet alone.")
