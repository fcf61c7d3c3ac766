"""Bias, variance and mismatch; the soundness of dev and test; learning curves."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from math import inf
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
from mlstrat.public import public, require_choice
from mlstrat.split_names import SPLITS, in_order, split_name
from mlstrat.store.events import Assumption, AssumptionSet, CurveSet, ErrorRatesTyped, HumanErrorsSet

Human = float | Sequence[float] | None

_USUALLY_WANTED = 0.01
_ASSUMPTIONS: dict[Assumption, str] = {
    "wanted": "difference worth detecting",
    "seconds": "time to label an example",
    "price": "price of an example",
}


def _splits_named(names: Iterable[str]) -> list[str]:
    splits = [split_name(name) for name in names]
    for split in splits:
        require_choice("a split", split, SPLITS)
    return splits


def _rungs(human: Human, errors: Mapping[str, float | None]) -> dict[str, Rung]:
    """Typed error rates, by split. The best human figure counts."""
    best = min(np.atleast_1d(human).tolist(), default=None) if human is not None else None
    typed = {name: error for name, error in {"human": best, **errors}.items() if error is not None}
    if beyond := [name for name, error in typed.items() if not 0 <= error <= 1]:
        raise MlstratError(f"The {beyond[0]} error must be a fraction between 0 and 1, such as 0.08 for 8%.")
    return {name: Rung(error) for name, error in typed.items()}


def replaced_by(typed: Collection[str]) -> set[str]:
    """The splits on which a run's own error gives way, since typed figures may be another model's.

    Test is compared only with dev, and train-dev only with train and dev.
    """
    replaced = set(typed)
    if "dev" in typed:
        replaced.add("test")
    if "dev" in typed and "train" in typed:
        replaced.add("train-dev")
    return replaced


def _of_typed(ladder: dict[str, Rung]) -> Diagnosis:
    if len(ladder) < 2:
        raise MlstratError(
            "A diagnosis needs two error rates at least.",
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

    def measured(self, run: str | None = None) -> dict[str, Rung]:
        """A run's own error on each split that a diagnosis can use, against the current labels."""
        state = self._state()
        chosen, found = state.catalog.run(run), {}
        for split in in_order(set(chosen.splits) & {*gaps.RUNGS, default_split(chosen)}):
            view = View(state, chosen, split, current=True)
            serves_as_dev = split == default_split(chosen) and not split.startswith("train")
            if view.error_rate is not None:
                found["dev" if serves_as_dev else split] = Rung(view.error_rate, view.size)
        return found

    def diagnose(
        self, run: str | None, human: Human, typed: Mapping[str, float | None], without: Sequence[str] = ()
    ) -> Diagnosis:
        """From a run's splits, less those in `without`. Error rates in `typed` take the place of the run's.

        Where neither is given, those saved by `save_typed` are used. `human` is by default the saved one.
        """
        state = self._store.state()
        if not without and all(error is None for error in typed.values()):
            typed, without = self.typed(run).errors, self.typed(run).left_out
        ladder = _rungs(self.human() if human is None else human, typed)
        if not state.catalog.runs and run is None:
            return _of_typed(ladder)
        name, measured = state.catalog.run(run).name, self.measured(run)
        left_out = {*_splits_named(without), *replaced_by(ladder)}
        own = {split: rung for split, rung in measured.items() if split not in left_out}
        notes = []
        if dropped := [split for split in measured if split in replaced_by(ladder) and split not in ladder]:
            notes.append(
                f'Left out, as the typed figures may be another model\'s: the {" and ".join(dropped)} error of "{name}".'
            )
        if own:
            notes.append(
                f'Measured on "{name}", against the {current_labels(state, [state.catalog.run(run)])}: {", ".join(own)}.'
            )
        if given := [split for split in ladder if split != "human"]:
            notes.append(f"Typed in: {', '.join(given)}.")
        found = gaps.diagnose(own | ladder) if own else _of_typed(ladder)
        return replace(found, notes=[*found.notes, *notes])

    def typed(self, run: str | None = None) -> ErrorRatesTyped:
        """What `save_typed` stored for a run: its `errors` and its `left_out`."""
        catalog = self._store.state().catalog
        id = catalog.run(run).id if catalog.runs or run else None
        return catalog.typed_errors.get(id, ErrorRatesTyped(id))

    def save_typed(
        self, run: str | None, errors: Mapping[str, float | None], without: Sequence[str] = ()
    ) -> None:
        """Store error rates by split, to use in place of a run's, and the splits of the run to leave out."""
        known = {split: rung.error for split, rung in _rungs(None, errors).items()}
        by_split = dict(zip(_splits_named(known), known.values(), strict=True))
        left_out = in_order(_splits_named(without))
        self._store.create()
        with self._action("change to the typed error rates") as action:
            saved = self.typed(run)
            if (new := ErrorRatesTyped(saved.run, by_split, left_out)) != saved:
                action.add(new)

    def assumed(self, name: Assumption) -> float | None:
        """What `assume` stored, or else the default."""
        saved = self._store.state().catalog.assumptions.get(name)
        return _USUALLY_WANTED if saved is None and name == "wanted" else saved

    def assume(self, name: Assumption, value: float | None) -> None:
        """Store `wanted` for `soundness`, or `seconds` or `price` for `curve`. None goes back to the default."""
        require_choice("name", name, _ASSUMPTIONS)
        if value is not None and not (0 < value < 1 if name == "wanted" else 0 <= value < inf):
            raise MlstratError(f"{value:g} cannot be the {_ASSUMPTIONS[name]}.")
        self._store.create()
        with self._action(f"change to the {_ASSUMPTIONS[name]}") as action:
            if value != self.assumed(name):
                action.add(AssumptionSet(name, None if value is None else float(value)))

    def human(self) -> list[float]:
        """The saved human-level errors."""
        return self._store.state().catalog.human_errors

    def save_human(self, errors: Sequence[float]) -> None:
        """Store people's error rates, as fractions, for later diagnoses."""
        for error in errors:
            _rungs(error, {})
        self._store.create()
        with self._action("change to the human error") as action:
            if list(errors) != action.state.catalog.human_errors:
                action.add(HumanErrorsSet([float(error) for error in errors]))

    def soundness(
        self, run: str | None = None, *, wanted: float | None = None, pictures: bool | None = None
    ) -> Soundness:
        """Compare dev with test. `wanted` is a difference in error that dev should be able to detect.

        `pictures` says whether to compare the picture files for copies. By default that depends on their number.
        """
        if wanted is None:
            wanted = self.assumed("wanted") or _USUALLY_WANTED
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

    def curve_source(self) -> str:
        """A sentence on where the points of `curve` come from, since they need not be the chosen run's."""
        if self.has_saved_curve():
            return "From the learning curve that is saved with the project, which may be another run's."
        return "From the runs that have a train_size measurement. Runs of the same size are averaged."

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
            seconds=self.assumed("seconds") if seconds is None else seconds,
            price=self.assumed("price") if price is None else price,
        )
