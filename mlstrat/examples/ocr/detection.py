"""Stage 1: slide a window over the picture at several scales, and box what looks like text."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from scipy import ndimage

from mlstrat.arrays import Floats
from mlstrat.examples.ocr.learning import fit
from mlstrat.examples.ocr.scenes import Box, Scene

_WINDOW = (12, 24)
_TEXT_HEIGHT = 8
_SCALES = (0.54, 0.43, 0.35, 0.28)
_LEAST_ASPECT, _MOST_ASPECT = 1.2, 12


def _windows(image: Image.Image) -> Iterator[tuple[Floats, Floats]]:
    """At each scale: every window's edge strengths, and the box of the text that it would hold."""
    grey = image.convert("L")
    for scale in _SCALES:
        small = np.asarray(
            grey.resize((round(grey.width * scale), round(grey.height * scale)), Image.Resampling.BILINEAR),
            np.float32,
        )
        edges = np.sqrt(np.hypot(*np.gradient(small)))  # the same for light on dark as for dark on light
        patches = sliding_window_view(edges, _WINDOW)[:, ::3]
        down, across = (axis.ravel() for axis in np.indices(patches.shape[:2]))
        top, left = down + (_WINDOW[0] - _TEXT_HEIGHT) / 2, across * 3
        flat = patches.reshape(len(top), -1)
        yield (
            (flat - flat.mean(axis=1, keepdims=True)) / 2,
            np.column_stack([left, top, left + _WINDOW[1], top + _TEXT_HEIGHT]) / scale,
        )


class Detector:
    def __init__(self, scenes: Sequence[Scene], rng: np.random.Generator) -> None:
        patches, labels = [], []
        for scene in scenes:
            left, top, right, bottom = scene.box
            for flat, boxes in _windows(scene.image):
                across = (np.minimum(boxes[:, 2], right) - np.maximum(boxes[:, 0], left)).clip(0) / (
                    boxes[:, 2] - boxes[:, 0]
                )
                down = (np.minimum(boxes[:, 3], bottom) - np.maximum(boxes[:, 1], top)).clip(0)
                overlap = across * down / (np.maximum(boxes[:, 3], bottom) - np.minimum(boxes[:, 1], top))
                # Busy windows are the hard negatives, so they are drawn more often.
                for label, chance in (
                    (1, (overlap > 0.65) * 1.0),
                    (0, (overlap < 0.4) * flat.var(axis=1) ** 2),
                ):
                    if amount := min(int(np.count_nonzero(chance)), 9 - 4 * label):
                        patches.append(
                            flat[rng.choice(len(flat), amount, replace=False, p=chance / chance.sum())]
                        )
                        labels += [label] * amount
        self.network = fit(np.concatenate(patches), np.array(labels), units=48, epochs=10)

    def heat(self, image: Image.Image) -> Floats:
        """For each pixel, the best score of a window that covers it."""
        heat = np.zeros((image.height, image.width), np.float32)
        for flat, boxes in _windows(image):
            scores = self.network.predict_proba(flat)[:, 1]
            for score, (left, top, right, bottom) in zip(
                scores[scores > 0.1], boxes[scores > 0.1].round().astype(int), strict=True
            ):
                np.maximum(heat[top:bottom, left:right], score, out=heat[top:bottom, left:right])
        return heat

    def boxes(self, image: Image.Image) -> list[Box]:
        grown = ndimage.maximum_filter1d(self.heat(image) > 0.9, 9, axis=1)
        grey = ndimage.gaussian_filter(np.asarray(image.convert("L"), np.float32), 0.7)
        found = {
            _tightened(grey, rows, columns) for rows, columns in ndimage.find_objects(ndimage.label(grown)[0])
        }
        return sorted(
            box for box in found if _LEAST_ASPECT <= (box[2] - box[0]) / (box[3] - box[1]) <= _MOST_ASPECT
        )


def ink(grey: Floats, around: Floats) -> Floats:
    """How far each pixel is from the wall toward the text, from 0 to about 1. `around` is wall."""
    away = grey - np.median(around)
    away = away if np.percentile(away, 97) > -np.percentile(away, 3) else -away
    return (away / max(np.percentile(away, 97), 1)).clip(0, 1.2)


def _tightened(grey: Floats, rows: slice, columns: slice) -> Box:
    """Windows are coarse, so shrink their area to the ink inside it."""
    top, left = max(0, rows.start - 3), max(0, columns.start - 8)
    area = grey[top : rows.stop + 3, left : columns.stop + 8]
    inked = ink(area, area[[0, -1]]) > 0.6
    by_row = inked.sum(axis=1)
    band = _main_run(by_row * (by_row > 0.15 * by_row.max()), 1)
    span = _main_run(inked[band].sum(axis=0), 1 + (band.stop - band.start) * 2 // 3)
    return left + span.start - 1, top + band.start - 1, left + span.stop + 1, top + band.stop + 1


def _main_run(amounts: Floats, gap: int) -> slice:
    """The stretch with the most ink among those whose gaps are at most this wide."""
    filled = np.flatnonzero(amounts)
    if not len(filled):
        return slice(0, len(amounts))
    best = max(
        np.split(filled, np.flatnonzero(np.diff(filled) > gap + 1) + 1), key=lambda run: amounts[run].sum()
    )
    return slice(int(best[0]), int(best[-1]) + 1)
