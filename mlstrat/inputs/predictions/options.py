"""What the user says about a predictions file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from mlstrat.inputs.generation_headers import part_of
from mlstrat.inputs.headers import role_of
from mlstrat.inputs.media_headers import announced_media
from mlstrat.inputs.tables.layout import Layout
from mlstrat.inputs.tables.table import Table, key
from mlstrat.media.fields import FileKind

ROLES = ("id", "image", "audio", "text", "label", "prediction", "score", "correct")
COLUMN_OPTIONS = (*ROLES, "split_column", "run_column")
"""The options that name a column."""
NO_GRADES = "none"

Column = str | int
"""A column, by its header or by its position from 1."""


@dataclass(frozen=True)
class ImportOptions:
    """What the user says about a predictions file."""

    id: Column | Sequence[Column] | None = None
    """Several columns make one id together."""
    image: Column | None = None
    audio: Column | None = None
    text: Column | Sequence[Column] | None = None
    """Several columns are several inputs, each under its own name."""
    label: Column | None = None
    prediction: Column | Sequence[Column] | None = None
    """Several columns are several models, each of which becomes a run. The same goes for `score`."""
    score: Column | Sequence[Column] | None = None
    correct: Column | Sequence[Column] | None = None
    """The grade of generated outputs, one for each prediction; or "none" to go without."""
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
    task_is_inherited: bool = False
    """The task is the project's, and the user has not named it for this file."""
    split_column: Column | None = None
    encoding: str | None = None
    run_column: Column | None = None
    """The column that names each row's model, where several models' rows are stacked."""
    tolerance: str | float | None = None
    """How far an output may be off, as in 2.5 or "10%"."""
    strict: bool | None = None
    """Whether case and punctuation count in a transcript."""
    errors_only: bool = False
    """The user has said that the file lists only errors, by giving a total."""

    def choices(self, option: str) -> list[Column]:
        """The columns given for an option: none, one or several."""
        given = getattr(self, option)
        if given is None:
            return []
        return list(given) if isinstance(given, list | tuple) else [given]

    def ignores_grades(self, table: Table) -> bool:
        return self.choices("correct") == [NO_GRADES] and NO_GRADES not in table.frame

    def layout(self) -> Layout:
        named = {key(str(choice)) for option in COLUMN_OPTIONS for choice in self.choices(option)}

        def is_header(cell: str) -> bool:
            is_named = key(cell) in named and not cell.strip().isdecimal()
            return is_named or role_of(cell) is not None or (" " not in cell and part_of(cell) is not None)

        return Layout(
            is_header,
            self.sheet,
            offers_sheet=True,
            encoding=self.encoding,
            offers_encoding=True,
            reads_logs=True,
            expects_media=self.expects_media,
        )

    def expects_media(self, header: str) -> FileKind | None:
        """What these options, or else its own words, say that a column holds."""
        for column, kind in ((self.audio, "audio"), (self.image, "picture")):
            if column is not None and key(str(column)) == key(header):
                return cast(FileKind, kind)
        return None if key(header) == "clip" else announced_media(header)  # its vectors would be CLIP's
