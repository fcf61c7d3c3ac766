"""Where a table starts in a sheet of cells: under titles and empty rows, with or without a header."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mlstrat.media.fields import PICTURE_ENDING

SAMPLE_ROWS = 60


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
    known = {i: sum(map(layout.known, rows[i][:100])) for i in wide[:12]}
    first = next((i for i in wide if filled[i] >= widest - (not rows[i][0].strip())), 0)
    best = max(known, key=lambda i: (known[i], -i), default=0)
    if known.get(best, 0) > 1 or (known.get(best) and best <= first):
        return Top(best, known[best], True)
    if not wide:
        return Top(0, 0, True)
    below = {cell.strip() for row in rows[first + 1 :] for cell in row[:20] if not cell.strip().isdecimal()}
    cells = [cell.strip() for cell in rows[first][:20] if cell.strip()]
    like_data = any(cell in below or re.search(PICTURE_ENDING, cell, re.IGNORECASE) for cell in cells)
    return Top(
        first, 0, not like_data and not all(re.fullmatch(r"[-\d.,%]+", cell) for cell in cells[1:] or cells)
    )
