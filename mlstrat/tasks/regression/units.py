"""Numbers that are written with a unit or a currency sign, such as "5.2 kg" and "$5.20"."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from mlstrat.inputs.predictions.roles import first_cells
from mlstrat.inputs.tables.layout import NO_NUMBER
from mlstrat.inputs.tables.table import Table

_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽]|USD|EUR|GBP|CHF|JPY|CNY|INR|Rs\.?)?"
_SIGN, _SPACE = "([-−]?)", "[ \u00a0\u202f]?"
_DIGITS = "([-−]?\\d(?:[\\d.,'’ \u00a0\u202f]*\\d)?)"
_WITH_UNIT = re.compile(
    rf"{_SIGN}({_CURRENCY}){_SPACE}{_DIGITS}{_SPACE}((?:[ck]?m|ft)[23]|[^\d%.,][^\d%]{{0,7}}|)"
)


class Unit(NamedTuple):
    before: str
    after: str

    def __str__(self) -> str:
        return self.before + self.after


def unit_of(table: Table, column: str) -> Unit | None:
    """The one unit that the first cells have."""
    cells = [str(cell).strip() for cell in first_cells(table, column)]
    found = [_WITH_UNIT.fullmatch(cell) for cell in cells if cell.lower() not in (*NO_NUMBER, "?", "inf")]
    units = {cell and Unit(cell[2], cell[4]) for cell in found}
    return units.pop() if len(units) == 1 and Unit("", "") not in units else None


def without_units(table: Table, columns: Iterable[str]) -> Table:
    """A cell with another unit than its column's keeps it, and so is no number."""
    bare = {}
    for name in columns:
        if unit := unit_of(table, name):
            before, after = (re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", part) for part in unit)
            pattern = f"^{_SIGN}{before}{_SPACE}{_DIGITS}{_SPACE}{after}$"
            bare[name] = table.text(name).str.replace(pattern, r"\1\2", regex=True)
    return replace(table, frame=table.frame.assign(**bare)) if bare else table
