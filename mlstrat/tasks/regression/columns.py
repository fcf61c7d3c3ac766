"""Which columns hold the true and the predicted number. Headers nominate them, and the cells decide."""

from dataclasses import replace

import numpy as np

from mlstrat.arrays import Floats
from mlstrat.inputs.headers import Claim, label_claim, prediction_claim, qualifiers, score_claim, words_of
from mlstrat.inputs.predictions.pairs import open_columns
from mlstrat.inputs.predictions.roles import Roles, holds_numbers
from mlstrat.tasks.regression.units import without_units

_FORECAST = {"forecast", "forecasts", "forecasted", "fcst", "fitted", "pred"}
_ABOUT_A_PREDICTION = {
    *("lower", "upper", "low", "high", "lo", "hi", "min", "max", "ci", "interval", "quantile"),
    *("std", "sd", "se", "sigma", "var", "variance", "uncertainty", "horizon", "step"),
    *("error", "err", "residual", "diff", "loss", "rank", "id", "date", "latency"),
}
_CLOSE = 0.7
"""The correlation from which a column without a telling name is taken."""


def as_numbers(roles: Roles, column: str) -> Floats | None:
    """A sample of its cells, without their unit and with NaN for a gap. None if it holds no numbers."""
    sample = without_units(roles.sample(column), [column])
    return replace(roles, table=sample).sampled_numbers(column) if holds_numbers(sample, column) else None


def named_predictions(roles: Roles) -> list[str]:
    if "prediction" in roles.taken:
        return [roles.taken["prediction"]]
    free = open_columns(roles)
    named = [name for name in free if prediction_claim(name) >= Claim.LIKELY]
    forecasts = proper(roles, [name for name in free if words_of(name) & _FORECAST])
    return named if proper(roles, named) else forecasts or named


def proper(roles: Roles, predictions: list[str]) -> list[str]:
    """Without the bounds and the errors of a prediction. "predicted_loss" is none, beside "loss"."""
    subjects = {qualifiers(name) for name in roles.table.columns[:200] if name not in predictions}
    return [
        name
        for name in predictions
        if not words_of(name) & _ABOUT_A_PREDICTION
        or name == roles.taken.get("prediction")
        or (qualifiers(name) in subjects - {frozenset()} and prediction_claim(name))
    ]


def named_labels(roles: Roles, guess: str = "") -> list[str]:
    """The columns with the strongest claim to be what the predictions aim at."""
    if "label" in roles.taken:
        return [roles.taken["label"]]
    free = [name for name in open_columns(roles) if not prediction_claim(name) and name != guess]
    free = [name for name in free if not words_of(name) & {"id", *_FORECAST}]
    subject = words_of(guess) - _FORECAST - {"predicted", "prediction", "estimated", "estimate", "hat"}
    namesakes = [
        name for name in free if qualifiers(name) == qualifiers(guess) != set() or words_of(name) == subject
    ]
    named = [name for name in free if label_claim(name)]
    plain = [name for name in named if label_claim(name) == Claim.PLAIN]
    # A feature may well be called "class" or "y", so "price" beside "predicted_price" comes first.
    found = plain or namesakes or named
    best = max(((label_claim(name), -score_claim(name)) for name in found), default=None)
    return [name for name in found if (label_claim(name), -score_claim(name)) == best]


def close_to(roles: Roles, column: str) -> list[str]:
    """The free columns that go with this one and are nearly as close to it as any, the closest first."""
    values, misses = as_numbers(roles, column), {}
    for name in open_columns(roles)[:50]:
        others = None if name == column or prediction_claim(name) else as_numbers(roles, name)
        if values is not None and others is not None and correlation(values, others) > _CLOSE:
            misses[name] = np.nanmedian(abs(values - others)) / np.nanstd(values[abs(values) < 1e100])
    most = min(2, 3 * min(misses.values(), default=0))
    return sorted((name for name in misses if misses[name] <= most), key=misses.__getitem__)


def correlation(first: Floats, second: Floats) -> float:
    both = np.isfinite(first) & np.isfinite(second) & (abs(first) < 1e100) & (abs(second) < 1e100)
    if both.sum() < 5 or min(first[both].std(), second[both].std()) < 1e-100:
        return 0.0
    return float(np.corrcoef(first[both], second[both])[0, 1])
