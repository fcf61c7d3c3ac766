"""One score a row: the confidence in the prediction, or the probability of one of two classes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from mlstrat.arrays import Floats
from mlstrat.formatting import quoted
from mlstrat.inputs.headers import role_of, score_class
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.roles import Roles, holds_fractions
from mlstrat.inputs.spellings import class_key, is_number, match_classes
from mlstrat.inputs.tables.table import Table, tokens
from mlstrat.messages import UseOption
from mlstrat.tasks.classification.scores import Scores

_POSITIVE = {"1", "yes", "pos", "positive"}
_ABOUT_THE_MODEL = {
    "model",
    "max",
    "top",
    "1",
    "class",
    "y",
    "level",
    "pct",
    "percent",
    "log",
    "positive",
    "pos",
}


class _Column(NamedTuple):
    probabilities: Floats
    is_logit: bool
    unit: str


def lone_score(
    roles: Roles, classes: Sequence[str], predicted: pd.Categorical | None, options: ImportOptions
) -> tuple[Roles, Scores | None]:
    name = _score_column(roles)
    column = _as_probabilities(roles.table, name, needed=predicted is None) if name else None
    if name is None or column is None:
        return roles, None
    values = column.probabilities
    positive = _positive(roles.table, name, values, classes, predicted, options)
    if positive is None:
        # One logit of many, or one class's probability among three, says nothing about the confidence.
        if column.is_logit or _class_in_header(name, classes):
            return roles, None
        said = f'confidence in the prediction: "{name}"{column.unit}'
        return roles.taking("score", [name]), Scores(said, confidence=values.astype(np.float32))
    pair = [next(other for other in classes if other != positive), positive]
    matrix = np.column_stack([1 - values, values]).astype(np.float32)
    said = f'{"logit" if column.is_logit else "probability"} of "{positive}": "{name}"{column.unit}'
    cut = None
    if predicted is None or options.threshold is not None:
        threshold = 0.5 if options.threshold is None else options.threshold
        cut = pd.Categorical.from_codes((values >= threshold).astype(int), pair)
        said += f", cut at {threshold:g}"
    return roles.taking("score", [name]), Scores(said, matrix=matrix, classes=pair, predicted=cut)


def _as_probabilities(table: Table, name: str, *, needed: bool) -> _Column | None:
    """None for a column that is no probability, unless the predictions are `needed` from it."""
    values, header = table.numbers(name, blanks=not needed), set(tokens(name))
    if np.isnan(values).all():
        return None
    if "logprob" in header or {"log", "prob"} <= header:
        return _Column(np.exp(values), False, "")
    largest = np.nanmax(values)
    if header & {"logit", "logits"} or np.nanmin(values) < 0 or largest > 100:
        from scipy.special import expit

        return _Column(expit(values), True, "")
    if largest <= 1.001:
        return _Column(values, False, "")
    if largest > 50:
        return _Column(values / 100, False, ", in percent")
    if needed:
        raise table.error(f'"{name}" runs up to {largest:g}, so it is no probability. Scale it to 0 to 1.')
    return None


def _score_column(roles: Roles) -> str | None:
    if "score" in roles.taken:
        return roles.taken["score"]
    table = roles.table
    found = [name for name in roles.free("score") if table.is_numeric(name)]
    found += [name for name in roles.free("prediction") if holds_fractions(table, name)]

    def is_the_models(name: str) -> bool:
        """Unlike "blur_score", which describes the picture."""
        return all(
            role_of(word) in ("score", "prediction") or word in _ABOUT_THE_MODEL for word in tokens(name)
        )

    def is_a_confidence(name: str) -> bool:
        """Unlike "true_class_prob", which is not about the prediction."""
        header = set(tokens(name))
        names_one = header & {"p", "prob", "proba", "probability", "confidence"}
        return bool(names_one) and not header & {"true", "label", "actual", "gt"}

    candidates = list(filter(is_the_models, found)) or list(filter(is_a_confidence, found))
    return roles.taking("score", candidates).taken.get("score")


def _class_in_header(header: str, classes: Sequence[str]) -> str | None:
    _, suffix = score_class(header) or ("", "")
    return match_classes([suffix], classes).get(suffix)


def _positive(
    table: Table,
    column: str,
    values: Floats,
    classes: Sequence[str],
    predicted: pd.Categorical | None,
    options: ImportOptions,
) -> str | None:
    """The class that the score is the probability of, or None if it is a confidence."""
    if len(classes) != 2:
        if predicted is not None and options.positive is None:
            return None
        raise table.error(
            f'one score ("{column}") can only decide between two classes, but there are {len(classes):,}.',
            UseOption("Name the predicted class", {"prediction": None}, table.columns),
        )
    question = table.error(
        f'"{column}" is the probability of which class: {quoted(classes, last="or")}?',
        UseOption("Say", {"positive": None}, classes),
    )
    if options.positive is not None:
        if chosen := match_classes([str(options.positive)], classes):
            return chosen[str(options.positive)]
        raise question
    if named := _class_in_header(column, classes):
        return named
    called_confidence = bool(set(tokens(column)) & {"confidence", "conf", "certainty", "max"})
    if predicted is None:
        obvious = [name for name in classes if class_key(name) in _POSITIVE]
        negated = [
            a for a, b in (classes, classes[::-1]) if tokens(b) in (["non", *tokens(a)], ["not", *tokens(a)])
        ]
        zero_based = not all(map(is_number, classes)) or min(int(class_key(name)) for name in classes) <= 0
        if (obvious or negated) and zero_based and not (called_confidence and values.min() >= 0.5):
            return (obvious or negated)[0]
        raise question
    sides = {name: values[(predicted == name) & np.isfinite(values)] for name in classes}
    for high, low in (classes, classes[::-1]):
        if not len(sides[low]) or sides[low].max() > sides[high].min(initial=0.5):
            continue
        # The score orders the two classes. A confidence could do so by chance, but is never under one half.
        if sides[low].min() < 0.5:
            return high
        if not called_confidence and min(map(len, sides.values())) >= 5:
            raise question
    if options.threshold is not None:
        raise question
    return None
