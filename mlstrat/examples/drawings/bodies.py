"""Poses. A body stands on y = 0, in the units of its head, with the neck above x = 0."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from mlstrat.examples.drawings.breeds import Breed, Species
from mlstrat.examples.drawings.heads import rosette
from mlstrat.examples.drawings.pen import Path, Pen, Point, curve, ellipse, mirrored, mix, ribbon, shade

ACCENTS = ("#e2574c", "#3f9aa8", "#f2c14e", "#6f79c9", "#e9809f")
SHADOW = "#2b1d3a26"


@dataclass(frozen=True)
class Body:
    """One animal's parts, for a pose to arrange."""

    species: Species
    breed: Breed
    rng: Random

    @property
    def leg_width(self) -> float:
        return {"cat": 0.38, "dog": 0.42}.get(self.species, 0.5)

    def part(self, pen: Pen, outline: Path, *, depth: float = 0, upright: bool = False) -> None:
        """Fill an outline with the coat and its pattern, darker the deeper it lies."""
        with pen.inside(outline, shade(self.breed.coat, depth)) as fur:
            (left, top), (right, bottom) = outline.min(axis=0), outline.max(axis=0)
            fur = fur.at((left + right) / 2, (top + bottom) / 2)
            half_width, half_height = (right - left) / 2, (bottom - top) / 2
            if upright:
                for side in (fur.at(0, 0, turn=90), fur.at(0, 0, turn=-90, flip=True)):
                    self._stripes(side, half_height, half_width, reach=0.42)
            else:
                self._stripes(fur, half_width, half_height, reach=1.15)
            self._spots(fur, half_width, half_height)

    def leg(self, pen: Pen, points: Sequence[Point], *, depth: float = 0) -> None:
        width = self.leg_width
        outline = ribbon(points, (width * 1.3, width, width * 0.92))
        if self.breed.pattern == "stripes":
            with pen.inside(outline, shade(self.breed.coat, depth)) as fur:
                for x, y in curve(points, closed=False)[6:17:5]:
                    fur.line([(x + 0.32, y - 0.03), (x - 0.08, y + 0.02)], (0.15, 0.03), self.breed.marking)
        else:
            self.part(pen, outline, depth=depth)
        self.paw(pen, points[-1][0], points[-1][1] + 0.05, depth=depth)

    def paw(self, pen: Pen, x: float, y: float, *, depth: float = 0) -> None:
        colour = shade(self.breed.marking if self.breed.pattern == "points" else self.breed.belly, depth)
        pen.oval(x, y, self.leg_width * 0.66, 0.18, colour)
        for toe in (-0.08, 0.08):
            pen.line([(x + toe, y + 0.04), (x + toe, y + 0.15)], 0.03, shade(colour, 0.25))

    def tail(self, pen: Pen) -> None:
        """A raised tail that starts at the origin."""
        breed, sway = self.breed, self.rng.uniform(-0.15, 0.25)
        if self.species == "dog":
            wag = [(-0.2, 0.1), (0.35, -0.1), (0.62 + sway / 2, -0.55), (0.55 + sway, -1.0)]
            pen.line(
                wag, (0.3, 0.5, 0.42, 0.1) if breed.fluffy else (0.32, 0.27, 0.1), shade(breed.coat, 0.08)
            )
            return
        tip = (0.85 + sway * 1.6, -1.55)
        spine = [(-0.2, 0.05), (0.4, -0.05), (0.68, -0.5), (0.58 + sway / 2, -1.1), tip]
        if self.species == "lion":
            pen.line(spine, 0.17, shade(breed.coat, 0.08))
            pen.at(*tip, turn=30).blob([(0, 0.2), (-0.2, -0.05), (0, -0.42), (0.2, -0.05)], breed.marking)
            return
        bushy = breed.fluffy and self.species == "cat"
        colour = breed.marking if breed.pattern in ("points", "patches") else shade(breed.coat, 0.08)
        with pen.inside(ribbon(spine, (0.28, 0.5, 0.42) if bushy else 0.28), colour) as fur:
            if breed.pattern in ("stripes", "rosettes"):
                path = curve(spine, closed=False)
                for i in range(12, len(path) - 1, 6):
                    (x, y), (dx, dy) = path[i], (path[i + 1] - path[i]) * 9
                    if breed.pattern == "stripes":
                        fur.line([(x - dy, y + dx), (x + dy, y - dx)], 0.12, breed.marking)
                    else:
                        fur.dot(x + self.rng.uniform(-0.08, 0.08), y, 0.08, breed.marking)

    def chest(self, pen: Pen, neck: float) -> None:
        """The bib, the shadow under the chin and, for pets, perhaps a collar."""
        if self.species == "lion":
            return
        pen = pen.at(0, neck)
        pen.fill(mirrored([(0, 0.3), (0.48, 0.6), (0.42, 1.15), (0, 1.62)]), self.breed.belly)
        pen.oval(0, 0.68, 0.6, 0.3, "#3a1f3d1e")
        if self.species not in ("cat", "dog") or self.rng.random() < 0.45:
            return
        accent = self.rng.choice(ACCENTS)
        if self.rng.random() < 0.35:
            pen.fill(mirrored([(0, 0.6), (0.66, 0.62), (0.45, 1.08), (0, 1.46)]), accent)
        else:
            pen.line([(-0.58, 0.72), (-0.3, 0.9), (0.3, 0.9), (0.58, 0.72)], 0.16, accent)
            pen.dot(0, 1.08, 0.12, "#f7c948")

    def _stripes(self, fur: Pen, half_length: float, half_width: float, *, reach: float) -> None:
        if self.breed.pattern != "stripes":
            return
        width = 0.2 if self.species == "tiger" else 0.19
        tip_width = 0.01 if self.species == "tiger" else 0.07
        count = round(half_length / 0.21)
        for i in range(1, count):
            x = half_length * (2 * i / count - 1)
            length = (
                half_width * reach * self.rng.uniform(0.8, 1.1) * (1.25 if self.species == "tiger" else 0.9)
            )
            stripe = [(x, -half_width), (x + 0.06, length / 2 - half_width), (x, length - half_width)]
            fur.line(stripe, (width, width * 0.7, tip_width), self.breed.marking)

    def _spots(self, fur: Pen, half_width: float, half_height: float) -> None:
        breed, jitter = self.breed, self.rng.uniform
        if breed.pattern in ("patches", "saddle") and min(half_width, half_height) > 0.55:
            fur.oval(
                half_width * 0.45, -half_height * 0.6, half_width * 0.6, half_height * 0.7, breed.marking
            )
            if self.species == "cat":
                fur.oval(-half_width * 0.8, half_height * 0.1, 0.45, 0.45, "#4a4352")
        if breed.pattern not in ("spots", "rosettes"):
            return
        for row in range(int(half_height / 0.19) + 1):
            for column in range(int(half_width / 0.22) + 1):
                x = (column + row % 2 / 2) * 0.44 - half_width + jitter(0, 0.1)
                y = row * 0.38 - half_height + jitter(0, 0.1)
                if breed.pattern == "rosettes" and half_width > 0.45:
                    rosette(fur.at(x, y, jitter(0.11, 0.14), turn=jitter(0, 360)), breed)
                elif breed.pattern == "rosettes" or self.rng.random() < 0.6:
                    fur.dot(x, y, jitter(0.05, 0.1), breed.marking)


@dataclass(frozen=True)
class Pose:
    draw: Callable[[Pen, Body, float], None]
    head_y: float
    middle_x: float


def _sit(pen: Pen, body: Body, head_y: float) -> None:
    pen.oval(0.1, 0, 1.7, 0.2, SHADOW)
    body.tail(pen.at(1.0, -0.35))
    _bust(pen, body, head_y)


def _bust(pen: Pen, body: Body, head_y: float) -> None:
    """Sitting, without the tail, whose tip would float in a close-up."""
    for side in pen.sides():
        body.part(side, ellipse(0.72, -0.58, 0.5, 0.58), depth=0.1, upright=True)
        body.paw(side, 0.98, -0.14, depth=0.08)
    torso = mirrored([(0, -2.4), (0.6, -2.15), (0.83, -1.35), (0.8, -0.55), (0.5, -0.08), (0, -0.05)])
    body.part(pen, torso, upright=True)
    pen.oval(0, -0.5, 0.3, 0.46, shade(body.breed.coat, 0.24))
    for side in pen.sides():
        body.leg(side, [(0.42, -1.2), (0.37, -0.7), (0.33, -0.18)])
    body.chest(pen, head_y)


def _lie(pen: Pen, body: Body, head_y: float) -> None:
    pen.oval(0.9, 0, 2.2, 0.2, SHADOW)
    body.tail(pen.at(2.35, -0.4, 0.9))
    back = [(-0.5, -1.5), (0.5, -1.45), (1.6, -1.5), (2.35, -1.1), (2.5, -0.4), (2.1, -0.03)]
    body.part(pen, curve([*back, (0.8, 0), (-0.45, -0.05), (-0.82, -0.6)]))
    body.part(pen, ellipse(1.88, -0.55, 0.6, 0.53), depth=0.08)
    body.paw(pen, 1.45, -0.13)
    body.chest(pen, head_y)
    for x in (-0.6, 0.42):
        pen.line([(x + 0.3, -0.24), (x, -0.19)], body.leg_width, shade(body.breed.coat, 0.08))
        body.paw(pen, x - 0.08, -0.14)


def _stand(pen: Pen, body: Body, head_y: float) -> None:
    pen.oval(0.95, 0, 1.9, 0.18, SHADOW)
    stride = body.rng.uniform(0, 0.25)
    body.tail(pen.at(2.1, -1.7, 0.9, turn=-14))
    body.leg(pen, [(0.4, -1.2), (0.45, -0.7), (0.45 + stride, -0.2)], depth=0.16)
    body.leg(pen, [(1.7, -1.2), (1.65, -0.7), (1.5 - stride, -0.2)], depth=0.16)
    body.leg(pen, [(-0.1, -1.3), (-0.12, -0.7), (-0.14 - stride, -0.17)])
    body.leg(pen, [(1.95, -1.3), (2.15, -0.7), (2.15 + stride, -0.17)])
    back = [(-0.4, -2.2), (0.5, -2.1), (1.2, -2.0), (2.0, -2.0), (2.38, -1.5), (2.15, -0.9)]
    body.part(pen, curve([*back, (1.2, -0.82), (0, -0.8), (-0.62, -1.35)]))
    body.chest(pen, head_y)


def _in_box(pen: Pen, body: Body, head_y: float) -> None:
    card = mix("#d9a873", "#c99a76", body.rng.random())
    pen.oval(0, 0, 1.9, 0.18, SHADOW)
    body.tail(pen.at(0.85, -1.1, 0.9))
    body.part(pen, ellipse(0, -1.25, 0.88, 1.0), upright=True)
    body.chest(pen, head_y)
    pen.box(-1.35, -1.2, 1.35, 0.03, card)
    pen.box(-1.35, -1.2, 1.35, -1.06, shade(card, 0.1))
    pen.box(0.45, -0.55, 1.1, -0.18, "#fbeeda")
    for side in pen.sides():
        side.fill([(1.35, -1.2), (1.95, -0.85), (1.82, -0.6), (1.35, -0.85)], shade(card, 0.18))
        body.paw(side, 0.58, -1.18)


POSES = {
    "close-up": Pose(_bust, -2.6, 0),
    "sit": Pose(_sit, -2.6, 0.15),
    "lie": Pose(_lie, -1.75, 0.85),
    "stand": Pose(_stand, -2.45, 0.8),
    "box": Pose(_in_box, -2.35, 0),
}
