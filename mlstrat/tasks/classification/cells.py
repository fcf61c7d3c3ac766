"""Cells that hold a class, without the wrappers that printing puts around them. One that holds several is refused."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from mlstrat import limits
from mlstrat.errors import MlstratError
from mlstrat.inputs.spellings import WHOLE_NUMBER, class_key, is_number, renamed
from mlstrat.inputs.tables.table import Table, tidy, unwrap
from mlstrat.messages import UseOption

_MULTI_LABEL = UseOption(
    "If an example can have any number of labels, give it a project for that", {"task": "multilabel"}
)
AS_CLASSES = UseOption("If each is one class all the same, say so", {"task": "class"})


class PathsOrSets(MlstratError):
    """Names such as "Women|Shoes" could be either. In a project of classes they are paths."""


def read_classes(table: Table, column: str, what: str) -> pd.Categorical:
    codes, found = pd.factorize(table.text(column))
    if len(found) > limits.CLASSES:
        raise table.error(
            f'"{column}" holds {len(found):,} different values; the limit is {limits.CLASSES:,} classes.'
        )
    names = bare_names(found)
    several = are_sets(names)
    are_lists = several & np.array([name.startswith(("[", "{", "(")) for name in names], bool)
    if table.holds_classes:
        several = are_lists
    elif several.any() and are_paths(names):
        cause = f'the {what} "{found[int(several.argmax())]}" could be one class in a hierarchy, or several labels.'
        raise PathsOrSets(table.error(cause, _MULTI_LABEL, AS_CLASSES).message)
    remedies = [_MULTI_LABEL] if are_lists.any() else [_MULTI_LABEL, AS_CLASSES]
    table.require(
        ~several[codes], lambda i: f'the {what} "{found[codes[i]]}" is a set of classes.', *remedies
    )
    return renamed(pd.Categorical.from_codes(codes, found), dict(zip(found, names, strict=True)))


def one_hot_classes(table: Table, columns: Mapping[str, str]) -> pd.Categorical:
    """Labels given as a column of 1 and 0 for each class. `columns` has each one's class."""
    hot = np.column_stack([table.flags(column) for column in columns])
    table.require(hot.sum(axis=1) == 1, lambda i: f"the example has {hot[i].sum()} labels.", _MULTI_LABEL)
    return pd.Categorical(np.array(list(columns.values()))[hot.argmax(axis=1)])


def bare_names(cells: Iterable[str]) -> list[str]:
    """
    >>> bare_names(["tensor(3)", "['cat']", "[0, 1, 0]", "2.0"])
    ['3', 'cat', '1', '2']
    """
    return [_bare(cell) for cell in unwrap(pd.Series(list(cells), dtype="str"))]


def _bare(cell: str) -> str:
    name = tidy(cell)
    if name.startswith(("[", "{", "(")) and name.endswith(("]", "}", ")")):
        items = re.findall(r"""'[^']*'|"[^"]*"|[^\s,\[\]{}()]+""", name)
        keys = [class_key(item) for item in items]
        if len(items) > 1 and keys.count("1") == 1 and keys.count("0") == len(keys) - 1:
            return str(keys.index("1"))
        if len(items) == 1 and (is_number(items[0]) or items[0][0] in "'\""):
            name = items[0]
    if quoted := re.fullmatch(r"""b?(['"])([^'"]+)\1""", name):
        name = quoted[2]
    whole = WHOLE_NUMBER.fullmatch(name)
    return whole[1] if whole else name


def are_sets(names: Sequence[str]) -> np.ndarray:
    """Which names are lists of classes. "tench, Tinca tinca" is not: its parts occur nowhere else."""
    alone = set(names)
    parts = [list(filter(None, re.split(r"\s*[|;,+]\s*", name))) for name in names]
    uses = Counter(part for split in parts for part in set(split))
    listed = [
        bool(
            re.fullmatch(r"""\[\]|[\[{(]\s*(['"].*['"]|[\d\s.,]+|[^\]]*,[^\]]*)\s*[\]})]""", name)
            and not re.fullmatch(r"\(.*\]|\[.*\)", name)
        )
        or (len(split) > 1 and any(p in alone for p in split) and all(uses[p] > 1 for p in split))
        or ("|" in name and len(split) > 1 and any(uses[p] > 1 for p in split))
        for name, split in zip(names, parts, strict=True)
    ]
    spaced = np.array([" " in name and set(name.split()) <= alone for name in names])
    return np.array(listed) | (spaced if spaced.sum() > max(1, len(names) // 10) else False)


def are_paths(names: Iterable[str]) -> bool:
    """Whether joined names keep their places, as the levels of a hierarchy do and the members of sets do not.

    >>> are_paths(["Men|Shoes", "Men|Tops", "Kids|Shoes", "Kids"]), are_paths(["a|b", "a|c", "b|c"])
    (True, False)
    """
    paths = [re.split(r"\s*[|;]\s*", name) for name in set(names)]
    depths: defaultdict[str, list[int]] = defaultdict(list)
    for path in paths:
        for depth, part in enumerate(path):
            depths[part].append(depth)
    stay = [len(set(found)) == 1 for found in depths.values() if len(found) > 1]
    return sum(len(path) > 1 for path in paths) >= 3 and sum(stay) > 0.9 * len(stay)


def commonest_spellings(
    labels: pd.Categorical, predicted: Iterable[str], others: Iterable[str] = ()
) -> dict[str, str]:
    """Map each spelling to its class's commonest one among the labels.

    Where labels and predictions both tell `a` from `A`, spelling matters, and nothing is merged.
    """
    by_use = list(pd.Series(labels).value_counts(sort=True).index)
    guesses = list(predicted)
    groups: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for name in [*by_use, *guesses, *others]:
        groups[class_key(name)][name] = None
    both = set(by_use) & set(guesses)
    if any(len(both.intersection(group)) > 1 for group in groups.values()):
        return {}
    return {name: next(iter(group)) for group in groups.values() for name in group}
