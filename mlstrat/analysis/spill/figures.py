"""A cascade known only by its figures: p, P, t and T for each level or node."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from mlstrat.analysis.spill.ratios import heuristic, random_ratios, to_spills
from mlstrat.analysis.spill.result import Point, Spill, best
from mlstrat.analysis.spill.trace import efficient

KS = np.linspace(-8, 8, 65)


@dataclass(frozen=True)
class Classifier:
    """A level, or a node. A table by level is a tree in which each classifier has one child."""

    name: str
    level: int
    stop_accuracy: float
    stop_cost: float
    branch_accuracy: float = 1
    branch_cost: float = 0
    share: float = 1
    """Of what its parent spills."""
    children: tuple["Classifier", ...] = ()

    def walk(self) -> Iterator["Classifier"]:
        yield self
        for child in self.children:
            yield from child.walk()


def outcome(root: Classifier, spills: Mapping[str, float]) -> Point:
    """The cost and accuracy of spilling these shares at these stages, and nothing at the others."""
    stops = [0.0] * (1 + max(classifier.level for classifier in root.walk()))

    def visit(classifier: Classifier, reach: float) -> tuple[float, float]:
        going = spills.get(classifier.name, 0) if classifier.children else 0
        stops[classifier.level] += reach * (1 - going)
        below = sum(
            (
                child.share * np.array(visit(child, reach * going * child.share))
                for child in classifier.children
            ),
            np.zeros(2),
        )
        cost = (1 - going) * classifier.stop_cost + going * (classifier.branch_cost + below[0])
        return float(cost), float(
            (1 - going) * classifier.stop_accuracy + going * classifier.branch_accuracy * below[1]
        )

    cost, accuracy = visit(root, 1)
    return Point(
        cost,
        accuracy,
        stops,
        node_spills={s.name: spills.get(s.name, 0.0) for s in root.walk() if s.children},
    )


_Corner = tuple[float, float, frozenset[str]]


def _hull(points: list[_Corner]) -> list[_Corner]:
    """The corners of the rising, concave edge. Mixing two neighbours gives every point between them."""
    corners: list[_Corner] = []
    for position in efficient(*(np.array([point[axis] for point in points]) for axis in (0, 1))):
        x, y, _ = point = points[position]
        while len(corners) > 1:
            (x0, y0, _), (x1, y1, _) = corners[-2:]
            if (y1 - y0) * (x - x0) > (y - y0) * (x1 - x0):
                break
            corners.pop()
        corners.append(point)
    return corners


def _corners(classifier: Classifier) -> list[_Corner]:
    """Cost and accuracy are linear in the shares that stop, so at a corner each classifier spills all or nothing."""
    stop: list[_Corner] = [(classifier.stop_cost, classifier.stop_accuracy, frozenset())]
    if not classifier.children:
        return stop
    going: list[_Corner] = [(classifier.branch_cost, 0, frozenset([classifier.name]))]
    for child in classifier.children:
        weight, theirs = child.share * classifier.branch_accuracy, _corners(child)
        going = _hull(
            [(x + child.share * u, y + weight * v, a | b) for x, y, a in going for u, v, b in theirs]
        )
    return _hull(stop + going)


def optimum(root: Classifier) -> Spill:
    """The exact frontier of this model."""
    depth = max(classifier.level for classifier in root.walk())

    def by_level(ratios: np.ndarray) -> list[Point]:
        return [
            outcome(root, {s.name: float(row[s.level]) for s in root.walk() if s.children})
            for row in to_spills(ratios)
        ]

    return Spill(
        kind="figures",
        frontier=[outcome(root, dict.fromkeys(spilling, 1.0)) for _, _, spilling in _corners(root)],
        reference=outcome(root, {}),
        reference_name="the first classifier",
        levels=[f"level {level}" for level in range(depth + 1)],
        heuristic=by_level(heuristic(KS, depth)),
        envelope=best(by_level(random_ratios(200, depth))),
        notes=[
            "These figures do not say which examples to spill, so they are taken at random. With a score for each "
            "example (a trace), the surest spill first, which does better."
        ],
    )
