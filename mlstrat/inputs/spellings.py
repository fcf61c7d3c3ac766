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
    return class_key(name).lstrip("-").isdecimal()


def renamed(column: pd.Categorical, names: dict[str, str]) -> pd.Categorical:
    """Rename categories, several of them to one name if need be."""
    codes, merged = pd.factorize(
        np.array([names.get(name, name) for name in column.categories], dtype=object)
    )
    return pd.Categorical.from_codes(codes[column.codes], pd.Index(merged, dtype="str"))


def match_classes(names: Iterable[str], known: Sequence[str]) -> dict[str, str]:
    """Map names to the known class that they spell, where there is exactly one."""
    exact, listed = set(known), list(names)
    keys = Counter(map(class_key, known))
    by_key = {class_key(name): name for name in known if keys[class_key(name)] == 1}
    matched = {name: name for name in listed if name in exact}
    return {name: by_key[class_key(name)] for name in listed if class_key(name) in by_key} | matched
