"""Regression: labels and outputs are numbers, and an output is wrong if it misses by more than a tolerance."""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from mlstrat import formatting
from mlstrat.analysis.intervals import rate
from mlstrat.analysis.losses import Amount, loss_rate
from mlstrat.arrays import Bools, Floats
from mlstrat.media.comparisons import Comparison, Miss
from mlstrat.media.fields import Field
from mlstrat.settings import Settings, Tolerance
from mlstrat.tasks.base import Kind, Loss, Metrics, Outcomes, Task, Values
from mlstrat.tasks.regression import reading
from mlstrat.tasks.regression.numbers import NumberEditor, numbers_in

_ROUNDING = 1e-12
"""Of the numbers' size. In floats, 1.1 - 1 is more than 0.1."""
_BINS = 41


@dataclass(frozen=True)
class RegressionMetrics(Metrics):
    mae: Amount
    rmse: Amount

    def remark(self) -> str:
        return "MAE is the mean miss, and RMSE the root of the mean squared miss."


class Regression(Task):
    name = "regression"
    takes = ("tolerance",)
    scores = ("mae", "rmse")
    editor = NumberEditor()

    recognises = staticmethod(reading.recognises)
    claim = staticmethod(reading.claim)
    read = staticmethod(reading.read_targets)

    def judge(self, labels: Values, outputs: Values) -> Outcomes:
        truth, guess = numbers_in(labels), numbers_in(outputs)
        allowed = (self.settings.tolerance or Tolerance(0)).allowed(truth)
        beyond = abs(guess - truth) > allowed + _ROUNDING * abs(truth)
        return Outcomes(np.isfinite(guess - truth), beyond)

    def settled(self, labels: Values, outputs: Values) -> tuple[Settings, str]:
        if self.settings.tolerance:
            return self.settings, ""
        truth = numbers_in(labels)
        misses, noise = np.sort(abs(numbers_in(outputs) - truth)), _ROUNDING / 100 * float(abs(truth).max())
        tenth = ceil(len(misses) / 10)
        kept = min(
            len(misses) - tenth, int((misses < misses[-1] - 2 * noise).sum())
        )  # the largest is always an error
        low, high = float(misses[kept - 1]) if kept else 0, float(misses[kept])
        tolerance = Tolerance(max(0, _roundest(low - noise, max(high - noise, low + noise))))
        beyond = int((misses > tolerance.amount + 2 * noise).sum())
        part = (
            "its worst tenth exceeds"
            if beyond == tenth
            else f"{beyond:,} of its {len(misses):,} misses exceed"
        )
        return replace(self.settings, tolerance=tolerance), f"which {part}, and which later runs keep"

    @property
    def rule(self) -> str:
        tolerance = self.settings.tolerance or Tolerance(0)
        return (
            f"An error is a miss of more than {tolerance}{' of the label' if tolerance.is_relative else ''}."
        )

    def are_same(self, first: Values, second: Values) -> Bools:
        """One file may have them in single precision, as long as that is small beside the tolerance."""
        ours, theirs = numbers_in(first), numbers_in(second)
        allowed = (self.settings.tolerance or Tolerance(0)).allowed(ours)
        is_small = (abs(ours - theirs) <= allowed / 100) | (allowed == 0)
        return np.isclose(ours, theirs, rtol=1e-6, atol=0) & is_small

    def loss(self, labels: Values, outputs: Values) -> Loss:
        return Loss("MAE", abs(numbers_in(outputs) - numbers_in(labels)), len(labels.codes), is_rate=False)

    def kinds(self, labels: Values, outputs: Values) -> list[Kind]:
        is_high = numbers_in(outputs) > numbers_in(labels)
        return [Kind.of("too high", np.flatnonzero(is_high)), Kind.of("too low", np.flatnonzero(~is_high))]

    def metrics(self, labels: Values, outputs: Values) -> RegressionMetrics:
        misses, wrong = self.loss(labels, outputs).sizes, self.judge(labels, outputs).wrong
        unit = misses.max() or 1  # so that no square overflows
        mae, squared = (
            loss_rate((misses / unit) ** power, np.ones(len(misses)), are_squares=power == 2)
            for power in (1, 2)
        )
        return RegressionMetrics(
            len(wrong),
            rate(int(wrong.sum()), len(wrong)),
            Amount(*(float(unit * each) for each in vars(mae).values())),
            Amount(*(float(unit * each**0.5) for each in vars(squared).values())),
        )

    def present(
        self, label: str | None, output: str | None, wrong: bool, confidence: float | None
    ) -> list[Field]:
        shown = [text and formatting.number(float(text), 6) for text in (label, output)]
        return super().present(shown[0], shown[1], wrong, confidence)

    def points(self, labels: Values, outputs: Values) -> tuple[Floats, Floats]:
        return numbers_in(labels), numbers_in(outputs)

    def background(self, labels: Values, outputs: Values) -> Floats:
        return np.sort(numbers_in(outputs) - numbers_in(labels))

    def compare(
        self, label: str, output: str, scores: dict[str, float], background: Floats | None
    ) -> Comparison | None:
        if background is None or not len(background):
            return None
        miss = float(output) - float(label)
        reach = float(abs(background[[len(background) // 100, -1 - len(background) // 100]]).max()) or 1
        edges = np.linspace(-reach, reach, _BINS + 1)[1:-1]  # the outer bins take all that lies beyond
        counts = np.diff([0, *np.searchsorted(background, edges), len(background)])
        smaller = np.searchsorted(background, abs(miss)) - np.searchsorted(background, -abs(miss), "right")
        said = (
            f"{formatting.number(abs(miss), 3, grouped=True)} too {'high' if miss > 0 else 'low'}"
            if miss
            else "Exact"
        )
        share = int(100 * max(0, int(smaller)) / len(background))
        ends = tuple(formatting.number(end, 2, grouped=True) for end in (-reach, reach))
        at = int(np.searchsorted(edges, miss, "right"))
        return Miss(
            f"{said}: further off than {share}% of this run's outputs",
            counts.tolist(),
            at,
            (ends[0], f"+{ends[1]}"),
        )


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` up to, and not at, `high`.

    >>> _roundest(2.4137, 2.56), _roundest(3.0, 3.0)
    (2.5, 3.0)
    """
    shortened = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 16))
    return next((each for each in shortened if low <= each < high), float(f"{low:.12g}"))
