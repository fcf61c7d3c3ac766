"""The imported examples and predictions as arrays. A row number names an example for good."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from mlstrat.arrays import Bools, Floats, Ints
from mlstrat.errors import MlstratError
from mlstrat.store import events
from mlstrat.store.catalog import Catalog, Run
from mlstrat.store.events import ClassId, Label
from mlstrat.store.snapshots import Snapshots

T = TypeVar("T")

NONE = -1
"""In an array of class codes: no prediction, or a label excluded by a correction."""

EVENTS = (
    events.ExamplesAdded,
    events.InputsReplaced,
    events.PicturesLocated,
    events.RunAdded,
    events.PredictionsAdded,
    events.RunRenamed,
    events.RunRemoved,
    events.ClassRenamed,
    events.ClassesMerged,
)
"""After one of these, a `Dataset` is out of date."""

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


class Column(NamedTuple):
    """One of the users' other columns, and the run whose file has it."""

    name: str
    run: Run


class Dataset:
    """Read lazily, and kept until an import or a class rename changes it."""

    def __init__(self, catalog: Catalog, snapshots: Snapshots) -> None:
        self._catalog = catalog
        self._snapshots = snapshots
        self._memo: dict[Hashable, Any] = {}
        self.size: int = sum(batch.count for batch in catalog.examples)
        self.class_ids = catalog.classes.live()
        self.classes = [catalog.classes.name(id) for id in self.class_ids]
        """Arrays hold a class as its *code*: its position in this list, which a rename can change."""
        positions = {id: code for code, id in enumerate(self.class_ids)}
        codes = [positions[catalog.classes.survivor(id)] for id in range(len(catalog.classes))]
        self._code_of_id = np.array([*codes, NONE], np.int32)

    def memo(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Keep something derived from this data for as long as the data stands."""
        if key not in self._memo:
            self._memo[key] = compute()
        return self._memo[key]

    def _batches(self, name: str) -> list[pd.Series]:
        read = [self._snapshots.table(batch.snapshot, [name])[name] for batch in self._catalog.examples]
        return read or [pd.Series([], dtype=_EMPTY[name])]

    def column(self, name: str) -> pd.Series:
        """`id`, `image` (the user's own path) or `text`."""

        def read() -> pd.Series:
            column = pd.concat(self._batches(name), ignore_index=True)
            for _, replaced in self._replacements if name != "id" else ():
                column.iloc[replaced["row"].to_numpy()] = replaced[name].array
            return column

        return self.memo(name, read)

    @cached_property
    def _replacements(self) -> list[tuple[int, pd.DataFrame]]:
        return [(seq, self._snapshots.table(event.snapshot)) for seq, event in self._catalog.replacements]

    def same_input_since(self, rows: Ints, shown: Ints | int) -> Bools:
        """Whether each example has the input that it had at that log position."""
        then, now = np.zeros((2, len(rows)), np.uint64)  # fingerprints, where an input was ever replaced
        for seq, replaced in self._replacements:
            replaced = replaced[replaced["before"] != replaced["after"]]
            position = pd.Index(replaced["row"]).get_indexer(rows)
            hit = position >= 0
            before, after = (replaced[name].to_numpy()[position[hit]] for name in ("before", "after"))
            seen = np.broadcast_to(shown, len(rows))[hit] >= seq
            is_first = now[hit] == 0
            then[hit] = np.where(seen, after, np.where(is_first, before, then[hit]))
            now[hit] = after
        return then == now

    def located_since(self, rows: Ints, shown: Ints) -> Bools:
        """Whether each example's picture was found after that log position."""
        found = np.zeros(len(rows), bool)
        for seq, layer in self._catalog.pictures:
            if (later := shown < seq).any():
                found |= later & (self._positions(layer.snapshot)[rows] >= 0)
        return found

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
        """A class's code, under any name that it has had."""
        return self.code_of(None if name is None else self._catalog.classes.find(name))

    def code_of(self, label: Label) -> int:
        return NONE if label is None else int(self._code_of_id[label])

    def codes(self, ids: Ints | Sequence[ClassId]) -> Ints:
        """The codes of class ids. NONE stays NONE."""
        return self._code_of_id[np.asarray(ids, int)]

    def labels_of(self, codes: Ints) -> list[Label]:
        """Class codes as events store them."""
        return np.array([*self.class_ids, None], dtype=object)[codes].tolist()

    def label_named(self, name: str | None) -> Label:
        """A class's id, under any name that it has had. None, which excludes an example, stays None."""
        label = None if name is None else self._catalog.classes.find(name)
        if label is None and name is not None:
            raise MlstratError(f'"{name}" is not a class.')
        return label

    def name_of(self, label: Label) -> str | None:
        return None if label is None else self._catalog.classes.name(label)

    def names(self, codes: Ints) -> list[str | None]:
        return np.array([*self.classes, None], dtype=object)[codes].tolist()

    def _encode(self, column: pd.Series, classes: dict[str, ClassId]) -> Ints:
        return self.codes([classes[name] for name in column.cat.categories])[column.cat.codes.to_numpy()]

    @cached_property
    def given(self) -> Ints:
        """The labels as they were imported."""
        batches = zip(self._batches("label"), self._catalog.examples, strict=False)
        return np.concatenate(
            [np.zeros(0, np.int32), *(self._encode(b, added.classes) for b, added in batches)]
        )

    def relabelled(self, corrections: dict[str, Label]) -> Ints:
        if not corrections:
            return self.given
        labels = self.given.copy()
        ids = [NONE if label is None else label for label in corrections.values()]
        labels[self.rows(list(corrections))] = self.codes(ids)
        return labels

    def part_rows(self, snapshot: str) -> Ints:
        return self.memo(snapshot, lambda: self._snapshots.table(snapshot, ["row"])["row"].to_numpy())

    def predictions(self, run: Run) -> Predictions:
        def read() -> Predictions:
            found = Predictions(np.full(self.size, NONE, np.int32), np.full(self.size, np.nan, np.float32))
            for part in run.parts:
                table = self._snapshots.table(part.snapshot, ["prediction", "confidence"])
                rows = self.part_rows(part.snapshot)
                found.classes[rows] = self._encode(table["prediction"], part.classes)
                found.confidence[rows] = table["confidence"].to_numpy()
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
            codes = self.codes(part.probability_classes)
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

    def columns(self, run: Run) -> dict[str, Column]:
        """The other columns to show with a run, by title. One from another run's file says so in its title."""
        found = {name: Column(name, run) for name in run.columns}
        for other in reversed(self._catalog.runs):
            known = {column.name for column in found.values()}
            found |= {
                f"{name} (from {other.name})": Column(name, other)
                for name in other.columns
                if name not in known
            }
        return found

    def column_named(self, run: Run, name: str) -> Column | None:
        """The column with this title or, failing that, with this name in its file."""
        columns = self.columns(run)
        return columns.get(name) or next((column for column in columns.values() if column.name == name), None)

    def metadata(self, wanted: Column) -> pd.Series:
        name, owner = wanted

        def read() -> pd.Series:
            pieces = [
                self._snapshots.table(part.snapshot, ["row", f"meta:{name}"]).set_index("row").iloc[:, 0]
                for part in owner.parts
                if name in part.metadata
            ]
            column = pd.concat(pieces).reindex(pd.RangeIndex(self.size)).rename(name)
            return column if pd.api.types.is_numeric_dtype(column) else column.astype("category")

        return self.memo(("metadata", owner.id, name), read)

    @property
    def has_pictures(self) -> bool:
        return bool(self._catalog.pictures)

    def picture_files(self, rows: Ints) -> list[str | None]:
        """Where each picture was last found, or the path to try for one that was not. None: it has none."""
        files: list[str | None] = [None] * len(rows)
        for _, layer in self._catalog.pictures:
            roots = [Path(layer.root), self._snapshots.folder.parent / layer.from_project]
            # A project moved along with its pictures finds them at the same place relative to itself.
            root = next((root for root in roots if (root / layer.probe_file).exists()), roots[0])
            position = self._positions(layer.snapshot)[rows]
            names = self._picture_names(layer.snapshot).array.take(position[position >= 0]).tolist()
            for index, name in zip(np.flatnonzero(position >= 0).tolist(), names, strict=True):
                files[index] = name if name.startswith("/") or name[1:3] == ":/" else f"{root}/{name}"
        return files

    def _picture_names(self, snapshot: str) -> pd.Series:
        return self.memo(("files", snapshot), lambda: self._snapshots.table(snapshot, ["file"])["file"])
