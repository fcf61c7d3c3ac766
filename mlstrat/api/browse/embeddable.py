"""What `embed` gives a model for each example: its picture, or in a project without pictures its texts."""

import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mlstrat.api.browse.vectors import Pieces, fingerprint, other_digest, outdated
from mlstrat.arrays import Bools, Floats, Ints
from mlstrat.media import blobs
from mlstrat.media.chats import in_words
from mlstrat.media.fields import PICTURE_FIELD, REFERENCE
from mlstrat.media.pretrained import Medium
from mlstrat.media.sentences import TextEmbedder
from mlstrat.media.stamps import ABSENT
from mlstrat.media.vision import Embedder
from mlstrat.store.dataset import Dataset


class Batch(NamedTuple):
    rows: Ints
    vectors: Floats
    fingerprints: Ints


def medium_of(dataset: Dataset) -> Medium | None:
    """Pictures come before texts, even those that are named but were not found. Clips are not embedded."""
    if dataset.has_pictures:
        return "picture"
    inputs = dataset.filled_inputs().keys()
    if PICTURE_FIELD in inputs and not dataset.has_files:
        return "picture"
    return "text" if inputs - {REFERENCE, PICTURE_FIELD} else None


class Pictures:
    def __init__(self, dataset: Dataset, model: str) -> None:
        self._dataset, self._embedder = dataset, Embedder(model)
        self._files = [file or "" for file in dataset.picture_files(np.arange(dataset.size))]
        self.present: Bools = np.array([bool(file) for file in self._files])

    def changed(self, pieces: Pieces) -> Bools:
        """The examples whose embedding is of something else than they have now."""
        return outdated(self._dataset, pieces, np.arange(self._dataset.size))

    def batches(self, rows: Ints) -> Iterator[Batch]:
        files = [self._files[row] for row in rows]
        stamps = [blobs.stamp(file) for file in files]
        for positions, vectors in self._embedder.batches(files):
            fingerprints = [fingerprint(files[position], stamps[position]) for position in positions]
            yield Batch(rows[positions], vectors, np.array(fingerprints, np.int64))


class Texts:
    def __init__(self, dataset: Dataset, model: str) -> None:
        self._dataset, self._embedder = dataset, TextEmbedder(model)
        fields = [
            cells.tolist()
            for name, cells in dataset.filled_inputs().items()
            if name not in (REFERENCE, PICTURE_FIELD)
        ]
        self._texts = [_as_one_text(cells) for cells in zip(*fields, strict=True)]
        self._digests = np.array([zlib.crc32(text.encode()) for text in self._texts], np.int64)
        self.present: Bools = np.array([bool(text) for text in self._texts])

    def changed(self, pieces: Pieces) -> Bools:
        """The examples whose embedding is of another text, as when a later import gave them a context."""
        return other_digest(self._dataset, pieces, self._digests)

    def batches(self, rows: Ints) -> Iterator[Batch]:
        for positions, vectors in self._embedder.batches([self._texts[row] for row in rows]):
            digests = self._digests[rows[positions]]
            yield Batch(rows[positions], vectors, np.column_stack([np.full_like(digests, ABSENT), digests]))


def _as_one_text(cells: tuple[str, ...]) -> str:
    """Shortest first: a model reads only so far, and a long context must not push out the question.

    >>> _as_one_text(("The shop opens at nine.", "", "When?"))
    'When?\\nThe shop opens at nine.'
    """
    texts = [in_words(cell).strip() for cell in cells]
    return "\n".join(sorted(filter(None, texts), key=len))
