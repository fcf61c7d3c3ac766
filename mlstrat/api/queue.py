"""What to look at next, handed out so that two people never get the same example."""

import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mlstrat.api.base import Capability
from mlstrat.api.cards import Card, cards, with_proposals
from mlstrat.api.decisions import add_review
from mlstrat.api.procedure import audit_queue, checked_blind
from mlstrat.api.suspects import suspect_rows
from mlstrat.api.view import View, changed_rows, marks
from mlstrat.arrays import Bools, Ints
from mlstrat.store.answers import REVIEWED
from mlstrat.store.corrections import ACCEPTED, PENDING
from mlstrat.store.state import State

GOAL = 100
"""Reviews that pin a share down to about ten points either way."""

_LEASE_SECONDS = 90
_SUSPECTS = 200

Pool = Literal["errors", "correct", "changed", "audit", "suspects", "pending", "accepted"]


@dataclass(frozen=True)
class Source:
    """Which examples a queue serves."""

    pool: Pool = "errors"
    run: str | None = None
    split: str | None = None
    category: str | None = None
    """The id of a category: serve the earlier reviews that have no answer for it."""
    versus: str | None = None
    """For "changed": the other run."""


@dataclass(frozen=True)
class Batch:
    cards: list[Card]
    done: int
    total: int
    goal: int
    held_by_others: int
    categories: list[dict[str, object]]


class Leases:
    """Which examples each browser tab holds. A tab that goes quiet loses them."""

    def __init__(self) -> None:
        self._held: dict[str, tuple[float, Ints]] = {}
        self._lock = threading.Lock()

    def take(self, tab: str, waiting: Ints, keep: Ints, want: int) -> tuple[Ints, int]:
        """The first `want` that no other tab holds, and how many others hold."""
        with self._lock:
            now = time.monotonic()
            self._held = {
                other: lease for other, lease in self._held.items() if other != tab and lease[0] > now
            }
            others = np.concatenate([np.zeros(0, int), *(rows for _, rows in self._held.values())])
            front = waiting[: want + len(others) + len(keep)]
            taken = np.isin(front, others)
            rows = front[~taken & ~np.isin(front, keep)][:want]
            self._held[tab] = now + _LEASE_SECONDS, np.concatenate([keep, rows])
            return rows, int(taken.sum())

    def release(self, tab: str) -> None:
        with self._lock:
            self._held.pop(tab, None)


def _interleaved(first: Ints, second: Ints) -> Ints:
    """Turn about at the front, so that both groups get a sample early."""
    turn = np.concatenate([np.arange(len(first)), np.arange(len(second))])
    return np.concatenate([first, second])[np.argsort(turn, kind="stable")]


def _pool(view: View, source: Source) -> tuple[Ints, Bools]:
    """The source's examples in order, and which of them are done."""
    state = view.state
    match source.pool:
        case "pending" | "accepted":
            rows = state.dataset.rows(list(state.corrections.having(source.pool)))
            return rows, np.zeros(len(rows), bool)
        case "audit" | "suspects":
            rows = audit_queue(state) if source.pool == "audit" else suspect_rows(view)[0][:_SUSPECTS]
            return rows, checked_blind(state)[rows]
        case "changed":
            rows = _interleaved(*changed_rows(View.of(state, source.versus, view.split, current=True), view))
        case _:
            rows = view.correct if source.pool == "correct" else view.errors
    reviewed = state.answers(REVIEWED).sampled_seq[rows] > 0
    if source.category is None:
        for category in state.catalog.categories:
            reviewed &= ~state.answers(category.id).disputed[rows]
        return rows, reviewed
    return rows[reviewed], state.answers(source.category).sampled_seq[rows[reviewed]] > 0


class Queue(Capability):
    def next(
        self,
        source: Source,
        *,
        want: int = 1,
        leases: Leases | None = None,
        tab: str = "",
        keep: list[str] | None = None,
    ) -> Batch:
        """The next examples of a source. `keep` names those that the tab shows or has answered but not yet sent."""
        view = self._view(self._state(), source)
        state = view.state
        rows, done = _pool(view, source)
        held = state.dataset.rows(keep or [])
        chosen, others = (leases or Leases()).take(tab, rows[~done], held[held >= 0], want)
        reviewed = state.answers(REVIEWED).sampled_seq[rows] > 0
        categories: list[dict[str, object]] = []
        for category in state.catalog.categories:
            marked = marks(state, category.id, rows[reviewed])
            counts = {
                "count": int((marked.yes & marked.sampled).sum()),
                "behind": int((~marked.sampled).sum()),
            }
            categories.append(
                {"id": category.id, "name": category.name, "description": category.description, **counts}
            )
        open_ended = source.pool in ("errors", "correct", "changed") and source.category is None
        goal = min(GOAL, len(rows)) if open_ended else len(rows)
        return Batch(self._cards(view, source, chosen), int(done.sum()), len(rows), goal, others, categories)

    def earlier(self, source: Source, most: int = 50) -> list[Card]:
        """The source's most recently reviewed examples, oldest first, so that "back" works after a reload."""
        view = self._view(self._state(), source)
        if source.pool not in ("errors", "correct", "changed"):
            return []
        rows, done = _pool(view, source)
        when = view.state.answers(source.category or REVIEWED).sampled_seq[rows[done]]
        return self._cards(view, source, rows[done][np.argsort(when, kind="stable")[-most:]])

    def review(
        self, example: str, yes: Iterable[str] = (), *, label: str | None = None, note: str | None = None
    ) -> None:
        """Answer an example that `next` served: these categories apply, and the others do not."""
        with self._action() as action:
            chosen = {action.state.catalog.category(name).id for name in yes}
            answers = {category.id: category.id in chosen for category in action.state.catalog.categories}
            given = {name: value for name, value in (("label", label), ("note", note)) if value is not None}
            add_review(action, {"id": example, "answers": answers} | given)

    def _view(self, state: State, source: Source) -> View:
        return View.of(state, source.run, source.split, current=source.pool not in ("errors", "correct"))

    def _cards(self, view: View, source: Source, rows: Ints) -> list[Card]:
        made = cards(view, rows, blind=source.pool in ("audit", "suspects", "pending", "accepted"))
        if source.pool in ("audit", "suspects"):
            return made
        return with_proposals(
            made, view.state.corrections.having(ACCEPTED if source.pool == "accepted" else PENDING)
        )
