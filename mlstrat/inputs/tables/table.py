"""A table as the user brought it, with the means to read its cells and to say where a bad one is."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from mlstrat.arrays import Bools, Floats
from mlstrat.errors import MlstratError
from mlstrat.export import unguard
from mlstrat.formatting import quoted
from mlstrat.inputs.logs.log import Log
from mlstrat.inputs.tables.layout import NO_NUMBER
from mlstrat.media.fields import FileKind
from mlstrat.media.packs import Spool
from mlstrat.messages import Remedy, UseOption

# A value as PyTorch, TensorFlow or NumPy prints it.
_PRINTED = r"^(?:tf\.Tensor|tensor|Tensor[A-Z]\w*|(?:np\.)?array|np\.\w+)\((\[[^\]]*\]+|[^,)]*)(?s:.*)\)$"
_NUMBER = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?|[+-]?inf"
_GROUPED = r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?"
_GROUPED_BY_DOTS = r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?"
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00\ufeff\u200b\u2060\u00ad]")


def tokens(name: str) -> list[str]:
    """
    >>> tokens("Predicted_Label "), tokens("trueClass")
    (['predicted', 'label'], ['true', 'class'])
    """
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def key(name: str) -> str:
    """A header without its case, spacing and punctuation."""
    return "".join(tokens(name))


def unwrap(cells: pd.Series) -> pd.Series:
    """`tensor(3, device='cuda:0')` becomes `3`."""
    return cells.str.replace(_PRINTED, r"\1", regex=True) if cells.str.endswith(")").any() else cells


def is_nested(cells: pd.Series) -> bool:
    first = cells.head(50).dropna()
    return cells.dtype == object and len(first) > 0 and isinstance(first.iloc[0], list | tuple | np.ndarray)


def _plain(cell: object) -> object:
    """With lists for arrays, which print shortened and without commas."""
    if isinstance(cell, np.ndarray | np.generic) and cell.dtype != object:
        return cell.tolist()
    return list(map(_plain, cell)) if isinstance(cell, list | tuple | np.ndarray) else cell


def as_text(cells: pd.Series) -> pd.Series:
    """Cells as trimmed text, with "" for a missing one and 7 for the float 7.0."""
    if pd.api.types.is_float_dtype(cells):
        text = cells.astype("str").str.removesuffix(".0")
    elif is_nested(cells):
        text = cells.map(lambda cell: str(_plain(cell)), na_action="ignore").astype("str")
    elif pd.api.types.is_integer_dtype(cells):
        text = cells.convert_dtypes(dtype_backend="pyarrow").astype("string[pyarrow]").astype("str")
    else:
        text = cells.astype("str")
    return text.fillna("").str.strip()


def _plain_numbers(cells: pd.Series) -> Floats | None:
    """The quick way, for text in which every cell is a bare number."""
    try:
        return (
            pa.array(cells).cast(pa.float64()).to_numpy(zero_copy_only=False)
            if cells.dtype == "str"
            else None
        )
    except pa.ArrowInvalid:
        return None


@dataclass(frozen=True)
class Embedded:
    """The pictures or clips that were in a column's cells."""

    kind: FileKind
    spool: Spool
    """Has a member for each record."""
    are_named: bool
    """Whether the cells now have the user's own names for them, and not ours."""


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    """Its index numbers the records as the source has them, so that rows can be dropped."""
    name: str
    locate: Callable[[int], str] = field(default=lambda record: f"row {record + 1}")
    path: Path | None = None
    decimal_comma: bool | None = None
    """Whether `1,234` has a decimal comma, where the format says so."""
    guarded: bool = False
    """Read from text, where an export puts an apostrophe before a would-be formula."""
    headed: bool = True
    remarks: tuple[str, ...] = ()
    """What the user should be told about how the file was read, such as its encoding."""
    class_names: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For a column of class numbers, the names that the file itself gives them, from class 0 on."""
    original: pd.DataFrame | None = None
    """The columns and cells as they came, with the same index as `frame`, if the layout asked for them."""
    log: Log | None = None
    """What the columns are, where the file is an evaluation tool's log."""
    embedded: Mapping[str, Embedded] = field(default_factory=dict)
    """By column."""
    address: str | None = None
    """In place of `path`, for a table in a store."""
    holds_classes: bool = False
    """The user has said so, of cells that look like measurements or like several names."""

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    def keep(self, rows: Bools | pd.Series) -> "Table":
        return self if rows.all() else replace(self, frame=self.frame[np.asarray(rows)])

    def head(self, rows: int, column: str | None = None) -> "Table":
        """The first rows; of one column, where a thousand others need not come along."""
        return replace(
            self,
            frame=self.frame.iloc[:rows] if column is None else self.frame[column].iloc[:rows].to_frame(),
        )

    def place(self, position: int) -> str:
        return self.locate(int(self.frame.index[position]))

    def error(self, cause: str, *remedies: Remedy, position: int | None = None) -> MlstratError:
        place = "" if position is None else f", {self.place(position)}"
        return MlstratError(f"{self.name}{place}: {cause}", *remedies)

    def require(self, good: Bools | pd.Series, complain: Callable[[int], str], *remedies: Remedy) -> None:
        """Refuse the table at its first row that is not good."""
        if not good.all():
            position = int(np.argmin(np.asarray(good)))
            raise self.error(complain(position), *remedies, position=position)

    def require_cells(self, column: str, good: Bools, needed: str) -> None:
        self.require(
            good, lambda i: f'"{column}" needs {needed}, but holds "{self.text(column).iloc[i][:80]}".'
        )

    def find(self, *names: str) -> str | None:
        """The column with the first of these names, however it is spelled."""
        spelled = {key(column): column for column in reversed(self.columns)}
        return next(
            (name if name in self.frame else spelled[key(name)] for name in names if key(name) in spelled),
            None,
        )

    def need(self, *names: str) -> str:
        if found := self.find(*names):
            return found
        raise self.error(f'no "{names[0]}" column. The columns are {quoted(self.columns, 12)}.')

    def chosen(self, choice: str | int, option: str) -> str:
        """The column that the user named, or gave by position, counting from 1."""
        choice = str(choice)
        if found := (choice if choice in self.frame else self.find(choice)):
            return found
        if choice.isdecimal() and 1 <= int(choice) <= len(self.columns):
            return self.columns[int(choice) - 1]
        raise self.error(
            f'no column "{choice}" to take as the {option}. The columns are {quoted(self.columns, 12)}.',
            UseOption("Choose one", {option: None}, self.columns),
        )

    def text(self, column: str) -> pd.Series:
        text = as_text(self.frame[column])
        return unguard(text) if self.guarded and text.str.startswith("'").any() else text

    def filled(self, column: str, what: str) -> pd.Series:
        text = self.text(column)
        self.require(
            text != "",
            lambda _: (
                f'the {what} ("{column}") is empty, in {(text == "").sum():,} of {len(text):,} rows. Fill or remove them.'
            ),
        )
        return text

    def parse_numbers(self, column: str) -> tuple[Floats, Bools]:
        """The cells as numbers (`91%` is 0.91; NaN for an empty one), and which of them could be read."""
        cells = self.frame[column]
        if pd.api.types.is_numeric_dtype(cells):
            return cells.to_numpy(float, na_value=np.nan), np.ones(len(cells), bool)
        if not self.decimal_comma and (plain := _plain_numbers(cells)) is not None:
            return plain, np.ones(len(cells), bool)
        text = unwrap(self.text(column)).str.strip("[]")
        text = text if text.str.isascii().all() else text.str.normalize("NFKC")
        blank = (text.str.lower().isin(NO_NUMBER) | text.str.match(r"#[A-Z/0]+[!?]$")).to_numpy()
        percent = text.str.endswith("%").to_numpy()
        text = text.str.removesuffix("%").str.strip().str.replace("−", "-")
        text = text.str.replace("(\\d)[ '’\u00a0\u202f](\\d{3})", r"\1\2", regex=True)
        commas = text.str.contains(",", regex=False)
        if commas.any():
            grouped = text[commas].str.fullmatch(_GROUPED)
            certain = text[commas].str.contains(r"\.|,.*,").any()
            if grouped.all() and not certain and self.decimal_comma is None:
                self.require(
                    ~commas,
                    lambda i: (
                        f'"{text.iloc[i]}" could have a decimal or a thousands comma. Write it without.'
                    ),
                )
            if grouped.all() and (certain or not self.decimal_comma):
                text = text.str.replace(",", "")
            else:
                text = text.mask(text.str.fullmatch(_GROUPED_BY_DOTS), text.str.replace(".", "")).str.replace(
                    ",", "."
                )
        elif self.decimal_comma:
            text = text.mask(text.str.fullmatch(_GROUPED_BY_DOTS), text.str.replace(".", ""))
        readable = text.str.fullmatch(_NUMBER).to_numpy()
        values = (
            text.where(readable)
            .astype("string[pyarrow]")
            .astype("float64[pyarrow]")
            .to_numpy(float, na_value=np.nan)
        )
        return np.where(percent, values / 100, values), readable | blank

    def is_numeric(self, column: str) -> bool:
        """Judged by the first rows."""
        if pd.api.types.is_numeric_dtype(self.frame[column]):
            return not pd.api.types.is_bool_dtype(self.frame[column])
        if _plain_numbers(self.frame[column].iloc[:200]) is not None:
            return True
        values, readable = replace(
            self.head(200, column), decimal_comma=bool(self.decimal_comma)
        ).parse_numbers(column)
        return bool(readable.mean() > 0.6 and np.isfinite(values).any())

    def numbers(self, column: str, *, blanks: bool = False) -> Floats:
        values, readable = self.parse_numbers(column)
        good = readable & ~np.isinf(values) if blanks else np.isfinite(values)
        self.require_cells(column, good, "a number")
        return values

    def rates(self, columns: Iterable[str]) -> Floats:
        """Columns of fractions or percentages, as fractions. If any plain figure is over 1, all are percentages."""
        names = list(columns)
        values = np.column_stack([self.numbers(name) for name in names])
        signed = np.column_stack([self.text(name).str.endswith("%") for name in names])
        if (values[~signed] > 1).any() or any("%" in name for name in names):
            values = np.where(signed, values, values / 100)
        within = ((values >= 0) & (values <= 1)).all(axis=1)
        self.require(within, lambda _: f"{quoted(names)} must lie between 0 and 100%.")
        return values

    def flags(self, column: str) -> Bools:
        """A column of 1 and 0, or true and false."""
        if pd.api.types.is_numeric_dtype(self.frame[column]):
            values = self.frame[column].to_numpy(float, na_value=np.nan)
        else:
            values = read_ticks(self.text(column))
        self.require_cells(column, np.isin(values, (0, 1)), "1 or 0")
        return values == 1


_YES = [
    "1",
    "x",
    "y",
    "yes",
    "true",
    "t",
    "✓",
    "✔",
    "✅",
    "☑",
    "√",
    "v",
    "+",
    "×",
    "☒",
]
_YES += ["wahr", "vrai", "verdadero", "ja", "oui", "sí"]
_NO = ["0", "n", "no", "false", "f", "☐", "✗", "✘", "❌", "-", "–"]
_NO += ["falsch", "faux", "falso", "nein", "non"]
BLANK = -1


def read_ticks(text: pd.Series) -> Floats:
    """1 for a yes, 0 for a no, BLANK for an empty cell and NaN for anything else."""
    codes, spellings = pd.factorize(text)
    meaning = dict.fromkeys([*NO_NUMBER, "?"], BLANK) | dict.fromkeys(_YES, 1) | dict.fromkeys(_NO, 0)
    plain = [unicodedata.normalize("NFKC", cell).casefold().rstrip("\ufe0f") for cell in spellings]
    digits = [re.sub(r"^([01])([.,]0*)?(e[+-]?0+)?$", r"\1", cell) for cell in plain]
    return np.array([meaning.get(cell, np.nan) for cell in digits], float)[codes]


def tidy(name: object) -> str:
    """One spelling for text that looks the same: composed accents, single plain spaces."""
    return " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", str(name))).split())


def tidy_all(cells: pd.Series) -> pd.Series:
    """`tidy` for a column of trimmed text, in which most cells need nothing."""
    untidy = cells.str.contains(r"[^ -~]|  ")
    if not untidy.any():
        return cells
    return cells.mask(untidy, cells[untidy].map({cell: tidy(cell) for cell in cells[untidy].unique()}))
