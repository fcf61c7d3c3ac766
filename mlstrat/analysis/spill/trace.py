"""A cascade's tree with what happens to every example at every node, and the replay of thresholds on it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mlstrat.arrays import Bools, Floats, Ints

NEVER, ALWAYS = np.inf, -np.inf
"""The thresholds at which nothing spills, and everything."""


@dataclass(frozen=True)
class Node:
    """The arrays have an entry for each example whose route passes here, highest score first."""

    name: str
    level: int
    examples: Ints
    score: Floats
    correct: Bools
    stop_cost: Floats
    branch_cost: Floats
    """Paid by every example that reaches the node, unless its threshold is NEVER."""
    children: tuple["Node", ...] = ()
    entry_cost: float = 0
    """Paid by every example that reaches the node, unless its threshold is ALWAYS: a model that can be skipped."""

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @cached_property
    def routes(self) -> list[Ints]:
        """For each child, where its examples stand among this node's."""
        order = np.argsort(self.examples)
        return [
            order[np.searchsorted(self.examples, child.examples, sorter=order)] for child in self.children
        ]

    def only(self, chosen: Bools) -> "Node":
        """The same tree with these examples alone."""
        keep = chosen[self.examples]
        arrays = {
            name: getattr(self, name)[keep]
            for name in ("examples", "score", "correct", "stop_cost", "branch_cost")
        }
        return replace(self, **arrays, children=tuple(child.only(chosen) for child in self.children))

    @property
    def depth(self) -> int:
        return max(node.level for node in self.walk())

    @property
    def branches(self) -> list["Node"]:
        """The nodes that have a threshold, in the order of a row of thresholds."""
        return [node for node in self.walk() if node.children]


@dataclass(frozen=True)
class Replayed:
    """An entry for each setting of the thresholds."""

    cost: Floats
    accuracy: Floats
    stops: Floats
    """The share of examples that stop at each level."""


def replay(root: Node, thresholds: Floats) -> Replayed:
    """Run each row of thresholds on the trace. An example spills when its score is at least the threshold."""
    totals = np.zeros((len(thresholds), 2 + root.depth + 1))
    column = {node.name: position for position, node in enumerate(root.branches)}

    def visit(node: Node, here: Bools, limits: Floats, into: Floats) -> None:
        limit = limits[:, column[node.name]] if node.children else np.full(len(limits), NEVER)
        spills = here & (node.score >= limit[:, None]) if node.children else np.zeros_like(here)
        into[:, [0, 1, 2 + node.level]] += (here ^ spills) @ np.column_stack(
            [node.stop_cost, node.correct, np.ones(here.shape[1])]
        )
        if node.children:
            into[:, 0] += (here @ node.branch_cost) * (limit != NEVER)
        if node.entry_cost:
            into[:, 0] += here.sum(axis=1) * node.entry_cost * (limit != ALWAYS)
        for child, route in zip(node.children, node.routes, strict=True):
            visit(child, spills[:, route], limits, into)

    size = len(root.examples)
    block = max(1, 2**19 // size)
    for start in range(0, len(thresholds), block):
        limits = thresholds[start : start + block]
        visit(root, np.ones((len(limits), size), bool), limits, totals[start : start + block])
    totals /= size
    return Replayed(totals[:, 0], totals[:, 1], totals[:, 2:])


def thresholds_for(root: Node, spills: Floats) -> Floats:
    """For each row of spills by level: the thresholds that send on that share of what reaches each node."""
    thresholds = np.full((len(spills), len(root.branches)), NEVER)
    column = {node.name: position for position, node in enumerate(root.branches)}

    def visit(node: Node, here: Bools, shares: Floats, into: Floats) -> None:
        if not node.children or not len(node.examples):
            return
        ranks = here.cumsum(axis=1, dtype=np.int32)
        count = np.rint(shares[:, node.level] * ranks[:, -1]).astype(np.int32)
        limit = node.score[(ranks >= count[:, None]).argmax(axis=1)]
        limit = np.where(count == 0, NEVER, np.where(count == ranks[:, -1], ALWAYS, limit))
        into[:, column[node.name]] = limit
        going = here & (node.score >= limit[:, None])
        for child, route in zip(node.children, node.routes, strict=True):
            if child.children:
                visit(child, going[:, route], shares, into)

    block = max(1, 2**19 // len(root.examples))
    for start in range(0, len(spills), block):
        shares = spills[start : start + block]
        visit(
            root, np.ones((len(shares), len(root.examples)), bool), shares, thresholds[start : start + block]
        )
    return thresholds


def efficient(cost: Floats, accuracy: Floats) -> Ints:
    """The positions of the points that no other beats on both counts, cheapest first."""
    order = np.lexsort((-accuracy, cost))
    best = np.maximum.accumulate(accuracy[order])
    return order[np.r_[True, best[1:] > best[:-1]]]
