"""Tag sheets that name the causes in their cells, with a row for each example or for each example and cause."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlstrat import limits
from mlstrat.arrays import Bools, Ints
from mlstrat.formatting import quoted
from mlstrat.inputs.headers import role_of
from mlstrat.inputs.spellings import class_key
from mlstrat.inputs.tables.layout import NO_NUMBER
from mlstrat.inputs.tables.table import BLANK, Table, key, read_ticks, tidy, tokens

_CERTAIN = {"cause", "causes", "failure", "failures", "tag", "tags", "mistake"}
_POSSIBLE = {
    *("bucket", "category", "categories", "error", "errors", "issue", "issues", "kind", "mode", "problem"),
    *("problems", "reason", "reasons", "theme", "type", "variable", "why", "wrong"),
}
_ANSWER = {
    "answer",
    "applies",
    "flag",
    "mark",
    "present",
    "tagged",
    "tick",
    "ticked",
    "value",
    "vote",
    "yesno",
}
_NO_CAUSE = {"none", "no", "nothing", "no cause", "none of these", "-", "–", "[]"}
_UNKNOWN = {"?", "can't tell", "can’t tell", "cannot tell", "cant tell"}
_LONGEST = 6
"""In words. A column in which most cells are longer holds notes."""


@dataclass(frozen=True)
class Vocabulary:
    """What the project already has names for."""

    categories: Sequence[str]
    classes: Sequence[str]
    columns: Collection[str]
    """Of its predictions files."""


@dataclass(frozen=True)
class Causes:
    """Each array has an entry for every row of the table, the same for all rows of one example."""

    answers: dict[str, Ints]
    cannot_tell: Bools
    remarks: list[str]


def suggests_causes(header: str) -> bool:
    return not (_CERTAIN | _POSSIBLE).isdisjoint(tokens(header))


def _is_certain(header: str) -> bool:
    words = set(tokens(header))
    return bool(words & _CERTAIN or (words & {"error", "errors"} and len(words & _POSSIBLE) > 1))


def names_in(cell: str, categories: Collection[str] = ()) -> list[str]:
    """The causes that a cell names. `categories` has the `class_key` of names that are never cut in two.

    >>> names_in("glare; tiny"), names_in("['a, b', 'c']"), names_in("n/a")
    (['glare', 'tiny'], ['a, b', 'c'], [])
    """
    if class_key(cell) in categories:
        return [tidy(cell)]
    if cell.startswith(("{", "[{")):  # records, in which nothing tells a name from the other values
        return []
    parts = re.split(r"[,;|\r\n]| \+ ", cell)
    if cell.startswith("[") and cell.endswith("]"):
        parts = [found[2] for found in re.finditer(r"""(['"])(.*?)\1""", cell)] or cell[1:-1].split(",")
    names = (tidy(unicodedata.normalize("NFKC", part)).removesuffix(".") for part in parts)
    return [name for name in names if name.casefold() not in {*NO_NUMBER, *_NO_CAUSE, *_UNKNOWN}]


def could_name_causes(table: Table, column: str, project: Vocabulary) -> bool:
    """Whether a column holds short names that are not ticks, numbers, dates, classes or the project's own data."""
    cells = table.head(2000, column).text(column)
    names = [name for cell in cells for name in names_in(cell)]
    if not names or (~np.isnan(read_ticks(pd.Series(names)))).mean() > 0.5:
        return False
    if np.mean([len(name.split()) > _LONGEST for name in names]) > 0.3:
        return False
    if _is_certain(column):
        return True
    if role_of(column) not in (None, "label", "class") or key(column) in map(key, project.columns):
        return False
    classes = set(map(class_key, project.classes))
    return (
        np.mean([class_key(name) in classes or not re.search(r"[^\W\d_]{2}", name) for name in names]).item()
        < 0.5
    )


def holds_explanations(table: Table, column: str) -> bool:
    """Whether a column is about the cause, but says it in sentences."""
    cells = table.head(2000, column).text(column)
    return suggests_causes(column) and bool((cells[cells != ""].str.count(r"\S+") > _LONGEST).mean() > 0.3)


def cause_columns(
    table: Table, fitting: list[str], project: Vocabulary, *, has_ticks: bool, has_notes: bool
) -> list[str]:
    """Which of the columns that could name causes do. The less else a sheet has, the less its header must say."""
    certain = list(filter(_is_certain, fitting))
    if has_ticks:
        return [column for column in certain if key(column) not in map(key, project.columns)]
    if certain:
        return certain
    categories = set(map(class_key, project.categories))
    familiar = [
        column
        for column in fitting
        if any(
            class_key(name) in categories for cell in table.text(column).unique() for name in names_in(cell)
        )
    ]
    found = (
        [column for column in fitting if suggests_causes(column)]
        or familiar
        or ([] if has_notes else fitting)
    )
    if (
        len({re.sub(r"\d+", "", key(column)) for column in found}) > 1
    ):  # "issue 1" and "issue 2" belong together
        raise table.error(
            f'{quoted(found, last="or")} could name the cause of each error. Rename the right one to "cause".'
        )
    return found


def answer_column(table: Table, ticked: list[str], rows: Ints) -> str | None:
    """In a sheet with a row for each example and cause, the column that says whether the example has the cause."""
    if len(ticked) != 1:
        return None
    differs = pd.Series(read_ticks(table.text(ticked[0]))).groupby(rows).nunique().max() > 1
    return ticked[0] if differs or not _ANSWER.isdisjoint([key(ticked[0]), *tokens(ticked[0])[-1:]]) else None


def read_causes(
    table: Table, columns: list[str], rows: Ints, project: Vocabulary, answers: Ints | None
) -> Causes:
    """`answers` has each row's tick, where the sheet has a column of them. Otherwise each named cause is a yes."""
    named = _rows_by_cause(table, columns, project)
    example = pd.factorize(rows)[0]

    def in_any_row(marked: Bools) -> Bools:
        return (np.bincount(example, marked) > 0)[example]

    def says(words: set[str]) -> Bools:
        return in_any_row(table.text(columns[0]).str.lower().isin(words).to_numpy())

    has_cause = in_any_row(np.logical_or.reduce(list(named.values())))
    cannot_tell = says(_UNKNOWN) & ~has_cause
    remarks = [f"The causes are named in {quoted(columns)}."]
    if answers is None:
        looked_at = has_cause | says(_NO_CAUSE)
        if not (looked_at | cannot_tell).all():
            if (looked_at & ~has_cause).any():
                remarks.append('Rows without one count as not checked, since other rows say "none".')
            else:
                remarks.append("Rows without one count as having none: leave out rows that nobody looked at.")
                looked_at = ~cannot_tell
        found = {name: np.where(looked_at, in_any_row(its), BLANK) for name, its in named.items()}
        return Causes(found, cannot_tell, remarks)
    found, unlisted = {}, BLANK if (answers == 0).any() else 0
    for name, its in named.items():
        yes, no = in_any_row(its & (answers == 1)), in_any_row(its & (answers == 0))
        table.require(
            ~(its & yes & no),
            lambda _, name=name: f'this example has both a yes and a no for "{name}". Keep one.',  # type: ignore[misc]
        )
        found[name] = np.select([yes, no], [1, 0], unlisted)
    return Causes(found, cannot_tell, remarks)


def _rows_by_cause(table: Table, columns: list[str], project: Vocabulary) -> dict[str, Bools]:
    """Each cause goes by the project's spelling, or else by its first."""
    spellings = {class_key(name): name for name in reversed(project.categories)}
    categories = set(spellings)
    named: dict[str, Bools] = {}
    for column in columns:
        for cell, positions in table.text(column).groupby(table.text(column), sort=False).indices.items():
            for name in names_in(cell, categories):
                if len(name) > limits.NAME_LENGTH:
                    raise table.error(
                        f'"{name[:40]}…" is too long for the name of a cause. Move it to a column "note".',
                        position=positions[0],
                    )
                name = spellings.setdefault(class_key(name), name)
                if name not in named and len(named) == limits.CATEGORIES:
                    raise table.error(
                        f'"{column}" names more than {limits.CATEGORIES} causes, which is the limit. '
                        'If it holds free text, rename it to "note".'
                    )
                named.setdefault(name, np.zeros(len(table), bool))[positions] = True
    return named
