"""Near-duplicates across splits, found by laying pictures over each other and by embeddings."""

from typing import NamedTuple

import numpy as np

from mlstrat import formatting
from mlstrat.analysis import duplicates
from mlstrat.analysis.overlay import SIDE, sketch
from mlstrat.api.browse.features import directions
from mlstrat.api.browse.per_picture import per_picture
from mlstrat.api.browse.vectors import Pieces, current
from mlstrat.arrays import Bools, Floats, Ints
from mlstrat.caching import cached
from mlstrat.errors import MlstratError
from mlstrat.media import blobs, pictures
from mlstrat.messages import DoFirst
from mlstrat.store.dataset import Dataset

MOST_OVERLAID = 20_000
"""The pictures that are decoded. Past it, embeddings choose which."""
_MOST_PAIRS = 5 * 10**9


class Duplicates(NamedTuple):
    pairs: Ints
    """A line for each: the row in the split, then the row in another. No row is in two pairs."""
    overlaid: int
    """How many examples had their pictures compared."""
    left_out: int
    """How many were compared in neither way."""
    shortlisted: bool
    """Whether embeddings chose the pictures to compare."""


class _Matched(NamedTuple):
    """Rows of the smaller side, with their neighbours among rows of the larger."""

    few: Ints
    many: Ints
    neighbours: duplicates.Neighbours

    def pairs(self, chosen: Bools) -> list[list[int]]:
        """Closest first."""
        order = np.argsort(self.neighbours.ratio, kind="stable")
        order = order[chosen[order]]
        return np.column_stack([self.few[order], self.many[self.neighbours.nearest[order, 0]]]).tolist()


def find_duplicates(dataset: Dataset, pieces: Pieces, split: str) -> Duplicates:
    if not pieces and not dataset.has_pictures:
        raise MlstratError(
            "Finding near-duplicates needs pictures or embeddings.",
            DoFirst("Import the run with its embeddings", "import"),
        )
    if not pieces and dataset.size > MOST_OVERLAID:
        raise MlstratError(
            f"Finding near-duplicates among more than {MOST_OVERLAID:,} pictures needs embeddings.",
            DoFirst("Compute them", "embed"),
        )
    inside = int(dataset.in_split(split).sum())
    if inside * (dataset.size - inside) > _MOST_PAIRS:
        raise MlstratError(
            f"Comparing {formatting.count(inside, 'example')} with {dataset.size - inside:,} others is past the "
            f"limit of {_MOST_PAIRS:,} pairs. Choose a smaller split."
        )
    stamps = hash(tuple(map(blobs.stamp, dataset.picture_files(np.arange(dataset.size)))))
    return _found(dataset, pieces, split, stamps)


@cached(most=4)
def _found(dataset: Dataset, pieces: Pieces, split: str, stamps: int) -> Duplicates:
    """`stamps` stands for the files, which this reads."""
    inside = dataset.in_split(split)
    smaller = inside if inside.sum() <= dataset.size / 2 else ~inside
    few, many = dataset.shuffled(smaller), dataset.shuffled(~smaller)
    embedded = _by_embedding(dataset, pieces, few, many)
    shortlisted = dataset.has_pictures and dataset.size > MOST_OVERLAID
    if shortlisted:
        few, many = _shortlist(embedded) if embedded else (few[:0], many[:0])
    overlaid = _by_pixels(dataset, few, many)

    pairs, seen = [], np.zeros(dataset.size, bool)
    if overlaid:
        pairs += overlaid.pairs(overlaid.neighbours.likely())
        seen[overlaid.few] = seen[overlaid.many] = True
    count = int(seen.sum())
    if embedded:
        # Two pictures that do not match are more often two of a kind than a copy, so they need stronger evidence.
        near, unlike = (
            embedded.neighbours,
            seen[embedded.few] & seen[embedded.many[embedded.neighbours.nearest[:, 0]]],
        )
        pairs += embedded.pairs(np.where(unlike, near.certain(), near.likely()))
        seen[embedded.few] = seen[embedded.many] = True
    found = np.array(duplicates.disjoint(pairs), int).reshape(-1, 2)
    return Duplicates(found if smaller is inside else found[:, ::-1], count, int((~seen).sum()), shortlisted)


def _by_embedding(dataset: Dataset, pieces: Pieces, few: Ints, many: Ints) -> _Matched | None:
    few, many = (rows[current(dataset, pieces, rows)] for rows in (few, many))
    if not len(few) or not len(many):
        return None
    vectors = directions(dataset, pieces)
    return _Matched(few, many, duplicates.by_embedding(vectors[few], vectors[many]))


def _shortlist(embedded: _Matched) -> tuple[Ints, Ints]:
    """The rows whose nearest neighbour stands out most, and their neighbours."""
    closest = np.argsort(embedded.neighbours.ratio)[: MOST_OVERLAID // (1 + duplicates.NEIGHBOURS)]
    return embedded.few[closest], embedded.many[np.unique(embedded.neighbours.nearest[closest])]


def _sketch(file: str) -> Floats:
    return sketch(pictures.load(file, 8 * SIDE))


def _readable(dataset: Dataset, rows: Ints) -> tuple[Ints, Floats]:
    sketches = per_picture(dataset, rows, _sketch, "Reading pictures")
    readable = np.array([each is not None for each in sketches], bool)
    return rows[readable], np.array([each for each in sketches if each is not None])


def _by_pixels(dataset: Dataset, few: Ints, many: Ints) -> _Matched | None:
    if not dataset.has_pictures or not len(few):
        return None
    (few, ours), (many, theirs) = _readable(dataset, few), _readable(dataset, many)
    return _Matched(few, many, duplicates.by_pixels(ours, theirs)) if len(few) and len(many) else None
