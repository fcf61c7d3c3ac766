"""The changes that make and settle proposals, for files, the API and the browser alike."""

from collections.abc import Sequence

import numpy as np

from mlstrat.api.twins import identical_groups, quick_to_search
from mlstrat.arrays import Ints
from mlstrat.errors import MlstratError
from mlstrat.store.corrections import PENDING, REJECTED, Proposal
from mlstrat.store.dataset import NONE
from mlstrat.store.state import State
from mlstrat.store.store import Action


def propose(
    action: Action, rows: Ints, labels: Sequence[str | None], reasons: Sequence[str], source: str
) -> int:
    """Propose the labels that differ from the current ones and that this person has not already proposed."""
    state, dataset = action.state, action.state.dataset
    codes = {label: dataset.code(label) for label in set(labels)}
    if unknown := [label for label, code in codes.items() if code == NONE and label is not None]:
        raise MlstratError(f'"{unknown[0]}" is not a class.')
    pending = state.corrections.having(PENDING)
    current = state.labels[rows]
    proposals = {
        (example, new): [example, old, new, reason]
        for example, code, old, new, reason in zip(
            dataset.ids(rows), current.tolist(), dataset.names(current), labels, reasons, strict=True
        )
        if codes[new] != code
        and not any(p.new == new and p.who == action.who for p in pending.get(example, ()))
    }
    if proposals:
        action.add("propose", proposals=list(proposals.values()), source=source)
    return len(proposals)


def decide(action: Action, proposals: Sequence[Proposal], verdict: str) -> None:
    if proposals:
        action.add("decide", proposals=[[p.example, p.seq, p.new] for p in proposals], state=verdict)


def answer_label(action: Action, example: str, row: int, wanted: Sequence[str | None], source: str) -> None:
    """Make `wanted` (one label, or none) this person's proposal from that source, withdrawing an earlier one."""
    mine = [
        p
        for p in action.state.corrections.having(PENDING).get(example, ())
        if (p.who, p.source) == (action.who, source)
    ]
    decide(action, [p for p in mine if p.new not in wanted], REJECTED)
    propose(action, np.full(len(wanted), row), wanted, [""] * len(wanted), source)


def offer_twins(action: Action, accepted: Sequence[Proposal]) -> int | None:
    """Propose these corrections for identical pictures too. None if the search would take long."""
    if not quick_to_search(action.state.dataset, len(accepted)):
        return None
    return propose(action, *twin_offers(action.state, accepted), "twin")


def twin_offers(state: State, accepted: Sequence[Proposal]) -> tuple[Ints, list[str | None], list[str]]:
    """Rows, labels and reasons for the identical pictures in other splits, unless that was proposed before."""
    dataset = state.dataset
    rows = dataset.rows([proposal.example for proposal in accepted])
    corrected = dict(zip(rows.tolist(), accepted, strict=True))
    offers: dict[int, Proposal] = {}
    for group in identical_groups(dataset, rows) if accepted else []:
        proposal = next(corrected[row] for row in group.tolist() if row in corrected)
        for row, example in zip(group.tolist(), dataset.ids(group), strict=True):
            if not any(p.new == proposal.new for p in state.corrections.proposals.get(example, ())):
                offers[row] = proposal
    reasons = [f'the same picture as "{proposal.example}"' for proposal in offers.values()]
    return np.array(list(offers), int), [p.new for p in offers.values()], reasons
