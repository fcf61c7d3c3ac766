"""Learning curves: will more data help, and by how much?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlstrat import words
from mlstrat.analysis.intervals import Estimate

_FEWEST, _LEAST_SPAN = 4, 4
_EXPONENTS = np.linspace(0.05, 1.5, 59)
_NOISES = np.array([0.04, 0.06, 0.09, 0.13, 0.2, 0.3, 0.45])
_DRIFT = 0.09
"""How far real curves stray from the formula, in log error for each e-fold of extrapolation."""
_STEEPENING = 0.15
_WORTHWHILE = 0.85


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

    def predict(self, size: float) -> Estimate | None:
        """The dev error to expect, with a 95% range; None if the points are too few or too close together.

        Every curve `floor + a * size ** -b` has a say, in proportion to how well it fits the last points.
        """
        if len(self.sizes) < _FEWEST or self.sizes[-1] < _LEAST_SPAN * self.sizes[0]:
            return None
        sizes = np.array(self.sizes[-8:]) / self.sizes[-1]
        errors = np.maximum(self.dev_errors[-8:], min(filter(None, self.dev_errors), default=1e-6) / 2)
        # More data does not lower the train error, and dev error does not fall below that, nor below Bayes's.
        known = max(self.human or 0, self.train_errors[-1] if self.train_errors else 0)
        lowest = min(known, 0.95 * errors.min())
        floors = lowest + (0.99 * errors.min() - lowest) * np.linspace(0, 1, 40)[:, None, None] ** 2
        shapes, trust = sizes ** -_EXPONENTS[:, None], sizes**0.5
        scale = (trust * shapes * (errors - floors) / errors**2).sum(-1, keepdims=True) / (
            trust * (shapes / errors) ** 2
        ).sum(-1, keepdims=True)
        misfit = (trust * np.log((floors + scale * shapes) / errors) ** 2).sum(-1, keepdims=True)
        weights = np.exp(-(misfit / _NOISES**2) / 2 - (len(sizes) - 1) * np.log(_NOISES))
        ahead = size / self.sizes[-1]
        centres = np.broadcast_to(np.log(floors + scale * ahead ** -_EXPONENTS[:, None]), weights.shape)
        spreads = np.broadcast_to(np.hypot(1.2 * _NOISES, _DRIFT * np.log(max(ahead, 1))), weights.shape)
        rng = np.random.default_rng(0)
        drawn = rng.choice(weights.size, 4000, p=((weights + 1e-300) / (weights + 1e-300).sum()).ravel())
        # Curves often steepen beyond what their early points suggest, so they stray further down than up.
        stray = rng.standard_normal(len(drawn))
        steeper = _STEEPENING * np.log(max(ahead, 1)) * stray.clip(max=0)
        outcomes = np.exp(centres.ravel()[drawn] + spreads.ravel()[drawn] * stray + steeper)
        value, low, high = np.minimum(1, np.quantile(outcomes, [0.5, 0.025, 0.975])).tolist()
        return Estimate(value, low, high)

    @property
    def at_ten_times(self) -> Estimate | None:
        return self.predict(10 * self.sizes[-1])

    @property
    def helps(self) -> bool | None:
        """Whether more data will lower the error; None if the curve cannot tell."""
        ahead, now = self.at_ten_times, self.dev_errors[-1]
        if ahead and ahead.high < now:
            return True
        return False if ahead and ahead.value > _WORTHWHILE * now else None

    @property
    def headline(self) -> str:
        if (ahead := self.at_ten_times) is None:
            return f"Too few points to extrapolate: it takes {_FEWEST} sizes, the largest {_LEAST_SPAN} times the smallest."
        verdict = {
            True: "More data will help",
            False: "More data will do little",
            None: "More data may help",
        }[self.helps]
        now, low, high = map(words.percent, (self.dev_errors[-1], ahead.low, ahead.high))
        return f"{verdict}: ten times as much should take dev error from {now} to between {low} and {high}."

    @property
    def notes(self) -> list[str]:
        more, said = 9 * self.sizes[-1], []
        costs = [f"take {more * self.seconds / 3600:,.1f} hours"] if self.seconds else []
        costs += [f"cost {more * self.price:,.2f}"] if self.price else []
        if costs:
            said.append(f"The {more:,} more examples would {' and '.join(costs)} at your rate.")
        if (
            self.train_errors
            and self.train_errors[-1] - (self.human or 0) > self.dev_errors[-1] - self.train_errors[-1]
        ):
            said.append(
                "Most of the error is already there on train, which more data cannot lower. Work on bias first."
            )
        return said

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"size": self.sizes, "train_error": self.train_errors, "dev_error": self.dev_errors}
        ).dropna(axis=1)

    def table(self) -> pd.DataFrame:
        frame = self.frame()
        return frame.assign(**{name: frame[name].map(words.percent) for name in frame.columns[1:]})
