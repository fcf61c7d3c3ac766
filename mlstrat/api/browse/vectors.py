"""The stored embeddings, and which of them still describe their examples.

Embeddings are stored in pieces: a matrix, and a table with the `row` of each of its lines. The table may also have
`replaces`, which is true if the earlier pieces of that model no longer count, and the `stamp` and `digest` that each
picture's file had when it was embedded. A text has only a digest.
"""

import numpy as np
import pandas as pd

from mlstrat.api.browse.per_picture import per_picture
from mlstrat.arrays import Bools, Floats, Ints
from mlstrat.caching import cached
from mlstrat.media import blobs
from mlstrat.media.stamps import ABSENT
from mlstrat.store.catalog import Logged
from mlstrat.store.dataset import Dataset
from mlstrat.store.events import EmbeddingsAdded
from mlstrat.store.snapshots import Snapshots
from mlstrat.store.state import State

IMPORTED = "imported"
"""The model of embeddings that a user brings."""
_SAMPLE = 101
_COPYING_SLACK = 2 * 10**9
"""Nanoseconds."""

Pieces = tuple[Logged[EmbeddingsAdded], ...]


def new_piece(
    snapshots: Snapshots,
    rows: Ints,
    vectors: Floats,
    model: str,
    *,
    replaces: bool = False,
    fingerprints: Ints | None = None,
) -> EmbeddingsAdded:
    """Write a piece's snapshots, and give the event to add."""
    table = pd.DataFrame({"row": rows.astype(np.int32), "replaces": replaces})
    if fingerprints is not None:
        table["stamp"], table["digest"] = fingerprints.T
    return EmbeddingsAdded(
        snapshots.write_table(table), snapshots.write_matrix(vectors), model, vectors.shape[1]
    )


def fingerprint(file: str, stamp: int) -> tuple[int, int]:
    """From the stamp that the file had before it was embedded. One that changed meanwhile will match no digest."""
    digest = blobs.digest(file)
    return stamp, digest if blobs.stamp(file) == stamp else ABSENT


@cached(most=4096)
def _table(dataset: Dataset, part: EmbeddingsAdded) -> pd.DataFrame:
    return dataset.snapshots.table(part.snapshot)


@cached(most=4096)
def _maybe_random(dataset: Dataset, part: EmbeddingsAdded) -> bool:
    """Whether an earlier version stored it from a ViT's pooler, whose weights are random in most checkpoints.

    That layer ends in tanh. The values of other layers go beyond 1 or have one sign, and many users scale theirs to
    length 1.
    """
    if part.model == IMPORTED or "replaces" in _table(dataset, part):
        return False
    vectors = dataset.snapshots.matrix(part.matrix)[:_SAMPLE]
    unit_length = np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=0.002)
    return not unit_length and bool(np.abs(vectors).max() <= 1 and vectors.min() < 0)


def _newest(state: State) -> list[Logged[EmbeddingsAdded]]:
    """The pieces of the newest kind of embedding, since those of different models cannot be mixed."""
    stored, found = state.catalog.embeddings, []
    for piece in reversed(stored):
        if (piece.event.model, piece.event.width) == (stored[-1].event.model, stored[-1].event.width):
            found.append(piece)
            table = _table(state.dataset, piece.event)
            if "replaces" in table and table["replaces"].any():
                break
    return found[::-1]


def embedding_pieces(state: State) -> Pieces:
    """Those that are in use."""
    return tuple(piece for piece in _newest(state) if not _maybe_random(state.dataset, piece.event))


def set_aside(state: State) -> str | None:
    """The model's name, if its embeddings are not used because they may come from random weights."""
    newest = _newest(state)
    return newest[-1].event.model if newest and not embedding_pieces(state) else None


@cached(most=2)
def _places(dataset: Dataset, pieces: Pieces) -> tuple[Ints, Ints]:
    """For each example, the piece with its latest embedding, or -1, and its line in that piece."""
    which, line = np.full((2, dataset.size), -1, np.int32)
    for number, (seq, part) in enumerate(pieces):
        rows = _table(dataset, part)["row"].to_numpy()
        lines = np.flatnonzero(dataset.same_input_since(rows, seq))
        which[rows[lines]], line[rows[lines]] = number, lines
    return which, line


def stored(dataset: Dataset, pieces: Pieces) -> Bools:
    """The examples that have an embedding, as far as the project knows without a look at the files."""
    return _places(dataset, pieces)[0] >= 0


def outdated(dataset: Dataset, pieces: Pieces, rows: Ints) -> Bools:
    """Which of these rows have an embedding of another picture than their file holds now. A lost file is no change."""
    found = np.zeros(len(rows), bool)
    if not dataset.has_pictures:
        return found
    which, line = (each[rows] for each in _places(dataset, pieces))
    for number, (_, part) in enumerate(pieces):
        here, table = which == number, _table(dataset, part)
        if "stamp" in table:
            found[here] = _content_differs(dataset, rows[here], table.iloc[line[here]])
        elif here.any():
            found[here] = _written_since(dataset, rows[here], part)
    return found


def other_digest(dataset: Dataset, pieces: Pieces, digests: Ints) -> Bools:
    """Which examples have an embedding that was stored with another digest than these, which are one an example."""
    found = np.zeros(dataset.size, bool)
    which, line = _places(dataset, pieces)
    for number, (_, part) in enumerate(pieces):
        here, table = which == number, _table(dataset, part)
        if "digest" in table:
            found[here] = table["digest"].to_numpy()[line[here]] != digests[here]
    return found


def _content_differs(dataset: Dataset, rows: Ints, then: pd.DataFrame) -> Bools:
    """A new stamp may only mean that the file was copied, so those files are read."""
    stamps = np.array([blobs.stamp(file) for file in dataset.picture_files(rows)], np.int64)
    found = (stamps != then["stamp"].to_numpy()) & (stamps != ABSENT)
    digests = per_picture(dataset, rows[found], blobs.digest, "Checking pictures")
    found[found] = [bool(now) and now != old for now, old in zip(digests, then["digest"][found], strict=True)]
    return found


def _written_since(dataset: Dataset, rows: Ints, part: EmbeddingsAdded) -> Bools:
    """For embeddings that were stored without a look at the files, as a user's own are, there is only the time."""

    def times(rows: Ints) -> Ints:
        return np.array([blobs.last_change(file) for file in dataset.picture_files(rows)], np.int64)

    everything = _table(dataset, part)["row"].to_numpy()
    sample = times(everything[:: 1 + len(everything) // _SAMPLE])
    sample, since = sample[sample != ABSENT], _stored_at(dataset, part)
    if (sample > since).sum() > len(sample) / 2:  # they were copied as a whole, so count from the end of that
        early, late = np.quantile(sample, [0.1, 0.9], method="nearest").tolist()
        since = late + (late - early) + _COPYING_SLACK
    return times(rows) > since


@cached(most=4096)
def _stored_at(dataset: Dataset, part: EmbeddingsAdded) -> int:
    """By the clock that dates files. A backup keeps this time."""
    dataset.snapshots.matrix(part.matrix)  # says so if it is missing
    return (dataset.snapshots.folder / part.matrix).stat().st_mtime_ns


def current(dataset: Dataset, pieces: Pieces, rows: Ints) -> Bools:
    """Which of these rows have an embedding of the input that they have now."""
    return stored(dataset, pieces)[rows] & ~outdated(dataset, pieces, rows)


def embeddings(dataset: Dataset, pieces: Pieces, rows: Ints, usable: Bools | None = None) -> Floats:
    """Those of these rows. One that is not `usable`, which by default means current, gets the others' mean."""
    usable = current(dataset, pieces, rows) if usable is None else usable
    which, line = (each[rows] for each in _places(dataset, pieces))
    result = np.empty((len(rows), pieces[0].event.width), np.float32)
    for number, (_, part) in enumerate(pieces):
        if (here := which == number).any():
            result[here] = dataset.snapshots.matrix(part.matrix)[line[here]]
    if not usable.all():
        result[~usable] = result[usable].mean(axis=0) if usable.any() else 0
    return result
