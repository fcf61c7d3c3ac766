"""Proposed label changes, what became of them, and the labels that people confirmed."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from mlstrat.store.log import Event

PENDING, ACCEPTED, REJECTED, REVERTED, REPLACED = "pending", "accepted", "rejected", "reverted", "replaced"
DECIDED_FROM = {ACCEPTED: PENDING, REJECTED: PENDING, REVERTED: ACCEPTED}
"""For each verdict, the state that a proposal must be in to get it."""


class Proposal(NamedTuple):
    seq: int
    example: str
    old: str | None
    new: str | None
    """None proposes to exclude the example."""
    reason: str
    source: str
    who: str
    at: str
    state: str = PENDING
    decided_by: str = ""
    decided_at: str = ""


class Check(NamedTuple):
    """Someone looked at a label without seeing the prediction, and gave this one."""

    label: str | None
    source: str


class Corrections:
    KINDS = frozenset({"propose", "decide", "check"})

    def __init__(self, events: Iterable[Event] = (), before: "Corrections | None" = None) -> None:
        self.proposals: dict[str, tuple[Proposal, ...]] = dict(before.proposals) if before else {}
        self.checks: dict[str, Check] = dict(before.checks) if before else {}
        for event in events:
            data = event.data
            if event.kind == "propose":
                for example, old, new, reason in data["proposals"]:
                    proposal = Proposal(
                        event.seq, example, old, new, reason, data["source"], event.who, event.at
                    )
                    self.proposals[example] = (*self.proposals.get(example, ()), proposal)
            elif event.kind == "decide":
                for example, seq, new in data["proposals"]:
                    self._decide(example, (seq, new), event)
            else:
                self.checks |= {
                    example: Check(label, data["source"]) for example, label in data["labels"].items()
                }

    def _decide(self, example: str, key: tuple[int, str | None], event: Event) -> None:
        verdict, proposals = event.data["state"], self.proposals.get(example, ())
        needed = DECIDED_FROM[verdict]
        chosen = next((p for p in proposals if (p.seq, p.new) == key and p.state == needed), None)
        if chosen is None:  # what it decided on has been undone
            return

        def outcome(proposal: Proposal) -> str:
            if proposal.new == chosen.new and proposal.state == needed:
                return verdict
            if verdict == ACCEPTED:
                return {PENDING: REJECTED, ACCEPTED: REPLACED}.get(proposal.state, proposal.state)
            return proposal.state

        self.proposals[example] = tuple(
            p if (state := outcome(p)) == p.state else Proposal(*p[:8], state, event.who, event.at)
            for p in proposals
        )

    def having(self, state: str) -> dict[str, list[Proposal]]:
        """The proposals in that state, by example, oldest first."""
        return self._by_state.get(state, {})

    @cached_property
    def _by_state(self) -> dict[str, dict[str, list[Proposal]]]:
        found: dict[str, dict[str, list[Proposal]]] = {}
        for example, proposals in self.proposals.items():
            for proposal in proposals:
                found.setdefault(proposal.state, {}).setdefault(example, []).append(proposal)
        return found

    @cached_property
    def accepted(self) -> dict[str, str | None]:
        return {example: proposals[0].new for example, proposals in self.having(ACCEPTED).items()}
