"""What examples look like, as numbers: embeddings where the project has them, else what is at hand."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd

from mlstrat.analysis.assisted import assisted_share
from mlstrat.analysis.features import MEASURED_SIDE, MEASURES, picture_measures, standardized
from mlstrat.analysis.intervals import Estimate
from mlstrat.analysis.sample import Marks
from mlstrat.api.view import View, column_levels
from mlstrat.arrays import Bools, Floats, Ints
from mlstrat.errors import MlstratError
from mlstrat.inputs import pictures
from mlstrat.progress import track
from mlstrat.store.events import EmbeddingsAdded
from mlstrat.store.state import State

MOST_MEASURED = 3000
"""Pictures decoded for one request, where there are no embeddings."""
_MOST_ASSISTED = 20_000
_COMMONEST = 20


def embedding_parts(state: State) -> list[tuple[EmbeddingsAdded, Ints, Bools]]:
    """The stored pieces of the newest kind of embedding, since those of different models cannot be mixed.

    Each comes with its rows, and with which of them still have the input that was embedded.
    """
    parts, dataset, found = state.catalog.embeddings, state.dataset, []
    for seq, part in parts:
        if (part.model, part.width) == (parts[-1].event.model, parts[-1].event.width):
            rows = dataset.part_rows(part.snapshot)
            found.append((part, rows, dataset.same_input_since(rows, seq)))
    return found


def embedded(state: State) -> Bools:
    found = np.zeros(state.dataset.size, bool)
    for _, rows, fresh in embedding_parts(state):
        found[rows[fresh]] = True
    return found


def embeddings(state: State, rows: Ints) -> Floats:
    """Those of these rows. One that has none gets the others' mean."""
    result = np.empty((len(rows), state.catalog.embeddings[-1].event.width), np.float32)
    place, filled = np.full(state.dataset.size, -1), np.zeros(len(rows), bool)
    place[rows] = np.arange(len(rows))
    for part, part_rows, fresh in embedding_parts(state):
        places = np.where(fresh, place[part_rows], -1)
        result[places[places >= 0]] = state.snapshots.matrix(part.matrix)[places >= 0]
        filled[places[places >= 0]] = True
    if not filled.all():
        result[~filled] = result[filled].mean(axis=0) if filled.any() else 0
    return result


def _measure(file: str | None) -> Floats:
    try:
        return picture_measures(pictures.load(file or "", MEASURED_SIDE), os.path.getsize(file or ""))
    except (MlstratError, OSError):
        return np.full(MEASURES, np.nan, np.float32)


def measures(state: State, rows: Ints) -> Floats:
    known: dict[int, Floats] = state.dataset.memo("picture measures", dict)
    new = np.array([row for row in rows.tolist() if row not in known], int)
    with ThreadPoolExecutor(2) as pool:
        jobs = [pool.submit(_measure, file) for file in state.dataset.picture_files(new)]
        known.update(
            zip(new.tolist(), (job.result() for job in track(jobs, "Measuring pictures")), strict=True)
        )
    return standardized(np.array([known[row] for row in rows.tolist()]).reshape(-1, MEASURES))


def facts(view: View, rows: Ints) -> Floats:
    """Labels, probabilities and metadata, as numbers."""
    dataset = view.state.dataset

    def indicators(codes: Ints) -> Floats:
        return codes[:, None] == pd.Series(codes).value_counts().index.to_numpy()[:_COMMONEST]

    probabilities = dataset.probabilities(view.run, rows)
    columns = [view.predictions.confidence[rows], probabilities[np.arange(len(rows)), view.labels[rows]]]
    columns += [indicators(view.labels[rows]), indicators(view.predictions.classes[rows])]
    for name, column in list(dataset.columns(view.run).items())[:_COMMONEST]:
        values = dataset.metadata(column)
        columns.append(
            values.to_numpy(float)[rows]
            if values.dtype.kind in "fiub"
            else indicators(column_levels(view, name).codes[rows])
        )
    return standardized(np.column_stack(columns).astype(np.float32))


def assisted_estimates(view: View, marked: dict[str, Marks]) -> dict[str, tuple[Estimate, float]]:
    if not any(marks.is_sample and marks.length < len(marks.yes) for marks in marked.values()):
        return {}
    state = view.state
    has_embeddings = bool(state.catalog.embeddings)
    rows = view.errors[: _MOST_ASSISTED if has_embeddings else MOST_MEASURED]
    sets = [facts(view, rows), embeddings(state, rows) if has_embeddings else measures(state, rows)]
    return {name: found for name, marks in marked.items() if (found := assisted_share(marks, sets))}
