"""Telling measurements from classes. Read as classes, nearly every row of a regression would be an error."""

import re
from dataclasses import replace

import numpy as np

from mlstrat.arrays import Floats
from mlstrat.formatting import number
from mlstrat.inputs.headers import Claim, label_claim, prediction_claim, qualifiers, score_claim
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.roles import Roles, first_cells, holds_fractions, holds_numbers
from mlstrat.messages import UseOption

_ADVICE = "Regression is not supported yet. To look at its errors now, bin the values into classes."
_WITH_UNIT = re.compile(
    r"(-?)((?:[A-Z]{0,2}[$€£¥₹₩₽]|USD|EUR|GBP|CHF|JPY|CNY|INR|Rs\.?)?) ?(-?\d[\d.,]*) ?(\D{0,8})"
)


def unless_regression(roles: Roles, options: ImportOptions) -> Roles:
    """Refuses a regression. Classes that are written with fractions, such as half stars, are taken."""
    columns = _fractional_classes(_without_units(roles), options)
    return roles.taking("label", columns[:1]).taking("prediction", columns[1:])


def _without_units(roles: Roles) -> Roles:
    """With "$5.20" and "5.2 kg" as numbers, in the columns that are named like a label or a prediction."""
    table = roles.table
    named = [name for name in roles.free()[:200] if label_claim(name) or prediction_claim(name)]
    bare = {}
    for name in (*named, *filter(None, map(roles.taken.get, ("label", "prediction")))):
        found = [_WITH_UNIT.fullmatch(str(cell)) for cell in first_cells(table, name)]
        units = {cell and (cell[2], cell[4]) for cell in found}
        if len(units) == 1 and not units & {None, ("", "")}:
            bare[name] = table.text(name).str.replace(_WITH_UNIT, r"\1\3", regex=True)
    return replace(roles, table=replace(table, frame=table.frame.assign(**bare))) if bare else roles


def _fractional_classes(roles: Roles, options: ImportOptions) -> list[str]:
    """The label and the prediction, if they look like measurements and are classes. Real ones are refused."""
    table = roles.table
    guesses = [name for name in roles.free()[:200] if prediction_claim(name) >= Claim.LIKELY]
    guesses = [roles.taken["prediction"]] if "prediction" in roles.taken else guesses
    if not guesses:
        _refuse_measured_labels(roles)
    if not guesses or not all(holds_numbers(table, name) for name in guesses):
        return []
    guess = max(guesses, key=prediction_claim)
    outputs = roles.sampled_numbers(guess)
    label = _numeric_label(roles, guess, outputs)
    if label is None:
        return []
    values = roles.sampled_numbers(label)
    both = np.isfinite(values) & np.isfinite(outputs)
    if not both.any():
        return []
    values, outputs = values[both], outputs[both]
    shown = f"{number(values[0], 6)} and {number(outputs[0], 6)}"
    cause = f'"{label}" and "{guess}" hold measurements, such as {shown}, and not classes.'
    if (
        _has_fractions(values)
        and np.isin(outputs, values).mean() > 0.5
        and len(set(values)) <= max(len(values) / 2, 5)
    ):
        return [label, guess]
    is_whole = [not _has_fractions(roles.sampled_numbers(name)) for name in guesses[:5]]
    is_probability = outputs.min() >= 0 and outputs.max() <= 1
    is_a_score = len(set(values)) <= max(2, len(guesses)) or any(is_whole) or is_probability
    if _has_fractions(values) or not is_a_score:
        raise table.error(f"{cause} {_ADVICE}")
    if (
        options.task is None
        and not options.errors_only
        and not _has_fractions(outputs)
        and _miss_narrowly(values, outputs)
    ):
        raise table.error(
            f"{cause} {_ADVICE}", UseOption("If they are classes after all, say so", {"task": "class"})
        )
    return []


def _has_fractions(values: Floats) -> bool:
    return bool((values % 1 > 0).any())


def _numeric_label(roles: Roles, guess: str, outputs: Floats) -> str | None:
    """The column that the predictions aim at, if it holds numbers."""
    table, free = roles.table, [name for name in roles.free()[:200] if not prediction_claim(name)]
    if "label" in roles.taken:
        named = [roles.taken["label"]]
    else:
        named = sorted(filter(label_claim, free), key=lambda name: (-label_claim(name), score_claim(name)))
        namesakes = [name for name in free if qualifiers(name) == qualifiers(guess) != set()]
        named = [name for name in named if label_claim(name) > Claim.FAINT] or namesakes or named
    if not named and _has_fractions(outputs) and np.nanmax(outputs) > 1:
        named = [
            name
            for name in free[:50]
            if holds_numbers(table, name) and _correlation(roles.sampled_numbers(name), outputs) > 0.7
        ]
    if not named or not holds_numbers(table, named[0]):
        return None
    is_id = "id" in named[0].lower().replace("_", " ").split() and "label" not in roles.taken
    return None if is_id else named[0]


def _correlation(first: Floats, second: Floats) -> float:
    both = np.isfinite(first) & np.isfinite(second) & (abs(first) < 1e100) & (abs(second) < 1e100)
    if both.sum() < 5 or min(first[both].std(), second[both].std()) < 1e-100:
        return 0.0
    return float(np.corrcoef(first[both], second[both])[0, 1])


def _miss_narrowly(values: Floats, outputs: Floats) -> bool:
    """Whether whole numbers behave as ages or prices do: seldom equal, yet close."""
    wrong = values != outputs
    if len(set(values)) < 10 or wrong.mean() < 0.7 or len(set((outputs - values)[wrong])) < 5:
        return False
    closeness = _correlation(values[wrong], outputs[wrong])
    # Over a narrow range a regression hits now and then. A longer file without a hit lists a classifier's errors.
    if wrong.all() and 0 <= values.min() <= values.max() <= 1000:
        return len(values) < 50 and closeness > 0.97
    return closeness > (0.4 if wrong.mean() > 0.9 and len(values) >= 50 else 0.8)


def _refuse_measured_labels(roles: Roles) -> None:
    """For a file with no column named like a prediction."""
    named = (
        [roles.taken["label"]]
        if "label" in roles.taken
        else [n for n in roles.free() if label_claim(n) == Claim.PLAIN]
    )
    if named and all(holds_fractions(roles.table, name) for name in named):
        values = roles.sampled_numbers(named[0])
        if len(np.unique(values)) > max(10, len(values) / 10):
            raise roles.table.error(f'"{named[0]}" holds measurements, and not classes. {_ADVICE}')
