"""Near-duplicates: pairs that are far closer than chance explains, in whatever way closeness is measured.

No fixed distance marks a copy, since every model and every data set has a scale of its own. What holds everywhere is
how the distances to a point's nearest neighbours are spaced. Among unrelated points of intrinsic dimension d, the gap
between the logarithms of the k-th distance and the next is exponential with mean 1 / (k d). So the 5th to the 10th
neighbours, which copies do not reach, give d, and d gives the chance that a stranger is as close as the first one is.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from mlstrat.analysis.overlay import Overlay
from mlstrat.arrays import Bools, Floats, Ints
from mlstrat.progress import track

NEIGHBOURS = 10
_PAST_COPIES = 5
_FALSE_BY_PIXELS, _FALSE_BY_EMBEDDING = 0.05, 0.025
"""The share of false pairs to allow. Embeddings put two of a kind close together more often than the theory has it."""
_ANY_FALSE = 0.01
_IDENTICAL = 0.002
"""A distance that rounding alone gives."""
_LEAST_SCALE, _USUAL_SCALE = 0.02, 0.15
"""A scale is 1 / d. The usual one stands in where there are too few neighbours to tell."""
_FEWEST_ROWS = 100
_OVERLAID = 0.35
"""A copy laid over its original is at most this fraction as far from it as an ordinary neighbour is."""


class Neighbours(NamedTuple):
    """For each row of one set, those of another that are nearest to it."""

    nearest: Ints
    """A line of positions in the other set for each row, nearest first."""
    ratio: Floats
    """The distance to the nearest, as a fraction of that to an ordinary neighbour."""
    chance: Floats
    """How likely a stranger is to be that close."""
    false_share: float

    def likely(self) -> Bools:
        """The rows whose nearest is a duplicate, with few of them expected to be false (Benjamini and Hochberg)."""
        ordered = np.sort(self.chance)
        passing = ordered[ordered <= self.false_share * np.arange(1, len(ordered) + 1) / len(ordered)]
        return self.chance <= passing.max(initial=0)

    def certain(self) -> Bools:
        """The same, with none expected to be false."""
        return self.chance <= _ANY_FALSE / len(self.chance)


def by_embedding(few: Floats, many: Floats) -> Neighbours:
    """From rows of length 1. Neither set is empty."""
    rows = _with_extra(few, many)
    nearest, cosines = _search(lambda block: rows[block] @ many.T, len(few), len(rows), len(many))
    return _judged(nearest, cosines, len(few), _FALSE_BY_EMBEDDING)


def by_pixels(few: Floats, many: Floats) -> Neighbours:
    """From sketches. Neither set is empty."""
    overlay = Overlay(_with_extra(few, many), many)
    rows = len(overlay.first)
    nearest, _ = _search(overlay.rough_match, len(few), rows, len(many))
    matched = overlay.match(np.arange(rows).repeat(nearest.shape[1]), nearest.ravel())
    found = _judged(nearest, matched.reshape(nearest.shape), len(few), _FALSE_BY_PIXELS)
    return found._replace(chance=np.where(found.ratio <= _OVERLAID, found.chance, 1))


def _with_extra(few: Floats, many: Floats) -> Floats:
    """A handful of rows cannot tell the dimension, so the first of the other set join them for that."""
    return np.concatenate([few, many[: max(0, _FEWEST_ROWS - len(few))]]) if len(many) > NEIGHBOURS else few


def _search(cosines: Callable[[slice], Floats], own: int, rows: int, others: int) -> tuple[Ints, Floats]:
    """Each row's nearest others, in no order, and its cosines with them. Rows past `own` are those of `_with_extra`."""
    count, size = min(NEIGHBOURS, others), max(1, 2**22 // others)
    nearest, closeness = np.zeros((rows, count), int), np.zeros((rows, count))
    for start in track(range(0, rows, size), "Comparing splits"):
        block = slice(start, start + size)
        found = cosines(block)
        extra = np.arange(max(start, own), start + len(found))
        found[extra - start, extra - own] = -2  # not its own neighbour
        nearest[block] = np.argpartition(found, others - count, axis=1)[:, -count:]
        closeness[block] = np.take_along_axis(found, nearest[block], axis=1)
    return nearest, closeness


def _judged(nearest: Ints, cosines: Floats, own: int, false_share: float) -> Neighbours:
    order = np.argsort(-cosines, axis=1, kind="stable")
    distances = np.sqrt(np.maximum(2 - 2 * np.take_along_axis(cosines, order, axis=1), _IDENTICAL**2))
    if distances.shape[1] < NEIGHBOURS:
        scale, ordinary = _USUAL_SCALE, np.maximum(distances[:, -1], 1)
    else:
        gaps = np.log(distances[:, -1] / distances[:, _PAST_COPIES - 1])
        gaps = np.minimum(gaps, 5 * np.median(gaps))  # five copies of one example make a gap of any size
        scale = max(_LEAST_SCALE, gaps.mean() / (1 / np.arange(_PAST_COPIES, NEIGHBOURS)).sum())
        # With ten copies of one example, even its last neighbour is a copy.
        ordinary = np.maximum(distances[:, -1], np.quantile(distances[:, -1], 0.75) / 2)
    ratio = np.where(distances[:, 0] > 1.01 * _IDENTICAL, distances[:, 0] / ordinary, 0)[:own]
    chance = np.minimum(1, (NEIGHBOURS - 1) * ratio ** (1 / scale))
    return Neighbours(np.take_along_axis(nearest, order, axis=1)[:own], ratio, chance, false_share)


def disjoint(pairs: Iterable[Iterable[int]]) -> list[list[int]]:
    """The pairs that share no member with an earlier one.

    >>> disjoint([(1, 7), (2, 7), (3, 8)])
    [[1, 7], [3, 8]]
    """
    kept: list[list[int]] = []
    used: set[int] = set()
    for pair in map(list, pairs):
        if used.isdisjoint(pair):
            used.update(pair)
            kept.append(pair)
    return kept
