"""The frontier of cost and accuracy over per-node thresholds.

What is best below a node depends on which examples the thresholds above let through: the *context*. So contexts
go down the tree, and each node sends back the settings of its subtree that are efficient in some context. The
search is exact while every context, threshold and setting fits within the limits; beyond them it samples.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlstrat.analysis.spill.trace import ALWAYS, NEVER, Node
from mlstrat.arrays import Bools, Floats, Ints

_CONTEXTS = 20
_CUTS = 96
_ROOT_CUTS = 4096
_SETTINGS = 400
_CELLS = 5_000_000
"""Examples times settings held for one level of the tree, which bounds time and memory."""


@dataclass(frozen=True)
class _Settings:
    """Settings of a subtree's thresholds (a row each), and each example's result under each (a column each)."""

    thresholds: Floats
    cost: Floats
    correct: Floats

    def take(self, chosen: Ints) -> "_Settings":
        return _Settings(self.thresholds[chosen], self.cost[:, chosen], self.correct[:, chosen])


def _cheapest(cost: Floats, correct: Floats) -> Ints:
    """The flat positions of the efficient points. Counts of correct answers are whole, so nothing needs sorting."""
    cost, counts = cost.ravel(), correct.ravel().astype(np.intp)
    counts -= counts.min()
    least = np.full(counts.max() + 2, np.inf)
    np.minimum.at(least, counts, cost)
    better = np.minimum.accumulate(least[::-1])[::-1]
    least[:-1][least[:-1] >= better[1:]] = np.nan
    hits = np.flatnonzero(cost == least[counts])
    return hits[np.unique(counts[hits], return_index=True)[1]]


class _Search:
    def __init__(self, root: Node) -> None:
        self.exact = True
        self.most_settings = int(np.clip(_CELLS // len(root.examples), 24, _SETTINGS))
        self.most_contexts = max(
            min(self.most_settings // 8, _CONTEXTS), 6, min(600, 25_000 // len(root.examples))
        )
        self.rng = np.random.default_rng(0)

    def _thin(self, count: int, most: int) -> Ints:
        """At most so many of `count` positions, closer together toward both ends, where the frontier bends."""
        if count <= most:
            return np.arange(count)
        self.exact = False
        even = np.linspace(0, 1, most)
        return np.unique(
            np.rint((count - 1) * (0.1 * even + 0.9 * np.sin(np.pi / 2 * even) ** 2)).astype(int)
        )

    def solve(self, node: Node, contexts: Bools) -> _Settings:
        size, width = len(node.examples), len(node.branches)
        stop = _Settings(
            np.full((1, width), NEVER),
            (node.stop_cost + node.entry_cost)[:, None],
            node.correct[:, None].astype(np.float32),
        )
        if not node.children or not size:
            return stop
        # A cut is how many of the highest scores spill. Equal scores go together.
        cuts = np.r_[np.flatnonzero(np.diff(node.score)) + 1, size]
        below = self._below(node, contexts, cuts)
        added_cost, added_correct = below.cost - node.stop_cost[:, None], below.correct - stop.correct
        # A cut is only worth making just before examples that spilling could hurt.
        hurt = (added_cost.max(axis=1) > 0) | (added_correct.min(axis=1) < 0)
        cuts = cuts[np.r_[np.logical_or.reduceat(hurt, cuts[:-1]), True]]
        cuts = cuts[self._thin(len(cuts), _CUTS if node.level else _ROOT_CUTS)]
        bins = np.searchsorted(cuts, np.arange(size), side="right")
        chosen = []
        for context in contexts:
            members = np.flatnonzero(context)
            starts = np.searchsorted(bins[members], np.arange(len(cuts) + 1))
            summing = sparse.csr_array(
                (np.ones(len(members), np.float32), members, starts), (len(cuts), size)
            )
            cost = (summing @ added_cost).cumsum(axis=0) + node.branch_cost[members].sum()
            cost[-1] -= node.entry_cost * len(members)
            correct = (summing @ added_correct).cumsum(axis=0)
            best = _cheapest(cost, correct)
            # Against stopping everything here, which adds nothing to either.
            chosen.append(best[(cost.ravel()[best] < 0) | (correct.ravel()[best] > 0)])
        cut, setting = np.divmod(
            self._spread(chosen, self.most_settings if node.level else 10**6), len(below.thresholds)
        )
        limits = np.where(cuts[cut] == size, ALWAYS, node.score[cuts[cut] - 1])
        thresholds = np.vstack([stop.thresholds, np.column_stack([limits, below.thresholds[setting]])])
        if not node.level:
            return _Settings(thresholds, stop.cost, stop.correct)  # nobody asks for the root's results
        spills = np.arange(size)[:, None] < cuts[cut]
        cost = np.where(spills, below.cost[:, setting], node.stop_cost[:, None]) + node.branch_cost[:, None]
        cost += node.entry_cost * (limits != ALWAYS)
        correct = np.where(spills, below.correct[:, setting], stop.correct)
        return _Settings(thresholds, np.hstack([stop.cost, cost]), np.hstack([stop.correct, correct]))

    def _spread(self, chosen: Sequence[Ints], most: int) -> Ints:
        """The distinct choices of all contexts, or as many as may be, from all along each one's frontier."""
        everything = np.unique(np.concatenate(chosen))
        keep = max(map(len, chosen))
        while len(everything) > most and keep > 2:
            keep = max(2, int(keep * min(0.9, 1.1 * most / len(everything))))
            everything = np.unique(np.concatenate([one[self._thin(len(one), keep)] for one in chosen]))
        return everything

    def _below(self, node: Node, contexts: Bools, cuts: Ints) -> _Settings:
        """Joint settings of the children's subtrees, efficient for some set of examples that may spill."""
        size = len(node.examples)
        if not any(child.children for child in node.children):
            passing = contexts[:1]  # leaves have nothing to set
        elif len(contexts) * len(cuts) * size <= 500_000:
            passing = np.unique(
                (contexts[:, None, :] & (np.arange(size) < cuts[:, None])).reshape(-1, size), axis=0
            )
            passing = passing[np.argsort(passing.sum(axis=1), kind="stable")]
            passing = passing[self._thin(len(passing), self.most_contexts)]
        else:
            self.exact = False
            spread = cuts[self._thin(len(cuts), self.most_contexts - 1)]
            parents = self.rng.permutation(np.resize(np.arange(len(contexts)), len(spread)))
            passing = np.vstack(
                [contexts[parents] & (np.arange(size) < spread[:, None]), contexts.any(axis=0)]
            )
        joint = _Settings(np.zeros((1, 0)), np.zeros((size, 1)), np.zeros((size, 1), np.float32))
        for child, route in zip(node.children, node.routes, strict=True):
            part = self.solve(child, passing[:, route])
            totals = [
                (weights @ side.cost, weights.astype(np.float32) @ side.correct)
                for weights, side in ((passing.astype(float), joint), (passing[:, route].astype(float), part))
            ]
            chosen = []
            for context in range(len(passing)):
                (cost_a, right_a), (cost_b, right_b) = (
                    (cost[context], right[context]) for cost, right in totals
                )
                a, b = _cheapest(cost_a, right_a), _cheapest(cost_b, right_b)
                i, j = np.divmod(
                    _cheapest(cost_a[a, None] + cost_b[b], right_a[a, None] + right_b[b]), len(b)
                )
                chosen.append(a[i] * len(part.thresholds) + b[j])
            ours, theirs = np.divmod(self._spread(chosen, 2 * self.most_settings), len(part.thresholds))
            joint, part = joint.take(ours), part.take(theirs)
            joint.cost[route], joint.correct[route] = part.cost, part.correct
            joint = _Settings(np.hstack([joint.thresholds, part.thresholds]), joint.cost, joint.correct)
        return joint


def search(root: Node) -> tuple[Floats, bool]:
    """Thresholds along the frontier, a row a point, and whether they are exactly the best."""
    searching = _Search(root)
    return searching.solve(root, np.ones((1, len(root.examples)), bool)).thresholds, searching.exact
