"""Bias, variance and mismatch; the soundness of dev and test; learning curves."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mlstrat.analysis import diagnose as gaps
from mlstrat.analysis.curve import Curve
from mlstrat.analysis.diagnose import Diagnosis, Rung
from mlstrat.analysis.soundness import Soundness
from mlstrat.api.base import Capability
from mlstrat.api.models.soundness import soundness_of
from mlstrat.api.view import View, current_labels, default_split
from mlstrat.errors import MlstratError
from mlstrat.inputs.analyses.curves import read_curve
from mlstrat.messages import DoFirst, UseOption
from mlstrat.public import public
from mlstrat.store.events import CurveSet, HumanErrorsSet

Human = float | Sequence[float] | None


def _rungs(human: Human, errors: Mapping[str, float | None]) -> dict[str, Rung]:
    """Typed error rates, by split. The best human figure counts."""
    best = min(np.atleast_1d(human).tolist(), default=None) if human is not None else None
    typed = {name: error for name, error in {"human": best, **errors}.items() if error is not None}
    if beyond := [name for name, error in typed.items() if not 0 <= error <= 1]:
        raise MlstratError(f"The {beyond[0]} error must be a fraction between 0 and 1, such as 0.08 for 8%.")
    return {name: Rung(error) for name, error in typed.items()}


def _of_typed(ladder: dict[str, Rung]) -> Diagnosis:
    if len(ladder) < 2:
        raise MlstratError(
            "A diagnosis needs a run, or two figures at least.",
            UseOption("Give some", {"human": 0.01, "train": 0.08, "dev": 0.1}),
        )
    return gaps.diagnose(ladder)


@public
def diagnose(
    *,
    human: Human = None,
    train: float | None = None,
    train_dev: float | None = None,
    dev: float | None = None,
    test: float | None = None,
) -> Diagnosis:
    """Whether to work on bias, variance or data mismatch, from error rates alone. `human` may be several.

    >>> diagnose(human=0.01, train=0.08, dev=0.10).focus
    'avoidable_bias'
    """
    return _of_typed(_rungs(human, {"train": train, "train-dev": train_dev, "dev": dev, "test": test}))


@public
def curve(
    source: Any, *, human: float | None = None, seconds: float | None = None, price: float | None = None
) -> Curve:
    """Whether more data will help, from a table of `size`, `dev_error` and, if known, `train_error`.

    `human` is a human-level error rate. `seconds` and `price` are what one more labelled example takes.
    """
    points = read_curve(source)
    train = points["train_error"].tolist() if "train_error" in points else None
    return Curve(points["size"].tolist(), points["dev_error"].tolist(), train, human, seconds, price)


class Diagnostics(Capability):
    """Whether dev and test are sound, and whether more data will help."""

    def diagnose(self, run: str | None, human: Human, typed: Mapping[str, float | None]) -> Diagnosis:
        """From a run's splits, which `typed` overrides. `human` is by default the saved one."""
        state = self._store.state()
        if not state.catalog.runs and run is None:
            return _of_typed(_rungs(human, typed))
        chosen, ladder = state.catalog.run(run), {}
        for split in set(chosen.splits) & {*gaps.RUNGS, default_split(chosen)}:
            view = View(state, chosen, split, current=True)
            if view.error_rate is not None:
                ladder[
                    "dev" if split == default_split(chosen) and not split.startswith("train") else split
                ] = Rung(view.error_rate, view.size)
        found = gaps.diagnose(ladder | _rungs(self.human() if human is None else human, typed))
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
        """Store people's error rates, as fractions, for later diagnoses."""
        with self._action("change to the human error") as action:
            if list(errors) != action.state.catalog.human_errors:
                action.add(HumanErrorsSet([float(error) for error in errors]))

    def soundness(self, run: str | None = None, *, wanted: float = 0.01, pictures: bool = True) -> Soundness:
        """Compare dev with test. `wanted` is a difference in error that dev should be able to detect."""
        return soundness_of(View.of(self._state(), run, current=True), wanted=wanted, pictures=pictures)

    def save_curve(self, source: Any) -> None:
        """Keep a table of `size`, `dev_error` and `train_error` with the project."""
        points = curve(source).frame().astype(float)
        self._store.create()
        with self._action("saving of the learning curve") as action:
            action.add(CurveSet({name: column.tolist() for name, column in points.dropna(axis=1).items()}))

    def has_saved_curve(self) -> bool:
        """Whether `save_curve` has stored one."""
        return self._store.state().catalog.curve is not None

    def forget_curve(self) -> None:
        """Remove the saved learning curve."""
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
                    "There is no learning curve yet. Give a table of size, train_error and dev_error.",
                    DoFirst("Or give each run its train_size", "attach figures"),
                )
        return curve(
            points,
            human=min(self.human(), default=None) if human is None else human,
            seconds=seconds,
            price=price,
        )
