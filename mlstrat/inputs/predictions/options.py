"""What the user says about a predictions file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from mlstrat.inputs.headers import role_of
from mlstrat.inputs.tables.layout import Layout
from mlstrat.inputs.tables.table import key

ROLES = ("id", "image", "text", "label", "prediction", "score")
COLUMN_OPTIONS = (*ROLES, "split_column")
"""The options that name a column."""


@dataclass(frozen=True)
class ImportOptions:
    """What the user says about a predictions file. A column is given by name, or by position from 1."""

    id: str | int | None = None
    image: str | int | None = None
    text: str | int | None = None
    label: str | int | None = None
    prediction: str | int | None = None
    score: str | int | None = None
    split: str | None = None
    """The split of a file that has no split column, or the only one to take from a file that has."""
    positive: str | None = None
    """The class that a lone score is the probability of."""
    threshold: float | None = None
    classes: Sequence[str] | None = None
    """The names of classes 0, 1, 2 and so on."""
    labels: Any = field(default=None, hash=False)
    """A second table with the labels, joined by id."""
    sheet: str | None = None
    task: str | None = None
    split_column: str | int | None = None
    encoding: str | None = None

    def layout(self) -> Layout:
        named = {key(str(getattr(self, role))) for role in COLUMN_OPTIONS if getattr(self, role) is not None}
        return Layout(
            lambda cell: role_of(cell) is not None or (key(cell) in named and not cell.strip().isdecimal()),
            self.sheet,
            offers_sheet=True,
            encoding=self.encoding,
            offers_encoding=True,
        )
