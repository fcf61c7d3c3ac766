"""Spill analyses: from a table or from the project's runs, and kept with the project."""

from collections.abc import Sequence
from dataclasses import replace
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.spill.figures import Classifier, optimum
from mlstrat.analysis.spill.result import Spill
from mlstrat.analysis.spill.trace import Node
from mlstrat.api.base import clean_name
from mlstrat.api.pipelines.saved_analyses import SavedAnalyses
from mlstrat.api.view import View, current_labels
from mlstrat.arrays import Bools
from mlstrat.errors import MlstratError
from mlstrat.inputs.analyses.cascades import read_cascade
from mlstrat.public import public
from mlstrat.store.analyses import SavedSpill
from mlstrat.store.events import SpillAimSet
from mlstrat.store.state import State

_AGAINST = "Against the"


def _classifiers(rows: pd.DataFrame, parent: str) -> tuple[Classifier, ...]:
    own = rows[rows["parent"] == parent].drop(columns="parent").rename(columns={"node": "name"})
    return tuple(
        Classifier(**row, children=_classifiers(rows, row["name"])) for row in own.to_dict("records")
    )


def trace_tree(rows: pd.DataFrame) -> tuple[Node, Bools, Bools]:
    """A checked trace's tree, and which of its examples are dev and which test."""
    groups = dict(
        iter(rows.sort_values("score", ascending=False, kind="stable").groupby("node", observed=True))
    )
    parents = {name: group["parent"].iloc[0] for name, group in groups.items()}

    def nodes(parent: str) -> tuple[Node, ...]:
        columns = ("examples", "score", "correct", "stop_cost", "branch_cost")
        return tuple(
            Node(
                name,
                int(group["level"].iloc[0]),
                children=nodes(name),
                **{column: group[column].to_numpy() for column in columns},
            )
            for name, group in groups.items()
            if parents[name] == parent
        )

    splits = rows.loc[rows["level"] == 0, "split"]
    dev, test = (splits == "dev").to_numpy(), (splits == "test").to_numpy()
    return nodes("")[0], dev, test


@public
def spill(source: Any) -> Spill:
    """The frontier of a cascade, from a table of p, P, t and T or from a per-example trace."""
    from mlstrat.analysis.spill.frontier import frontier

    cascade = read_cascade(source)
    result = (
        frontier(*trace_tree(cascade.rows))
        if cascade.is_trace
        else optimum(_classifiers(cascade.rows, "")[0])
    )
    return replace(result, notes=[*cascade.notes, *result.notes])


def _labels_note(state: State) -> str:
    return f"{_AGAINST} {current_labels(state)}."


def _with_what_changed(spill: Spill, state: State) -> Spill:
    """An analysis of runs is worked out once. Its notes say if the runs or the labels have changed since."""
    notes = [note for note in spill.notes if not note.startswith(_AGAINST) or note == _labels_note(state)]
    changes = ["labels have been corrected or audited"] if notes != spill.notes else []
    if gone := [name for name in spill.levels if name not in {run.name for run in state.catalog.runs}]:
        changes.append(f"{formatting.quoted(gone)} has been renamed or removed")
    if changes:
        notes.insert(
            0, f"Since this was worked out, {' and '.join(changes)}. A new analysis would take that in."
        )
    return replace(spill, notes=notes)


class Spills(SavedAnalyses[Spill]):
    """The project's spill analyses, by name."""

    kind = "spill"
    _result, _encoding = Spill, SavedSpill

    def of_runs(self, runs: Sequence[str], costs: Sequence[float]) -> Spill:
        """The cascade in which a cheap run answers when it is sure, and spills the rest to a dearer one."""
        from mlstrat.analysis.spill.frontier import chain

        if not 2 <= len(set(runs)) == len(runs) == len(costs) <= 8:
            raise MlstratError("Name 2 to 8 different runs, and give one cost for each.")
        if not all(isfinite(cost) and cost > 0 for cost in costs):
            raise MlstratError("Each run's cost must be above 0.")
        state = self._state()
        costs, runs = zip(*sorted(zip(costs, runs, strict=True)), strict=True)
        tuning = View.of(state, runs[0]).split
        views = [View.of(state, run, "all", current=True) for run in runs]
        for view in views:
            replace(view, split=tuning).need_correct_rows("A cascade")
        dev, test = state.dataset.in_split(tuning), state.dataset.in_split("test") & (tuning != "test")
        test &= not any(view.run.errors_only("test") for view in views)
        rows = np.flatnonzero(np.logical_and.reduce([dev | test, *(view.covered for view in views)]))
        if not dev[rows].any():
            raise MlstratError(f"{formatting.quoted(runs)} share no {tuning} example.")
        confidence = np.array([view.predictions.confidence[rows] for view in views])
        for run, known in zip(runs[:-1], confidence, strict=False):
            if np.isnan(known).any():
                raise MlstratError(
                    f'"{run}" needs a confidence for every example, to know when to spill. Import it with one.'
                )
        result = chain(
            runs,
            costs,
            np.nan_to_num(confidence),
            np.array([~view.wrong[rows] for view in views]),
            dev[rows],
            test[rows],
        )
        return replace(result, notes=[*result.notes, _labels_note(state)])

    def save(
        self, name: str, result: Spill, *, budget: float | None = None, floor: float | None = None
    ) -> None:
        """Keep a result of `mlstrat.spill` or `of_runs` with the project, for its page and the report.

        Its chosen point is kept too: the one for this `budget` or `floor`, or else the result's own.
        """
        if budget is None and floor is None and result.chosen:
            budget = result.chosen.cost
        result.pick(budget=budget, floor=floor)
        self._put(name, result, then=SpillAimSet(clean_name(name, "spill analysis"), budget, floor))

    def get(self, name: str) -> Spill:
        """The analysis that was saved under this name, with the point that was chosen for it."""
        aim = self.aim(name)
        spill = super().get(name).choose(budget=aim.budget, floor=aim.floor)
        return _with_what_changed(spill, self._store.state()) if spill.kind == "runs" else spill

    def aim(self, name: str) -> SpillAimSet:
        """The `budget` or the `floor` that chooses a saved analysis's point. Both are None until one is set."""
        return self._store.state().catalog.spill_aims.get(name, SpillAimSet(name))

    def choose(self, name: str, *, budget: float | None = None, floor: float | None = None) -> None:
        """Choose a saved analysis's point, by the most that an example may cost or by the least accuracy."""
        with self._action(f'choice of a setting for "{name}"') as action:
            super().get(name).pick(budget=budget, floor=floor)
            if (aim := SpillAimSet(name, budget, floor)) != self.aim(name):
                action.add(aim)
