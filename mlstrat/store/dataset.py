"""The imported examples and predictions as arrays. A row number names an example for good."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from mlstrat.arrays import Bools, Floats, Ints
from mlstrat.caching import cached
from mlstrat.errors import MlstratError
from mlstrat.media import blobs
from mlstrat.media.fields import OUTPUT, PICTURE_FIELD, FileKind
from mlstrat.store import events
from mlstrat.store.catalog import Catalog, Logged
from mlstrat.store.classes import Classes
from mlstrat.store.events import ClassId, Label
from mlstrat.store.snapshots import Snapshots
from mlstrat.store.vocabulary import NONE as NONE
from mlstrat.store.vocabulary import ClassVocabulary, ValueVocabulary


@dataclass(frozen=True)
class Sources:
    """All that a `Dataset` is made from. One is kept, with its caches, for as long as these stay equal."""

    examples: list[events.ExamplesAdded]
    replacements: list[Logged[events.InputsReplaced]]
    pictures: list[Logged[events.PicturesLocated]]
    predictions: dict[str, list[events.PredictionsAdded]]
    """By run id."""
    classes: Classes
    values: list[events.ValuesAdded]

    @classmethod
    def of(cls, catalog: Catalog) -> "Sources":
        predictions = {run.id: run.parts for run in catalog.all_runs.values()}
        return cls(
            catalog.examples,
            catalog.replacements,
            catalog.pictures,
            predictions,
            catalog.classes,
            catalog.values,
        )


class Predictions(NamedTuple):
    """A run, with an entry for every example of the project."""

    outputs: Ints
    """Class codes; or, where labels belong to runs, fingerprints of the texts."""
    confidence: Floats


class Column(NamedTuple):
    """One of the users' other columns, and the id of the run whose file has it."""

    name: str
    run: str


class Dataset:
    """Read lazily. It never changes, so whatever is computed from it can be `cached` on it."""

    def __init__(self, sources: Sources, snapshots: Snapshots) -> None:
        self.sources, self.snapshots = sources, snapshots
        self.size: int = sum(batch.count for batch in sources.examples)
        self.labels_by_run = any(batch.labels_by_run for batch in sources.examples)
        self.vocabulary = (
            ValueVocabulary(sources.values, snapshots) if sources.values else ClassVocabulary(sources.classes)
        )

    # Examples

    def _batches(self, name: str, dtype: str) -> list[pd.Series]:
        read = [self.snapshots.table(batch.snapshot, [name])[name] for batch in self.sources.examples]
        return read or [pd.Series([], dtype=dtype)]

    @cached_property
    def id_column(self) -> pd.Series:
        return pd.concat(self._batches("id", "str"), ignore_index=True)

    def ids(self, rows: Ints | Sequence[int]) -> list[str]:
        return self.id_column.array.take(np.asarray(rows, dtype=int)).tolist()

    @cached_property
    def _index(self) -> pd.Index:
        index = pd.Index(self.id_column.to_numpy(object), dtype=object)
        index.is_unique  # noqa: B018 - builds the hash table once, before threads share it
        return index

    def rows(self, ids: Sequence[str] | pd.Series) -> Ints:
        """The row of each id, or -1."""
        if not len(ids) or not self.size:
            return np.full(len(ids), -1)
        return self._index.get_indexer(pd.Index(np.asarray(ids, dtype=object), dtype=object))

    def among(self, ids: Sequence[str]) -> Bools:
        """Which examples have one of these ids."""
        found, rows = np.zeros(self.size, bool), self.rows(ids)
        found[rows[rows >= 0]] = True
        return found

    @cached_property
    def _shuffle(self) -> Ints:
        order = np.concatenate([batch.to_numpy() for batch in self._batches("order", "uint64")])
        return np.argsort(order).astype(np.int32)

    def shuffled(self, chosen: Bools) -> Ints:
        """The chosen rows in the project's one random order."""
        return self._shuffle[chosen[self._shuffle]]

    @cached_property
    def splits(self) -> pd.Categorical:
        return pd.api.types.union_categoricals([batch.array for batch in self._batches("split", "category")])

    def in_split(self, split: str) -> Bools:
        return np.ones(self.size, bool) if split == "all" else np.asarray(self.splits == split)

    # Inputs

    @cached_property
    def fields(self) -> dict[str, str]:
        """The kind of each input that any import has had."""
        added = [batch.fields for batch in self.sources.examples]
        added += [event.fields for _, event in self.sources.replacements]
        return {name: kind for fields in added for name, kind in fields.items()}

    @cached(most=16)
    def input(self, name: str) -> pd.Series:
        """An input's cells as the user gave them, with "" for an example that lacks it."""
        pieces = [
            self.snapshots.table(batch.snapshot, [name])[name]
            if name in batch.fields
            else pd.Series("", range(batch.count), dtype="str")
            for batch in self.sources.examples
        ]
        cells = pd.concat(pieces, ignore_index=True) if pieces else pd.Series([], dtype="str")
        for _, replaced in self._replacements:
            if name in replaced:
                cells.iloc[replaced["row"].to_numpy()] = replaced[name].array
        return cells

    def filled_inputs(self) -> dict[str, pd.Series]:
        """The inputs that some example has."""
        return {name: cells for name in self.fields if ((cells := self.input(name)) != "").any()}

    @cached_property
    def _replacements(self) -> list[tuple[int, pd.DataFrame]]:
        return [(seq, self.snapshots.table(event.snapshot)) for seq, event in self.sources.replacements]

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

    @property
    def file_kind(self) -> FileKind:
        """What `picture_files` lead to."""
        return self.sources.pictures[-1].event.medium if self.sources.pictures else "picture"

    @property
    def file_column(self) -> str:
        """What cards and exports call PICTURE_FIELD."""
        return "audio" if self.file_kind == "audio" else PICTURE_FIELD

    @property
    def has_files(self) -> bool:
        """Pictures or clips."""
        return bool(self.sources.pictures)

    @property
    def has_pictures(self) -> bool:
        return self.has_files and self.file_kind == "picture"

    @cached_property
    def stores(self) -> list[str]:
        """The hosts and buckets that pictures or clips are in. Reading them all then waits to be asked for."""
        covered, found = np.zeros(self.size, bool), set()
        layers = [layer for _, layer in self.sources.pictures]
        for layer in reversed(layers) if any(layer.stores for layer in layers) else ():
            rows = self.part_rows(layer.snapshot)
            if not covered[rows].all():
                found.update(layer.stores)
            covered[rows] = True
        return sorted(found)

    def picture_files(self, rows: Ints) -> list[str | None]:
        """For `blobs`: where each picture or clip was last found, or else the path to try. None: it has none."""
        files: list[str | None] = [None] * len(rows)
        for _, layer in self.sources.pictures:
            root = self._root(layer).as_posix()
            position = self._positions(layer.snapshot)[rows]
            names = self._picture_names(layer.snapshot).array.take(position[position >= 0]).tolist()
            for index, name in zip(np.flatnonzero(position >= 0).tolist(), names, strict=True):
                files[index] = blobs.join(root, name)
        return files

    def _root(self, layer: events.PicturesLocated) -> Path:
        if layer.pack:
            return self.snapshots.folder / layer.pack
        roots = [Path(layer.root), self.snapshots.folder.parent / layer.from_project]
        # A project moved along with its pictures finds them at the same place relative to itself.
        return next((root for root in roots if blobs.exists(blobs.join(root, layer.probe_file))), roots[0])

    @cached(most=64)
    def _picture_names(self, snapshot: str) -> pd.Series:
        return self.snapshots.table(snapshot, ["file"])["file"]

    def located_since(self, rows: Ints, shown: Ints) -> Bools:
        """Whether each example's picture was found after that log position."""
        found = np.zeros(len(rows), bool)
        for seq, layer in self.sources.pictures:
            if (later := shown < seq).any():
                found |= later & (self._positions(layer.snapshot)[rows] >= 0)
        return found

    # Labels

    @property
    def classes(self) -> Sequence[str]:
        """The distinct labels and outputs, in the order of their codes."""
        return self.vocabulary.texts

    @cached_property
    def class_ids(self) -> list[ClassId]:
        return self.vocabulary.ids(np.arange(len(self.classes))).tolist()

    def code(self, name: str | None) -> int:
        """A class's code, under any name that it has had."""
        return NONE if name is None else int(self.codes_named([name])[0])

    def codes_named(self, names: Sequence[str]) -> Ints:
        return self.vocabulary.codes(self.vocabulary.find(names))

    def code_of(self, label: Label) -> int:
        return NONE if label is None else int(self.vocabulary.codes(np.array(label)))

    def codes(self, ids: Ints | Sequence[ClassId]) -> Ints:
        """The codes of class ids. NONE stays NONE."""
        return self.vocabulary.codes(np.asarray(ids, int))

    def labels_of(self, codes: Ints) -> list[Label]:
        """Class codes as events store them."""
        return [None if id == NONE else id for id in self.vocabulary.ids(codes).tolist()]

    def label_named(self, name: str | None) -> Label:
        """A class's id, under any name that it has had. None, which excludes an example, stays None."""
        if name is not None and (code := self.code(name)) != NONE:
            return self.labels_of(np.array([code]))[0]
        if name is not None:
            raise MlstratError(f'"{name}" is not a class.')
        return None

    def name_of(self, label: Label) -> str | None:
        return None if label is None else self.classes[self.code_of(label)]

    def names(self, codes: Ints) -> list[str | None]:
        return self.vocabulary.names(codes)

    def _encode(self, column: pd.Series, classes: dict[str, ClassId]) -> Ints:
        if self.sources.values:
            return column.to_numpy(np.int32)
        column = column.astype("category")
        ids = [*(classes[name] for name in column.cat.categories), NONE]
        return self.codes(ids)[column.cat.codes.to_numpy()]

    @cached_property
    def given(self) -> Ints:
        """The examples' labels as they were imported. Ask `State.given`, which also knows a run's own."""
        batches = zip(self._batches("label", "category"), self.sources.examples, strict=False)
        return np.concatenate(
            [
                np.zeros(0, np.int32),
                *(self._encode(b, added.classes) for b, added in batches),
            ]
        )

    def relabelled(self, given: Ints, corrections: dict[str, Label]) -> Ints:
        return self._corrected(given, corrections) if corrections else given

    @cached(most=16)
    def _corrected(self, given: Ints, corrections: dict[str, Label]) -> Ints:
        labels = given.copy()
        ids = [NONE if label is None else label for label in corrections.values()]
        labels[self.rows(list(corrections))] = self.codes(ids)
        if self.labels_by_run:  # a correction was picked, so it must not add an output to a sample of grades
            labels[given == NONE] = NONE
        return labels

    # Runs, by their ids

    @cached(most=64)
    def part_rows(self, snapshot: str) -> Ints:
        return self.snapshots.table(snapshot, ["row"])["row"].to_numpy()

    @cached(most=64)
    def _positions(self, snapshot: str) -> Ints:
        """Where each example stands in a snapshot that has a `row` column, or -1."""
        positions, rows = np.full(self.size, -1, np.int32), self.part_rows(snapshot)
        positions[rows] = np.arange(len(rows))
        return positions

    @cached(most=32)
    def predictions(self, run: str) -> Predictions:
        outputs: Ints = np.full(self.size, NONE, "int64" if self.labels_by_run else "int32")
        found = Predictions(outputs, np.full(self.size, np.nan, np.float32))
        for part in self.sources.predictions[run]:
            table = self.snapshots.table(part.snapshot, ["prediction", "confidence"])
            rows = self.part_rows(part.snapshot)
            stored = table["prediction"]
            found.outputs[rows] = stored if self.labels_by_run else self._encode(stored, part.classes)
            found.confidence[rows] = table["confidence"].to_numpy()
        return found

    def output_texts(self, run: str, rows: Ints) -> list[str | None]:
        """None where the run has no output."""
        codes = self.predictions(run).outputs[rows]
        if not self.labels_by_run:
            return self.names(codes)
        texts = self.run_field(run, OUTPUT).array.take(rows).tolist()
        return [None if code == NONE else text for code, text in zip(codes.tolist(), texts, strict=True)]

    @cached(most=16)
    def run_field(self, run: str, name: str) -> pd.Series:
        """One of a run's texts, with "" for an example that lacks it."""
        parts, column = (
            [part for part in self.sources.predictions[run] if name in part.fields],
            f"field:{name}",
        )
        pieces = [
            self.snapshots.table(part.snapshot, ["row", column]).set_index("row")[column] for part in parts
        ]
        cells = pd.concat(pieces) if pieces else pd.Series([], dtype="str")
        return cells.reindex(pd.RangeIndex(self.size), fill_value="").rename(name)

    @cached(most=32)
    def grades(self, run: str) -> Ints:
        """The labels in a run's own files."""
        found = np.full(self.size, NONE, np.int32)
        for part in self.sources.predictions[run]:
            stored = self.snapshots.table(part.snapshot, ["label"])["label"]
            found[self.part_rows(part.snapshot)] = self._encode(stored, part.classes)
        return found

    @cached(most=32)
    def lacks_grade(self, run: str) -> Bools:
        """The outputs that came without a grade, and so wait for people to give one."""
        if not self.labels_by_run:
            return np.zeros(self.size, bool)
        return (self.predictions(run).outputs != NONE) & (self.grades(run) == NONE)

    def has_probabilities(self, run: str) -> bool:
        """For classes. Those for the labels of a set come from `label_scores`."""
        return not self.sources.values and any(part.probabilities for part in self.sources.predictions[run])

    def label_scores(self, run: str, row: int) -> dict[str, float]:
        """The model's score for each label of an example that can have several, if the run has such scores."""
        for part in self.sources.predictions[run]:
            if part.probabilities and (position := self._positions(part.snapshot)[row]) >= 0:
                scores = self.snapshots.matrix(part.probabilities)[np.array([position])][0].tolist()
                names = self.names(self.codes(part.probability_classes))
                return {
                    str(name): score for name, score in zip(names, scores, strict=True) if np.isfinite(score)
                }
        return {}

    def probabilities(self, run: str, rows: Ints) -> Floats:
        """A column for each of `classes`; NaN in the rows for which the run has no probabilities."""
        result = np.full((len(rows), len(self.classes)), np.nan, np.float32)
        for part in self.sources.predictions[run]:
            if part.probabilities is None:
                continue
            position = self._positions(part.snapshot)[rows]
            stored = self.snapshots.matrix(part.probabilities)[position[position >= 0]]
            codes = self.codes(part.probability_classes)
            if not np.array_equal(codes, np.arange(len(self.classes))):  # in another order, or merged since
                summed = np.zeros((len(self.classes), len(stored)), np.float32)
                for code, column in zip(codes, np.ascontiguousarray(stored.T), strict=True):
                    summed[code] += column
                stored = summed.T
            result[position >= 0] = stored
        return result

    @cached(most=1000)
    def metadata(self, column: Column) -> pd.Series:
        pieces = [
            self.snapshots.table(part.snapshot, ["row", f"meta:{column.name}"]).set_index("row").iloc[:, 0]
            for part in self.sources.predictions[column.run]
            if column.name in part.metadata
        ]
        cells = pd.concat(pieces).reindex(pd.RangeIndex(self.size)).rename(column.name)
        return cells if pd.api.types.is_numeric_dtype(cells) else cells.astype("category")
