"""Smooth flat shapes on a Pillow image, in coordinates that can be moved, scaled and turned."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw

Point = tuple[float, float]
Path = NDArray[np.float64]

_STEPS = np.linspace(0, 1, 10, endpoint=False)
_CATMULL_ROM = np.vander(_STEPS, 4) @ (
    np.array([[-1, 3, -3, 1], [2, -5, 4, -1], [-1, 0, 1, 0], [0, 2, 0, 0]]) / 2
)
_TURN = np.linspace(0, math.tau, 48, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])


def mix(first: str, second: str, amount: float) -> str:
    """The colour `amount` of the way from `first` to `second`."""
    pairs = zip(ImageColor.getrgb(first), ImageColor.getrgb(second), strict=True)
    return "#" + "".join(f"{round(a + (b - a) * amount):02x}" for a, b in pairs)


def shade(colour: str, amount: float = 0.14) -> str:
    # Towards plum, because shadows mixed with black look muddy.
    return mix(colour, "#3a1f3d", amount)


def curve(points: Sequence[Point], *, closed: bool = True) -> Path:
    """A smooth line through the points. A point given twice makes a corner."""
    padded = [points[-1], *points, *points[:2]] if closed else [points[0], *points, points[-1]]
    spans = np.array([padded[i : i + 4] for i in range(len(padded) - 3)], dtype=np.float64)
    return np.vstack([(_CATMULL_ROM @ spans).reshape(-1, 2), padded[-2]])


def mirrored(right_half: Sequence[Point]) -> Path:
    """A symmetric outline from its right half, which starts and ends on the axis."""
    return curve([*right_half, *((-x, y) for x, y in right_half[-2:0:-1])])


def ellipse(x: float, y: float, rx: float, ry: float) -> Path:
    return np.asarray(_CIRCLE * (rx, ry) + (x, y), dtype=np.float64)


class Pen:
    """Draws on an RGB image. Colours are hex, with optional alpha; y grows downwards."""

    def __init__(self, image: Image.Image, matrix: Path) -> None:
        self._image = image
        self._matrix = matrix
        self._draw = ImageDraw.Draw(image, "RGBA")

    def at(self, x: float, y: float, scale: float = 1, *, turn: float = 0, flip: bool = False) -> Pen:
        """A pen whose origin is at (x, y), turned clockwise by `turn` degrees."""
        cos, sin = scale * math.cos(math.radians(turn)), scale * math.sin(math.radians(turn))
        side = -1 if flip else 1
        local = np.array([[side * cos, -sin, x], [side * sin, cos, y], [0, 0, 1]])
        return Pen(self._image, self._matrix @ local)

    def sides(self) -> tuple[Pen, Pen]:
        """This pen and its mirror image."""
        return self, self.at(0, 0, flip=True)

    @contextmanager
    def inside(self, outline: Path, colour: str) -> Iterator[Pen]:
        """Fill an outline, and give a pen that cannot draw outside it."""
        pixels = self._pixels(outline)
        corner = np.floor(pixels.min(axis=0))
        width, height = (int(side) + 2 for side in pixels.max(axis=0) - corner)
        layer, mask = Image.new("RGB", (width, height), colour), Image.new("1", (width, height))
        ImageDraw.Draw(mask).polygon((pixels - corner).ravel().tolist(), fill=1)
        matrix = self._matrix.copy()
        matrix[:2, 2] -= corner
        yield Pen(layer, matrix)
        self._image.paste(layer, (int(corner[0]), int(corner[1])), mask)

    def fill(self, outline: Path | Sequence[Point], colour: str) -> None:
        self._draw.polygon(self._pixels(np.asarray(outline)).ravel().tolist(), fill=colour)

    def blob(self, points: Sequence[Point], colour: str) -> None:
        self.fill(curve(points), colour)

    def oval(self, x: float, y: float, rx: float, ry: float, colour: str) -> None:
        self.fill(ellipse(x, y, rx, ry), colour)

    def dot(self, x: float, y: float, radius: float, colour: str) -> None:
        self.oval(x, y, radius, radius, colour)

    def box(self, left: float, top: float, right: float, bottom: float, colour: str) -> None:
        self.fill([(left, top), (right, top), (right, bottom), (left, bottom)], colour)

    def line(self, points: Sequence[Point], widths: float | Sequence[float], colour: str) -> None:
        """A smooth stroke with round ends, whose width passes through `widths`."""
        self.fill(ribbon(points, widths), colour)

    def _pixels(self, path: Path) -> Path:
        return path @ self._matrix[:2, :2].T + self._matrix[:2, 2]


def ribbon(points: Sequence[Point], widths: float | Sequence[float]) -> Path:
    """The outline of a stroke with round ends."""
    spine = curve(points, closed=False)
    stops = np.atleast_1d(np.asarray(widths, dtype=np.float64))
    radii = np.interp(np.linspace(0, len(stops) - 1, len(spine)), np.arange(len(stops)), stops / 2)
    # Complex numbers, so that turning a direction is one product.
    centres = spine[:, 0] + 1j * spine[:, 1]
    ahead = np.gradient(centres)
    normals = 1j * ahead / np.maximum(np.abs(ahead), 1e-9) * radii
    cap = np.exp(-1j * _TURN[2:24:2])
    outline = np.concatenate(
        [
            centres + normals,
            centres[-1] + normals[-1] * cap,
            (centres - normals)[::-1],
            centres[0] - normals[0] * cap,
        ]
    )
    return np.column_stack([outline.real, outline.imag])
