"""One label-checking procedure for dev and test: blind, random, and the same in both."""

from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from mlstrat.api.base import Capability, input_columns, known_examples
from mlstrat.api.labels.audit_status import (
    Status,
    audit_queue,
    audited_splits,
    checked_blind,
    status,
    strata_of,
)
from mlstrat.api.labels.impact import LabelImpact, impact_of
from mlstrat.api.labels.outside import AUDIT
from mlstrat.api.labels.proposals import propose
from mlstrat.api.labels.suspects import suspect_rows
from mlstrat.api.view import View
from mlstrat.arrays import Ints
from mlstrat.errors import MlstratError
from mlstrat.inputs.sheets import read_labels
from mlstrat.media.fields import PICTURE_FIELD
from mlstrat.messages import DoFirst
from mlstrat.store.events import AuditStarted, LabelsChecked, Stratum
from mlstrat.store.state import State


def _draws(fraction: float, size: int) -> int:
    return ceil(round(fraction * size, 9))


class Audit(Capability):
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

        By default: all the model-wrong and a tenth of the model-right, or more if more were checked otherwise.
        """
        with self._action("start of an audit") as action:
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
        return status(self._state())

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
        columns = {"id": dataset.ids(rows), "image": dataset.input(PICTURE_FIELD).array.take(rows)}
        return pd.DataFrame(columns | input_columns(state, rows)).assign(
            label=dataset.names(state.labels[rows]), true_label=""
        )

    def answer(self, source: Any) -> Status:
        """Answer the audit from a table of `id` and `true_label`. Rows outside the audit are passed over."""
        state = self._state()
        listed = read_labels(source, known_examples(state), state.dataset.classes, audit=True)
        with self._action("audit answers from a sheet") as action:
            inside = np.flatnonzero(np.isin(listed.rows, self._queue(action.state)))
            rows, labels = listed.rows[inside], [state.dataset.label_named(listed.labels[i]) for i in inside]
            if len(rows):
                action.add(LabelsChecked(dict(zip(state.dataset.ids(rows), labels, strict=True)), AUDIT))
            propose(action, rows, labels, [listed.reasons[position] for position in inside], AUDIT)
        return status(self._state())

    def _queue(self, state: State) -> Ints:
        if state.audit is None:
            raise MlstratError("There is no audit yet.", DoFirst("Start one", "start audit"))
        return audit_queue(state)

    def worth(self, run: str | None = None, split: str | None = None) -> LabelImpact:
        """What wrong labels cost, and the error against given, corrected and audited labels."""
        return impact_of(View.of(self._state(), run, split))
