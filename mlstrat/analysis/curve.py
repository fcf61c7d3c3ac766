"""Learning curves: will more data help, and by how much?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.analysis.intervals import Estimate
from mlstrat.arrays import Floats

_FEWEST, _LEAST_SPAN = 4, 4
_LAST_POINTS = 8
_EXPONENTS = np.linspace(0.05, 1.5, 59)
_FLOORS = 40
_NOISES = np.array([0.04, 0.06, 0.09, 0.13, 0.2, 0.3, 0.45])
"""How far the measured points may scatter around their curve, in log error."""
_DRIFT = 0.09
"""How far real curves stray from the formula, in log error for each e-fold of extrapolation."""
_STEEPENING = 0.15
"""Curves often steepen beyond what their early points suggest, so they stray this much further down than up."""
_DRAWS = 4000
_CLEAR_GAIN = 0.15
"""The part of the error that ten times the data must remove to count as help."""
_DISSENT = 0.2
"""The share of the fitting curves that may speak against a verdict."""


@dataclass(frozen=True)
class _Candidates:
    """Curves `floor + scale * size ** -exponent`, with sizes as multiples of the largest one measured.

    The arrays broadcast to a kind of noise, a floor, an exponent and a noise level, in that order.
    """

    floors: Floats
    scales: Floats
    weights: Floats
    """How well each explains the points."""

    @classmethod
    def fit(cls, sizes: Floats, errors: Floats, lowest_floor: float) -> "_Candidates":
        steps = np.linspace(0, 1, _FLOORS)[:, None, None] ** 2  # closer together near the lowest floor
        floors = lowest_floor + (0.99 * errors.min() - lowest_floor) * steps
        shapes = sizes ** -_EXPONENTS[:, None]
        # The luck of training shrinks with more data. That of a small dev set grows, as its errors get fewer.
        trust = np.array([np.sqrt(sizes), errors / errors[-1]])[:, None, None]
        # For each floor and exponent, the scale with the least squared relative error.
        overlap = (trust * shapes * (errors - floors) / errors**2).sum(-1, keepdims=True)
        scales = overlap / (trust * (shapes / errors) ** 2).sum(-1, keepdims=True)
        misfit = (trust * np.log((floors + scales * shapes) / errors) ** 2).sum(-1, keepdims=True)
        sharpness = np.log(trust).sum(-1, keepdims=True) / 2 - (len(sizes) - 1) * np.log(_NOISES)
        likelihood = np.exp(sharpness - (misfit / _NOISES**2) / 2) + 1e-300
        return cls(floors, scales, likelihood / likelihood.sum())

    def _drawn(self, size: float, rng: np.random.Generator) -> tuple[Floats, Floats, Floats]:
        """Of curves drawn by their weights: the error at the largest size measured, that at this size, and the noise."""
        drawn = rng.choice(self.weights.size, _DRAWS, p=self.weights.ravel())
        kind, floor, exponent, noise = np.unravel_index(drawn, self.weights.shape)
        floors, scales = self.floors[floor, 0, 0], self.scales[kind, floor, exponent, 0]
        return floors + scales, floors + scales * size ** -_EXPONENTS[exponent], _NOISES[noise]

    def draw_errors(self, size: float) -> Floats:
        """Errors that might be measured at this size, with noise and drift."""
        rng, distance = np.random.default_rng(0), np.log(max(size, 1))
        _, on_curve, noise = self._drawn(size, rng)
        stray = rng.standard_normal(_DRAWS)
        spread = np.hypot(1.2 * noise, _DRIFT * distance)
        return on_curve * np.exp(spread * stray + _STEEPENING * distance * stray.clip(max=0))

    def draw_gains(self, size: float) -> Floats:
        """The part of the error that goes by this size. It is taken along each curve, so no one run's luck is in it."""
        now, then, _ = self._drawn(size, np.random.default_rng(0))
        return 1 - then / now


@dataclass(frozen=True)
class Curve:
    sizes: list[int]
    """Distinct, and rising."""
    dev_errors: list[float]
    train_errors: list[float] | None = None
    human: float | None = None
    seconds: float | None = None
    price: float | None = None
    """What one more labelled example takes."""

    def _candidates(self) -> _Candidates | None:
        if len(self.sizes) < _FEWEST or self.sizes[-1] < _LEAST_SPAN * self.sizes[0]:
            return None
        # An error of 0 has no logarithm, so it counts as half the smallest other one.
        errors = np.maximum(
            self.dev_errors[-_LAST_POINTS:], min(filter(None, self.dev_errors), default=1e-6) / 2
        )
        # More data does not lower the train error, and dev error does not fall below that, nor below Bayes's.
        known_floor = max(self.human or 0, self.train_errors[-1] if self.train_errors else 0)
        sizes = np.array(self.sizes[-_LAST_POINTS:]) / self.sizes[-1]
        return _Candidates.fit(sizes, errors, min(known_floor, 0.95 * errors.min()))

    def predict(self, size: float) -> Estimate | None:
        """The dev error to expect, with a 95% range; None if the points are too few or too close together.

        Every curve `floor + a * size ** -b` has a say, in proportion to how well it fits the last points.
        """
        if (candidates := self._candidates()) is None:
            return None
        outcomes = candidates.draw_errors(size / self.sizes[-1])
        value, low, high = np.minimum(1, np.quantile(outcomes, [0.5, 0.025, 0.975])).tolist()
        return Estimate(value, low, high)

    @property
    def at_ten_times(self) -> Estimate | None:
        return self.predict(10 * self.sizes[-1])

    @property
    def helps(self) -> bool | None:
        """Whether ten times the data will clearly lower the error; None if the curve cannot tell."""
        if (candidates := self._candidates()) is None:
            return None
        least, most = np.quantile(candidates.draw_gains(10), [_DISSENT, 1 - _DISSENT])
        if least > _CLEAR_GAIN:
            return True
        return False if most < _CLEAR_GAIN else None

    @property
    def headline(self) -> str:
        if (ahead := self.at_ten_times) is None:
            return (
                f"To say whether more data will help, measure at least {_FEWEST} training sizes, "
                f"the largest {_LEAST_SPAN} times the smallest."
            )
        now = self.dev_errors[-1]
        verdict = {
            True: "More data will help" if ahead.high < now else "More data will probably help",
            False: "More data will probably do little",
            None: "More data may help",
        }[self.helps]
        return (
            f"{verdict}: ten times as much should take dev error from {formatting.percent(now)} to about "
            f"{formatting.percent(ahead.value)} (95% range {formatting.span(ahead.low, ahead.high)})."
        )

    @property
    def notes(self) -> list[str]:
        more, said = 9 * self.sizes[-1], []
        costs = [f"take {more * self.seconds / 3600:,.1f} hours"] if self.seconds else []
        costs += [f"cost {more * self.price:,.2f}"] if self.price else []
        if costs:
            said.append(
                f"Ten times the data is {more:,} more examples, which would {' and '.join(costs)} at your rate."
            )
        if (
            self.train_errors
            and self.train_errors[-1] - (self.human or 0) > self.dev_errors[-1] - self.train_errors[-1]
        ):
            said.append(
                "Most of the error is already there on train, which more data cannot lower. Work on bias first"
                + (", unless people are wrong about as often." if self.human is None else ".")
            )
        return said

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"size": self.sizes, "train_error": self.train_errors, "dev_error": self.dev_errors}
        ).dropna(axis=1)

    def table(self) -> pd.DataFrame:
        frame = self.frame()
        shown = frame.assign(**{name: frame[name].map(formatting.percent) for name in frame.columns[1:]})
        return shown.rename(
            columns={"size": "training examples", "train_error": "train error", "dev_error": "dev error"}
        )
