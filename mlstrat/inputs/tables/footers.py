"""What people add to a table in a spreadsheet: a row of totals, a remark under it, a column of comments."""

import numpy as np

from mlstrat.arrays import Bools
from mlstrat.inputs.tables.table import Table, as_text, tokens

NOTE_HEADERS = ("note", "notes", "comment", "comments", "remark", "remarks", "observation", "observations")
_TOTAL_WORDS = (
    "percent(?:age)?|(?:grand |sub)?totals?|sum|count|share|fraction|mean|average|avg|overall|accuracy"
)
_TOTALS = rf"(?i)(?:%|(?:{_TOTAL_WORDS})\b)(?:[^\d.]*|[\s:(].*)"


def is_note(header: str) -> bool:
    """
    >>> is_note("Reviewer notes"), is_note("note detection")
    (True, False)
    """
    return any(word in NOTE_HEADERS for word in tokens(header)[-1:])


def _at_foot(rows: Bools) -> Bools:
    """Those of these rows that have only others of them below."""
    return np.logical_and.accumulate(rows[::-1])[::-1]


def _is_remark(table: Table, column: str) -> Bools:
    """The rows that have several words in this column, and nothing beside them."""
    cells = table.text(column)
    remarks = cells.str.contains(" ", regex=False).to_numpy(copy=True)  # far quicker than the pattern
    remarks[remarks] = cells[remarks].str.contains(r"[^\d\s]:? \S").to_numpy()
    for other in table.columns:
        if other != column and remarks.any():
            remarks[remarks] = (as_text(table.frame[other][remarks]) == "").to_numpy()
    return remarks


def footers(table: Table, column: str) -> Bools:
    """The rows that are no data, going by the column that names each row.

    They are totals anywhere; and at the foot, rows without a name, and sentences with nothing beside them.
    """
    names = table.text(column)
    totals = names.str.match(f"(?i)(?:%|{_TOTAL_WORDS})").to_numpy(
        copy=True
    )  # far quicker than the whole pattern
    totals[totals] = names[totals].str.fullmatch(_TOTALS).to_numpy()
    return totals | _at_foot(totals | _is_remark(table, column) | (names == "").to_numpy())
