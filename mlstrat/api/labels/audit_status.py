"""Whether dev and test had their labels checked alike, and what remains to be done."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.api.labels.waiting import waiting_for_a_label
from mlstrat.api.view import View, default_split
from mlstrat.arrays import Bools, Ints
from mlstrat.caching import cached
from mlstrat.messages import DoFirst, Message
from mlstrat.store.catalog import MISLABELED, Run
from mlstrat.store.corrections import ACCEPTED, PENDING
from mlstrat.store.dataset import Dataset
from mlstrat.store.events import AuditStarted, Stratum
from mlstrat.store.ledger import NO, YES
from mlstrat.store.state import State

AUDIT = "audit"


@dataclass(frozen=True)
class Cell:
    """One split's model-wrong or model-right examples."""

    split: str
    kind: str
    size: int
    drawn: int
    audited: int
    wrong_labels: int
    checked_otherwise: int
    """By tagging, suspects or proposals, which need not treat the splits alike."""


@dataclass(frozen=True)
class Status:
    consistent: bool
    todo: list[str]
    cells: list[Cell]
    needed_wrong: float
    needed_right: float
    """The least fractions that an audit must draw."""
    audit_left: int | None
    reason: str
    waiting: int
    """Examples tagged "mislabeled" for which no label is proposed."""

    @property
    def short(self) -> str:
        return "consistent" if self.consistent else "dev and test treated differently"

    @property
    def headline(self) -> str:
        said = [self.reason] if self.consistent else ["Dev and test were treated differently.", *self.todo]
        if self.waiting:
            said.append(
                f"{formatting.count(self.waiting, 'mislabeled example waits', 'mislabeled examples wait')} for a new label."
            )
        return Message(*said)

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.cells, columns=list(Cell.__dataclass_fields__))

    def table(self) -> pd.DataFrame:
        """The 2x2 table."""
        rows: dict[str, dict[str, str]] = {}
        for cell in self.cells:
            audited = f"{cell.audited:,} of {cell.drawn:,} drawn audited, {formatting.count(cell.wrong_labels, 'wrong label')}"
            told = [formatting.count(cell.size, "example"), audited if cell.drawn else "none audited"]
            if cell.checked_otherwise:
                told.append(f"{cell.checked_otherwise:,} checked otherwise")
            rows.setdefault(cell.split, {"split": cell.split})[f"model {cell.kind}"] = " · ".join(told)
        return pd.DataFrame(list(rows.values()))


def audited_splits(run: Run) -> list[str]:
    return [split for split in dict.fromkeys([default_split(run), "test"]) if split in run.splits]


def strata_of(state: State, run: Run) -> dict[tuple[str, str], Bools]:
    views = [View(state, run, split) for split in audited_splits(run)]
    return {(v.split, kind): group for v in views for kind, group in (("wrong", v.wrong), ("right", v.right))}


def audit_queue(state: State) -> Ints:
    """The audit's examples, with splits and kinds mixed."""
    audit = state.catalog.audit
    return np.zeros(0, int) if audit is None else _mixed(state.dataset, audit)


@cached(most=1)
def _mixed(dataset: Dataset, audit: AuditStarted) -> Ints:
    ids = {example for stratum in audit.strata for example in stratum.ids} | {*audit.suspects}
    return np.random.default_rng(audit.seed).permutation(np.sort(dataset.rows(list(ids))))


def checked_blind(state: State) -> Bools:
    return state.dataset.among(list(state.checks))


def audited_labels(state: State, ids: list[str]) -> tuple[Ints, Ints]:
    """The rows of those answered, and their labels. An answer that was overruled since gives way."""
    corrections, dataset = state.corrections, state.dataset
    answered = [example for example in ids if example in state.checks]
    rows = dataset.rows(answered)
    labels = state.labels[rows].copy()
    pending = corrections.having(PENDING)
    for position, example in enumerate(answered):
        answer = state.checks[example].label
        if any(proposal.new == answer for proposal in pending.get(example, ())):
            labels[position] = dataset.code_of(answer)
    return rows, labels


def status(state: State) -> Status:
    corrections, audit = state.corrections, state.catalog.audit
    run = state.catalog.all_runs[audit.run] if audit else state.catalog.run()
    otherwise = np.zeros(state.dataset.size, bool)
    for current in (False, True):
        tagged = View(state, run, "all", current).answers(MISLABELED).value
        otherwise |= (tagged == YES) | (tagged == NO)
    loose = [
        e for e, found in corrections.proposals.items() if any(p.source not in (AUDIT, "twin") for p in found)
    ]
    loose += [example for example, check in state.checks.items() if check.source != AUDIT]
    otherwise[state.dataset.rows(loose)] = True
    earlier = checked_blind(state)
    earlier[audit_queue(state)] = False
    otherwise |= earlier  # an earlier audit may have been left lopsided
    strata = {(stratum.split, stratum.kind): stratum for stratum in audit.strata} if audit else {}
    cells = []
    for (split, kind), group in strata_of(state, run).items():
        stratum = strata.get((split, kind), Stratum(split, kind, int(group.sum()), []))
        rows, labels = audited_labels(state, stratum.ids)
        found = int((labels != state.labels_at_import(run)[rows]).sum())
        cells.append(
            Cell(
                split,
                kind,
                stratum.size,
                len(stratum.ids),
                len(rows),
                found,
                int((group & otherwise).sum()),
            )
        )
    needed = {
        kind: min(
            1.0, max((c.checked_otherwise / c.size for c in cells if c.kind == kind and c.size), default=0)
        )
        for kind in ("wrong", "right")
    }
    left = int((~checked_blind(state)[audit_queue(state)]).sum()) if audit else None
    todo: list[str] = []
    if audit is None:
        todo.append(Message(DoFirst("Start an audit of dev and test", "start audit")))
    else:
        if not any(cell.drawn for cell in cells if cell.kind == "right"):
            todo.append("The audit has no model-right examples: start one that has.")
        if "test" not in {cell.split for cell in cells if cell.drawn}:
            todo.append("The audit has no test examples: start one on a run that has.")
        drawn = {"wrong": audit.wrong, "right": audit.right}
        todo += [
            f"{formatting.percent(fraction)} of one split's model-{kind} examples were checked outside the audit, which "
            f"draws only {formatting.percent(drawn[kind])}: start a larger one. Answers carry over."
            for kind, fraction in needed.items()
            if fraction > drawn[kind] + 1e-9
        ]
        if left:
            todo.append(f"Finish the audit: {formatting.count(left, 'example')} left.")
    if pending := len(corrections.having(PENDING)):
        todo.append(f"Accept or reject the {formatting.count(pending, 'pending proposal')}.")
    excuse = ""
    if not corrections.having(ACCEPTED):
        excuse = "No correction is accepted, so dev and test are treated alike."
    elif not {"test"} < set(state.dataset.splits.categories):
        excuse = "There is no separate test split to keep in step."
    reason = excuse or "Dev and test were checked by the same procedure."
    waiting = len(waiting_for_a_label(state))
    return Status(
        bool(excuse) or not todo, todo, cells, needed["wrong"], needed["right"], left, reason, waiting
    )
