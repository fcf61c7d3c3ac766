"""What wrong labels cost, and the error against given, corrected and audited labels."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.intervals import Estimate, estimate_columns
from mlstrat.analysis.labels import AuditedGroup, LabelCost, still_wrong, true_error
from mlstrat.analysis.sample import SMALLEST, FromAnswers, Marks
from mlstrat.api.labels.audit_status import (
    as_given,
    audit_queue,
    audited_labels,
    audited_splits,
    checked_blind,
)
from mlstrat.api.labels.grader import GraderErrors
from mlstrat.api.view import View, is_optimistic
from mlstrat.arrays import Bools, Ints
from mlstrat.store.catalog import MISLABELED
from mlstrat.store.dataset import NONE
from mlstrat.store.ledger import YES


@dataclass(frozen=True)
class SplitError:
    split: str
    given: float | None
    corrected: float | None
    audited_errors: Estimate | None
    """The audit's estimate of the number of true errors."""
    audited: Estimate | None
    beyond_audit: int = 0
    """Examples that the audit could not draw, as they came later or its run lacks them."""
    grader: GraderErrors | None = None
    """Where labels are grades."""


@dataclass(frozen=True)
class LabelImpact(FromAnswers):
    run: str
    cost: LabelCost | None
    splits: list[SplitError]
    optimistic: bool
    best_given: str | None
    best_corrected: str | None
    has_audit: bool
    errors: int
    noun: str = "label"

    @property
    def headline(self) -> str:
        if self.of_grader:
            return self.of_grader[0]
        if self.cost:
            return self.cost.headline
        if not self.errors:
            return f'"{self.run}" makes no errors here, so wrong {self.noun}s cause none.'
        return (
            f"To see how many errors come from wrong {self.noun}s, check at least ten for that in the queue."
        )

    @property
    def of_grader(self) -> list[str]:
        """A sentence for each split on which the audit has measured the grader."""
        return list(filter(None, (each.grader.said_of(each.split) for each in self.splits if each.grader)))

    @property
    def ranking(self) -> str:
        if self.best_given is None:
            return ""
        if self.best_given == self.best_corrected:
            return f'Corrections do not change which run is best: "{self.best_given}".'
        return f'Corrections change the best run from "{self.best_given}" to "{self.best_corrected}".'

    @property
    def notes(self) -> list[str]:
        said = self.of_grader[1:] + [
            f"{formatting.count(s.beyond_audit, f'{s.split} example was', f'{s.split} examples were')} not there "
            "for the audit to draw, so its true error is that of the others."
            for s in self.splits
            if s.audited and s.beyond_audit
        ]
        if self.optimistic:
            said.append(
                f"The error against corrected {self.noun}s is optimistic: some examples that the model got right have a "
                f"wrong {self.noun} too, and only an audit looks for those."
            )
        return said

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"run": self.run, "split": s.split, "given": s.given, "corrected": s.corrected}
            | estimate_columns("audited", s.audited)
            | (estimate_columns("false_fails", s.grader.false_fails) if s.grader else {})
            | (estimate_columns("false_passes", s.grader.false_passes) if s.grader else {})
            for s in self.splits
        )

    def table(self) -> pd.DataFrame:
        corrected = f"error against corrected {self.noun}s" + (" (optimistic)" if self.optimistic else "")
        rows = [
            (
                s.split,
                formatting.percent(s.given),
                formatting.percent(s.corrected),
                str(s.audited or ("too few audited" if self.has_audit else "no audit yet")),
            )
            for s in self.splits
        ]
        return pd.DataFrame(
            rows,
            columns=[
                "split",
                f"error against given {self.noun}s",
                corrected,
                "true error by the audit (95% interval)",
            ],
        )


def impact_of(view: View) -> LabelImpact:
    state = view.state
    splits = [_split_error(View(state, view.run, name, current=True)) for name in audited_splits(view.run)]
    rivals = [View(state, r, view.split, current=True) for r in state.catalog.runs if view.split in r.splits]
    rivals = [rival for rival in rivals if not rival.errors_only]
    best: list[str | None] = [None, None]
    if len(rivals) > 1 and any(rival.state.corrections.accepted for rival in rivals):
        shared = np.logical_and.reduce([rival.covered for rival in rivals])
        best = [
            min(views, key=lambda view: int(view.wrong[shared].sum())).run.name
            for views in ([as_given(rival) for rival in rivals], rivals)
        ]
    return LabelImpact(
        view.run.name,
        _cost(view),
        splits,
        is_optimistic(state),
        best_given=best[0],
        best_corrected=best[1],
        errors=len(view.errors),
        noun=view.task.words.label,
        has_audit=state.audit is not None,
        disagreements=int(view.answers(MISLABELED).disagreed[view.errors].sum()),
        from_other_runs=int(view.reviewed_elsewhere[view.errors].sum()),
    )


def _mends(view: View, rows: Ints, labels: Ints) -> Bools:
    """Whether these other labels put the errors down to the given ones.

    A transcript that is edited in one word, or a number that is rounded, may leave the output as wrong as it was.
    """
    differs = labels != view.state.given[rows]
    return differs & ~view.task.judge(*view.values(rows, labels)).wrong if view.task.editor else differs


def _wrong_given_labels(view: View) -> Marks:
    """Among a run's errors against the given labels. A correction or a blind check counts for more than a tag."""
    state, errors = view.state, view.errors
    tags, best = view.marks(MISLABELED, errors), state.labels[errors]
    is_fixed, is_checked = _mends(view, errors, best), checked_blind(state)[errors]
    is_known = is_checked | (best != state.given[errors])
    best[is_checked] = audited_labels(state, state.dataset.ids(errors[is_checked]))[1]
    # A queue that uses corrected labels skips the fixed examples. They leave no gap in the sample, nor lengthen it.
    front = np.logical_and.accumulate(tags.sampled | is_fixed)
    in_sample = np.arange(len(errors)) <= np.flatnonzero(front & tags.sampled).max(initial=-1)
    yes = is_fixed | np.where(is_known, _mends(view, errors, best), tags.yes & in_sample)
    return Marks(yes, ~yes & (is_known | (tags.no & in_sample)), in_sample)


def _cost(view: View) -> LabelCost | None:
    state, given = view.state, as_given(view)
    now = View(state, view.run, view.split, current=True)
    is_corrected = state.labels != state.given
    is_corrected[given.errors] = _mends(given, given.errors, state.labels[given.errors])
    marks, fixed = _wrong_given_labels(given), int(is_corrected[given.errors].sum())
    wrong_again = int((now.wrong & is_corrected & (now.answers(MISLABELED).value == YES)).sum())
    left = still_wrong(marks, fixed=fixed, wrong_again=wrong_again, errors_now=len(now.errors))
    if left is None or not (fixed or len(now.errors)):
        return None
    share = view.marks(MISLABELED, view.errors).estimate
    if share is None:  # known from an audit, or from reviews made before a rebase
        return LabelCost(
            now.error_rate, left.share, left.share, fixed, left.is_settled, view.task.words.label
        )
    return LabelCost(view.error_rate, share, left.share, fixed, left.is_settled, view.task.words.label)


def _split_error(view: View) -> SplitError:
    state = view.state
    imported = as_given(view)
    strata: dict[str, AuditedGroup] = {}
    # Only the front of the audit's own order is a random draw: answers further on were carried over, as from suspects.
    order = audit_queue(state)
    drawn = set(state.dataset.ids(order[np.logical_and.accumulate(checked_blind(state)[order])]))
    for stratum in state.audit.strata if state.audit else []:
        if stratum.split == view.split:
            rows, labels = audited_labels(state, [example for example in stratum.ids if example in drawn])
            excluded = labels == NONE
            errors = int(view.task.judge(*view.values(rows, labels)).wrong.sum())
            complete = imported.covered[rows].all() and len(rows) >= min(SMALLEST, len(stratum.ids))
            strata[stratum.kind] = (
                AuditedGroup(stratum.size, len(rows), errors, int(excluded.sum()))
                if complete
                else AuditedGroup(stratum.size, 0, 0)
            )
    found = true_error(list(strata.values()))
    grader = GraderErrors.of(strata["wrong"], strata["right"]) if strata and view.task.labels_by_run else None
    if found is None:
        return SplitError(view.split, imported.error_rate, view.error_rate, None, None, grader=grader)
    beyond = max(0, int(view.covered.sum()) - sum(stratum.size for stratum in strata.values()))
    return SplitError(
        view.split, imported.error_rate, view.error_rate, found.errors, found.rate, beyond, grader
    )
