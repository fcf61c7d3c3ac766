"""Proposed label changes, what became of them, and the labels that people confirmed."""

from collections import Counter
from collections.abc import Container, Iterable
from functools import cached_property
from typing import Final, NamedTuple

import numpy as np

from mlstrat.caching import cached
from mlstrat.store import events
from mlstrat.store.dataset import Dataset
from mlstrat.store.events import Label, ProposalState, Step

PENDING: Final = "pending"
ACCEPTED: Final = "accepted"
REJECTED: Final = "rejected"
REVERTED: Final = "reverted"
REPLACED: Final = "replaced"
"""Accepted, and then followed by another accepted correction."""

EVENTS = (events.Proposed, events.Decided, events.LabelsChecked)


class ProposalKey(NamedTuple):
    """What tells one proposal from all others."""

    example: str
    seq: int
    new: Label


class Proposal(NamedTuple):
    example: str
    seq: int
    new: Label
    old: Label
    reason: str
    source: str
    who: str
    tab: str
    at: str
    run: str | None
    """The run whose output it is about, where labels belong to runs."""
    state: ProposalState = PENDING
    decided_by: str = ""
    decided_at: str = ""
    decided_seq: int = 0

    @property
    def key(self) -> ProposalKey:
        return ProposalKey(self.example, self.seq, self.new)


class Check(NamedTuple):
    """Someone looked at a label without seeing the prediction, and gave this one."""

    label: Label
    source: str
    who: str
    seq: int
    run: str | None


class Corrections:
    """Built from the steps that are not undone, on top of `before` if that is given."""

    def __init__(self, steps: Iterable[Step] = (), before: "Corrections | None" = None) -> None:
        self.proposals: dict[str, tuple[Proposal, ...]] = dict(before.proposals) if before else {}
        self.checks: dict[str, tuple[Check, ...]] = dict(before.checks) if before else {}
        """By example, each reviewer's latest check, oldest first."""
        for step in steps:
            for event in step.events:
                match event:
                    case events.Proposed():
                        self._propose(step, event)
                    case events.Decided():
                        self._decide(step, event)
                    case events.LabelsChecked():
                        self._check(step, event)

    def _propose(self, step: Step, event: events.Proposed) -> None:
        for p in event.proposals:
            made = Proposal(
                p.example,
                step.seq,
                p.new,
                p.old,
                p.reason,
                event.source,
                step.who,
                step.tab,
                step.at,
                event.run,
            )
            self.proposals[p.example] = (*self.proposals.get(p.example, ()), made)

    def _decide(self, step: Step, event: events.Decided) -> None:
        for verdict in event.verdicts:
            self.proposals[verdict.example] = tuple(
                p._replace(state=verdict.state, decided_by=step.who, decided_at=step.at, decided_seq=step.seq)
                if (p.seq, p.new) == (verdict.proposed_at, verdict.new)
                else p
                for p in self.proposals.get(verdict.example, ())
            )

    def _check(self, step: Step, event: events.LabelsChecked) -> None:
        for example, label in event.labels.items():
            others = (
                check
                for check in self.checks.get(example, ())
                if (check.who, check.run) != (step.who, event.run)
            )
            self.checks[example] = (*others, Check(label, event.source, step.who, step.seq, event.run))

    def narrowed(self, kept: Container[tuple[str, str | None]]) -> "Corrections":
        """Only what is about these pairs of an example and a run."""
        found = Corrections()
        for example, proposals in self.proposals.items():
            if theirs := tuple(proposal for proposal in proposals if (example, proposal.run) in kept):
                found.proposals[example] = theirs
        for example, checks in self.checks.items():
            if latest := {check.who: check for check in checks if (example, check.run) in kept}:
                found.checks[example] = tuple(latest.values())
        return found

    def having(self, state: ProposalState) -> dict[str, list[Proposal]]:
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
    def accepted(self) -> dict[str, Label]:
        return {example: proposals[0].new for example, proposals in self.having(ACCEPTED).items()}

    def beneath(self, example: str) -> list[Proposal]:
        """The correction that the accepted one replaced, as each person who proposed it did. A revert restores it."""
        replaced = self.having(REPLACED).get(example, [])
        latest = max((proposal.decided_seq for proposal in replaced), default=0)
        return [proposal for proposal in replaced if proposal.decided_seq == latest]


@cached(most=2)
def standing_checks(corrections: Corrections, dataset: Dataset) -> dict[str, Check]:
    """The blind check that counts for each example's label, leaving out those made on another input."""
    made = [(example, check) for example, found in corrections.checks.items() for check in found]
    rows = dataset.rows([example for example, _ in made])
    holds = dataset.same_input_since(rows, np.array([check.seq for _, check in made], int))
    standing: dict[str, list[Check]] = {}
    for position in np.flatnonzero(holds).tolist():
        standing.setdefault(made[position][0], []).append(made[position][1])
    return {example: found[0] if len(found) == 1 else _majority(found) for example, found in standing.items()}


def _majority(checks: list[Check]) -> Check:
    """The check that counts: one with the commonest label, the earliest on a tie."""
    votes = Counter(check.label for check in checks)
    return max(checks, key=lambda check: (votes[check.label], -check.seq))
