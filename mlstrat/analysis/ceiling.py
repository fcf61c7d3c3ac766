"""Ceiling analysis: what the whole system gains when each stage, in turn, is made perfect."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import isfinite, sqrt

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.intervals import Z, paired_difference
from mlstrat.arrays import Bools, Ints
from mlstrat.errors import MlstratError

NO_STAGE = -1


@dataclass(frozen=True)
class StageGain:
    name: str
    metric: float
    """The whole system's, with this stage and all before it perfect."""
    gain: float | None = None
    """The improvement over the step before; None for the system as it is."""
    gain_low: float | None = None
    gain_high: float | None = None
    blamed: int | None = None
    """Errors that are right from this step on."""
    effort: float | None = None

    @property
    def gain_per_effort(self) -> float | None:
        return self.gain / self.effort if self.gain is not None and self.effort else None


@dataclass(frozen=True)
class Ceiling:
    stages: list[StageGain]
    """The first is the system as it is."""
    lower_is_better: bool = False
    examples: int | None = None
    rivals: list[str] | None = None
    """The stages that the leader is not shown to beat; None without per-example results."""
    end_to_end: float | None = None
    failures: list[str] = field(default_factory=list)

    @property
    def focus(self) -> str | None:
        best = max(self.stages[1:], key=lambda step: step.gain or 0)
        return best.name if (best.gain or 0) > 0 else None

    @property
    def headline(self) -> str:
        if self.focus is None:
            return "No stage, made perfect, improves the system."
        gain = next(step.gain for step in self.stages if step.name == self.focus)
        tied = [step.name for step in self.stages if step.gain == gain]
        return (
            f"Work on {formatting.quoted(tied, last='or')}: "
            f"making it perfect would improve the whole system by {formatting.points(gain or 0)}."
        )

    @property
    def notes(self) -> list[str]:
        said = []
        if any(
            step.name == self.focus and step.gain_low is not None and step.gain_low <= 0
            for step in self.stages
        ):
            said.append("With this many examples, that gain could be chance.")
        if self.focus and self.rivals is not None and len(self.stages) > 2:
            unsure = f"{formatting.quoted(self.rivals)} could gain as much: more examples are needed to tell."
            said.append(unsure if self.rivals else "That is clearly more than any other stage would gain.")
        if priced := [step for step in self.stages if (step.gain_per_effort or 0) > 0]:
            best = max(priced, key=lambda step: step.gain_per_effort or 0)
            said.append(
                f'For the effort, "{best.name}" pays best: '
                f"{formatting.points(best.gain_per_effort or 0)} for each unit of effort."
            )
        said += [
            f'A perfect "{step.name}" makes the system worse. Later stages may be tuned to its real output, '
            "or its ground truth may not have the form that they expect."
            for step in self.stages
            if (step.gain or 0) < 0 and (step.gain_high is None or step.gain_high < 0)
        ]
        if self.end_to_end is not None:
            sign = -1 if self.lower_is_better else 1
            match = next((step for step in self.stages if sign * (step.metric - self.end_to_end) >= 0), None)
            where = (
                "as it is"
                if match is self.stages[0]
                else match and f'once it is perfect up to "{match.name}"'
            )
            verdict = (
                f"the pipeline matches it {where}" if where else "even the perfect pipeline falls short of it"
            )
            said.append(f"The end-to-end model scores {formatting.percent(self.end_to_end)}: {verdict}.")
        if self.lower_is_better:
            said.append("Lower is better here.")
        return [
            *said,
            *self.failures,
            "Gains depend on the order of the stages: each assumes that all before it are perfect.",
        ]

    def given(self, efforts: Mapping[str, float] | None = None, end_to_end: float | None = None) -> "Ceiling":
        """With estimates of each stage's effort, in any one unit, and an end-to-end model's score."""
        efforts, names = efforts or {}, [step.name for step in self.stages[1:]]
        if unknown := set(efforts) - set(names):
            raise MlstratError(
                f"There is no stage {formatting.quoted(unknown)}. The stages are {formatting.quoted(names)}."
            )
        if not all(isfinite(effort) and effort > 0 for effort in efforts.values()):
            raise MlstratError("An effort must be above 0.")
        steps = [replace(step, effort=efforts.get(step.name, step.effort)) for step in self.stages]
        return replace(self, stages=steps, end_to_end=self.end_to_end if end_to_end is None else end_to_end)

    def frame(self) -> pd.DataFrame:
        frame = pd.DataFrame([vars(step) | {"gain_per_effort": step.gain_per_effort} for step in self.stages])
        return frame.rename(columns={"name": "stage"}).dropna(axis=1, how="all")

    def table(self) -> pd.DataFrame:
        rows = [
            {
                "stage": step.name,
                "whole system, perfect up to here": formatting.percent(step.metric),
                "gain in points": "" if step.gain is None else formatting.signed(step.gain),
                "95% interval": ""
                if step.gain_low is None
                else formatting.signed_span(step.gain_low, step.gain_high or 0),
                "errors it causes": "" if step.blamed is None else f"{step.blamed:,}",
                "points per unit of effort": ""
                if step.gain_per_effort is None
                else formatting.signed(step.gain_per_effort),
            }
            for step in self.stages
        ]
        table = pd.DataFrame(rows)
        return table.loc[:, (table != "").any()]


def from_metrics(names: Sequence[str], metrics: Sequence[float], *, lower_is_better: bool = False) -> Ceiling:
    """
    >>> [step.gain for step in from_metrics("abcd", [0.72, 0.89, 0.90, 1.0]).stages]
    [None, 0.17, 0.01, 0.1]
    """
    gains = (np.diff(metrics) * (-1 if lower_is_better else 1)).round(12) + 0.0
    return Ceiling(
        [StageGain(*row) for row in zip(names, metrics, [None, *gains.tolist()], strict=True)],
        lower_is_better,
    )


def blame(right: Bools) -> Ints:
    """For each example (a row), the step from which it stays right: 0 if it is no error, NO_STAGE if none."""
    settled = np.logical_and.accumulate(right[:, ::-1], axis=1).sum(axis=1)
    return np.where(right[:, 0], 0, np.where(settled > 0, right.shape[1] - settled, NO_STAGE))


def from_results(names: Sequence[str], right: Bools) -> Ceiling:
    """`right` has a row an example, and a column for the system as it is and for each stage made perfect."""
    total, changes = len(right), np.diff(right.T.astype(np.int8), axis=0)
    blamed = np.bincount(blame(right) + 1, minlength=len(names) + 1)[1:].tolist()
    steps = [StageGain(names[0], float(right[:, 0].mean()))]
    for k, change in enumerate(changes, 1):
        gain = paired_difference(int((change > 0).sum()), int((change < 0).sum()), total)
        steps.append(
            StageGain(
                names[k], float(right[:, k].mean()), int(change.sum()) / total, gain.low, gain.high, blamed[k]
            )
        )
    leader = int(changes.sum(axis=1).argmax())
    # A two-sided sign-flip test against each rival, which also allows for the leader being picked by its lead.
    leads = {name: changes[leader] - change for name, change in zip(names[1:], changes, strict=True)}
    rivals = [
        n
        for n, lead in leads.items()
        if n != names[leader + 1] and lead.sum() - 1 <= Z * sqrt((lead * lead).sum())
    ]
    return Ceiling(steps, examples=total, rivals=rivals)
