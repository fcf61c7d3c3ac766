"""What wrong labels cost, and the error against given, corrected and audited labels."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.intervals import Estimate, estimate_columns
from mlstrat.analysis.labels import AuditedGroup, LabelCost, true_errors
from mlstrat.analysis.sample import SMALLEST, FromAnswers
from mlstrat.api.labels.audit_status import audit_queue, audited_labels, audited_splits, checked_blind
from mlstrat.api.view import View, is_optimistic
from mlstrat.store.catalog import MISLABELED
from mlstrat.store.dataset import NONE


@dataclass(frozen=True)
class SplitError:
    split: str
    given: float | None
    corrected: float | None
    audited_errors: Estimate | None
    """The audit's estimate of the number of true errors."""
    audited: Estimate | None


@dataclass(frozen=True)
class LabelImpact(FromAnswers):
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

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"run": self.run, "split": s.split, "given": s.given, "corrected": s.corrected}
            | estimate_columns("audited", s.audited)
            for s in self.splits
        )

    def table(self) -> pd.DataFrame:
        corrected = "against corrected labels" + (" (optimistic)" if self.optimistic else "")
        rows = [
            (
                s.split,
                formatting.percent(s.given),
                formatting.percent(s.corrected),
                str(s.audited or "too few audited"),
            )
            for s in self.splits
        ]
        return pd.DataFrame(
            rows, columns=["split", "against given labels", corrected, "true error, by the audit"]
        )


def impact_of(view: View) -> LabelImpact:
    state = view.state
    share = view.marks(MISLABELED, view.errors).estimate
    splits = [_split_error(View(state, view.run, name, current=True)) for name in audited_splits(view.run)]
    rivals = [View(state, r, view.split, current=True) for r in state.catalog.runs if view.split in r.splits]
    rivals = [rival for rival in rivals if not rival.errors_only]
    best: list[str | None] = [None, None]
    if len(rivals) > 1 and state.corrections.accepted:
        shared = np.logical_and.reduce([rival.covered for rival in rivals])
        best = [
            min(rivals, key=lambda r: int(r.against(labels).wrong[shared].sum())).run.name
            for labels in (state.dataset.given, state.labels)
        ]
    return LabelImpact(
        view.run.name,
        LabelCost(view.error_rate, share) if share else None,
        splits,
        is_optimistic(state),
        best_given=best[0],
        best_corrected=best[1],
        disagreements=int(view.answers(MISLABELED).disagreed[view.errors].sum()),
        from_other_runs=int(view.reviewed_elsewhere[view.errors].sum()),
    )


def _split_error(view: View) -> SplitError:
    state = view.state
    as_given = view.against(state.dataset.given)
    size = view.size if view.errors_only else int(as_given.judged.sum())
    given = int(as_given.wrong.sum()) / size if size else None
    strata = []
    # Only the front of the audit's own order is a random draw: answers further on were carried over, as from suspects.
    order = audit_queue(state)
    drawn = set(state.dataset.ids(order[np.logical_and.accumulate(checked_blind(state)[order])]))
    for stratum in state.catalog.audit.strata if state.catalog.audit else []:
        if stratum.split == view.split:
            rows, labels = audited_labels(state, [example for example in stratum.ids if example in drawn])
            excluded = labels == NONE
            errors = int(view.task.judge(*view.values(rows, labels)).wrong.sum())
            complete = as_given.judged[rows].all() and len(rows) >= min(SMALLEST, len(stratum.ids))
            strata.append(
                AuditedGroup(stratum.size, len(rows) if complete else 0, errors, int(excluded.sum()))
            )
    found = true_errors(strata)
    if found is None or not found[1]:
        return SplitError(view.split, given, view.error_rate, None, None)
    count, examples = found
    rate = Estimate(count.value / examples, count.low / examples, min(1, count.high / examples))
    return SplitError(view.split, given, view.error_rate, count, rate)
