"""A frontier, with what it is compared against, and the choice of a point on it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.spill.ratios import to_spills
from mlstrat.analysis.spill.trace import efficient
from mlstrat.errors import MlstratError

DEFINITION = "An example spills when a stage of a cascade passes it on to the next instead of answering it."


@dataclass(frozen=True)
class Point:
    cost: float
    accuracy: float
    stops: list[float]
    """The ratios: the share of examples that stop at each level."""
    thresholds: dict[str, float | None] = field(default_factory=dict)
    """By node: an example spills when its score is at least this. None: nothing spills."""
    node_spills: dict[str, float] = field(default_factory=dict)
    """Without a trace there are no scores, only the share to spill at each node."""
    test_cost: float | None = None
    test_accuracy: float | None = None
    test_low: float | None = None
    test_high: float | None = None

    @property
    def spills(self) -> list[float]:
        return to_spills(self.stops).tolist()

    def quoted(self) -> tuple[float, float]:
        """Cost and accuracy: on test where there is one."""
        return (
            (self.cost, self.accuracy)
            if self.test_cost is None
            else (self.test_cost, self.test_accuracy or 0)
        )


def best(points: Sequence[Point]) -> list[Point]:
    """Those that no other beats in both cost and accuracy, cheapest first."""
    cost, accuracy = np.array([p.cost for p in points]), np.array([p.accuracy for p in points])
    return [points[i] for i in efficient(cost, accuracy)]


@dataclass(frozen=True)
class Spill:
    kind: str
    """"figures", "trace" or "runs"."""
    frontier: list[Point]
    """Cheapest first."""
    reference: Point
    """The single classifier to compare with: the root alone, or the dearest run alone."""
    reference_name: str
    levels: list[str]
    heuristic: list[Point] = field(repr=False)
    envelope: list[Point] = field(repr=False)
    """The best of some random ratios."""
    measured: list[dict[str, float | None]] = field(default_factory=list)
    exact: bool = True
    notes: list[str] = field(default_factory=list)
    chosen: Point | None = None

    def pick(self, *, budget: float | None = None, floor: float | None = None) -> Point:
        """The most accurate point within a cost, or the cheapest above an accuracy, on dev.

        With neither, the budget is a third of the reference's cost; where nothing is that cheap, 99% of its accuracy is kept.
        """
        points = self.frontier
        if budget is not None and floor is not None:
            raise MlstratError("Give a budget or a least accuracy (floor), not both.")
        if budget is None and floor is None and self.reference.cost / 3 < points[0].cost:
            floor = min(points[-1].accuracy, 0.99 * self.reference.accuracy)
        if floor is None:
            measure, aim = "cost", self.reference.cost / 3 if budget is None else budget
            if not aim >= points[0].cost * (1 - 1e-12):
                raise MlstratError(
                    f"No setting costs {formatting.number(aim, 6)} or less. "
                    f"The cheapest costs {formatting.number(points[0].cost, 6)}."
                )
        else:
            measure, aim = "accuracy", floor
            if not aim <= points[-1].accuracy + 1e-12:
                raise MlstratError(
                    f"No setting reaches an accuracy of {formatting.percent(aim)}. "
                    f"The best has {formatting.percent(points[-1].accuracy)}."
                )
        values = np.array([getattr(point, measure) for point in points])
        above = int(np.searchsorted(values, aim * (1 + 1e-12 if floor is None else 1 - 1e-12)))
        if self.kind == "figures" and 0 < above < len(points):
            return _mix(
                points[above - 1],
                points[above],
                (aim - values[above - 1]) / (values[above] - values[above - 1]),
            )
        return points[max(0, above - 1) if floor is None else above]

    def answer(self, point: Point) -> str:
        (cost, accuracy), (full_cost, full) = point.quoted(), self.reference.quoted()
        where = "" if point.test_cost is None else " on test"
        interval = "" if point.test_low is None else f" ({formatting.span(point.test_low, point.test_high)})"
        price = formatting.percent(cost / full_cost) if full_cost else formatting.UNKNOWN
        return (
            f"At {price} of the cost, accuracy{where} is {formatting.percent(accuracy)}{interval}, "
            f"against {formatting.percent(full)} for {self.reference_name} alone."
        )

    @property
    def headline(self) -> str:
        return self.answer(self.chosen or self.pick())

    def choose(self, *, budget: float | None = None, floor: float | None = None) -> "Spill":
        """The same, with `chosen` and the headline set as `pick` picks."""
        return replace(self, chosen=self.pick(budget=budget, floor=floor))

    def by_level(self, point: Point) -> pd.DataFrame:
        """A point's ratios and spills, beside what the trace measured."""
        shares: dict[str, Sequence[float | None]] = {
            "of all, stop here": point.stops,
            "of those here, spill": [*point.spills, None],
        }
        table = pd.DataFrame(
            {"level": self.levels}
            | {n: ["" if v is None else formatting.percent(v) for v in vs] for n, vs in shares.items()}
        )
        return table.join(
            pd.DataFrame(self.measured).drop(columns="level", errors="ignore").astype(float).round(3)
        )

    @property
    def lead(self) -> dict[str, float] | None:
        """Accuracy over the heuristic's at equal cost, averaged along the heuristic's curve, on dev and on test."""
        if self.reference.test_cost is None:
            return None

        def on(measures: tuple[str, str]) -> float:
            ours, theirs = (
                np.array(sorted([getattr(p, m) for m in measures] for p in ps)).T
                for ps in (self.frontier, self.heuristic)
            )
            costs = np.linspace(theirs[0, 0], theirs[0, -1], 200)
            return float((np.interp(costs, *ours) - np.interp(costs, *theirs)).mean())

        return {"dev": on(("cost", "accuracy")), "test": on(("test_cost", "test_accuracy"))}

    def remarks(self) -> list[str]:
        said, point = list(self.notes), self.chosen or self.pick()
        if point.test_cost is not None:
            costs = (formatting.number(cost, 4) for cost in (point.cost, point.test_cost))
            said.append(
                "An example costs {} on dev, where this setting was chosen, and {} on test.".format(*costs)
            )
        if (
            self.pick(floor=min(self.frontier[-1].accuracy, 0.95 * self.reference.accuracy)).cost
            > 0.9 * self.reference.cost
        ):
            said.append(
                "A cascade does not pay here: even giving up a twentieth of the accuracy saves under a tenth of the cost."
            )
        if lead := self.lead:
            said.append(
                "A simple rule, the k heuristic, stops a share of the examples at each level that only rises or falls "
                f"with depth. At equal cost, these settings differ from it in accuracy by {formatting.signed(lead['dev'])} "
                f"points on dev, where they were chosen, and by {formatting.signed(lead['test'])} points on test."
            )
        if not self.exact:
            said.append("There were too many settings to try them all, so a slightly better one may exist.")
        return said

    def setting(self, point: Point) -> dict[str, Any]:
        """What to deploy."""
        rule = {
            "figures": "At each node, spill this share of the examples that reach it.",
            "trace": "An example spills when its score is at least the node's threshold. null: nothing spills.",
            "runs": "The score is 1 - confidence. An example spills to the next run when its score is at least the "
            "threshold. null: nothing spills. 0: skip this run.",
        }
        return {
            "rule": rule[self.kind],
            **{name: value for name, value in vars(point).items() if value not in (None, {})},
        }

    def frame(self) -> pd.DataFrame:
        rows = [
            {name: value for name, value in vars(point).items() if isinstance(value, float)}
            | {f"stop at {level}": share for level, share in zip(self.levels, point.stops, strict=True)}
            | {f"threshold {node}": value for node, value in point.thresholds.items()}
            for point in self.frontier
        ]
        return pd.DataFrame(rows)

    def table(self) -> pd.DataFrame:
        """The cheapest point at each of a few losses of accuracy."""
        floors = {
            f"{drop:.0%} of it" if drop else "none": self.reference.accuracy * (1 - drop)
            for drop in (0, 0.01, 0.02, 0.05, 0.1)
        }
        points = {
            drop: self.pick(floor=floor)
            for drop, floor in floors.items()
            if floor <= self.frontier[-1].accuracy + 1e-12
        }

        def speed(cost: float | None, full: float | None) -> str:
            return f"{full / cost:.2f}×" if cost and full else ""

        rows = [
            {
                "accuracy given up": drop,
                "speed-up": speed(point.cost, self.reference.cost),
                "accuracy": formatting.percent(point.accuracy),
                "speed-up on test": speed(point.test_cost, self.reference.test_cost),
                "accuracy on test": ""
                if point.test_cost is None
                else f"{formatting.percent(point.test_accuracy)} ({formatting.span(point.test_low, point.test_high)})",
            }
            for drop, point in points.items()
        ]
        table = pd.DataFrame(rows)
        return table.loc[:, (table != "").any()]


def _mix(first: Point, second: Point, weight: float) -> Point:
    """Sending that share of examples by the second setting, and the rest by the first."""

    def blend(a: Any, b: Any) -> Any:
        return ((1 - weight) * np.asarray(a) + weight * np.asarray(b)).tolist()

    spills = {node: blend(share, second.node_spills[node]) for node, share in first.node_spills.items()}
    return Point(
        blend(first.cost, second.cost),
        blend(first.accuracy, second.accuracy),
        blend(first.stops, second.stops),
        node_spills=spills,
    )
