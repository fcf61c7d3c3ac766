"""A trace's frontier: thresholds chosen on dev, and each one's result on test."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlstrat.analysis.intervals import rate_limits
from mlstrat.analysis.spill.figures import KS
from mlstrat.analysis.spill.ratios import heuristic, random_ratios, to_spills
from mlstrat.analysis.spill.result import Point, Spill, best
from mlstrat.analysis.spill.search import search
from mlstrat.analysis.spill.trace import ALWAYS, NEVER, Node, replay, thresholds_for
from mlstrat.arrays import Bools, Floats
from mlstrat.errors import MlstratError

_REPLAYED = 80_000_000
"""Examples times levels times points: bounds how many points are reported for a large trace."""


def hold_out(size: int) -> Bools:
    """A fixed random third, to stand in for a missing test split."""
    return np.random.default_rng(0).permutation(size) % 3 == 0


def frontier(root: Node, dev: Bools, test: Bools, *, reference: Floats | None = None) -> Spill:
    """`dev` and `test` mark examples. `reference` has the thresholds to compare with: by default, the root alone."""
    notes = []
    if not test.any():
        if dev.sum() < 2:
            raise MlstratError("A spill analysis needs at least two examples.")
        test = dev.copy()
        test[dev] = hold_out(int(dev.sum()))
        dev = dev & ~test
        notes.append(f'There is no test split, so "test" is {test.sum():,} dev examples that were held out.')
    tuning, held = root.only(dev), root.only(test)
    names = [node.name for node in root.branches]
    lowest = min(0.0, *(float(node.score.min(initial=0)) for node in root.branches))
    most = int(np.clip(_REPLAYED // (len(root.examples) * (root.depth + 1)), 50, 2000))

    def points(thresholds: Floats) -> list[Point]:
        ours, theirs = replay(tuning, thresholds), replay(held, thresholds)
        low, high = rate_limits(np.rint(theirs.accuracy * len(held.examples)), len(held.examples))
        shown = [
            [None if value == NEVER else max(value, lowest) for value in row] for row in thresholds.tolist()
        ]
        columns = (ours.cost, ours.accuracy, ours.stops, theirs.cost, theirs.accuracy, low, high)
        return [
            Point(cost, accuracy, stops, dict(zip(names, row, strict=True)), {}, *tested)
            for row, cost, accuracy, stops, *tested in zip(
                shown, *(column.tolist() for column in columns), strict=True
            )
        ]

    found, exact = search(tuning)
    kept = np.unique(np.linspace(0, len(found) - 1, min(most, len(found))).round().astype(int))
    kept = np.union1d(kept, np.arange(min(2, len(found))))  # stopping at the root, and the cheapest
    simple = points(thresholds_for(tuning, to_spills(heuristic(KS[:: 1 if most > 500 else 2], root.depth))))
    tried = best(points(thresholds_for(tuning, to_spills(random_ratios(most // 4, root.depth)))))
    return Spill(
        kind="trace",
        frontier=best([*points(found[kept]), *simple, *tried]),
        reference=points(np.full((1, len(names)), NEVER) if reference is None else reference[None])[0],
        reference_name="the first classifier",
        levels=[f"level {level}" for level in range(root.depth + 1)],
        heuristic=[replace(point, thresholds={}) for point in simple],
        envelope=[replace(point, thresholds={}) for point in tried],
        measured=measure(tuning),
        exact=exact and len(kept) == len(found),
        notes=notes,
    )


def measure(root: Node) -> list[dict[str, float | None]]:
    """p, P, t and T by level, and the guesses t ~ 1/L and T ~ 1/L² scaled to the root, where L is level + 1.

    A trace does not say whether a branch was right. It counts as right where stopping there, or anywhere further
    down the route, gives the right class. That is exact where the leaves hold one class each, and else a floor.
    """
    depth = root.depth
    sums = np.zeros((depth + 1, 8))

    def visit(node: Node) -> Bools:
        onward = np.zeros(len(node.examples), bool)
        for child, route in zip(node.children, node.routes, strict=True):
            onward[route] = visit(child)
        on_track = np.ones_like(onward) if node is root else onward | node.correct
        sums[node.level, :4] += len(onward), node.stop_cost.sum(), on_track.sum(), node.correct.sum()
        if node.children:
            sums[node.level, 4:] += len(onward), node.branch_cost.sum(), on_track.sum(), onward.sum()
        return on_track

    visit(root)

    def ratio(level: int, top: int, bottom: int) -> float | None:
        return float(sums[level, top] / sums[level, bottom]) if sums[level, bottom] else None

    return [
        {
            "level": level,
            "p": ratio(level, 7, 6),
            "P": ratio(level, 3, 2),
            "t": ratio(level, 5, 4),
            "t if 1/L": (ratio(0, 5, 4) or 0) / (level + 1) if level < depth else None,
            "T": ratio(level, 1, 0),
            "T if 1/L²": (ratio(0, 1, 0) or 0) / (level + 1) ** 2,
        }
        for level in range(depth + 1)
    ]


def chain(
    names: Sequence[str], costs: Sequence[float], confidence: Floats, correct: Bools, dev: Bools, test: Bools
) -> Spill:
    """Models in a row, cheapest first, each with a row of `confidence` and `correct`. The unsure spill onward."""
    node: tuple[Node, ...] = ()
    for level in reversed(range(len(names))):
        doubt = np.maximum(1 - confidence[level].astype(float), 1e-9)  # 0 is kept for "skip this model"
        order, nothing = np.argsort(-doubt, kind="stable"), np.zeros(len(doubt))
        node = (
            Node(
                names[level],
                level,
                order,
                doubt[order],
                correct[level][order],
                nothing,
                nothing,
                node,
                costs[level],
            ),
        )
    result = frontier(node[0], dev, test, reference=np.full(len(names) - 1, ALWAYS))
    return replace(result, kind="runs", levels=list(names), reference_name=f'"{names[-1]}"', measured=[])
