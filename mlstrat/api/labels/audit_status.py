"""Whether dev and test had their labels checked alike, and what remains to be done."""

from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.api.labels.outside import AUDIT, OutsideChanges, outside_changes
from mlstrat.api.labels.waiting import waiting_for_a_label
from mlstrat.api.view import View, default_split, task_of
from mlstrat.arrays import Bools, Ints
from mlstrat.caching import cached
from mlstrat.messages import DoFirst, Message
from mlstrat.store.catalog import MISLABELED, Run
from mlstrat.store.corrections import ACCEPTED, PENDING
from mlstrat.store.dataset import Dataset
from mlstrat.store.events import AuditStarted, Stratum
from mlstrat.store.ledger import NO, YES
from mlstrat.store.state import State
from mlstrat.tasks.base import Values


@dataclass(frozen=True)
class Cell:
    """One split's model-wrong or model-right examples."""

    split: str
    kind: str
    size: int
    drawn: int
    audited: int
    wrong_labels: int
    """Audited examples whose given label the audit found wrong, whether or not it has been corrected since."""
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
    """What was alike."""
    outside: list[OutsideChanges]
    differences: list[str]
    """What was not alike, whether or not it fails the check."""
    waiting: int
    """Examples tagged "mislabeled" for which no label is proposed."""
    noun: str = "label"

    @property
    def short(self) -> str:
        return "consistent" if self.consistent else "dev and test treated differently"

    @property
    def headline(self) -> str:
        said = [self.reason] if self.consistent else ["Dev and test were treated differently.", *self.todo]
        said += self.differences
        if self.reason and not self.consistent:
            said.append(f"What was alike: {self.reason}")
        if self.waiting:
            waiting = formatting.count(self.waiting, "mislabeled example waits", "mislabeled examples wait")
            said.append(f"{waiting} for a new {self.noun}.")
        return Message(*(part for sentence in said[:-1] for part in (sentence, "\n")), said[-1])

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.cells, columns=list(Cell.__dataclass_fields__))

    def table(self) -> pd.DataFrame:
        rows = [
            (
                cell.split,
                cell.kind,
                f"{cell.size:,}",
                f"{cell.audited:,} of {cell.drawn:,} drawn" if cell.drawn else "none",
                f"{cell.wrong_labels:,}" if cell.audited else "",
                f"{cell.checked_otherwise:,}",
            )
            for cell in self.cells
        ]
        columns = [
            "split",
            "the model was",
            "examples",
            "audited",
            f"wrong {self.noun}s found",
            "checked outside the audit",
        ]
        return pd.DataFrame(rows, columns=columns)


def as_given(view: View) -> View:
    """The run against the labels as they were imported, which no correction, rebase or import changes."""
    return View(view.state, replace(view.run, corrections={}), view.split)


def audited_splits(run: Run) -> list[str]:
    """One whose file came without grades has no grader to audit, unless none has."""
    splits = [split for split in dict.fromkeys([default_split(run), "test"]) if split in run.splits]
    graded = {split for part in run.parts if part.grader for split in part.split_sizes}
    return [split for split in splits if split in graded] or splits


def strata_of(state: State, run: Run) -> dict[tuple[str, str], Bools]:
    views = [View(state, run, split) for split in audited_splits(run)]
    if (
        state.dataset.labels_by_run
    ):  # an audit of grades tests the grader, whatever people have corrected since
        views = list(map(as_given, views))
    return {(v.split, kind): group for v in views for kind, group in (("wrong", v.wrong), ("right", v.right))}


def audit_queue(state: State) -> Ints:
    """The audit's examples, with splits and kinds mixed."""
    audit = state.audit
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
    for position, example in enumerate(answered):
        check, proposals = state.checks[example], corrections.proposals.get(example, ())
        states = {proposal.state for proposal in proposals if proposal.new == check.label}
        is_overruled = states or any(p.state == ACCEPTED and p.decided_seq > check.seq for p in proposals)
        if PENDING in states or not is_overruled:
            labels[position] = dataset.code_of(check.label)
    return rows, labels


def _checked_outside(state: State, run: Run) -> Bools:
    """The examples whose label got a look that the present audit did not ask for."""
    found = np.zeros(state.dataset.size, bool)
    current = View(state, run, "all", current=True)
    for view in (as_given(current), current):
        tagged = view.answers(MISLABELED).value
        found |= (tagged == YES) | (tagged == NO)
    proposals = state.corrections.proposals
    loose = [e for e, made in proposals.items() if any(p.source not in (AUDIT, "twin") for p in made)]
    loose += [example for example, check in state.checks.items() if check.source != AUDIT]
    found[state.dataset.rows(loose)] = True
    earlier = checked_blind(state)
    earlier[audit_queue(state)] = False
    return found | earlier  # an earlier audit may have been left lopsided


def _cells(state: State, run: Run) -> list[Cell]:
    audit, outside = state.audit, _checked_outside(state, run)
    strata = {(stratum.split, stratum.kind): stratum for stratum in audit.strata} if audit else {}
    cells = []
    for (split, kind), group in strata_of(state, run).items():
        stratum = strata.get((split, kind), Stratum(split, kind, int(group.sum()), []))
        rows, labels = audited_labels(state, stratum.ids)
        answers = [state.dataset.code_of(state.checks[example].label) for example in state.dataset.ids(rows)]
        given = state.given[rows]
        view, is_other = (
            as_given(View(state, run, split)),
            (labels != given) & (np.array(answers, int) != given),
        )
        if view.task.editor:
            texts = state.dataset.classes
            is_other &= (labels < 0) | ~view.task.are_same(Values(labels, texts), Values(given, texts))
        found = int(is_other.sum())
        otherwise = int((outside & (view.wrong if kind == "wrong" else view.right)).sum())
        cells.append(Cell(split, kind, stratum.size, len(stratum.ids), len(rows), found, otherwise))
    return cells


def _most_checked_outside(cells: list[Cell], kind: str) -> float:
    return min(
        1.0, max((c.checked_otherwise / c.size for c in cells if c.kind == kind and c.size), default=0)
    )


def _faults_of(audit: AuditStarted, cells: list[Cell], left: int) -> list[str]:
    todo = []
    if not any(cell.drawn for cell in cells if cell.kind == "right"):
        todo.append("The audit has none of the examples that the model got right: start one that has.")
    if "test" not in {cell.split for cell in cells if cell.drawn}:
        todo.append("The audit has no test examples: start one on a run that has.")
    for kind, drawn in (("wrong", audit.wrong), ("right", audit.right)):
        if (needed := _most_checked_outside(cells, kind)) > drawn + 1e-9:
            todo.append(
                f"In dev or test, {formatting.percent(needed)} of the examples that the model got {kind} were checked "
                f"outside the audit, which draws only {formatting.percent(drawn)}: start a larger one. "
                "Your answers so far carry over."
            )
    if left:
        todo.append(f"Finish the audit: {formatting.count(left, 'example')} left.")
    return todo


def _differences(cells: list[Cell], outside: list[OutsideChanges], noun: str) -> list[str]:
    if any(split.changed for split in outside):
        return [split.headline for split in outside]
    looks = {
        split.split: sum(c.checked_otherwise for c in cells if c.split == split.split) for split in outside
    }
    if not any(looks.values()):
        return []
    counts = " and ".join(f"{count:,} in {split}" for split, count in looks.items())
    return [f"Other {noun}s were looked at outside the audit ({counts}), but that changed none."]


def status(state: State) -> Status:
    corrections, audit = state.corrections, state.audit
    run = state.catalog.all_runs[audit.run] if audit else state.run_in_view
    cells, drawn = _cells(state, run), audit_queue(state)
    left = int((~checked_blind(state)[drawn]).sum())
    outside = [outside_changes(View(state, run, split, current=True), drawn) for split in audited_splits(run)]
    todo: list[str] = [Message(DoFirst("Start an audit of dev and test", "start audit"))]
    alike = ""
    if audit and not (todo := _faults_of(audit, cells, left)):
        alike = (
            f"Dev and test had the same blind audit: {formatting.percent(audit.wrong)} of the examples that "
            f'"{run.name}" got wrong, and {formatting.percent(audit.right)} of those that it got right.'
        )
        todo = [
            f"The audit did not confirm {formatting.count(one.changed - one.confirmed, 'change')} to {one.split}, "
            f"and {other.split} has had fewer like them: revert them, or check {other.split} in the same way."
            for one, other in permutations(outside, 2)
            if one.goes_beyond(other)
        ]
    if pending := len(corrections.having(PENDING)):
        todo.append(f"Accept or reject the {formatting.count(pending, 'pending proposal')}.")
    excuse, noun = "", task_of(state).words.label
    if not corrections.having(ACCEPTED):
        excuse = f"No {noun} has been changed, so dev and test are still treated alike."
    elif not {"test"} < set(state.dataset.splits.categories):
        excuse = f"There is no separate test split whose {noun}s need the same treatment."
    return Status(
        consistent=bool(excuse) or not todo,
        todo=todo,
        cells=cells,
        needed_wrong=_most_checked_outside(cells, "wrong"),
        needed_right=_most_checked_outside(cells, "right"),
        audit_left=left if audit else None,
        reason=excuse or alike,
        outside=outside,
        differences=[] if excuse else _differences(cells, outside, noun),
        waiting=len(waiting_for_a_label(state)),
        noun=noun,
    )
