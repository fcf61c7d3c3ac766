"""The distinct labels and outputs of a project. Events name one by its *id*, and arrays by its *code*."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlstrat.arrays import Ints
from mlstrat.store.classes import Classes
from mlstrat.store.events import ValuesAdded
from mlstrat.store.snapshots import Snapshots

NONE = -1
"""In an array of codes or ids: no prediction, or a label excluded by a correction."""


class ClassVocabulary:
    """A short list. A code is a position in the order of the names, which a rename or a merge can change."""

    def __init__(self, classes: Classes) -> None:
        self._classes, live = classes, classes.live()
        self.size = len(classes)
        self.texts: Sequence[str] = [classes.name(id) for id in live]
        positions = {id: code for code, id in enumerate(live)}
        self._codes = np.array(
            [*(positions[classes.survivor(id)] for id in range(self.size)), NONE], np.int32
        )
        self._ids = np.array([*live, NONE], np.int32)

    def codes(self, ids: Ints) -> Ints:
        return self._codes[ids]

    def ids(self, codes: Ints) -> Ints:
        return self._ids[codes]

    def names(self, codes: Ints) -> list[str | None]:
        return np.array([*self.texts, None], dtype=object)[codes].tolist()

    def find(self, names: Sequence[str]) -> Ints:
        """The id of each, under any name that it has had."""
        return np.array(
            [NONE if (id := self._classes.find(name)) is None else id for name in names], np.int32
        )


class ValueVocabulary:
    """Numbers, sentences or sets, of which there can be one for every example. A value's code is its id."""

    def __init__(self, added: Sequence[ValuesAdded], snapshots: Snapshots) -> None:
        self._added, self._snapshots = added, snapshots
        self.size = sum(event.count for event in added)

    @cached_property
    def texts(self) -> Sequence[str]:
        pieces = [
            self._snapshots.table(event.snapshot)["value"]
            if event.snapshot
            else pd.Series(event.values, dtype="str")
            for event in self._added
        ]
        whole = pa.table(pd.concat(pieces, ignore_index=True).to_frame("value"))["value"].combine_chunks()
        return pd.array(whole, "str")

    def codes(self, ids: Ints) -> Ints:
        return ids.astype(np.int32, copy=False)

    ids = codes

    def names(self, codes: Ints) -> list[str | None]:
        return pa.array(self.texts).take(pa.array(codes, mask=codes < 0)).to_pylist()

    def find(self, names: Sequence[str]) -> Ints:
        sought, known = pa.array(pd.array(names, "str")), pa.array(self.texts)
        if len(sought) == 1:  # which needs no table of all the values
            return np.array([pc.index(known, sought[0]).as_py()], np.int32)
        return np.asarray(pc.index_in(sought, known).fill_null(NONE))
