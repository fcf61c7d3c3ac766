"""Where a table starts in a sheet of cells: under titles and empty rows, with or without a header."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mlstrat.media.fields import FileKind, kind_of_name

SAMPLE_ROWS = 60
NO_NUMBER = ["", "nan", "na", "n/a", "#n/a", "none", "null", "-", "<na>"]
"""How a missing number is spelled, in lower case."""
_SAMPLE_COLUMNS = 100
_LONGEST_HEADER = 5
"""In words."""
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)? ?%?")
_WHOLE = re.compile(r"-?\d+(\.0)?")
_FRACTION = re.compile(r"-?\d*[.,]\d*[1-9]\d*%?")


@dataclass(frozen=True)
class Layout:
    """What a reader knows about the table that it expects."""

    known: Callable[[str], bool]
    """Whether a cell is a header that it expects. This tells the header from titles above it."""
    sheet: str | None = None
    offers_sheet: bool = False
    """Whether the user has an option to choose the sheet of a workbook."""
    encoding: str | None = None
    """Of a text file, where the user named it."""
    offers_encoding: bool = False
    """Whether the user has an option to name the encoding."""
    keyed_values: str | None = None
    """The header for the values of a JSON object that has one for each id, where such a file makes sense."""
    keeps_original: bool = False
    """Whether the table will be handed back to the user, and so needs `Table.original`."""
    reads_logs: bool = False
    """Whether the log of an evaluation tool is read as a row for each output."""
    expects_media: Callable[[str], FileKind | None] | None = None
    """Where pictures and clips inside the table are wanted: which of them a header announces, if any."""


@dataclass(frozen=True)
class Top:
    position: int
    """Of the table's first row."""
    known: int
    """How many expected names that row has."""
    is_header: bool


def find_top(rows: Sequence[Sequence[str]], layout: Layout) -> Top:
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    widest = max(filled, default=0)
    # A title such as "Predictions" or "Model: resnet" is narrower than the table under it.
    wide = [i for i, cells in enumerate(filled) if cells and (cells > max(1, widest / 2) or cells == widest)]
    if not wide:
        return Top(0, 0, True)
    cells = [[cell.strip().lstrip("\ufeff") for cell in row[:_SAMPLE_COLUMNS]] for row in rows]
    first = next(i for i in wide if filled[i] >= widest - (not cells[i][0]))
    known = {i: _expected_names(cells, i, layout) for i in wide[:12]}
    # Words in the data may be expected as headers too, as "real" or "true" are. A row under a full one must not look like data.
    candidates = [i for i in known if i <= first or not _shares_values(cells[first:], i - first)]
    best = max(candidates, key=lambda i: (known[i], -i))
    if known[best] > 1 or (known[best] and best <= first):
        return Top(best, known[best], True)
    return Top(first, 0, _names_columns(cells, first))


def _column(rows: Sequence[Sequence[str]], position: int, column: int) -> list[str]:
    """The filled cells under one. Copies of its row, as in files that were concatenated, do not count."""
    return [
        row[column]
        for row in rows[position + 1 :]
        if column < len(row) and row[column] and row != rows[position]
    ]


def _expected_names(rows: Sequence[Sequence[str]], position: int, layout: Layout) -> int:
    """How many different cells of a row are expected headers. A sentence is none, nor is a value of its own column."""
    return len(
        {
            cell
            for column, cell in enumerate(rows[position])
            if len(cell.split()) <= _LONGEST_HEADER
            and layout.known(cell)
            and cell not in _column(rows, position, column)
        }
    )


def _shares_values(rows: Sequence[Sequence[str]], position: int) -> bool:
    """Whether a row has a cell that only data has: a fraction, a picture's name, or a value of another row."""
    others = [rows[position], *rows[:position], *rows[position + 1 :]]
    return any(
        _FRACTION.fullmatch(cell) or _is_picture(cell) or cell in _column(others, 0, column)
        for column, cell in enumerate(rows[position])
    )


def _is_picture(cell: str) -> bool:
    return kind_of_name(cell) is not None


def _names_columns(rows: Sequence[Sequence[str]], position: int) -> bool:
    """Whether a row with no expected name is a header all the same."""
    row = [(cell, _column(rows, position, column)) for column, cell in enumerate(rows[position])]
    if any(_is_picture(cell) for cell, _ in row):
        return False
    numbers = [(cell, under) for cell, under in row if _NUMBER.fullmatch(cell)]
    words = [(cell, under) for cell, under in row if cell and not _NUMBER.fullmatch(cell)]
    if _are_class_numbers(numbers, has_corner=not row[0][0] and bool(row[0][1])):
        return not any(cell in under or _shape(cell) in map(_shape, under) for cell, under in words)
    if any(cell in under for cell, under in words):
        return False
    if any(
        under and cell.lower() not in NO_NUMBER and all(map(_NUMBER.fullmatch, under))
        for cell, under in words
    ):
        return True
    below = {cell for later in rows[position + 1 :] for cell in later if not cell.isdecimal()}
    filled = [cell for cell, _ in row if cell]
    return below.isdisjoint(filled) and not all(map(_NUMBER.fullmatch, filled[1:] or filled))


def _are_class_numbers(numbers: list[tuple[str, list[str]]], *, has_corner: bool) -> bool:
    """Whether a row's numbers, each with the cells under it, are like the `0,1,2` that pandas writes for an array."""
    if not numbers or not all(re.fullmatch(r"-?\d{1,9}(\.0)?", cell) for cell, _ in numbers):
        return False
    values = [int(cell.removesuffix(".0")) for cell, _ in numbers]
    counting = values[0] in (0, 1) and values == list(range(values[0], values[0] + len(values)))
    if counting and (has_corner or len(values) > 4):
        return True
    unlike = [
        bool(under) and sum(not _WHOLE.fullmatch(cell) for cell in under) > len(under) / 2
        for _, under in numbers
    ]
    return (
        len(values) > 1
        and values == sorted(set(values))
        and (all(unlike) or (counting and any(unlike) and not values[0]))
    )


def _shape(cell: str) -> str:
    """What the values of one column tend to have in common.

    >>> _shape("clip_07.wav"), _shape("file name")
    ('clip_0.wav', 'file name')
    """
    return re.sub(r"\d+", "0", cell)


def has_decimal_commas(rows: Sequence[Sequence[str]]) -> bool | None:
    """Whether a table writes one half as 0,5, judged by numbers that can be read only one way."""
    cells = [cell for row in rows for cell in row[:50]]
    for sign, verdict in ((",", True), (r"\.", False)):
        decimal = re.compile(rf"-?(0{sign}\d+|\d+{sign}(\d\d?|\d{{4,}})) ?%?")
        if any(map(decimal.fullmatch, cells)):
            return verdict
    return None
