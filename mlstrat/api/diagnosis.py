"""Bias, variance and mismatch; the soundness of dev and test; learning curves."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mlstrat.analysis import diagnose as gaps
from mlstrat.analysis.curve import Curve
from mlstrat.analysis.diagnose import Diagnosis, Rung
from mlstrat.analysis.soundness import Soundness, shifts
from mlstrat.api.base import Capability
from mlstrat.api.twins import identical_groups
from mlstrat.api.view import View, column_levels, current_labels, default_split
from mlstrat.errors import MlstratError
from mlstrat.inputs.curves import read_curve
from mlstrat.store.events import CurveSet, HumanErrorsSet

Human = float | Sequence[float] | None


def _typed(human: Human, **errors: float | None) -> dict[str, Rung]:
    """The best human figure counts."""
    best = min(np.atleast_1d(human).tolist(), default=None) if human is not None else None
    return {
        name.replace("_", "-"): Rung(error)
        for name, error in ({"human": best} | errors).items()
        if error is not None
    }


def diagnose(
    *,
    human: Human = None,
    train: float | None = None,
    train_dev: float | None = None,
    dev: float | None = None,
    test: float | None = None,
) -> Diagnosis:
    """From typed error rates alone."""
    ladder = _typed(human, train=train, train_dev=train_dev, dev=dev, test=test)
    if len(ladder) < 2:
        raise MlstratError(
            "A diagnosis needs a run, or two figures at least, such as: --human 1% --train 8% --dev 10%"
        )
    return gaps.diagnose(ladder)


def curve(
    source: Any, *, human: float | None = None, seconds: float | None = None, price: float | None = None
) -> Curve:
    """From a table of `size`, `dev_error` and, if known, `train_error`."""
    points = read_curve(source)
    train = points["train_error"].tolist() if "train_error" in points else None
    return Curve(points["size"].tolist(), points["dev_error"].tolist(), train, human, seconds, price)


class Diagnostics(Capability):
    def diagnose(self, run: str | None = None, *, human: Human = None, **errors: float | None) -> Diagnosis:
        """From a run's splits. `train`, `train_dev`, `dev` and `test` override them; `human` is by default the saved one."""
        state = self._store.state()
        if not state.catalog.runs and run is None:
            return diagnose(human=human, **errors)
        chosen, ladder = state.catalog.run(run), {}
        for split in set(chosen.splits) & {*gaps.RUNGS, default_split(chosen)}:
            view = View(state, chosen, split, current=True)
            if view.error_rate is not None:
                ladder[
                    "dev" if split == default_split(chosen) and not split.startswith("train") else split
                ] = Rung(view.error_rate, view.size)
        found = gaps.diagnose(ladder | _typed(self.human() if human is None else human, **errors))
        return replace(
            found,
            notes=[
                *found.notes,
                f'The counts are those of "{chosen.name}", against the {current_labels(state)}.',
            ],
        )

    def human(self) -> list[float]:
        """The saved human-level errors."""
        return self._store.state().catalog.human_errors

    def save_human(self, errors: Sequence[float]) -> None:
        with self._action("change to the human error") as action:
            if list(errors) != action.state.catalog.human_errors:
                action.add(HumanErrorsSet([float(error) for error in errors]))

    def soundness(self, run: str | None = None, *, wanted: float = 0.01, pictures: bool = True) -> Soundness:
        """Compare dev with test. `wanted` is a difference in error that dev should be able to detect."""
        dev = View.of(self._state(), run, current=True)
        dev.need_correct_rows("Comparing dev with test")
        if not 0 < wanted < 1 or not dev.size:
            raise MlstratError("The wanted difference lies between 0 and 100%, and dev needs examples.")
        state, dataset = dev.state, dev.state.dataset
        test = dataset.in_split("test") & (state.labels >= 0) & (dev.split != "test")
        columns = {"label": pd.Categorical.from_codes(state.labels, dataset.classes)}
        columns |= {name: column_levels(dev, name) for name in dataset.columns(dev.run)}
        return Soundness(
            dev_examples=dev.size,
            test_examples=int(test.sum()),
            shifts=shifts(columns, dev.covered, test) if test.any() else [],
            disagreement=max(dev.error_rate or 0, 1 / dev.size),
            wanted=wanted,
            identical=[dataset.ids(group) for group in identical_groups(dataset)] if pictures else None,
        )

    def save_curve(self, source: Any) -> None:
        """Keep a table of `size`, `dev_error` and `train_error` with the project."""
        points = curve(source).frame().astype(float)
        self._store.create()
        with self._action("saving of the learning curve") as action:
            action.add(CurveSet({name: column.tolist() for name, column in points.dropna(axis=1).items()}))

    def has_saved_curve(self) -> bool:
        return self._store.state().catalog.curve is not None

    def forget_curve(self) -> None:
        with self._action("removal of the learning curve") as action:
            action.add(CurveSet(None))

    def curve(
        self, *, human: float | None = None, seconds: float | None = None, price: float | None = None
    ) -> Curve:
        """From the saved table; else from the runs that have a `train_size` figure."""
        state = self._store.state()
        points: Any = state.catalog.curve
        if not points:
            runs = [run for run in state.catalog.runs if "train_size" in run.figures]
            rows = [
                {"size": run.figures["train_size"]}
                | {
                    f"{name}_error": View(state, run, split, current=True).error_rate
                    for name, split in (("dev", default_split(run)), ("train", "train"))
                }
                for run in runs
            ]
            points = (
                pd.DataFrame(rows, columns=["size", "dev_error", "train_error"])
                .dropna(subset="dev_error")
                .dropna(axis=1)
            )
            if points.empty:
                raise MlstratError(
                    "There is no learning curve yet. Give a table of size, train_error and dev_error, "
                    "or attach sizes to runs with: mlstrat runs attach RUN train_size=5000"
                )
        return curve(
            points,
            human=min(self.human(), default=None) if human is None else human,
            seconds=seconds,
            price=price,
        )
