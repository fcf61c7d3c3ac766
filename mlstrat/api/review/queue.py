"""What to look at next."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np

from mlstrat.api.base import Capability, rows_of
from mlstrat.api.labels.proposals import label_before
from mlstrat.api.labels.values import labels_named
from mlstrat.api.review.answering import Seen, add_note, add_review
from mlstrat.api.review.cards import Card, add_proposals, blind_cards, cards
from mlstrat.api.review.grading import Grade, add_grade
from mlstrat.api.review.leases import Leases
from mlstrat.api.review.pools import LABEL_POOLS, Lane, Source, lanes, waiting
from mlstrat.api.view import View
from mlstrat.arrays import Ints
from mlstrat.errors import MlstratError
from mlstrat.public import require_choice
from mlstrat.store.catalog import Category
from mlstrat.store.corrections import ACCEPTED, PENDING
from mlstrat.store.ledger import NO, REVIEWED, YES
from mlstrat.store.state import State
from mlstrat.store.store import Store

GOAL = 100
"""Reviews that pin a share down to about ten points either way."""

_SAMPLED_POOLS = ("errors", "correct", "ungraded", "changed")

Served = dict[str, tuple[str, bool]]
"""For each example that `Queue.next` gave out: the id of the run on its card, and whether its label was the current one."""


@dataclass(frozen=True)
class CategoryRow:
    id: str
    name: str
    description: str
    about: str
    count: int | None
    """The tally's count, in the queue of errors."""
    behind: int
    """Reviews that were never checked for it."""


@dataclass(frozen=True)
class Batch:
    cards: list[Card]
    done: int
    total: int
    goal: int
    held_by_others: int
    categories: list[CategoryRow]


class Queue(Capability):
    """Examples to review in the project's random order, so that their answers are a fair sample."""

    def __init__(self, store: Store, reviewer: str, served: Served) -> None:
        super().__init__(store, reviewer)
        self._served = served

    def next(self, source: Source | None = None, *, want: int = 1) -> Batch:
        """The next examples to review, by default the newest run's dev errors."""
        if want < 0:
            raise MlstratError(f'"want" is a number of examples, and cannot be {want}.')
        source = source or Source()
        batch = self.for_tab(source, want=want, leases=Leases())
        self._served.update(
            {card.id: (card.run, source.pool == "changed") for card in batch.cards if card.run}
        )
        return batch

    def review(
        self,
        example: str,
        yes: Iterable[str] = (),
        *,
        label: str | None = None,
        note: str | None = None,
        run: str | None = None,
    ) -> None:
        """Answer an example that `next` served: these categories apply, and the others do not.

        The answer is blind: it replaces your own earlier one, and stands beside other people's. It is about the
        run that served the example, unless `run` names another. `label` is proposed along with "mislabeled".
        """
        example = str(example)
        rows_of(self._state(), [example])
        fix = [] if label is None else labels_named(self._store, self._reviewer, [str(label)])
        with self._action("") as action:
            seen, answers = self._answering(action.state, example, yes, run)
            add_review(action, seen, example, answers, fix=fix)
            if note is not None:
                add_note(action.under(seen.view.run.id), example, note)

    def grade(
        self,
        example: str,
        grade: Grade | None,
        yes: Iterable[str] = (),
        *,
        note: str | None = None,
        run: str | None = None,
    ) -> None:
        """Give "pass" or "fail" to an output that `next(Source("ungraded"))` served, or None if you cannot tell.

        A failure is reviewed in the same step: the categories in `yes` apply, and the others do not.
        """
        example = str(example)
        if grade is not None:
            require_choice("A grade", grade, get_args(Grade))
        with self._action("") as action:
            seen, answers = self._answering(action.state, example, yes, run)
            add_grade(action, seen, example, grade, answers)
            if note is not None:
                add_note(action.under(seen.view.run.id), example, note)

    def _answering(
        self, state: State, example: str, yes: Iterable[str], run: str | None
    ) -> tuple[Seen, dict[str, int]]:
        catalog, view = state.catalog, View.of(state, run)
        served_run, current = self._served.get(example, ("", False))
        if run is None and served_run in catalog.all_runs:
            view = View(state, catalog.all_runs[served_run], "all", current)
        chosen = {catalog.category(name).id for name in ([yes] if isinstance(yes, str) else yes)}
        answers = {category.id: YES if category.id in chosen else NO for category in catalog.categories}
        return Seen.now(view, blind=True), answers

    def for_tab(
        self,
        source: Source,
        *,
        want: int,
        leases: Leases,
        tab: str = "",
        in_hand: Sequence[str] = (),
        put_off: Sequence[str] = (),
        first: str | None = None,
    ) -> Batch:
        """The next examples that no other tab holds.

        `in_hand` names those that the tab shows, or has answered and not yet sent. Those `put_off` are left to
        others. The example `first` goes to the front if it is waiting, as after an undo.
        """
        state = self._state()
        found = lanes(source, state)
        rows, lane = waiting(found)
        left = len(rows)
        if put_off:
            wanted = ~np.isin(rows, state.dataset.rows(put_off))
            rows, lane = rows[wanted], lane[wanted]
        if first is not None:
            order = np.argsort(rows != state.dataset.rows([first])[0], kind="stable")
            rows, lane = rows[order], lane[order]
        held = state.dataset.rows(in_hand)
        chosen, others = leases.take(tab, rows, held[held >= 0], want)
        total = sum(len(each.rows) for each in found)
        goal = min(GOAL, total) if source.pool in _SAMPLED_POOLS and source.category is None else total
        shown = [] if source.pool in LABEL_POOLS else found[0].view.categories
        return Batch(
            self._cards(source, found, rows[chosen], lane[chosen]),
            total - left,
            total,
            goal,
            others,
            [_category_row(category, source, found) for category in shown],
        )

    def earlier(self, source: Source, most: int = 50) -> list[Card]:
        """This reviewer's latest reviews from the source, oldest first, so that "back" works after a reload."""
        state = self._state()
        if source.pool not in _SAMPLED_POOLS:
            return []
        found, mine = lanes(source, state), []
        if source.pool == "ungraded" and source.category is None:
            checks = found[0].view.state.corrections.checks
            graded = sorted(
                (c.seq, example) for example, made in checks.items() for c in made if c.who == self._reviewer
            )
            rows = state.dataset.rows([example for _, example in graded])
            rows = rows[np.isin(rows, found[0].rows[found[0].done])][-most:]
            return self._cards(source, found, rows, np.zeros(len(rows), int))
        for number, lane in enumerate(found):
            votes = lane.view.answers([*source.categories, REVIEWED][0]).votes
            own = votes.who == state.ledger.numbers.get(self._reviewer, -1)
            votes = votes.where(own & np.isin(votes.row, lane.rows[lane.done]))
            latest = np.argsort(votes.seq, kind="stable")[-most:]
            mine += [(int(votes.seq[i]), int(votes.row[i]), number) for i in latest.tolist()]
        lane_of = {row: number for _, row, number in sorted(mine)[-most:]}
        return self._cards(source, found, np.array(list(lane_of), int), np.array(list(lane_of.values()), int))

    def _cards(self, source: Source, found: list[Lane], rows: Ints, lane: Ints) -> list[Card]:
        state = found[0].view.state
        if source.pool in LABEL_POOLS:
            made = blind_cards(state, rows, state.labels, hide_grades=source.pool == "audit")
        else:
            pair = (found[0].view, found[1].view) if source.pool == "changed" else None
            by_lane = [
                iter(cards(each.view, rows[lane == n], self._reviewer, pair)) for n, each in enumerate(found)
            ]
            made = [next(by_lane[number]) for number in lane.tolist()]
        if source.pool == "accepted":
            add_proposals(made, state, state.corrections.having(ACCEPTED))
            for card in made:
                card.reverts_to = state.dataset.name_of(label_before(state, card.id))
        elif source.pool not in ("audit", "suspects"):
            for card, number in zip(made, lane.tolist(), strict=True):
                under = found[number].view.state
                add_proposals([card], under, under.corrections.having(PENDING))
        return made


def _category_row(category: Category, source: Source, found: list[Lane]) -> CategoryRow:
    view = found[0].view
    count = (
        view.marks(category.id, view.errors).shown_count if source.pool in ("errors", "ungraded") else None
    )
    behind = 0
    if source.pool in _SAMPLED_POOLS and source.category is None:
        for lane in found:
            done = lane.rows[lane.done]
            if source.pool == "ungraded":
                done = done[(view.wrong & view.reviewed)[done]]
            behind += int((~lane.view.answers(category.id).sampled[done]).sum())
    return CategoryRow(category.id, category.name, category.description, category.about, count, behind)
