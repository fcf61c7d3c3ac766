"""What the user says about a predictions file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from mlstrat.inputs.headers import role_of
from mlstrat.inputs.tables.layout import Layout
from mlstrat.inputs.tables.table import key

ROLES = ("id", "image", "text", "label", "prediction", "score")
COLUMN_OPTIONS = (*ROLES, "split_column", "run_column")
"""The options that name a column."""

Column = str | int
"""A column, by its header or by its position from 1."""


@dataclass(frozen=True)
class ImportOptions:
    """What the user says about a predictions file."""

    id: Column | Sequence[Column] | None = None
    """Several columns make one id together."""
    image: Column | None = None
    text: Column | None = None
    label: Column | None = None
    prediction: Column | Sequence[Column] | None = None
    """Several columns are several models, each of which becomes a run. The same goes for `score`."""
    score: Column | Sequence[Column] | None = None
    split: str | None = None
    """The split of a file that has no split column, or the only one to take from a file that has."""
    positive: str | None = None
    """The class that a lone score is the probability of."""
    threshold: float | None = None
    classes: Sequence[str] | None = None
    """The names of classes 0, 1, 2 and so on."""
    labels: Any = field(default=None, hash=False)
    """A second table with the labels."""
    sheet: str | None = None
    task: str | None = None
    split_column: Column | None = None
    encoding: str | None = None
    run_column: Column | None = None
    """The column that names each row's model, where several models' rows are stacked."""
    errors_only: bool = False
    """The user has said that the file lists only errors, by giving a total."""

    def choices(self, option: str) -> list[Column]:
        """The columns given for an option: none, one or several."""
        given = getattr(self, option)
        if given is None:
            return []
        return list(given) if isinstance(given, list | tuple) else [given]

    def layout(self) -> Layout:
        named = {key(str(choice)) for option in COLUMN_OPTIONS for choice in self.choices(option)}
        return Layout(
            lambda cell: role_of(cell) is not None or (key(cell) in named and not cell.strip().isdecimal()),
            self.sheet,
            offers_sheet=True,
            encoding=self.encoding,
            offers_encoding=True,
        )
