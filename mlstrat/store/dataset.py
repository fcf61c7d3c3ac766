"""The imported examples and predictions as arrays. A row number names an example for good."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from mlstrat.arrays import Bools, Floats, Ints
from mlstrat.store.catalog import Catalog, Run
from mlstrat.store.snapshots import Snapshots

T = TypeVar("T")

NONE = -1
"""In an array of class codes: no prediction, or a label excluded by a correction."""

_EMPTY = {
    "id": "str",
    "order": "uint64",
    "split": "category",
    "label": "category",
    "image": "str",
    "text": "str",
}


@dataclass(frozen=True)
class Predictions:
    """A run, with an entry for every example of the project."""

    classes: Ints
    confidence: Floats


class Dataset:
    """Read lazily, and kept until an import or a class rename changes it."""

    def __init__(self, catalog: Catalog, snapshots: Snapshots) -> None:
        self._catalog = catalog
        self._snapshots = snapshots
        self._memo: dict[Hashable, Any] = {}
        self.size: int = sum(batch["count"] for batch in catalog.examples)
        raw = {name for run in catalog.all_runs.values() for part in run.parts for name in part.classes}
        self.classes = sorted({catalog.class_name(name) for name in raw}, key=_natural)
        self._codes = {name: code for code, name in enumerate(self.classes)}

    def memo(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Keep something derived from this data for as long as the data stands."""
        if key not in self._memo:
            self._memo[key] = compute()
        return self._memo[key]

    def _batches(self, name: str) -> list[pd.Series]:
        read = [self._snapshots.table(batch["snapshot"], [name])[name] for batch in self._catalog.examples]
        return read or [pd.Series([], dtype=_EMPTY[name])]

    def column(self, name: str) -> pd.Series:
        """`id`, `image` (the user's own path) or `text`."""
        return self.memo(name, lambda: pd.concat(self._batches(name), ignore_index=True))

    def ids(self, rows: Ints | Sequence[int]) -> list[str]:
        return self.column("id").array.take(np.asarray(rows, dtype=int)).tolist()

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.column("id").to_numpy(object), dtype=object)

    def rows(self, ids: Sequence[str] | pd.Series) -> Ints:
        """The row of each id, or -1."""
        if not len(ids) or not self.size:
            return np.full(len(ids), -1)
        self._index.is_unique  # noqa: B018 - builds the hash table once, before threads share it
        return self._index.get_indexer(pd.Index(np.asarray(ids, dtype=object), dtype=object))

    def among(self, ids: Sequence[str]) -> Bools:
        """Which examples have one of these ids."""
        found, rows = np.zeros(self.size, bool), self.rows(ids)
        found[rows[rows >= 0]] = True
        return found

    @cached_property
    def _order(self) -> Ints:
        return np.concatenate([batch.to_numpy() for batch in self._batches("order")])

    def shuffled(self, chosen: Bools) -> Ints:
        """The chosen rows in the project's one random order."""
        return self._shuffle[chosen[self._shuffle]]

    @cached_property
    def _shuffle(self) -> Ints:
        return np.argsort(self._order).astype(np.int32)

    @cached_property
    def splits(self) -> pd.Categorical:
        return pd.api.types.union_categoricals([batch.array for batch in self._batches("split")])

    def in_split(self, split: str) -> Bools:
        return np.ones(self.size, bool) if split == "all" else np.asarray(self.splits == split)

    def code(self, name: str | None) -> int:
        """A class's position in `classes`, under any name that it has had."""
        return NONE if name is None else self._codes.get(self._catalog.class_name(name), NONE)

    def names(self, codes: Ints) -> list[str | None]:
        return np.array([*self.classes, None], dtype=object)[codes].tolist()

    def encode(self, column: pd.Series) -> Ints:
        codes = np.array([self.code(name) for name in column.cat.categories], dtype=np.int32)
        return codes[column.cat.codes.to_numpy()]

    @cached_property
    def given(self) -> Ints:
        """The labels as they were imported."""
        return np.concatenate([self.encode(batch) for batch in self._batches("label")])

    def relabelled(self, corrections: dict[str, str | None]) -> Ints:
        if not corrections:
            return self.given
        labels = self.given.copy()
        labels[self.rows(list(corrections))] = [self.code(name) for name in corrections.values()]
        return labels

    def part_rows(self, snapshot: str) -> Ints:
        return self.memo(snapshot, lambda: self._snapshots.table(snapshot, ["row"])["row"].to_numpy())

    def predictions(self, run: Run) -> Predictions:
        def read() -> Predictions:
            found = Predictions(np.full(self.size, NONE, np.int32), np.full(self.size, np.nan, np.float32))
            for part in run.parts:
                table, rows = (
                    self._snapshots.table(part.snapshot, ["prediction", "confidence"]),
                    self.part_rows,
                )
                found.classes[rows(part.snapshot)] = self.encode(table["prediction"])
                found.confidence[rows(part.snapshot)] = table["confidence"].to_numpy()
            return found

        return self.memo(("predictions", run.id), read)

    def probabilities(self, run: Run, rows: Ints) -> Floats:
        """A column for each of `classes`; NaN in the rows for which the run has no probabilities."""
        result = np.full((len(rows), len(self.classes)), np.nan, np.float32)
        for part in run.parts:
            if part.probabilities is None:
                continue
            position = self._positions(part.snapshot)[rows]
            stored = self._snapshots.matrix(part.probabilities)[position[position >= 0]]
            codes = np.array([self.code(name) for name in part.probability_classes])
            if not np.array_equal(codes, np.arange(len(self.classes))):
                summed = np.zeros((len(self.classes), len(stored)), np.float32)
                for code, column in zip(codes, np.ascontiguousarray(stored.T), strict=True):
                    summed[code] += column
                stored = summed.T
            result[position >= 0] = stored
        return result

    def _positions(self, snapshot: str) -> Ints:
        """Where each example stands in a snapshot that has a `row` column, or -1."""

        def invert() -> Ints:
            positions, rows = np.full(self.size, -1, np.int32), self.part_rows(snapshot)
            positions[rows] = np.arange(len(rows))
            return positions

        return self.memo(("positions", snapshot), invert)

    def metadata_names(self) -> list[str]:
        parts = [part for run in self._catalog.runs for part in run.parts]
        return list(dict.fromkeys(name for part in parts for name in part.metadata))

    def metadata(self, run: Run, name: str) -> pd.Series:
        """One of the user's other columns, from this run's file where it has it, else from another run's."""

        def read() -> pd.Series:
            owners = [run, *reversed(self._catalog.runs)]
            owner = next(r for r in owners if any(name in part.metadata for part in r.parts))
            pieces = [
                self._snapshots.table(part.snapshot, ["row", f"meta:{name}"]).set_index("row").iloc[:, 0]
                for part in owner.parts
                if name in part.metadata
            ]
            column = pd.concat(pieces).reindex(pd.RangeIndex(self.size)).rename(name)
            return column if pd.api.types.is_numeric_dtype(column) else column.astype("category")

        return self.memo(("metadata", run.id, name), read)

    @property
    def has_pictures(self) -> bool:
        return bool(self._catalog.pictures)

    def picture_files(self, rows: Ints) -> list[str | None]:
        """Where each picture was last found, or the path to try for one that was not. None: it has none."""
        files: list[str | None] = [None] * len(rows)
        for layer in self._catalog.pictures:
            roots = [Path(layer["root"]), self._snapshots.folder.parent / layer["from_project"]]
            # A project moved along with its pictures finds them at the same place relative to itself.
            root = next((root for root in roots if (root / layer["witness"]).exists()), roots[0])
            position = self._positions(layer["snapshot"])[rows]
            names = self._picture_names(layer["snapshot"]).array.take(position[position >= 0]).tolist()
            for index, name in zip(np.flatnonzero(position >= 0).tolist(), names, strict=True):
                files[index] = name if name.startswith("/") or name[1:3] == ":/" else f"{root}/{name}"
        return files

    def _picture_names(self, snapshot: str) -> pd.Series:
        return self.memo(("files", snapshot), lambda: self._snapshots.table(snapshot, ["file"])["file"])


def _natural(name: str) -> tuple[int, int, str]:
    return (0, int(name), name) if name.isdecimal() and len(name) < 20 else (1, 0, name)
