"""Cells that name an example's labels: lists, real or printed, and names that are joined by a sign."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mlstrat.arrays import Floats, Ints
from mlstrat.inputs.spellings import WHOLE_NUMBER
from mlstrat.inputs.tables.layout import NO_NUMBER
from mlstrat.inputs.tables.table import Table, tidy
from mlstrat.tasks.multilabel.sets import EMPTY, UNKNOWN

_LIST = re.compile(r"(?s)(?:[\w.]+\()?[\[{(](.*?),?[\]})](?:,\s*\w+=.*)?\)?|set\(\)")
_ITEM = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|([^\s,;|'"][^,;|'"]*)""")
_WRAPPED_ITEM = re.compile(r"""(?:np\.\w+|tensor)\(('[^']*'|"[^"]*"|[^(),]*)\)""")
_NO_LABELS = {*NO_NUMBER, EMPTY}


class Members(NamedTuple):
    names: Sequence[str]
    unknown: Sequence[str] = ()


class Sets(NamedTuple):
    """A column of sets of labels. Each distinct one is kept once."""

    codes: Ints
    members: list[Members | None]
    """None where the cell says nothing, which is not the same as no labels."""

    @classmethod
    def of_flags(cls, flags: Floats, names: Sequence[str]) -> "Sets":
        """From a column for each name, of 1, 0 and NaN for unknown."""
        has, unknown = flags == 1, np.isnan(flags)
        packed = np.ascontiguousarray(np.packbits(np.hstack([has, unknown]), axis=1))
        _, firsts, codes = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), True, True)
        named = np.array(names, object)
        members: list[Members | None] = []
        for row, gaps in zip(has[firsts], unknown[firsts], strict=True):
            one = Members(named[row].tolist(), named[gaps].tolist())
            members.append(None if len(one.unknown) == len(names) else one)
        return cls(codes, members)

    def names(self) -> list[str]:
        return list(dict.fromkeys(name for one in self.members if one for part in one for name in part))

    def sizes(self) -> Ints:
        """How many labels each row has; -1 where it says nothing."""
        return np.array([len(one.names) if one else -1 for one in self.members])[self.codes]


def read_sets(table: Table, columns: Sequence[str]) -> list[Sets]:
    """Several columns are read together, since one may show how the other joins its names."""
    found = [_distinct_cells(table, column) for column in columns]
    items = [[_items(cell) for cell in cells] for _, cells in found]
    joined = [
        cell
        for (_, cells), lists in zip(found, items, strict=True)
        for cell, listed in zip(cells, lists, strict=True)
        if listed is None
    ]
    separator = _separator(joined)
    return [
        Sets(codes, _members(cells, lists, separator))
        for (codes, cells), lists in zip(found, items, strict=True)
    ]


def _members(
    cells: list[Any], lists: list[list[str] | None], separator: re.Pattern[str]
) -> list[Members | None]:
    has_lists = any(listed is not None for listed in lists)
    members: list[Members | None] = []
    for cell, listed in zip(cells, lists, strict=True):
        if listed is not None:
            members.append(Members(listed))
        elif cell == "?":
            members.append(None)
        elif cell.lower() in _NO_LABELS:  # among lists, an empty one is spelled out
            members.append(None if has_lists else Members(()))
        else:
            names = [name for name in separator.split(cell) if name]
            unknown = [name.removesuffix(UNKNOWN) for name in names if name.endswith(UNKNOWN)]
            members.append(Members([name for name in names if not name.endswith(UNKNOWN)], unknown))
    return members


def _distinct_cells(table: Table, column: str) -> tuple[Ints, list[Any]]:
    """A real list becomes a tuple, and anything else text."""
    cells = table.frame[column]
    if cells.dtype != object:
        codes, texts = pd.factorize(table.text(column))
        return codes, texts.tolist()
    seen: dict[Any, int] = {}
    codes = np.array([seen.setdefault(_hashable(cell), len(seen)) for cell in cells.tolist()])
    return codes, list(seen)


def _hashable(cell: Any) -> tuple[str, ...] | str:
    if isinstance(cell, np.ndarray):
        cell = cell.ravel().tolist()
    if isinstance(cell, list | tuple | set | frozenset):
        return tuple(map(str, cell))
    return "" if cell is None else str(cell).strip()


def _items(cell: tuple[str, ...] | str) -> list[str] | None:
    """None for a cell that is no list.

    >>> _items("array(['a b' 'c'], dtype=object)"), _items("[1 4]"), _items("{joy, mild fear}"), _items("a;b")
    (['a b', 'c'], ['1', '4'], ['joy', 'mild fear'], None)
    """
    if isinstance(cell, tuple):
        return [item for item in cell if item.strip()]
    if cell == EMPTY or not cell.endswith(("]", "}", ")")) or not (found := _LIST.fullmatch(cell)):
        return None
    inside = found[1] or ""
    if "(" in inside:
        inside = _WRAPPED_ITEM.sub(r"\1", inside)
    if re.fullmatch(r"[\d\s.,]*", inside):
        return inside.replace(",", " ").split()
    items = [single or double or bare.strip() for single, double, bare in _ITEM.findall(inside)]
    if "\\" in inside:
        items = [_unescaped(item) for item in items]
    return [item for item in items if item.strip()]


def _unescaped(item: str) -> str:
    r"""
    >>> _unescaped(r"col\u00e8re"), _unescaped(r"it\'s")
    ('colère', "it's")
    """
    text = re.sub(r"\\u([0-9a-fA-F]{4})|\\(.)", lambda found: found[2] or chr(int(found[1], 16)), item)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _separator(cells: list[str]) -> re.Pattern[str]:
    """A name may have a comma where a semicolon or a bar joins them, and a space where a comma does."""
    everything = "".join(cells)
    if ";" in everything or "|" in everything:
        return re.compile(r"\s*[;|]\s*")
    alone = set(cells)
    for sign in " +" if "," not in everything else "":
        parts = [cell.split(sign) for cell in cells if sign in cell]
        if sum(all(part in alone or part.isdecimal() for part in one) for one in parts) > len(parts) / 2:
            return re.compile(rf"\s*{re.escape(sign)}\s*")
    return re.compile(r"\s*,\s*")


def tidy_name(name: str) -> str:
    """
    >>> tidy_name(" mild  fear"), tidy_name("3.")
    ('mild fear', '3')
    """
    whole = WHOLE_NUMBER.fullmatch(name := tidy(name))
    return whole[1] if whole else name
