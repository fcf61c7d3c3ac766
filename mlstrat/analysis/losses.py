"""Errors that differ in size: intervals for a mean loss, and for the part of the loss that a category holds."""

from dataclasses import dataclass
from math import nan

import numpy as np

from mlstrat import formatting
from mlstrat.analysis.intervals import ALPHA, Estimate, rate_limits, weighted_error
from mlstrat.analysis.sample import Marks
from mlstrat.arrays import Floats

_TAIL = 4
"""The next loss may be as many times the largest so far as the largest is times the fourth largest."""
_MOST_TAIL = 10
_WEIGHTY = 0.05
"""From this part of the unreviewed loss, one large error matters by itself."""


@dataclass(frozen=True)
class Amount(Estimate):
    """An estimate in the data's own unit, and no percentage."""

    def __str__(self) -> str:
        value, low, high = (
            formatting.number(each, 3, grouped=True) for each in (self.value, self.low, self.high)
        )
        return f"{value} ({'no interval' if np.isnan(self.low) else f'{low} to {high}'})"


def loss_rate(losses: Floats, sizes: Floats, *, are_squares: bool = False) -> Estimate:
    """All loss over all size, such as word errors over words, with limits for new data like this.

    The limits are a gamma distribution's, as Fay and Feuer's are for a weighted count. Losses often have a long tail,
    so the upper one allows for one more that is larger than any so far. Squares have a longer one still.
    """
    from scipy.special import gammaincinv

    total, size, count = float(losses.sum()), float(sizes.sum()), len(losses)
    if not size:
        return Estimate(nan, nan, nan)
    if count < _TAIL:
        return Estimate(total / size, nan, nan)
    variance = float(((losses - total / size * sizes) ** 2).sum()) * count / (count - 1)
    top = np.sort(np.partition(losses, -_TAIL)[-_TAIL:])
    beyond = top[-1] * min(_MOST_TAIL, top[-1] / top[0] if top[0] else 2) if total else 0
    if are_squares and total:
        beyond *= beyond / top[-1]

    def limit(mean: float, variance: float, level: float) -> float:
        return (
            float(gammaincinv(mean**2 / variance, level)) * variance / mean / size
            if variance
            else mean / size
        )

    low = limit(total, variance + top[-1] ** 2 / 4, ALPHA / 2)
    high = limit(total + beyond, variance + beyond**2, 1 - ALPHA / 2) if total else nan
    return Estimate(total / size, low if total else nan, high)


def loss_change(before: Floats, after: Floats, scale: float) -> Estimate:
    """The change in all loss over `scale`, for two runs on the same examples.

    It is what the second run adds on some examples, less what it saves on others. Where it has only done one of the
    two so far, the other is allowed one example as large as any.
    """
    changes, sizes = after - before, np.full(len(before), scale / len(before))
    if not changes.any() or len(changes) < _TAIL:
        return Estimate(float(changes.sum()) / scale, nan, nan)
    unseen = Estimate(0, 0, -np.log(ALPHA / 2) * float(abs(changes).max()) / scale)
    added, saved = (
        loss_rate(part, sizes) if part.any() else unseen for part in (changes.clip(0), (-changes).clip(0))
    )
    # An example that adds saves nothing, so the two err in opposite directions, which widens their difference.
    opposed = min(
        1,
        added.value
        * saved.value
        * scale**2
        / len(changes) ** 2
        / max(changes.clip(0).std() * (-changes).clip(0).std(), 1e-300),
    )

    def reach(a: float, b: float) -> float:
        return float(np.sqrt(a * a + b * b + 2 * opposed * a * b))

    value = added.value - saved.value
    down, up = (
        reach(added.value - added.low, saved.high - saved.value),
        reach(added.high - added.value, saved.value - saved.low),
    )
    return Estimate(value, value - down, value + up)


def loss_share(marks: Marks, losses: Floats) -> Estimate | None:
    """The part of the errors' loss that lies in a category. Both cover the errors in the project's random order.

    Every loss is known, and only the category is sampled. So the sample's loss is counted, and its weighted share
    estimates the rest. An error that could not be judged, or is larger than the sample can speak for, could be either.
    """
    if not marks.is_sample or not (total := float(losses.sum())):
        return None
    seen, rest = losses[: marks.length], losses[marks.length :]
    yes, no = marks.yes[: marks.length], marks.no[: marks.length]
    counted, judged = float(seen[yes].sum()), float(seen[yes | no].sum())
    if not judged:
        return None
    is_weighty = (rest > np.sort(seen)[-_TAIL:][0]) & (rest > _WEIGHTY * rest.sum())
    like_seen = rest[(rest <= seen.max()) & ~is_weighty]
    either = total - judged - float(like_seen.sum())
    low, high = _share_of(like_seen, yes, seen).low, _share_of(like_seen, ~no, seen).high
    value = counted / judged
    least, most = counted + low * like_seen.sum(), counted + either + high * like_seen.sum()
    return Estimate(value, min(value, float(least) / total), min(1, max(value, float(most) / total)))


def _share_of(rest: Floats, yes: np.ndarray, seen: Floats) -> Estimate:
    """The part of the rest's loss that is yes. The sample may be off, and so may the rest if it is small."""
    sampled = weighted_error(yes, seen)
    if not rest.any():
        return sampled
    effective = rest.sum() ** 2 / (rest**2).sum()
    low, high = rate_limits(sampled.value * effective, effective)
    down, up = (
        np.hypot(sampled.value - sampled.low, sampled.value - low),
        np.hypot(sampled.high - sampled.value, high - sampled.value),
    )
    return Estimate(sampled.value, max(0, sampled.value - down), min(1, sampled.value + up))
