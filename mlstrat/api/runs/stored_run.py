"""A run's outputs as the project keeps them: writing a file's, and telling whether a file has the same."""

from hashlib import blake2b
from typing import NamedTuple

import numpy as np
import pandas as pd

from mlstrat.api.labels.values import add_values
from mlstrat.api.runs.join import Join, class_names, codes_in_project
from mlstrat.arrays import Floats, Ints
from mlstrat.inputs.predictions.file import PredictionFile
from mlstrat.inputs.spellings import renamed
from mlstrat.inputs.tables.table import as_text
from mlstrat.media.fields import OUTPUT
from mlstrat.store import events
from mlstrat.store.catalog import Run
from mlstrat.store.dataset import NONE, Column, Dataset
from mlstrat.store.state import State
from mlstrat.store.store import Action, Store
from mlstrat.tasks import task_named


class Encoded(NamedTuple):
    """A file's labels and outputs as snapshots hold them: classes by their spellings, and values by their ids."""

    classes: dict[str, int]
    """The id of each spelling of a class."""
    labels: pd.Categorical | Ints
    outputs: pd.Categorical | Ints
    scored: list[int]
    """The id for each column of the probabilities."""

    def label_ids(self, positions: Ints) -> list[int]:
        return [self.classes[label] if self.classes else int(label) for label in self.labels[positions]]


def encode(store: Store, action: Action, file: PredictionFile, joined: Join) -> Encoded:
    if task_named(file.task).editor is None:
        names = sorted({joined.classes.get(name, name) for name in class_names(file)})
        classes = action.state.catalog.classes.ids_for(names)
        scored = [classes[joined.classes.get(name, name)] for name in file.probability_classes]
        outputs = (
            file.outputs if task_named(file.task).labels_by_run else renamed(file.outputs, joined.classes)
        )
        return Encoded(classes, renamed(file.labels, joined.classes), outputs, scored)
    parts = [
        pd.Series(each, dtype="str")
        for each in (file.labels.categories, file.outputs.categories, file.probability_classes)
    ]
    positions, distinct = pd.factorize(pd.concat(parts))
    ids = add_values(store, action, distinct.array)[positions]
    of_labels, of_outputs, of_scores = np.split(ids, np.cumsum([len(parts[0]), len(parts[1])]))
    return Encoded({}, of_labels[file.labels.codes], of_outputs[file.outputs.codes], of_scores.tolist())


def write_predictions(
    store: Store,
    run: str,
    file: PredictionFile,
    rows: Ints,
    splits: pd.Series,
    encoded: Encoded,
) -> events.PredictionsAdded:
    frame = pd.DataFrame({"row": rows.astype(np.int32), "confidence": file.confidence})
    fields = {}
    if task_named(file.task).labels_by_run:
        fields = {
            **file.run_fields,
            OUTPUT: pd.Series(file.outputs.categories.take(file.outputs.codes), dtype="str"),
        }
        frame = frame.assign(prediction=_fingerprints(file.outputs), label=file.labels)
        frame = frame.assign(**{f"field:{name}": cells for name, cells in fields.items()})
    else:
        frame["prediction"] = encoded.outputs
    return events.PredictionsAdded(
        run=run,
        snapshot=store.snapshots.write_table(pd.concat([frame, file.metadata.add_prefix("meta:")], axis=1)),
        classes=encoded.classes,
        split_sizes={str(split): int(size) for split, size in splits.items()},
        errors_only=file.errors_only,
        metadata=list(file.metadata.columns),
        probabilities=None
        if file.probabilities is None
        else store.snapshots.write_matrix(file.probabilities),
        probability_classes=encoded.scored,
        source=str(file.table.path) if file.table.path else None,
        fields=list(fields),
        grader=file.grader,
    )


def _fingerprints(outputs: pd.Categorical) -> Ints:
    """A number of 63 bits for each text. Projects keep these, so the way of making them is part of the format."""
    digests = b"".join(blake2b(text.encode(), digest_size=8).digest() for text in outputs.categories.tolist())
    return (np.frombuffer(digests, "<u8") >> 1).astype(np.int64)[outputs.codes]


def is_same_run(state: State, run: Run, file: PredictionFile, joined: Join) -> bool:
    dataset = state.dataset
    sizes = [sum(part.split_sizes.values()) for part in run.parts]
    if (joined.rows < 0).any() or len(joined.rows) not in (*sizes, sum(sizes)):
        return False
    stored = dataset.predictions(run.id)
    proposals = state.corrections.proposals
    return (
        _same_outputs(dataset, run, file, joined)
        and np.array_equal(stored.confidence[joined.rows], file.confidence, equal_nan=True)
        and _same_extras(dataset, run, file, joined)
        and all(example in proposals for example in dataset.ids(joined.rows[joined.relabelled]))
    )


def _same_outputs(dataset: Dataset, run: Run, file: PredictionFile, joined: Join) -> bool:
    def codes(column: pd.Categorical) -> Ints:
        return np.append(codes_in_project(dataset, column.categories, joined.classes), NONE)[column.codes]

    outputs = dataset.predictions(run.id).outputs[joined.rows]
    if not dataset.labels_by_run:
        return np.array_equal(outputs, codes(file.outputs))
    return (
        np.array_equal(outputs, _fingerprints(file.outputs))
        and np.array_equal(dataset.grades(run.id)[joined.rows], codes(file.labels))
        and all(
            (dataset.run_field(run.id, name).array.take(joined.rows) == cells.array).all()
            for name, cells in file.run_fields.items()
        )
    )


def _same_extras(dataset: Dataset, run: Run, file: PredictionFile, joined: Join) -> bool:
    """Whether the run already has the file's probabilities and metadata."""
    if not set(file.metadata) <= set(run.columns):
        return False
    for name, values in file.metadata.items():
        if not as_text(
            dataset.metadata(Column(name, run.id)).iloc[joined.rows].reset_index(drop=True)
        ).equals(as_text(values)):
            return False
    if file.probabilities is None:
        return True
    if dataset.sources.values:
        return any(_has_matrix(dataset, part, file.probabilities, joined.rows) for part in run.parts)
    codes = codes_in_project(dataset, file.probability_classes, joined.classes)
    apart = (codes >= 0) & (np.bincount(codes + 1)[codes + 1] == 1)  # merged classes have their sum stored
    stored = dataset.probabilities(run.id, joined.rows)[:, codes[apart]]
    return bool((codes >= 0).all()) and np.array_equal(stored, file.probabilities[:, apart], equal_nan=True)


def _has_matrix(dataset: Dataset, part: events.PredictionsAdded, scores: Floats, rows: Ints) -> bool:
    positions = pd.Index(dataset.part_rows(part.snapshot)).get_indexer(rows)
    if part.probabilities is None or (positions < 0).any():
        return False
    return np.array_equal(dataset.snapshots.matrix(part.probabilities)[positions], scores, equal_nan=True)
