"""The changes that make and settle proposals, for files, the API and the browser alike."""

from collections.abc import Iterable, Sequence

import numpy as np

from mlstrat.api.labels.identical import identical_groups, quick_to_search
from mlstrat.arrays import Ints
from mlstrat.errors import MlstratError
from mlstrat.store.corrections import ACCEPTED, PENDING, REJECTED, REPLACED, REVERTED, Proposal, ProposalKey
from mlstrat.store.dataset import NONE
from mlstrat.store.events import Decided, Label, ProposalState, Proposed, Proposing, Verdict
from mlstrat.store.state import State
from mlstrat.store.store import Action

DECIDED_FROM: dict[str, ProposalState] = {ACCEPTED: PENDING, REJECTED: PENDING, REVERTED: ACCEPTED}
"""For each verdict, the state that a proposal must be in to get it."""
NOUNS = {ACCEPTED: "acceptance", REJECTED: "rejection", REVERTED: "revert"}


def propose(action: Action, rows: Ints, labels: Sequence[Label], reasons: Sequence[str], source: str) -> int:
    """Propose the labels that differ from the current ones and that this person has not already proposed."""
    state, dataset = action.state, action.state.dataset
    if state.run and (ungraded := rows[state.given[rows] == NONE]).size:
        raise MlstratError(
            f'"{dataset.ids(ungraded)[0]}" has no grade to correct. Grade it on the Tag page, or import the run again '
            "with a column of grades."
        )
    pending, current = state.corrections.having(PENDING), state.labels[rows]
    proposals = {
        (example, new): Proposing(example, old, new, reason)
        for example, code, old, new, reason in zip(
            dataset.ids(rows), current.tolist(), dataset.labels_of(current), labels, reasons, strict=True
        )
        if dataset.code_of(new) != code
        and not any(p.who == action.who and _agree(state, p.new, new) for p in pending.get(example, ()))
    }
    if proposals:
        action.add(Proposed(list(proposals.values()), source, state.run))
    return len(proposals)


def _agree(state: State, first: Label, second: Label) -> bool:
    """Whether two labels are one class, after any merges."""
    return state.dataset.code_of(first) == state.dataset.code_of(second)


def _store(action: Action, changes: Iterable[tuple[Proposal, ProposalState]]) -> None:
    if verdicts := [Verdict(p.example, p.seq, p.new, state) for p, state in dict(changes).items()]:
        action.add(Decided(verdicts))


def decide(action: Action, proposals: Sequence[Proposal], verdict: ProposalState) -> None:
    """Accept, reject or revert these proposals.

    Accepting also settles the example's other proposals, since it can have only one label. Reverting restores the
    correction before, if there was one.
    """
    corrections, changes = action.state.corrections, list[tuple[Proposal, ProposalState]]()
    for chosen in proposals:
        changes.append((chosen, verdict))
        if verdict == ACCEPTED:
            for other in corrections.proposals[chosen.example]:
                if other.state == PENDING:
                    changes.append(
                        (other, ACCEPTED if _agree(action.state, other.new, chosen.new) else REJECTED)
                    )
                elif other.state == ACCEPTED:
                    changes.append((other, REPLACED))
        elif verdict == REVERTED:
            changes += [(other, REVERTED) for other in corrections.having(ACCEPTED)[chosen.example]]
            changes += [(earlier, ACCEPTED) for earlier in corrections.beneath(chosen.example)]
    _store(action, changes)


def revert_all(action: Action) -> int:
    """Give every corrected example its given label back. Gives their number."""
    corrections = action.state.corrections
    standing = [*corrections.having(ACCEPTED).values(), *corrections.having(REPLACED).values()]
    _store(action, ((proposal, REVERTED) for found in standing for proposal in found))
    return len(corrections.accepted)


def drop_corrections(action: Action, examples: Iterable[str]) -> None:
    """Close every open or accepted proposal for examples that now have another input."""
    outcome: dict[ProposalState, ProposalState] = {PENDING: REJECTED, ACCEPTED: REVERTED, REPLACED: REVERTED}
    found = (p for example in examples for p in action.state.corrections.proposals.get(example, ()))
    _store(action, ((proposal, outcome[proposal.state]) for proposal in found if proposal.state in outcome))


def correct(action: Action, example: str, label: Label, source: str) -> list[Proposal]:
    """Propose a label and accept it in one step. Gives the proposal, unless that is the label already."""
    propose(action, action.state.dataset.rows([example]), [label], [""], source)
    proposed = Action(action.outcome(), action.who, "")
    made = [p for p in proposed.state.corrections.having(PENDING).get(example, []) if p.seq == action.seq]
    decide(proposed, made, ACCEPTED)
    action.events += proposed.events
    return made


def label_before(state: State, example: str) -> Label:
    """The label that reverting the example's correction would give."""
    if beneath := state.corrections.beneath(example):
        return beneath[0].new
    return state.dataset.labels_of(state.given[state.dataset.rows([example])])[0]


def as_shown(
    action: Action, keys: Iterable[ProposalKey], verdict: ProposalState, shown: int
) -> list[Proposal]:
    """The proposals that were chosen on a page drawn at the log position `shown`, less any that have the verdict.

    If one has gone another way since, or has gained a rival, nothing may be decided.
    """
    corrections, found = action.state.corrections, []
    for key in keys:
        others = corrections.proposals.get(key.example, ())
        proposal = next((p for p in others if p.key == key), None)
        if proposal is None:
            raise MlstratError(f'The proposal for "{key.example}" was undone meanwhile. Nothing was changed.')
        if proposal.state == verdict:
            continue
        if proposal.state != DECIDED_FROM[verdict]:
            raise MlstratError(
                f'{proposal.decided_by or proposal.who} has {_past(proposal.state)} the proposal for "{key.example}" '
                f"meanwhile, so it was not {verdict}."
            )
        rivals = [
            p
            for p in others
            if p.state == PENDING and p.seq > shown and not _agree(action.state, p.new, key.new)
        ]
        if verdict == ACCEPTED and rivals:
            raise MlstratError(
                f'{rivals[0].who} has proposed another label for "{key.example}" meanwhile, so none was accepted.'
            )
        found.append(proposal)
    return found


def _past(state: ProposalState) -> str:
    return "reopened" if state == PENDING else state


def withdraw(
    action: Action, examples: Iterable[str], source: str, shown: int, keeping: Sequence[Label] = ()
) -> None:
    """Take back this person's pending proposals from that source, as far as they were in view."""
    pending = action.state.corrections.having(PENDING)
    mine = (
        p
        for example in examples
        for p in pending.get(example, ())
        if (p.who, p.source) == (action.who, source)
    )
    in_view = (p for p in mine if p.seq <= shown or (action.tab and p.tab == action.tab))
    _store(
        action, ((p, REJECTED) for p in in_view if not any(_agree(action.state, p.new, k) for k in keeping))
    )


def answer_label(action: Action, example: str, wanted: Sequence[Label], source: str, shown: int) -> None:
    """Make `wanted` (one label, or none) this person's proposal from that source, withdrawing an earlier one."""
    withdraw(action, [example], source, shown, keeping=wanted)
    propose(action, action.state.dataset.rows([example] * len(wanted)), wanted, [""] * len(wanted), source)


def offer_twins(action: Action, accepted: Sequence[Proposal]) -> int | None:
    """Propose these corrections for identical pictures too. None if the search would take long."""
    if action.state.dataset.labels_by_run:
        return 0
    if not quick_to_search(action.state.dataset, len(accepted)):
        return None
    return propose(action, *twin_offers(action.state, accepted), "twin")


def twin_offers(state: State, accepted: Sequence[Proposal]) -> tuple[Ints, list[Label], list[str]]:
    """Rows, labels and reasons for the identical pictures in other splits, unless that was proposed before."""
    dataset = state.dataset
    if dataset.labels_by_run:
        raise MlstratError("A grade is about one output, so it says nothing about copies of the input.")
    rows = dataset.rows([proposal.example for proposal in accepted])
    corrected = dict(zip(rows.tolist(), accepted, strict=True))
    offers: dict[int, Proposal] = {}
    for group in identical_groups(dataset, rows) if accepted else []:
        proposal = next(corrected[row] for row in group.tolist() if row in corrected)
        for row, example in zip(group.tolist(), dataset.ids(group), strict=True):
            earlier = state.corrections.proposals.get(example, ())
            if row not in corrected and not any(p.new == proposal.new for p in earlier):
                offers[row] = proposal
    reasons = [f'the same picture as "{proposal.example}"' for proposal in offers.values()]
    return np.array(list(offers), int), [p.new for p in offers.values()], reasons
