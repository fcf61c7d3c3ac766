"""What each kind of queue serves, in which order, and what it counts as done."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np

from mlstrat.api.labels.audit_status import audit_queue, checked_blind
from mlstrat.api.labels.suspects import suspect_rows
from mlstrat.api.labels.waiting import waiting_for_a_label
from mlstrat.api.models.changes import Changes
from mlstrat.api.view import View
from mlstrat.arrays import Bools, Ints
from mlstrat.errors import MlstratError
from mlstrat.messages import UseOption
from mlstrat.public import public, require_choice
from mlstrat.store.corrections import ACCEPTED, PENDING
from mlstrat.store.state import State

_SUSPECTS = 200

Pool = Literal[
    "errors",
    "correct",
    "ungraded",
    "changed",
    "again",
    "disagreed",
    "audit",
    "suspects",
    "pending",
    "accepted",
]
LABEL_POOLS = ("audit", "suspects", "pending", "accepted")
"""These ask about the label, and hide the model's output."""


@public
@dataclass(frozen=True)
class Source:
    """Which examples a queue serves.

    `pool` is "errors"; "correct", for the examples that the run got right; "ungraded", for outputs that
    wait for a pass or a fail; "changed", for those on which it differs from the run `versus`; "again", for the errors that
    were reviewed under other runs; or "disagreed".
    """

    pool: Pool = "errors"
    run: str | None = None
    split: str | None = None
    category: str | None = None
    """The id of a category, or several with commas between: serve the earlier reviews that lack an answer for any."""
    versus: str | None = None

    def __post_init__(self) -> None:
        require_choice("pool", self.pool, get_args(Pool))
        if self.pool == "changed" and self.versus is None:
            raise MlstratError('"changed" compares two runs.', UseOption("Name the other", {"versus": None}))

    @property
    def categories(self) -> list[str]:
        return self.category.split(",") if self.category else []

    def view(self, state: State) -> View:
        return View.of(state, self.run, self.split, current=self.pool in ("changed", *LABEL_POOLS))


class Lane(NamedTuple):
    """Examples in order, with the view that they are shown under and which of them are done."""

    view: View
    rows: Ints
    done: Bools


def lanes(source: Source, state: State) -> list[Lane]:
    """A queue serves its lanes turn about, so that each gets a sample early. Most have one."""
    view = source.view(state)
    state, dataset = view.state, state.dataset
    match source.pool:
        case "pending" | "accepted":
            rows = dataset.rows(
                list(state.corrections.having(PENDING if source.pool == "pending" else ACCEPTED))
            )
            if source.pool == "pending":
                rows = np.concatenate([rows, waiting_for_a_label(state)])
            return [Lane(view, rows, np.zeros(len(rows), bool))]
        case "audit" | "suspects":
            rows = audit_queue(state) if source.pool == "audit" else suspect_rows(view)[0][:_SUSPECTS]
            return [Lane(view, rows, checked_blind(state)[rows])]
        case "ungraded" if source.category is None:
            return [Lane(view, view.to_grade, checked_blind(state)[view.to_grade])]
        case "disagreed":
            rows = np.concatenate([group[view.disagreed[group]] for group in (view.errors, view.correct)])
            return [Lane(view, rows, np.zeros(len(rows), bool))]
        case "again":
            rows = view.errors[view.reviewed_elsewhere[view.errors]]
            return [Lane(view, rows, np.zeros(len(rows), bool))]
        case "changed":
            groups = Changes(View.of(state, source.versus, view.split, current=True), view).to_review()
        case _:
            groups = [(view, view.correct if source.pool == "correct" else view.errors)]
    if source.category is None:
        return [Lane(under, rows, under.reviewed[rows]) for under, rows in groups]
    reviewed = [(under, rows[under.reviewed[rows]]) for under, rows in groups]
    late = [id for id in source.categories if state.catalog.surviving_category(id)] or source.categories
    return [
        Lane(under, rows, np.logical_and.reduce([under.answers(id).sampled[rows] for id in late]))
        for under, rows in reviewed
    ]


def waiting(found: list[Lane]) -> tuple[Ints, Ints]:
    """The rows that are not done, in the order of serving, and the lane of each."""
    if len(found) == 1:
        rows = found[0].rows[~found[0].done]
        return rows, np.zeros(len(rows), np.int8)
    turns = [np.flatnonzero(~lane.done) for lane in found]
    order = np.argsort(np.concatenate(turns), kind="stable")
    rows = np.concatenate([lane.rows[turn] for lane, turn in zip(found, turns, strict=True)])
    return rows[order], np.repeat(np.arange(len(found)), list(map(len, turns)))[order]
