"""One score a row: the confidence in the prediction, or the probability of one of two classes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from mlstrat.arrays import Floats
from mlstrat.formatting import number, quoted
from mlstrat.inputs.headers import says_true, words_of
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.questions import Question
from mlstrat.inputs.predictions.roles import Roles
from mlstrat.inputs.spellings import class_key, is_number, match_classes
from mlstrat.inputs.tables.table import Table, tokens
from mlstrat.messages import Message, UseOption
from mlstrat.tasks.classification.evidence import Agreement, agreement
from mlstrat.tasks.classification.score_choice import (
    class_in_header,
    is_log_probability,
    with_deciding_score,
    with_score_of_predictions,
)
from mlstrat.tasks.classification.scores import Scores

_POSITIVE = {"1", "yes", "pos", "positive"}
_CONFIDENCE = {"confidence", "conf", "certainty", "max", "top"}


class _Column(NamedTuple):
    name: str
    values: Floats
    """As probabilities."""
    is_logit: bool
    unit: str


def lone_score(
    roles: Roles, labels: pd.Categorical, predicted: pd.Categorical | None, options: ImportOptions
) -> tuple[Roles, Scores | None]:
    table = roles.table
    roles = (
        with_deciding_score(roles, labels)
        if predicted is None
        else with_score_of_predictions(roles, labels, predicted)
    )
    if "score" not in roles.taken:
        return roles, None
    name = roles.taken["score"]
    classes = list(dict.fromkeys([*labels.categories, *([] if predicted is None else predicted.categories)]))
    if len(classes) == 1 and class_key(classes[0]) in ("0", "1") and predicted is None:
        classes.append("1" if class_key(classes[0]) == "0" else "0")
    if len(classes) != 2 and (predicted is None or options.positive is not None):
        raise table.error(
            f'one score ("{name}") can only decide between two classes, but there are {len(classes):,}.',
            *_finding_the_answers(roles, options),
        )
    column = _as_probabilities(table, name, needed=predicted is None)
    if column is None:
        return roles.saying(f'not used, as no probability: "{name}"'), None
    if options.positive is not None:
        positive = match_classes([str(options.positive)], classes).get(str(options.positive))
        if positive is None:
            raise _which_class(table, column, classes, labels)
    elif predicted is None:
        positive = _positive_by_labels(roles, column, classes, labels, options)
    else:
        positive = (
            _positive_by_predictions(table, column, classes, predicted, options)
            if len(classes) == 2
            else None
        )
    if positive is None:
        if column.is_logit:
            return roles.saying(
                f'not used, as one logit of several says nothing about the confidence: "{name}"'
            ), None
        said = f'confidence in the prediction: "{name}"{column.unit}'
        return roles, Scores(said, confidence=column.values.astype(np.float32))
    pair = [next(other for other in classes if other != positive), positive]
    matrix = np.column_stack([1 - column.values, column.values]).astype(np.float32)
    said = f'{"logit" if column.is_logit else "probability"} of "{positive}": "{name}"{column.unit}'
    if predicted is not None and options.threshold is None:
        return roles, Scores(said, matrix=matrix, classes=pair)
    threshold = 0.5 if options.threshold is None else options.threshold
    cut = _cut(column.values, pair, threshold)
    if len(cut.dropna().unique()) == 1 and len(cut) >= 8:
        remark = f'"{name}" is on one side of {threshold:g} in every row, so one class is always predicted.'
        roles = roles.saying(
            Message(remark, UseOption("If the model has another threshold, give it", {"threshold": None}))
        )
    return roles, Scores(f"{said}, cut at {threshold:g}", matrix=matrix, classes=pair, predicted=cut)


def _finding_the_answers(roles: Roles, options: ImportOptions) -> list[UseOption]:
    """Where a score is only a confidence, the predictions are in another column, or were taken for the labels."""
    label = roles.taken["label"]
    remedies = [UseOption("Name the column with the model's answers", {"prediction": None}, roles.free())]
    if says_true(label) or options.label is not None or options.labels is not None:
        return remedies
    return [
        *remedies,
        UseOption(
            f'If those are in "{label}", name the true classes too',
            {"label": None, "prediction": label},
            roles.free(),
        ),
        UseOption("Or take the true classes from a second file", {"labels": None}),
    ]


def _cut(values: Floats, pair: Sequence[str], threshold: float = 0.5) -> pd.Categorical:
    return pd.Categorical.from_codes(np.where(np.isnan(values), -1, values >= threshold), pair)


def _as_probabilities(table: Table, name: str, *, needed: bool) -> _Column | None:
    """None for a column that is no probability, unless the predictions are `needed` from it."""
    values = table.numbers(name, blanks=True)
    if np.isnan(values).all():
        return None
    if is_log_probability(name):
        return _Column(name, np.exp(np.minimum(values, 0)), False, "")
    largest = float(np.nanmax(values))
    if words_of(name) & {"logit", "logits"} or np.nanmin(values) < 0:
        from scipy.special import expit

        return _Column(name, expit(values), True, "")
    if largest <= 1.001:
        return _Column(name, values, False, "")
    if 50 < largest <= 100:
        return _Column(name, values / 100, False, ", in percent")
    if needed:
        raise table.error(
            f'"{name}" runs up to {number(largest)}, so it is no probability. Scale it to between 0 and 1.'
        )
    return None


def _fits(column: _Column, classes: Sequence[str], known: pd.Categorical) -> dict[str, Agreement]:
    """For each class, how the known classes agree with the score if it is that class's probability."""
    return {
        high: agreement(known, _cut(column.values, [low, high])) for low, high in (classes, classes[::-1])
    }


def _which_class(table: Table, column: _Column, classes: Sequence[str], known: pd.Categorical) -> Question:
    fits = _fits(column, classes, known)
    likeliest = next((name for name, fit in fits.items() if fit.beats_chance), None)
    cause = f'"{column.name}" is the probability of which class: {quoted(classes, last="or")}?'
    if likeliest:
        cause += f' As that of "{likeliest}", it fits {fits[likeliest]}.'
    remedy = UseOption("Say", {"positive": likeliest}, classes)
    return Question(table, cause, remedy, assumed={"positive": likeliest or classes[0]})


def _usual_positive(classes: Sequence[str]) -> str | None:
    """1 rather than 0, yes rather than no, and cat rather than non-cat."""
    if all(map(is_number, classes)) and min(int(class_key(name)) for name in classes) > 0:
        return None
    obvious = [name for name in classes if class_key(name) in _POSITIVE]
    negated = [
        a for a, b in (classes, classes[::-1]) if tokens(b) in (["non", *tokens(a)], ["not", *tokens(a)])
    ]
    return next(iter(obvious or negated), None)


def _positive_by_labels(
    roles: Roles, column: _Column, classes: Sequence[str], labels: pd.Categorical, options: ImportOptions
) -> str:
    """The class that the score is the probability of, in a file without predictions."""
    table, values = roles.table, column.values
    named = class_in_header(column.name, classes)
    is_telling = len(values) >= 8 or words_of(column.name) & _CONFIDENCE or column.name == "score"
    never_changes_side = (
        np.nanmin(values) >= 0.5 and np.nanmax(values) > np.nanmin(values) and not column.is_logit
    )
    if never_changes_side and is_telling and not named and options.threshold is None:
        cause = f'"{column.name}" is 0.5 or more in every row, so it looks like the confidence in an answer.'
        remedies = _finding_the_answers(roles, options)
        means = pd.Series(values).groupby(np.asarray(labels, object)).mean()
        if len(means) == 2 and means.max() - means.min() > np.nanstd(
            values
        ):  # it does tell the classes apart
            remedies.append(
                UseOption(
                    "If it is one class's probability, say which", {"positive": means.idxmax()}, classes
                )
            )
        raise table.error(cause, *remedies)
    positive = named or _usual_positive(classes)
    fits = _fits(column, classes, labels)
    if positive is None or any(map(fits[positive].is_contradicted_by, fits.values())):
        raise _which_class(table, column, classes, labels)
    return positive


def _positive_by_predictions(
    table: Table, column: _Column, classes: Sequence[str], predicted: pd.Categorical, options: ImportOptions
) -> str | None:
    """The class that the score is the probability of, or None if it is a confidence."""
    values = column.values
    sides = {name: values[np.asarray(predicted == name) & np.isfinite(values)] for name in classes}
    named = class_in_header(column.name, classes)
    for high, low in (classes, classes[::-1]):
        if not len(sides[low]) or sides[low].max() > (sides[high].min() if len(sides[high]) else 0.5):
            continue
        # The score orders the two classes. A confidence could do so by chance, but is never under one half.
        if sides[low].min() < 0.5 or named == high:
            return high
        if not words_of(column.name) & _CONFIDENCE and min(map(len, sides.values())) >= 5:
            raise _which_class(table, column, classes, predicted)
    if named and (np.nanmin(values) < 0.5 or len(sides[named]) == np.isfinite(values).sum()):
        return named
    if options.threshold is not None:
        raise _which_class(table, column, classes, predicted)
    # A few predictions may have been overruled, or cut at a threshold of their own.
    return next((name for name, fit in _fits(column, classes, predicted).items() if fit.skill > 0.8), None)
