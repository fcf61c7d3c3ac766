"""One label-checking procedure for dev and test: blind, random, and the same in both."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import words
from mlstrat.analysis.intervals import Estimate
from mlstrat.analysis.labels import LabelCost, Stratum, true_errors
from mlstrat.api.base import Capability, known_examples
from mlstrat.api.proposals import propose
from mlstrat.api.suspects import suspect_rows
from mlstrat.api.view import View, default_split, is_optimistic, marks
from mlstrat.arrays import Bools, Ints
from mlstrat.errors import MlstratError
from mlstrat.inputs.sheets import read_labels
from mlstrat.store.answers import UNCHECKED
from mlstrat.store.catalog import MISLABELED, Run
from mlstrat.store.corrections import ACCEPTED, PENDING
from mlstrat.store.dataset import NONE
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

    @property
    def short(self) -> str:
        return "consistent" if self.consistent else "dev and test treated differently"

    @property
    def headline(self) -> str:
        return (
            self.reason
            if self.consistent
            else " ".join(["Dev and test were treated differently.", *self.todo])
        )

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.cells, columns=list(Cell.__dataclass_fields__))

    def table(self) -> pd.DataFrame:
        """The 2x2 table."""
        rows: dict[str, dict[str, str]] = {}
        for cell in self.cells:
            audited = f"{cell.audited:,} of {cell.drawn:,} drawn audited, {words.count(cell.wrong_labels, 'wrong label')}"
            told = [words.count(cell.size, "example"), audited if cell.drawn else "none audited"]
            told += [f"{cell.checked_otherwise:,} checked otherwise"] * bool(cell.checked_otherwise)
            rows.setdefault(cell.split, {"split": cell.split})[f"model {cell.kind}"] = " · ".join(told)
        return pd.DataFrame(list(rows.values()))


@dataclass(frozen=True)
class SplitError:
    split: str
    given: float | None
    corrected: float | None
    audited_errors: Estimate | None
    """The audit's estimate of the number of true errors."""
    audited: Estimate | None


@dataclass(frozen=True)
class Worth:
    run: str
    cost: LabelCost | None
    splits: list[SplitError]
    optimistic: bool
    best_given: str | None
    best_corrected: str | None

    @property
    def headline(self) -> str:
        return (
            self.cost.headline
            if self.cost
            else "Review ten errors on the Tag page to see how much wrong labels cost."
        )

    @property
    def ranking(self) -> str:
        if self.best_given is None:
            return ""
        if self.best_given == self.best_corrected:
            return f'Corrections do not change which run is best: "{self.best_given}".'
        return f'Corrections change the best run from "{self.best_given}" to "{self.best_corrected}".'

    def table(self) -> pd.DataFrame:
        corrected = "against corrected labels" + (" (optimistic)" if self.optimistic else "")
        rows = [
            (s.split, words.percent(s.given), words.percent(s.corrected), str(s.audited or "needs an audit"))
            for s in self.splits
        ]
        return pd.DataFrame(
            rows, columns=["split", "against given labels", corrected, "true error, by the audit"]
        )


def _audited_splits(run: Run) -> list[str]:
    return [split for split in dict.fromkeys([default_split(run), "test"]) if split in run.splits]


def _groups(state: State, run: Run) -> dict[tuple[str, str], Bools]:
    views = [View(state, run, split) for split in _audited_splits(run)]
    return {
        (v.split, kind): group
        for v in views
        for kind, group in (("wrong", v.wrong), ("right", v.covered & ~v.wrong))
    }


def _draws(fraction: float, size: int) -> int:
    return ceil(round(fraction * size, 9))


def audit_queue(state: State) -> Ints:
    """The audit's examples, with splits and kinds mixed."""
    if state.catalog.audit is None:
        return np.zeros(0, int)
    event = state.catalog.audit

    def mix() -> Ints:
        ids = {example for stratum in event.data["strata"] for example in stratum["ids"]} | {
            *event.data["suspects"]
        }
        return np.random.default_rng(event.seq).permutation(np.sort(state.dataset.rows(list(ids))))

    return state.dataset.memo(("audit", event.seq), mix)


def checked_blind(state: State) -> Bools:
    return state.dataset.among(list(state.corrections.checks))


def _audited_labels(state: State, ids: list[str]) -> tuple[Ints, Ints]:
    """The rows of those answered, and their labels. An answer that was overruled since gives way."""
    corrections, dataset = state.corrections, state.dataset
    answered = [example for example in ids if example in corrections.checks]
    rows = dataset.rows(answered)
    labels = state.labels[rows].copy()
    pending = corrections.having(PENDING)
    for position, example in enumerate(answered):
        answer = corrections.checks[example].label
        if any(proposal.new == answer for proposal in pending.get(example, ())):
            labels[position] = dataset.code(answer)
    return rows, labels


def status(state: State) -> Status:
    corrections, audit = state.corrections, state.catalog.audit
    run = state.catalog.all_runs[audit.data["run"]] if audit else state.catalog.run()
    otherwise = state.answers(MISLABELED).value != UNCHECKED
    loose = [
        e for e, found in corrections.proposals.items() if any(p.source not in (AUDIT, "twin") for p in found)
    ]
    loose += [example for example, check in corrections.checks.items() if check.source != AUDIT]
    otherwise[state.dataset.rows(loose)] = True
    strata = (
        {(stratum["split"], stratum["kind"]): stratum for stratum in audit.data["strata"]} if audit else {}
    )
    cells = []
    for (split, kind), group in _groups(state, run).items():
        stratum = strata.get((split, kind), {"ids": [], "size": int(group.sum())})
        rows, labels = _audited_labels(state, stratum["ids"])
        found = int((labels != state.basis(run)[rows]).sum())
        cells.append(
            Cell(
                split,
                kind,
                stratum["size"],
                len(stratum["ids"]),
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
    todo = []
    if audit is None:
        todo.append("Start an audit of dev and test: mlstrat labels audit start.")
    else:
        if not any(cell.drawn for cell in cells if cell.kind == "right"):
            todo.append("The audit has no model-right examples: start one that has.")
        if "test" not in {cell.split for cell in cells if cell.drawn}:
            todo.append("The audit has no test examples: start one on a run that has.")
        todo += [
            f"{words.percent(fraction)} of one split's model-{kind} examples were checked outside the audit, which "
            f"draws only {words.percent(audit.data[kind])}: start a larger one. Answers carry over."
            for kind, fraction in needed.items()
            if fraction > audit.data[kind] + 1e-9
        ]
        todo += [f"Finish the audit: {words.count(left or 0, 'example')} left."] * bool(left)
    if pending := len(corrections.having(PENDING)):
        todo.append(f"Accept or reject the {words.count(pending, 'pending proposal')}.")
    excuse = ""
    if not corrections.having(ACCEPTED):
        excuse = "No correction is accepted, so dev and test are treated alike."
    elif not {"test"} < set(state.dataset.splits.categories):
        excuse = "There is no separate test split to keep in step."
    reason = excuse or "Dev and test were checked by the same procedure."
    return Status(bool(excuse) or not todo, todo, cells, needed["wrong"], needed["right"], left, reason)


class Audit(Capability):
    def start(
        self,
        run: str | None = None,
        *,
        wrong: float | None = None,
        right: float | None = None,
        suspects: int = 0,
    ) -> Status:
        """Draw these fractions of the model-wrong and model-right examples, and this many suspects, from each split.

        By default: all the model-wrong and a tenth of the model-right, or more if more were checked otherwise.
        """
        with self._action() as action:
            state = action.state
            chosen = state.catalog.run(run)
            fractions = {
                "wrong": 1.0 if wrong is None else wrong,
                "right": max(0.1, status(state).needed_right) if right is None else right,
            }
            if (
                not all(0 <= fraction <= 1 for fraction in fractions.values())
                or not any(fractions.values())
                or suspects < 0
            ):
                raise MlstratError("An audit's fractions lie between 0 and 100%, and one of them is above 0.")
            views = [View(state, chosen, split, current=True) for split in _audited_splits(chosen)]
            for view in views:
                view.need_correct_rows("An audit")
            strata = []
            for (split, kind), group in _groups(state, chosen).items():
                # From the back of the shuffle: as random as the front, but not the errors just seen with their predictions.
                rows = state.dataset.shuffled(group)[::-1]
                drawn = state.dataset.ids(rows[: _draws(fractions[kind], len(rows))])
                strata.append({"split": split, "kind": kind, "size": len(rows), "ids": drawn})
            top = [
                id for view in views if suspects for id in state.dataset.ids(suspect_rows(view)[0][:suspects])
            ]
            action.add("audit", run=chosen.id, strata=strata, suspects=top, **fractions)
        return status(self._state())

    def size(self, run: str | None, wrong: float, right: float, suspects: int = 0) -> int:
        """How many examples such an audit would have, at most."""
        state = self._state()
        groups = _groups(state, state.catalog.run(run))
        drawn = sum(
            _draws(wrong if kind == "wrong" else right, int(group.sum()))
            for (_, kind), group in groups.items()
        )
        return drawn + suspects * len(groups) // 2

    def sheet(self) -> pd.DataFrame:
        """The examples left to audit, without predictions. Fill in `true_label`, and pass it to `answer`."""
        state = self._state()
        rows = self._queue(state)
        rows = rows[~checked_blind(state)[rows]]
        dataset = state.dataset
        columns = {"id": dataset.ids(rows), "image": dataset.column("image").array.take(rows)}
        return pd.DataFrame(columns).assign(label=dataset.names(state.labels[rows]), true_label="")

    def answer(self, source: Any) -> Status:
        """Answer the audit from a table of `id` and `true_label` (or `label`). Rows outside the audit are passed over."""
        state = self._state()
        listed = read_labels(source, known_examples(state), state.dataset.classes, one_each=True)
        with self._action() as action:
            inside = np.flatnonzero(np.isin(listed.rows, self._queue(action.state)))
            rows, labels = listed.rows[inside], [listed.labels[position] for position in inside]
            action.add("check", labels=dict(zip(state.dataset.ids(rows), labels, strict=True)), source=AUDIT)
            propose(action, rows, labels, [listed.reasons[position] for position in inside], AUDIT)
        return status(self._state())

    def _queue(self, state: State) -> Ints:
        if state.catalog.audit is None:
            raise MlstratError("There is no audit yet. Start one with: mlstrat labels audit start")
        return audit_queue(state)

    def worth(self, run: str | None = None, split: str | None = None) -> Worth:
        """What wrong labels cost, and the error against given, corrected and audited labels."""
        state = self._state()
        view = View.of(state, run, split)
        share = marks(state, MISLABELED, view.errors).estimate
        splits = [
            self._split_error(View(state, view.run, name, current=True)) for name in _audited_splits(view.run)
        ]
        rivals = [
            View(state, r, view.split, current=True) for r in state.catalog.runs if view.split in r.splits
        ]
        rivals = [rival for rival in rivals if not rival.errors_only]
        best: list[str | None] = [None, None]
        if len(rivals) > 1 and state.corrections.accepted:
            shared = np.logical_and.reduce([rival.covered for rival in rivals])
            best = [
                min(rivals, key=lambda r: int((r.predictions.classes != labels)[shared].sum())).run.name
                for labels in (state.dataset.given, state.labels)
            ]
        return Worth(
            view.run.name, share and LabelCost(view.error_rate, share), splits, is_optimistic(state), *best
        )

    def _split_error(self, view: View) -> SplitError:
        state, predicted = view.state, view.predictions.classes
        scored = state.dataset.in_split(view.split) & (predicted != NONE)
        size = view.size if view.errors_only else int(scored.sum())
        given = int((scored & (predicted != state.dataset.given)).sum()) / size if size else None
        strata = []
        for stratum in state.catalog.audit.data["strata"] if state.catalog.audit else []:
            if stratum["split"] == view.split:
                rows, labels = _audited_labels(state, stratum["ids"])
                excluded = labels == NONE
                errors = int(((predicted[rows] != labels) & ~excluded).sum())
                complete = (predicted[rows] != NONE).all()
                strata.append(
                    Stratum(stratum["size"], len(rows) if complete else 0, errors, int(excluded.sum()))
                )
        found = true_errors(strata)
        if found is None or not found[1]:
            return SplitError(view.split, given, view.error_rate, None, None)
        count, examples = found
        rate = Estimate(count.value / examples, count.low / examples, min(1, count.high / examples))
        return SplitError(view.split, given, view.error_rate, count, rate)
