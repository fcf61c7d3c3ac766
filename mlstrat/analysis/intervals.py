"""Exact intervals for shares and rates, and ways to combine them."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import hypot, isnan, sqrt

import numpy as np
from numpy.typing import ArrayLike

from mlstrat.arrays import Bools, Floats
from mlstrat.formatting import percent, span

ALPHA = 0.05
Z = 1.959963984540054


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval. Where none can be given, the limits are NaN."""

    value: float
    low: float
    high: float

    def is_apart_from(self, other: "Estimate") -> bool:
        return self.low > other.high or self.high < other.low

    def __str__(self) -> str:
        return f"{percent(self.value)} ({'no interval' if isnan(self.low) else span(self.low, self.high)})"


def estimate_columns(name: str, estimate: Estimate | None) -> dict[str, float | None]:
    """An estimate as three cells of a file's row."""
    figures = (estimate.value, estimate.low, estimate.high) if estimate else (None, None, None)
    return dict(zip((name, f"{name}_low", f"{name}_high"), figures, strict=True))


def tails(count: int, checked: int, marked: int, population: int) -> tuple[float, float]:
    """P(X <= count) and P(X >= count) for a hypergeometric X.

    Summed over the ten or so deviations that hold all the mass: scipy.stats would cost half a second to import.
    """
    mean, reach = checked * marked / population, 5 * sqrt(checked) + 10
    first = max(0, checked + marked - population, int(mean - reach))
    k = np.arange(first, min(checked, marked, int(mean + reach)), dtype=float)
    steps = (marked - k) * (checked - k) / ((k + 1) * (population - marked - checked + k + 1))
    logs = np.concatenate([[0], np.log(steps).cumsum()])
    mass = np.exp(logs - logs.max())
    values = first + np.arange(len(mass))
    return mass[values <= count].sum() / mass.sum(), mass[values >= count].sum() / mass.sum()


@lru_cache(maxsize=4096)
def share(count: int, checked: int, population: int) -> Estimate:
    """The exact, equal-tailed interval for `count` yeses among `checked` drawn without replacement.

    >>> str(share(43, 100, 1000))
    '43.0% (33.7% to 52.7%)'
    """
    possible = range(count, population - (checked - count) + 1)
    cut = ALPHA / 2 + 1e-12
    low = bisect_left(possible, True, key=lambda m: tails(count, checked, m, population)[1] > cut)
    high = bisect_left(possible, True, key=lambda m: tails(count, checked, m, population)[0] <= cut)
    value = count / checked
    return Estimate(
        value, min(value, possible[low] / population), max(value, possible[high - 1] / population)
    )


def loosened(estimate: Estimate, checked: int, population: int) -> Estimate:
    """A share's interval, made fit for `combine` by reaching half an example further each way.

    With most of a small group checked, the truth is often right at an exact limit, which leaves no room for the
    luck of another term.
    """
    half = 0.5 / population if checked < population else 0
    return Estimate(estimate.value, max(0, estimate.low - half), min(1, estimate.high + half))


def rate_limits(counts: ArrayLike, totals: ArrayLike, alpha: float = ALPHA) -> tuple[Floats, Floats]:
    """Clopper-Pearson limits, for a rate on data like this rather than on these very examples."""
    from scipy.special import betaincinv

    k, n = np.asarray(counts, float), np.asarray(totals, float)
    low = np.where(k > 0, betaincinv(np.maximum(k, 1e-9), n - k + 1, alpha / 2), 0)
    high = np.where(k < n, betaincinv(k + 1, np.maximum(n - k, 1e-9), 1 - alpha / 2), 1)
    return np.where(n > 0, low, np.nan), np.where(n > 0, high, np.nan)


def rate(count: int, total: int, alpha: float = ALPHA) -> Estimate:
    low, high = rate_limits(count, total, alpha)
    return Estimate(count / total, float(low), float(high))


def rate_like(value: float, variance: float, most: float) -> Estimate:
    """The interval of a plain rate that is as informative as this figure, from `most` examples at most."""
    effective = min(most, value * (1 - value) / variance) if variance > 0 and 0 < value < 1 else most
    low, high = rate_limits(value * effective, effective)
    return Estimate(value, float(low), float(high))


def combine(terms: Sequence[tuple[float, Estimate]]) -> Estimate:
    """A weighted sum of independent estimates, with limits recovered from theirs (MOVER)."""
    value = sum(weight * term.value for weight, term in terms)
    down = [weight * (term.value - (term.low if weight > 0 else term.high)) for weight, term in terms]
    up = [weight * ((term.high if weight > 0 else term.low) - term.value) for weight, term in terms]
    return Estimate(value, value - hypot(*down), value + hypot(*up))


def paired_difference(gained: int, lost: int, total: int) -> Estimate:
    """(gained - lost) / total, for two measurements of the same examples (MOVER, with their correlation)."""
    up, down = rate(gained, total), rate(lost, total)
    spread = sqrt(up.value * (1 - up.value) * down.value * (1 - down.value))
    opposed = up.value * down.value / spread if spread else 0.0

    def reach(a: float, b: float) -> float:
        return sqrt(a * a + b * b + 2 * opposed * a * b)

    value = up.value - down.value
    low = value - reach(up.value - up.low, down.high - down.value)
    return Estimate(value, max(-1, low), min(1, value + reach(up.high - up.value, down.value - down.low)))


def sign_test(wins: int, losses: int) -> float:
    """The exact two-sided p-value that wins and losses are equally likely (McNemar's test)."""
    from scipy.special import betainc

    fewer = min(wins, losses)
    return 1.0 if wins == losses else min(1.0, 2 * float(betainc(wins + losses - fewer, fewer + 1, 0.5)))


def weighted_error(wrong: Bools, weights: Floats) -> Estimate:
    """The weight of the errors over all weight. The interval is that of an equally informative plain sample.

    A few heavy examples can all be right by luck, so each limit also allows for one more of the heaviest going its
    way. With equal weights, that is the Clopper-Pearson interval.

    >>> round(weighted_error(np.arange(100) < 3, np.where(np.arange(100) < 3, 10.0, 1.0)).value, 3)
    0.236
    """
    from scipy.special import betaincinv

    sums, squares = (
        np.bincount(wrong, weights**power, 2) for power in (1, 2)
    )  # of the right, and of the wrong

    heaviest = float(weights.max())

    def moments(added: list[float]) -> tuple[float, float]:
        extra = np.array(added)
        total = (sums + extra).sum()
        mean = float((sums + extra)[1] / total)
        return mean, float(((squares + extra**2) * [mean**2, (1 - mean) ** 2]).sum() / total**2)

    def limit(added: list[float], level: float) -> float:
        mean, variance = moments(added)
        if not variance:
            return mean
        examples = mean * (1 - mean) / variance
        return float(betaincinv(mean * examples, (1 - mean) * examples, level))

    plain = rate_like(*moments([0, 0]), sums.sum() ** 2 / squares.sum())
    low, high = limit([heaviest, 0], ALPHA / 2), limit([0, heaviest], 1 - ALPHA / 2)
    return Estimate(plain.value, min(plain.low, low), max(plain.high, high))
