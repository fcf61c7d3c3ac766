"""One label-checking procedure for dev and test: blind, random, and the same in both."""

from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from mlstrat.api.base import input_columns
from mlstrat.api.labels.audit_status import (
    Status,
    as_given,
    audit_queue,
    audited_labels,
    audited_splits,
    checked_blind,
    status,
    strata_of,
)
from mlstrat.api.labels.impact import LabelImpact, impact_of
from mlstrat.api.labels.outside import AUDIT
from mlstrat.api.labels.proposals import propose
from mlstrat.api.labels.suspects import suspect_rows
from mlstrat.api.labels.under_run import LabelCapability
from mlstrat.api.labels.values import labels_named, read_label_list
from mlstrat.api.view import View
from mlstrat.arrays import Ints
from mlstrat.errors import MlstratError
from mlstrat.media.fields import PICTURE_FIELD
from mlstrat.messages import DoFirst
from mlstrat.store.corrections import PENDING
from mlstrat.store.events import AuditStarted, LabelsChecked, Stratum
from mlstrat.store.state import State
from mlstrat.store.store import Action

_GRADES_DRAWN = 50


def _draws(fraction: float, size: int) -> int:
    return ceil(round(fraction * size, 9))


def _propose_earlier_checks(action: Action, drawn: list[str]) -> None:
    """People may have graded the same output under another run, where that differed from no grade of this one's."""
    rows, labels = audited_labels(action.state, drawn)
    dataset, pending = action.state.dataset, action.state.corrections.having(PENDING)
    fresh = np.array([example not in pending for example in dataset.ids(rows)], bool)
    propose(action, rows[fresh], dataset.labels_of(labels[fresh]), [""] * int(fresh.sum()), AUDIT)


class Audit(LabelCapability):
    """A blind check of the labels of random examples, done alike in dev and test."""

    def start(
        self,
        run: str | None = None,
        *,
        wrong: float | None = None,
        right: float | None = None,
        suspects: int = 0,
    ) -> Status:
        """Draw these fractions of the model-wrong and model-right examples, and this many suspects, from each split.

        By default, the `usual` fractions.
        """
        run = run or self._run
        with self.of(run)._action("start of an audit") as action:
            state = action.state
            chosen = state.catalog.run(run)
            if state.dataset.labels_by_run and not chosen.grader:
                raise MlstratError(f'"{chosen.name}" came without grades, so there is no grader to audit.')
            usual = self.usual(run)
            fractions = {
                "wrong": usual[0] if wrong is None else wrong,
                "right": usual[1] if right is None else right,
            }
            if (
                not all(0 <= fraction <= 1 for fraction in fractions.values())
                or not any(fractions.values())
                or suspects < 0
            ):
                raise MlstratError(
                    "An audit draws 0 to 100% of the wrong and of the right examples, and some of either."
                )
            views = [View(state, chosen, split, current=True) for split in audited_splits(chosen)]
            for view in views:
                view.need_correct_rows("An audit")
            strata = []
            for (split, kind), group in strata_of(state, chosen).items():
                # From the back of the shuffle: as random as the front, but not the errors just seen with their predictions.
                rows = state.dataset.shuffled(group)[::-1]
                drawn = state.dataset.ids(rows[: _draws(fractions[kind], len(rows))])
                strata.append(Stratum(split, kind, len(rows), drawn))
            top = [
                id for view in views if suspects for id in state.dataset.ids(suspect_rows(view)[0][:suspects])
            ]
            action.add(
                AuditStarted(chosen.id, fractions["wrong"], fractions["right"], strata, top, seed=action.seq)
            )
            if state.dataset.labels_by_run:
                _propose_earlier_checks(action, [example for stratum in strata for example in stratum.ids])
        return status(self.of(run)._state())

    def usual(self, run: str | None = None) -> tuple[float, float]:
        """The fractions of the model-wrong and the model-right that an audit draws by default.

        For labels, all and a tenth. For grades, about fifty of each, which measures both of a grader's mistakes
        equally well. Either is raised to match what was checked outside an audit, where a test split must keep up.
        """
        state = self.of(run or self._run)._state()
        found = status(state)
        if not state.dataset.labels_by_run:
            return 1.0, max(0.1, found.needed_right)
        view = as_given(View.of(state, state.run_in_view.name))
        wrong, right = (
            min(100, ceil(100 * _GRADES_DRAWN / max(1, len(rows)))) / 100
            for rows in (view.errors, view.correct)
        )
        if len(audited_splits(view.run)) == 1:
            return wrong, right
        return max(wrong, found.needed_wrong), max(right, found.needed_right)

    def size(self, run: str | None, wrong: float, right: float, suspects: int = 0) -> int:
        """How many examples such an audit would have, at most."""
        state = self._state()
        groups = strata_of(state, state.catalog.run(run))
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
        if dataset.labels_by_run:  # the grade is what the audit must not see
            return pd.DataFrame(input_columns(state, rows)).assign(true_grade="")
        columns = {
            "id": dataset.ids(rows),
            dataset.file_column: dataset.input(PICTURE_FIELD).array.take(rows),
        }
        return pd.DataFrame(columns | input_columns(state, rows)).assign(
            label=dataset.names(state.labels[rows]), true_label=""
        )

    def answer(self, source: Any) -> Status:
        """Answer the audit from a table of `id` and `true_label`. Rows outside the audit are passed over."""
        state = self._state()
        listed = read_label_list(state, source, audit=True)
        named = labels_named(self._store, self._reviewer, listed.labels)
        with self._action("audit answers from a sheet") as action:
            inside = np.flatnonzero(np.isin(listed.rows, self._queue(action.state)))
            rows, labels = listed.rows[inside], [named[i] for i in inside]
            if len(rows):
                action.add(
                    LabelsChecked(dict(zip(state.dataset.ids(rows), labels, strict=True)), AUDIT, state.run)
                )
            propose(action, rows, labels, [listed.reasons[position] for position in inside], AUDIT)
        return status(self._state())

    def _queue(self, state: State) -> Ints:
        if state.audit is None:
            raise MlstratError("There is no audit yet.", DoFirst("Start one", "start audit"))
        return audit_queue(state)

    def worth(self, run: str | None = None, split: str | None = None) -> LabelImpact:
        """What wrong labels cost, and the error against given, corrected and audited labels."""
        view = View.of(self._state(), run or self._run, split)
        if len(view.to_grade):
            raise MlstratError(
                f'"{view.run.name}" came without grades, so there is no grader whose mistakes could matter.'
            )
        return impact_of(view)
