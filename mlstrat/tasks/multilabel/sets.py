"""A set of labels as a project keeps it: one text, such as "anger; joy; fear (?)", whose last label is unknown."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlstrat import formatting
from mlstrat.arrays import Ints
from mlstrat.errors import MlstratError
from mlstrat.inputs.spellings import match_classes
from mlstrat.tasks.base import Values

BETWEEN, UNKNOWN, EMPTY = "; ", " (?)", "(none)"


def spelled(labels: Iterable[str], unknown: Iterable[str] = ()) -> str:
    """The one spelling of a set. No name may have a semicolon.

    >>> spelled(["joy", "anger", "joy"], ["fear"]), spelled([])
    ('anger; joy; fear (?)', '(none)')
    """
    return BETWEEN.join([*sorted(set(labels)), *(name + UNKNOWN for name in sorted(set(unknown)))]) or EMPTY


def parsed(text: str) -> tuple[list[str], list[str]]:
    """The labels that a set has, and those that are unknown."""
    names = [] if text == EMPTY else text.split(BETWEEN)
    return [n for n in names if not n.endswith(UNKNOWN)], [
        n.removesuffix(UNKNOWN) for n in names if n.endswith(UNKNOWN)
    ]


class Cells(NamedTuple):
    """Pairs of an example's position and a label's."""

    rows: Ints
    labels: Ints


class Matches(NamedTuple):
    """The known labels that an example has, or is given, or both."""

    names: list[str]
    right: Cells
    missed: Cells
    extra: Cells
    unknown: Cells


def matches(labels: Values, outputs: Values) -> Matches:
    """A label that is unknown on either side counts nowhere."""
    lists = pc.split_pattern(pa.concat_arrays([labels.cells(), outputs.cells()]), BETWEEN)
    words, owners = lists.flatten().dictionary_encode(), np.asarray(pc.list_parent_indices(lists), np.int64)
    spellings, count = pd.Series(words.dictionary, dtype="str"), len(labels.codes)
    label_of, names = pd.factorize(spellings.str.removesuffix(UNKNOWN).where(spellings != EMPTY), sort=True)
    width, word = max(1, len(names)), np.asarray(words.indices)
    is_label, is_unknown = label_of[word] >= 0, spellings.str.endswith(UNKNOWN).to_numpy()[word]
    keys = owners % max(1, count) * width + label_of[word]
    unknown = np.unique(keys[is_unknown])
    known = is_label & ~is_unknown & ~np.isin(keys, unknown)
    true, guessed = keys[known & (owners < count)], keys[known & (owners >= count)]
    found, wanted = np.isin(true, guessed, assume_unique=True), np.isin(guessed, true, assume_unique=True)
    parts = true[found], true[~found], guessed[~wanted], unknown
    return Matches(names.tolist(), *(Cells(*np.divmod(part, width)) for part in parts))


class SetEditor:
    kind = "set"

    def choices(self, known: Sequence[str]) -> list[str]:
        words = pc.unique(pc.split_pattern(pa.array(known), BETWEEN).flatten()).to_pylist()
        return sorted({word.removesuffix(UNKNOWN) for word in words} - {EMPTY})

    def spell(self, typed: str, choices: Sequence[str]) -> str:
        """
        >>> SetEditor().spell("['Joy', 'anger']", ["anger", "joy"]), SetEditor().spell("none", ["joy"])
        ('anger; joy', '(none)')
        """
        bare = typed.strip()
        if bare not in choices and bare.casefold() in (EMPTY, "none", "[]", "{}", "-", ""):
            return EMPTY
        for separator in (";", "[;|]", "[;|,]"):  # a label's name may have a comma
            names = [
                name.strip(" '\"")
                for name in re.split(separator, bare.strip("[]{}") if separator != ";" else bare)
            ]
            meant = match_classes([name.removesuffix(UNKNOWN) for name in names], choices)
            if not (
                strangers := [name for name in names if name and name.removesuffix(UNKNOWN) not in meant]
            ):
                unknown = {meant[name.removesuffix(UNKNOWN)] for name in names if name.endswith(UNKNOWN)}
                return spelled(set(meant.values()) - unknown, unknown)
        raise MlstratError(
            f'"{strangers[0][:80]}" is not a label. Use some of {formatting.quoted(choices)}, or "none".'
        )
