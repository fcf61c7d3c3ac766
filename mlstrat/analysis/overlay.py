"""How well two pictures match when one is laid over the other, resized, cropped or mirrored as needed.

All of it works on sketches: pictures as small grey squares. No model is involved.
"""

from itertools import product

import numpy as np
from PIL import Image

from mlstrat.arrays import Bools, Floats, Ints

SIDE = 32
_ROUGH_SIDE = 10
_STEPS = 6
_BORDER = 2
_LEAST_BLUR = 1.35
"""In pixels of a sketch. It is enough to hide that a copy has only half as many."""
_BATCH = 256
_CROPS = np.array(
    [
        [(0, 1), (0, 1)],
        [(0.05, 0.95), (0.05, 0.95)],
        [(0.1, 0.9), (0.1, 0.9)],
        *product([(0, 0.9), (0.1, 1)], repeat=2),
    ],
    np.float32,
)
"""Where the search starts, as (top, bottom) and (left, right). The first is the whole picture."""
_CENTRES = (np.arange(SIDE, dtype=np.float32) + 0.5) / SIDE


def sketch(image: Image.Image) -> Floats:
    return np.asarray(image.convert("F").resize((SIDE, SIDE), Image.Resampling.BICUBIC), np.float32)


def _blur(points: Floats, width: Floats) -> Floats:
    """The matrix that reads a line of a sketch at these points, from 0 to 1, each as a Gaussian mean."""
    weights = np.exp(-0.5 * np.minimum(((points.clip(0, 1)[..., None] - _CENTRES) * (SIDE / width)) ** 2, 60))
    return weights / weights.sum(axis=-1, keepdims=True)


def _cropped(sketches: Floats, crops: Floats, side: int = SIDE) -> Floats:
    """One crop of all the sketches, or one of each, at a common size and blurred enough to forgive a resizing."""
    start, end = crops[..., :1], crops[..., 1:]
    points = start + (end - start) * (np.arange(side, dtype=np.float32) + 0.5) / side
    # A crop is enlarged, and the sketch's own blur with it, so it needs less than its share of further blur.
    read = _blur(points, max(_LEAST_BLUR, SIDE / side / 2) * (end - start)[..., None] ** 1.3)
    return read[..., 0, :, :] @ sketches @ read[..., 1, :, :].swapaxes(-1, -2)


def _detail(squares: Floats) -> Floats:
    """Without the broad light and shade, such as sky above ground, that unrelated pictures share."""
    side = squares.shape[-1]
    steps = np.arange(side, dtype=np.float32) / side
    broad = np.exp(-0.5 * ((steps[:, None] - steps) / 0.12) ** 2)
    broad /= broad.sum(axis=1, keepdims=True)
    return squares - broad @ squares @ broad.T


def _unit(squares: Floats) -> Floats:
    """Flattened to rows of length 1. A blank square becomes zeros, which match nothing."""
    rows = squares.reshape(len(squares), -1)
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(lengths > 0.05, lengths, np.inf)


class Overlay:
    """Compares each of some sketches with each of others, roughly, and chosen pairs exactly."""

    def __init__(self, first: Floats, second: Floats) -> None:
        self.first, self.second = first, second
        self._rough_first = [self._rough(first), self._rough(first[..., ::-1])]
        self._rough_second = self._rough(second)
        crops = range(len(_CROPS))
        either_cropped = [(crop, 0) for crop in crops] + [(0, crop) for crop in crops[1:]]
        self._ways = np.array([(mirror, *pair) for mirror in (0, 1) for pair in either_cropped])
        """Whether the first is mirrored, its crop, and the crop of the second."""

    @staticmethod
    def _rough(sketches: Floats) -> list[Floats]:
        return [_unit(_detail(_cropped(sketches, crop, _ROUGH_SIDE))) for crop in _CROPS]

    def rough_match(self, rows: slice) -> Floats:
        """The correlation of these first sketches with every second one, the best over a few crops."""
        best = np.full((len(self.first[rows]), len(self.second)), -1, np.float32)
        for mirror, mine, theirs in self._ways:
            np.maximum(best, self._rough_first[mirror][mine][rows] @ self._rough_second[theirs].T, out=best)
        return best

    def match(self, first: Ints, second: Ints) -> Floats:
        """The correlation of each pair, with the crop fitted to it."""
        batches = [slice(start, start + _BATCH) for start in range(0, len(first), _BATCH)]
        return np.concatenate([np.zeros(0), *(self._match(first[batch], second[batch]) for batch in batches)])

    def _match(self, first: Ints, second: Ints) -> Floats:
        scores = [
            (self._rough_first[mirror][mine][first] * self._rough_second[theirs][second]).sum(axis=1)
            for mirror, mine, theirs in self._ways
        ]
        mirror, my_crop, their_crop = self._ways[np.argmax(scores, axis=0)].T
        mine = _either(mirror > 0, self.first[first, :, ::-1], self.first[first])
        theirs = self.second[second]
        whole, part = _either(my_crop > 0, mine, theirs), _either(my_crop > 0, theirs, mine)
        return _fitted(whole, part, _CROPS[np.maximum(my_crop, their_crop)])


def _either(chosen: Bools, these: Floats, others: Floats) -> Floats:
    return np.where(chosen[:, None, None], these, others)


def _fitted(whole: Floats, part: Floats, crops: Floats) -> Floats:
    """Move the edges of each crop of `whole` until it fits `part`, by Lucas and Kanade's method."""
    target = _cropped(part, _CROPS[0])
    down, right = np.gradient(target, axis=(1, 2))
    ramp = _CENTRES[:, None]
    moved = [down * (1 - ramp), down * ramp, right * (1 - ramp.T), right * ramp.T]
    blurred = [np.diff(target, 2, axis, prepend=0, append=0).astype(np.float32) for axis in (1, 2)]
    # What more contrast adds to the target; moving its top, bottom, left and right edge; and blur along each axis.
    effects = _inner_detail(np.stack([target, *moved, *blurred], axis=1))
    basis = effects.reshape(*effects.shape[:2], -1)
    solve = np.linalg.inv(basis @ basis.swapaxes(1, 2) + np.eye(basis.shape[1])).astype(np.float32)
    best = np.full(len(part), -1.0)
    for _ in range(_STEPS):
        seen = _unit(_inner_detail(_cropped(whole, crops)))
        fit = (solve @ (basis @ seen[..., None]))[..., 0]
        fit = (fit / np.maximum(fit[:, :1], 1e-9)).clip(-1.5, 1.5)
        moves, blurs = np.split(fit[:, 1:], [len(moved)], axis=1)
        as_blurred = basis[:, 0] + (blurs[:, None] @ basis[:, -len(blurred) :])[:, 0]
        best = np.maximum(best, (seen * _unit(as_blurred)).sum(axis=1))
        crops = (crops - moves.reshape(-1, 2, 2) / SIDE).clip([-0.1, 0.7], [0.3, 1.1]).astype(np.float32)
    return best


def _inner_detail(squares: Floats) -> Floats:
    """Without the border, where a crop's blur has taken in what lies outside it."""
    return _detail(squares[..., _BORDER:-_BORDER, _BORDER:-_BORDER])
