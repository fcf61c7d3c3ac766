"""The ways in which one class gets spelled."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from mlstrat.inputs.tables.table import tidy

WHOLE_NUMBER = re.compile(r"([+-]?\d{1,18})([.,]0*)?")


def class_key(name: str) -> str:
    """What spellings of one class have in common.

    >>> {class_key(name) for name in ["1", "1.0", "01", "True", "LABEL_1"]}
    {'1'}
    """
    folded = tidy(name).casefold()
    whole = WHOLE_NUMBER.fullmatch(folded.removeprefix("label_"))
    joined = re.sub(r"(?<=[^\W_])[ _-]+(?=[^\W_])", " ", folded)
    return str(int(whole[1])) if whole else {"true": "1", "false": "0"}.get(folded, joined)


def is_number(name: str) -> bool:
    return bool(re.fullmatch(r"-?\d{1,18}", class_key(name)))


def renamed(column: pd.Categorical, names: dict[str, str]) -> pd.Categorical:
    """Rename categories, several of them to one name if need be."""
    codes, merged = pd.factorize(
        np.array([names.get(name, name) for name in column.categories], dtype=object)
    )
    return pd.Categorical.from_codes(np.append(codes, -1)[column.codes], pd.Index(merged, dtype="str"))


def match_classes(names: Iterable[str], known: Sequence[str]) -> dict[str, str]:
    """Map names to the known class that they spell, where there is exactly one."""
    exact, listed = set(known), list(names)
    keys = Counter(map(class_key, known))
    by_key = {class_key(name): name for name in known if keys[class_key(name)] == 1}
    matched = {name: name for name in listed if name in exact}
    return {name: by_key[class_key(name)] for name in listed if class_key(name) in by_key} | matched


def longer_or_shorter(name: str, known: Iterable[str]) -> str | None:
    """The one known class that this name abbreviates or extends.

    >>> [longer_or_shorter(name, ["bats", "positive", "1", "10"]) for name in ["bat", "POS", "1 star", "owl"]]
    ['bats', 'positive', '1', None]
    """

    def starts(short: str, long: str) -> bool:
        return bool(short) and long.startswith(short) and not long[len(short) :][:1].isdecimal()

    def is_part(short: str, long: str) -> bool:
        return starts(short, long) or any(long.endswith(mark + short) for mark in " _/:")

    mine = class_key(name)
    related = [other for other in known if is_part(mine, class_key(other)) or is_part(class_key(other), mine)]
    return related[0] if len(related) == 1 else None
