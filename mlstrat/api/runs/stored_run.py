"""A run's outputs as the project keeps them: writing a file's, and telling whether a file has the same."""

from hashlib import blake2b

import numpy as np
import pandas as pd

from mlstrat.api.runs.join import Join
from mlstrat.arrays import Ints
from mlstrat.inputs.predictions.file import PredictionFile
from mlstrat.inputs.spellings import renamed
from mlstrat.inputs.tables.table import as_text
from mlstrat.media.fields import OUTPUT
from mlstrat.store import events
from mlstrat.store.catalog import Run
from mlstrat.store.dataset import NONE, Column, Dataset
from mlstrat.store.state import State
from mlstrat.store.store import Store
from mlstrat.tasks import task_named


def write_predictions(
    store: Store,
    run: str,
    file: PredictionFile,
    joined: Join,
    rows: Ints,
    splits: pd.Series,
    classes: dict[str, int],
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
        frame["prediction"] = renamed(file.outputs, joined.classes)
    return events.PredictionsAdded(
        run=run,
        snapshot=store.snapshots.write_table(pd.concat([frame, file.metadata.add_prefix("meta:")], axis=1)),
        classes=classes,
        split_sizes={str(split): int(size) for split, size in splits.items()},
        errors_only=bool(file.wrong.all()),
        metadata=list(file.metadata.columns),
        probabilities=None
        if file.probabilities is None
        else store.snapshots.write_matrix(file.probabilities),
        probability_classes=[classes[joined.classes.get(name, name)] for name in file.probability_classes],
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
        known = [dataset.code(joined.classes.get(name, name)) for name in column.categories]
        return np.array([*known, NONE])[column.codes]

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
    codes = np.array([dataset.code(joined.classes.get(name, name)) for name in file.probability_classes])
    apart = (codes >= 0) & (np.bincount(codes + 1)[codes + 1] == 1)  # merged classes have their sum stored
    stored = dataset.probabilities(run.id, joined.rows)[:, codes[apart]]
    return bool((codes >= 0).all()) and np.array_equal(stored, file.probabilities[:, apart], equal_nan=True)
