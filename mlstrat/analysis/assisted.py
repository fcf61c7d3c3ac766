"""A share estimated from a random sample and a model of its tags: the regression estimator of survey sampling.

The model only ever predicts the unreviewed errors, and its mean error on reviews that it did not learn from is
taken off again. So a bad model costs precision, not correctness, and is given no weight.
"""

from collections.abc import Sequence

import numpy as np

from mlstrat.analysis.intervals import Estimate, share
from mlstrat.analysis.sample import Marks
from mlstrat.arrays import Floats

_PENALTIES = np.array([0.01, 0.03, 0.1, 0.3, 1, 3])
_FEWEST_YESES = 10
_MOST_LEARNED = 300
_BLUNDERS = 1.5
_DOUBT = 4.0
"""A model gets no weight until its squared t statistic passes this, and full weight only far beyond."""


def ridge(features: Floats, learned: int, answers: Floats) -> tuple[Floats, float]:
    """Predictions for all rows from the first `learned`, each of those left out of its own; and their squared error."""
    centred = features - features.mean(axis=0)
    known = centred[:learned].astype(float)
    kernel = known @ known.T
    scale = max(np.trace(kernel) / learned, 1e-12)
    values, vectors = np.linalg.eigh(kernel / scale + 1)  # the constant stands for an intercept
    inverse = 1 / (values.clip(0) + _PENALTIES[:, None])
    weights = (inverse * (vectors.T @ answers)) @ vectors.T
    residuals = weights / (inverse @ (vectors**2).T)
    best = int((residuals**2).sum(axis=1).argmin())
    predicted = centred @ (known.T @ weights[best] / scale).astype(centred.dtype) + weights[best].sum()
    predicted[:learned] = answers - residuals[best]
    return predicted, float((residuals[best] ** 2).mean())


def assisted_share(marks: Marks, feature_sets: Sequence[Floats]) -> tuple[Estimate, float] | None:
    """The estimate, and how many plain reviews would be as precise. Features cover the front of the shuffle, or all of it."""
    if not marks.is_sample:
        return None
    least, equivalent = _assisted(marks.at_least, feature_sets)
    if not marks.unknown:
        return least, equivalent
    most, _ = _assisted(marks.at_most, feature_sets)
    yes, no = least.value, 1 - most.value
    value = yes / (yes + no) if yes + no else marks.count / marks.judged
    return Estimate(
        value, min(least.low, value), max(most.high, value)
    ), equivalent * marks.judged / marks.length


def assisted_after(seen: int, marks: Marks, feature_sets: Sequence[Floats]) -> tuple[Estimate, float] | None:
    """The same, for features that were made to fit the first `seen` reviews.

    Those reviews are simply counted. The later ones are a random sample of the other errors, and estimate them.
    """
    later = Marks(marks.yes[seen:], marks.no[seen:], marks.sampled[seen:])
    if (found := assisted_share(later, [features[seen:] for features in feature_sets])) is None:
        return None
    (rest, equivalent), errors = found, len(marks.yes)
    yes, no = int(marks.yes[:seen].sum()), int(marks.no[:seen].sum())
    value = (yes + rest.value * (errors - seen)) / (errors - seen + yes + no)
    low, high = (
        (yes + rest.low * (errors - seen)) / errors,
        (seen - no + rest.high * (errors - seen)) / errors,
    )
    return Estimate(value, min(low, value), max(high, value)), equivalent


def _assisted(marks: Marks, feature_sets: Sequence[Floats]) -> tuple[Estimate, float]:
    """For a sample in which every example is yes or no."""
    checked, errors = marks.length, len(marks.yes)
    plain = share(marks.count, checked, errors)
    covered = min((len(features) for features in feature_sets), default=0)
    if checked >= covered or marks.count in (0, checked):
        return plain, checked
    answers, learned = marks.yes[:checked].astype(float), min(checked, _MOST_LEARNED)
    predicted = min(
        (ridge(features, learned, answers[:learned]) for features in feature_sets), key=lambda fit: fit[1]
    )[0].clip(0, 1)
    seen, unseen = predicted[:checked], predicted[checked:]
    correlation = float(np.corrcoef(seen, answers)[0, 1]) if seen.std() > 1e-9 else 0
    strength = correlation**2 * (checked - 2) / max(1 - correlation**2, 1e-9)
    if correlation <= 0 or strength <= _DOUBT:
        return plain, checked
    slope = min(1.25, correlation * answers.std() / seen.std()) * (1 - _DOUBT / strength)
    value = plain.value + slope * (1 - checked / covered) * float(unseen.mean() - seen.mean())
    value = float(np.clip(value, marks.count / errors, 1 - (checked - marks.count) / errors))
    # A small sample can miss the model's rare blunders, so count some in.
    left = ((answers - slope * seen).var() * checked + _BLUNDERS) / (checked - 2) / answers.var()
    variance = min(1, left) * (1 / checked - 1 / covered) + (1 / covered - 1 / errors)
    equivalent = 1 / (variance + 1 / errors)
    if min(marks.count, checked - marks.count) < _FEWEST_YESES:
        return Estimate(value, min(plain.low, value), max(plain.high, value)), equivalent
    like = share(round(value * int(equivalent)), int(equivalent), errors)
    return Estimate(
        value, max(0, value - (like.value - like.low)), min(1, value + (like.high - like.value))
    ), equivalent
