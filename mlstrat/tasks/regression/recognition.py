"""Telling measurements from classes that go by number, and from a classifier's scores."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from mlstrat import formatting, limits
from mlstrat.arrays import Floats
from mlstrat.inputs.headers import Claim, label_claim, prediction_claim
from mlstrat.inputs.predictions.roles import Roles
from mlstrat.tasks.regression.columns import (
    as_numbers,
    close_to,
    correlation,
    named_labels,
    named_predictions,
    proper,
)
from mlstrat.tasks.regression.units import unit_of


class Numbers(Enum):
    MEASUREMENTS = auto()
    CLASSES = auto()
    """Written with fractions, as half stars are."""
    EITHER = auto()
    """Whole numbers that behave as measurements do."""
    OFTEN_EQUAL = auto()
    """Mostly one value, and otherwise never hit, as with days without rain."""


class Found(NamedTuple):
    kind: Numbers
    columns: list[str]
    """The label's, and the prediction's if one is named."""
    shown: str
    """The columns and a row of them, for a message."""


def numbers_found(roles: Roles) -> Found | None:
    """None for a table that is plainly a classifier's."""
    named = named_predictions(roles)
    guesses = {name: values for name in named[:20] if (values := as_numbers(roles, name)) is not None}
    if not guesses or len(guesses) < len(named[:20]):
        return _measured_labels(roles)
    guess = max(proper(roles, list(guesses)) or guesses, key=prediction_claim)
    outputs, labels = guesses[guess], named_labels(roles, guess)
    if not labels and _has_fractions(outputs) and not _could_be_probabilities(outputs):
        labels = close_to(roles, guess)
    values = as_numbers(roles, labels[0]) if labels else None
    if values is None or not (both := np.isfinite(values) & np.isfinite(outputs)).any():
        return None
    values, outputs, columns = values[both], outputs[both], [labels[0], guess]
    row = f"{formatting.number(values[0], 6)} and {formatting.number(outputs[0], 6)}"
    shown, distinct = f"{formatting.quoted(columns)}, such as {row},", len(set(values))
    if _has_fractions(values):
        return Found(_kind_of_fractions(values, outputs), columns, shown)
    are_scores = distinct <= max(2, len(named)) or _could_be_probabilities(outputs)
    # A header such as "pred_time" does not say that it predicts the label.
    is_unrelated = (
        not (prediction_claim(guess) or "prediction" in roles.taken) and correlation(values, outputs) < 0.4
    )
    if not are_scores and not is_unrelated and all(map(_has_fractions, guesses.values())):
        return Found(Numbers.MEASUREMENTS, columns, shown)
    # A few rows show no pattern, but neither their headers nor their values speak for classes.
    is_unsure = len(values) < 10 and not label_claim(labels[0]) and not np.isin(outputs, values).any()
    if _has_fractions(outputs) or not (is_unsure or _miss_narrowly(values, outputs)):
        return None
    is_no_class = unit_of(roles.table, guess) or abs(values).max() > limits.CLASSES
    return Found(Numbers.MEASUREMENTS if is_no_class else Numbers.EITHER, columns, shown)


def _kind_of_fractions(values: Floats, outputs: Floats) -> Numbers:
    """A regression hardly ever hits a fraction exactly, while a classifier of codes such as 250.01 mostly does."""
    distinct, uses = np.unique(values, return_counts=True)
    are_known = np.isin(outputs, values)
    are_few = are_known.mean() > 0.5 and len(distinct) <= max(len(values) / 2, 5)
    if not are_few and (values == outputs).mean() <= 0.5:
        return Numbers.MEASUREMENTS
    others = are_known[outputs != distinct[uses.argmax()]]
    are_new = min(len(others), len(distinct)) >= 10 and others.mean() < 0.1
    return Numbers.OFTEN_EQUAL if are_new else Numbers.CLASSES


def _has_fractions(values: Floats) -> bool:
    return bool((values % 1 > 0).any())


def _could_be_probabilities(values: Floats) -> bool:
    return not ((values < 0) | (values > 1)).any()


def _miss_narrowly(values: Floats, outputs: Floats) -> bool:
    """Whether whole numbers behave as ages or prices do: seldom equal, yet close."""
    wrong = values != outputs
    if len(set(values)) < 10 or wrong.mean() < 0.7 or len(set((outputs - values)[wrong])) < 5:
        return False
    closeness = correlation(values[wrong], outputs[wrong])
    # Over a narrow range a regression hits now and then. A longer file without a hit lists a classifier's errors.
    if wrong.all() and 0 <= values.min() <= values.max() <= 1000:
        return len(values) < 50 and closeness > 0.97
    return closeness > (0.4 if wrong.mean() > 0.9 and len(values) >= 50 else 0.8)


def _measured_labels(roles: Roles) -> Found | None:
    """For a table in which the headers do not show the predicted numbers."""
    named = [
        name for name in named_labels(roles) if "label" in roles.taken or label_claim(name) == Claim.PLAIN
    ]
    columns = [as_numbers(roles, name) for name in named]
    are_measured = all(
        values is not None and _has_fractions(values) and len(np.unique(values)) > max(10, len(values) / 10)
        for values in columns
    )
    return (
        Found(Numbers.MEASUREMENTS, named[:1], f'the labels in "{named[0]}"')
        if named and are_measured
        else None
    )
