"""Stages 2 and 3: slide a window along a box to find the gaps between characters, then name each character."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from scipy.signal import find_peaks

from mlstrat.arrays import Floats, Ints
from mlstrat.examples.ocr.detection import ink
from mlstrat.examples.ocr.learning import fit
from mlstrat.examples.ocr.scenes import LETTERS, Box, Scene

_HEIGHT = 16
_GAP_WINDOW = 21
_CHARACTER_WIDTH = 22


def _line(image: Image.Image, box: Box) -> tuple[Floats, float]:
    """A box's ink at a fixed height, and its scale."""
    left, top, right, bottom = box
    grey, scale = image.convert("L"), _HEIGHT / (bottom - top)
    around = np.asarray(
        grey.crop((max(0, left), max(0, top - 2), min(right, image.width), min(bottom + 2, image.height)))
    )[[0, -1]]
    line = grey.crop(box).resize((max(1, round((right - left) * scale)), _HEIGHT), Image.Resampling.BILINEAR)
    return ink(np.asarray(line, np.float32), around), scale


def _jittered(scenes: Sequence[Scene], times: int, rng: np.random.Generator) -> Iterator[tuple[Scene, Box]]:
    """Boxes a little off, as the detector's will be."""
    for scene in scenes:
        for _ in range(times):
            left, top, right, bottom = (
                (np.array(scene.box) + rng.normal(0, 0.8, 4).round()).astype(int).tolist()
            )
            yield scene, (left, top, right, bottom)


def _gap_windows(line: Floats) -> Floats:
    padded = np.pad(line, ((0, 0), (_GAP_WINDOW // 2,) * 2))
    return sliding_window_view(padded, (_HEIGHT, _GAP_WINDOW))[0].reshape(line.shape[1], -1)


class Segmenter:
    def __init__(self, scenes: Sequence[Scene], rng: np.random.Generator) -> None:
        patches, labels = [], []
        for scene, box in _jittered(scenes, 1, rng):
            line, scale = _line(scene.image, box)
            distance = np.abs(
                np.arange(line.shape[1])[:, None] + 0.5 - (np.array(scene.cuts) - box[0]) * scale
            ).min(axis=1)
            chosen = (distance < 1) | ((distance > 2) & (rng.random(len(distance)) < 0.5))
            patches.append(_gap_windows(line)[chosen])
            labels.append(distance[chosen] < 1)
        self.network = fit(np.concatenate(patches), np.concatenate(labels), units=96, epochs=12)

    def cuts(self, image: Image.Image, box: Box) -> tuple[float, ...]:
        line, scale = _line(image, box)
        scores = np.convolve(self.network.predict_proba(_gap_windows(line))[:, 1], [0.25, 0.5, 0.25], "same")
        return tuple((box[0] + (find_peaks(scores, height=0.5, distance=4)[0] + 0.5) / scale).tolist())


def _characters(image: Image.Image, box: Box, cuts: Sequence[float]) -> Floats:
    """Each character alone, in the middle of a patch."""
    line, scale = _line(image, box)
    edges = [0, *(min(line.shape[1], max(0, round((cut - box[0]) * scale))) for cut in cuts), line.shape[1]]
    patches = np.zeros((len(edges) - 1, _HEIGHT, _CHARACTER_WIDTH), np.float32)
    for patch, (start, stop) in zip(patches, pairwise(edges), strict=True):
        piece = line[:, start:stop][:, :_CHARACTER_WIDTH]
        patch[:, (_CHARACTER_WIDTH - piece.shape[1]) // 2 :][:, : piece.shape[1]] = piece
    return patches.reshape(len(patches), -1)


def character_set(scenes: Sequence[Scene], times: int, rng: np.random.Generator) -> tuple[Floats, Ints]:
    """Patches of single characters, cut a little off, and each one's position in LETTERS."""
    patches = []
    labels: list[int] = []
    for scene, box in _jittered(scenes, times, rng):
        patches.append(
            _characters(scene.image, box, (scene.cuts + rng.normal(0, 0.7, len(scene.cuts))).tolist())
        )
        labels += map(LETTERS.index, scene.word)
    return np.concatenate(patches), np.array(labels)


class CharacterReader:
    def __init__(self, scenes: Sequence[Scene], rng: np.random.Generator) -> None:
        self.network = fit(*character_set(scenes, 2, rng), units=96, epochs=20)

    def read(self, image: Image.Image, box: Box, cuts: Sequence[float]) -> str:
        return "".join(LETTERS[code] for code in self.network.predict(_characters(image, box, cuts)))
