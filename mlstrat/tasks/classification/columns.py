"""Which columns hold the label and the predicted class, judged by their headers and by their cells."""

import numpy as np
import pandas as pd

from mlstrat.inputs.predictions.roles import Roles, holds_fractions, holds_vectors
from mlstrat.inputs.spellings import class_key, is_number
from mlstrat.inputs.tables.table import tokens

_ABOUT_A_PREDICTION = {"correct", "wrong", "ok", "error", "time", "ms", "date", "is", "match", "rank"}
_ABOUT_A_PREDICTION |= {"top2", "top3", "top5"}
"""Words in headers such as "prediction_correct" and "prediction_time", which are not the prediction."""


def with_label(roles: Roles) -> Roles:
    """Of the columns named like a label, one that shares classes with the predictions."""
    if "label" in roles.taken:
        return roles
    guesses = (
        [roles.taken["prediction"]] if "prediction" in roles.taken else _class_columns(roles, "prediction")
    )
    guessed = set().union(*(_classes_in(roles, name) for name in guesses))
    candidates = _class_columns(roles, "label") or roles.free("label") or _class_columns(roles, "class")
    fitting = [name for name in candidates if _classes_in(roles, name) & guessed]
    if not fitting:
        fitting = [name for name in _class_columns(roles, "class") if _classes_in(roles, name) & guessed]
    return _taking_one_form(roles, "label", fitting or candidates, numeric=False)


def with_prediction(roles: Roles, labels: set[str]) -> Roles:
    """Of the columns named like a prediction, one that shares classes with the labels, given as `class_key`s."""
    if "prediction" in roles.taken:
        return roles
    candidates = [
        name for name in _class_columns(roles, "prediction") if not _ABOUT_A_PREDICTION & set(tokens(name))
    ]
    groupings = {tuple(pd.factorize(roles.sample.text(name))[0]) for name in candidates}
    if len(groupings) > 1:
        candidates = [name for name in candidates if _classes_in(roles, name) & labels] or candidates
    return _taking_one_form(
        roles, "prediction", candidates, numeric=bool(labels) and all(map(is_number, labels))
    )


def _class_columns(roles: Roles, suggested: str) -> list[str]:
    table = roles.table
    return [
        name
        for name in roles.free(suggested)
        if not holds_vectors(table, name) and not holds_fractions(table, name)
    ]


def _classes_in(roles: Roles, column: str) -> set[str]:
    return {class_key(value) for value in roles.sample.text(column).unique()}


def _taking_one_form(roles: Roles, role: str, candidates: list[str], *, numeric: bool) -> Roles:
    """Columns that say the same, such as a class's index and its name, are no question: the wanted form is taken."""
    if len(candidates) < 2:
        return roles.taking(role, candidates)
    groupings = [pd.factorize(roles.table.text(name))[0] for name in candidates]
    numbers = [name for name in candidates if all(map(is_number, _classes_in(roles, name)))]
    names = [name for name in candidates if name not in numbers]
    one_of_each = all(
        len({tuple(roles.sample.text(name)) for name in form}) <= 1 for form in (names, numbers)
    )
    if not one_of_each or not all(np.array_equal(groupings[0], other) for other in groupings):
        return roles.taking(role, candidates)
    kept = (numbers or names)[0] if numeric else (names or numbers)[0]
    return roles.spending(set(candidates) - {kept}).taking(role, [kept])
