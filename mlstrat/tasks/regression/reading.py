"""A table's true and predicted numbers."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from mlstrat import formatting
from mlstrat.arrays import Floats
from mlstrat.inputs.headers import prediction_claim
from mlstrat.inputs.predictions.examples import Examples
from mlstrat.inputs.predictions.file import Targets
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.pairs import (
    categorical,
    first_model,
    lacking,
    open_columns,
    refuse_options,
    taking_model,
)
from mlstrat.inputs.predictions.questions import which_model
from mlstrat.inputs.predictions.roles import Roles
from mlstrat.inputs.tables.table import Table, is_nested
from mlstrat.tasks.regression.columns import as_numbers, close_to, named_labels, named_predictions, proper
from mlstrat.tasks.regression.numbers import spelled
from mlstrat.tasks.regression.recognition import Numbers, numbers_found
from mlstrat.tasks.regression.units import unit_of, without_units
from mlstrat.tasks.second_file import second_table, with_label_column

_LARGEST = 1e150
"""A number beyond it has run away as an infinite one has, and its square would overflow."""


def recognises(table: Table, options: ImportOptions) -> bool:
    if options.labels is not None:
        return False
    roles = first_model(table, options)
    if options.tolerance is not None and _numeric(roles, named_predictions(roles)):
        return True
    found = numbers_found(roles)
    return found is not None and found.kind is Numbers.MEASUREMENTS


def claim(roles: Roles, options: ImportOptions) -> Roles:
    refuse_options(
        roles.table, options, ("score", "correct", "classes", "positive", "threshold"), "regression"
    )
    named = proper(roles, named_predictions(roles))
    guesses = _numeric(roles, named)
    best = max(map(prediction_claim, guesses), default=0)
    roles = taking_model(roles, [name for name in guesses if prediction_claim(name) == best] or named[:1])
    if options.labels is None:
        roles = _with_label(roles)
        if "prediction" not in roles.taken:
            roles = _with_closest(roles, "prediction", roles.taken["label"])
    if "prediction" not in roles.taken:
        raise lacking(roles, "prediction", "predicted numbers")
    # Another model's predictions are no feature of the row.
    everything = Roles(roles.table)
    others = proper(everything, named_predictions(everything))
    return roles.spending(others if roles.taken["prediction"] in others else [])


def _numeric(roles: Roles, columns: list[str]) -> list[str]:
    return [name for name in columns if as_numbers(roles, name) is not None]


def _with_label(roles: Roles) -> Roles:
    guess = roles.taken.get("prediction", "")
    roles = roles.taking("label", _numeric(roles, named_labels(roles, guess)))
    if guess and "label" not in roles.taken:
        roles = _with_closest(roles, "label", guess)
    if "label" not in roles.taken:
        raise lacking(roles, "label", "true numbers")
    return roles


def _with_closest(roles: Roles, role: str, other: str) -> Roles:
    """The column whose numbers go with the other's. Several such are a question."""
    closest = close_to(roles, other)
    if role == "prediction" and len(closest) > 1:  # models, or features such as yesterday's value
        raise which_model(roles.table, role, closest)
    roles = roles.taking(role, closest)
    if role not in roles.taken:
        return roles
    return roles.saying(f'"{roles.taken[role]}" is taken as the {role}, since it is close to "{other}"')


def read_targets(examples: Examples, options: ImportOptions) -> Targets:
    roles = examples.roles
    if options.labels is not None:
        roles = with_label_column(examples, second_table(options), lambda other: _their_labels(other, roles))
    columns = [roles.taken["label"], roles.taken["prediction"]]
    units = list(dict.fromkeys(str(unit) for name in columns if (unit := unit_of(roles.table, name))))
    if len(units) > 1:
        raise roles.table.error(
            f'the labels are in "{units[0]}" and the predictions in "{units[1]}". Give both in one unit.'
        )
    roles = replace(roles, table=without_units(roles.table, columns))
    labels, outputs = (_numbers(roles.table, name) for name in columns)
    has_label, has_output = abs(labels) < _LARGEST, abs(outputs) < _LARGEST
    roles = roles.leaving_out(~has_label, "no label")
    roles = roles.leaving_out(~has_output[has_label], "a missing or infinite prediction")
    labels, outputs = labels[has_label & has_output], outputs[has_label & has_output]
    low, high = (formatting.number(end, 6) for end in (labels.min(), labels.max()))
    said = f"task: regression; the labels range from {low} to {high}" + (f", in {units[0]}" if units else "")
    return Targets(roles, categorical(spelled(labels)), categorical(spelled(outputs)), [said])


def _their_labels(other: Roles, ours: Roles) -> list[str]:
    return _numeric(other, named_labels(other, ours.taken["prediction"]) or open_columns(other))


def _numbers(table: Table, column: str) -> Floats:
    """NaN for a gap."""
    cells = table.frame[column]
    if is_nested(cells) and all(isinstance(cell, np.ndarray) and cell.shape == (1,) for cell in cells):
        cells = pd.Series(np.concatenate(cells.tolist()), cells.index)  # a network's output of n by 1
        table = replace(table, frame=cells.to_frame(column))
    if cells.dtype == np.float32:  # its 0.1 is meant as 0.1, and not as 0.10000000149
        text = pd.Series(pa.array(cells.to_numpy()).cast(pa.large_string()), cells.index, "str")
        return replace(table, frame=text.to_frame(column), decimal_comma=False).parse_numbers(column)[0]
    values, readable = table.parse_numbers(column)
    if not readable.all():
        is_gap = (
            table.text(column).str.fullmatch(r"(?i)\?|(tensor\()?[+-]?(inf|infinity|∞|nan)\)?").to_numpy()
        )
        table.require_cells(column, readable | is_gap, "a number")
    return values
