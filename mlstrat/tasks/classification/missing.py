"""Cells that stand where a label or a prediction is missing."""

import numpy as np
import pandas as pd

from mlstrat.arrays import Bools
from mlstrat.inputs.spellings import class_key, is_number
from mlstrat.split_names import SPLITS, split_name

_PRINTED_GAPS = {"nan", "<na>", "#n/a"}
_NOTHING = _PRINTED_GAPS | {"?", "unlabeled", "unlabelled"}
_NOTHING_OR_A_CLASS = {"na", "n/a", "null"}
_STAND_INS = (
    _NOTHING
    | _NOTHING_OR_A_CLASS
    | {"-1", "-100", "-", "none", "unknown", "unk", "todo", "tbd", "dummy", "images"}
)


def is_placeholder(name: str) -> bool:
    """Whether it is what test sets have in place of their hidden labels."""
    return class_key(name) in _STAND_INS or split_name(name) in SPLITS


def missing_rows(column: pd.Categorical, other: pd.Categorical | None) -> Bools:
    """Those whose cell is empty, or holds a word for nothing, such as "NA" among numbers.

    Among names such a word can be a class, which shows where the `other` column has it in the same row.
    """
    keys = {name: class_key(name) for name in column.categories}
    rest = [key for key in keys.values() if key and key not in _STAND_INS - {"-1"}]
    is_numeric = bool(rest) and all(map(is_number, rest))
    are_codes = all(len(key) <= 3 for key in rest)  # a few rows of "EU", "AS" and "NA" prove nothing
    words = _NOTHING if len(column) < (20 if are_codes else 10) else _NOTHING | _NOTHING_OR_A_CLASS
    words = _NOTHING | _NOTHING_OR_A_CLASS | {"none", "-"} if is_numeric else words

    def is_a_class(name: str) -> bool:
        # "nan" in both columns is two empty cells that were printed, unless it is one of many language codes.
        if is_numeric or other is None or (keys[name] in _PRINTED_GAPS and len(keys) < 20):
            return False
        return bool(((column == name) & other.isin([name])).any())

    return np.asarray(
        column.isin(
            [name for name, key in keys.items() if not key or (key in words and not is_a_class(name))]
        )
    )


def hidden_labels(labels: pd.Categorical, predicted: set[str], splits: pd.Categorical) -> Bools:
    """The rows whose label is a placeholder that is never predicted: a whole split of them, or a -1 among others."""
    hidden = np.zeros(len(labels), bool)
    for name in labels.categories:
        if not is_placeholder(name) or class_key(name) in predicted:
            continue
        rows = np.asarray(labels == name)
        others = {class_key(other) for other in labels.categories if other not in (name, "")}
        # With -1, 0 and 1, or -1 and 1, it may well be a class.
        is_outside = (
            is_number(name) and others and (others >= {"0", "1", "2"} or not any(map(is_number, others)))
        )
        if is_outside and "-2" not in others and len(predicted - others) != 1:
            hidden |= rows
        elif len(splits.categories) > 1:
            hidden |= rows & ~np.isin(splits.codes, splits.codes[~rows])
    return hidden
