"""Class probabilities, logits and lone scores, told apart and turned into probabilities."""

import ast
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlstrat import limits
from mlstrat.arrays import Floats
from mlstrat.errors import ChoiceError
from mlstrat.inputs.classes import class_key, is_number, match_classes
from mlstrat.inputs.headers import role_of, score_class
from mlstrat.inputs.options import ImportOptions
from mlstrat.inputs.roles import Roles, holds_fractions, holds_vectors
from mlstrat.inputs.table import Table, is_nested, tokens, unwrap
from mlstrat.words import quoted

_POSITIVE = {"1", "yes", "pos", "positive"}


@dataclass(frozen=True)
class Scores:
    said: str
    """What was taken for what."""
    confidence: Floats | None = None
    matrix: Floats | None = None
    classes: Sequence[str] = ()
    """The class of each column of `matrix`."""
    predicted: pd.Categorical | None = None
    """The classes that a threshold on a lone score gives."""


def class_scores(roles: Roles, known: Sequence[str]) -> Scores | None:
    """A score for every class: in a column each, or as a vector in one column."""
    table, chosen = roles.table, roles.taken.get("score")
    vectors = [
        n for n in ([chosen] if chosen else roles.free("score", "prediction")) if holds_vectors(table, n)
    ]
    if len(vectors) > 1:
        vectors = [name for name in vectors if "logit" not in name.lower()] or vectors
    if len(vectors) > 1:
        raise roles.ask("score", vectors)
    if vectors:
        roles.spent.add(vectors[0])
        matrix, classes = _vectors(table, vectors[0])
        return _normalized(table, matrix, classes, vectors[0], f'"{vectors[0]}"')
    groups = _column_groups(roles, known)
    if chosen:
        groups = {word: group for word, group in groups.items() if chosen in group and len(groups) > 1}
    elif len(groups) > 1:
        groups = {word: group for word, group in groups.items() if "logit" not in word} or groups
    if len(groups) > 1:
        raise roles.ask("score", [next(iter(group)) for group in groups.values()])
    if not groups:
        return None
    ((word, group),) = groups.items()
    roles.spent.update(group)
    matrix = np.empty((len(group), len(table)), np.float32)
    for row, name in zip(matrix, group, strict=True):
        row[:] = table.numbers(name, blanks=True)
    return _normalized(table, matrix.T, list(group.values()), word, quoted(group, 3))


def _column_groups(roles: Roles, known: Sequence[str]) -> dict[str, dict[str, str]]:
    """Families of columns such as p_cat and p_dog, each with its class."""
    keys = set(map(class_key, known))
    groups: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for name in [*roles.free(), *filter(None, [roles.taken.get("score")])]:
        word, rest = ("", name) if class_key(name) in keys else score_class(name) or ("", name)
        if word or class_key(rest) in keys or rest.isdecimal():
            rest = re.sub(r"(?i)^class[ _]?(?=\d+$)", "", rest) if class_key(rest) not in keys else rest
            if roles.table.is_numeric(name):
                groups[word][name] = rest

    def fits(group: dict[str, str]) -> bool:
        covered = keys.intersection(map(class_key, group.values()))
        numbered = all(map(is_number, group.values())) and len(group) >= len(keys)
        return len(group) > 1 and (numbered or len(covered) > len(keys) / 2)

    def tidy(group: dict[str, str]) -> dict[str, str]:
        """Without `p_max` or `prob_true`, which sum up the others."""
        summary = {"max", "true", "label", "pred", "predicted", "prediction", "top", "top1", "value"}
        return {n: c for n, c in group.items() if class_key(c) in keys or c.lower() not in summary}

    return {word: tidy(group) for word, group in groups.items() if fits(tidy(group))}


def _vectors(table: Table, column: str) -> tuple[Floats, list[str]]:
    cells = table.frame[column]
    if is_nested(cells):
        rows = [np.ravel(cell) for cell in cells]
    elif table.text(column).iloc[0].startswith("{"):
        try:
            frame = pd.DataFrame([ast.literal_eval(cell) for cell in table.text(column)])
            return frame.fillna(0).to_numpy(np.float32), [str(name) for name in frame.columns]
        except (ValueError, SyntaxError) as error:
            raise table.error(f'"{column}" does not hold a number for each class in every row.') from error
    else:
        text = unwrap(table.text(column))
        table.require(
            ~text.str.contains("...", regex=False),
            lambda _: (
                f'"{column}" was cut short with "..." when it was printed. Write a column a class instead.'
            ),
        )
        text = text.str.replace(r"np\.float\d+|[\[\](),]", " ", regex=True)
        table.require(text.str.fullmatch(r"[-+\d.eE\s]*"), lambda _: f'"{column}" is not a list of numbers.')
        rows = text.str.split().tolist()
    width = len(rows[0])
    table.require(
        np.array([len(row) == width for row in rows]),
        lambda i: f'"{column}" has {len(rows[i])} numbers here, and {width} in the first row.',
    )
    try:
        return np.array(rows, np.float32), [str(index) for index in range(width)]
    except ValueError as error:
        raise table.error(f'"{column}" is not a list of numbers ({error}).') from error


def _normalized(table: Table, matrix: Floats, classes: list[str], word: str, where: str) -> Scores:
    if len(classes) > limits.CLASSES:
        raise table.error(f"scores for {len(classes):,} classes; the limit is {limits.CLASSES:,}.")
    blank = np.isnan(matrix)
    if blank.any():
        matrix = np.where(blank & ~blank.all(axis=1, keepdims=True), 0, matrix)
    known = matrix[~blank.all(axis=1)] if blank.any() else matrix
    low, high = known.min(initial=0), known.max(initial=0)
    if low >= 0 and high > 1.001 and np.allclose(known.sum(axis=1), 100, atol=5):
        return Scores(f"probabilities, in percent: {where}", matrix=matrix / 100, classes=classes)
    if low < 0 or high > 1.001 or "logit" in word.lower():
        powers = np.exp(matrix - matrix.max(axis=1, keepdims=True))
        said = f"logits, turned into probabilities: {where}"
        return Scores(said, matrix=powers / powers.sum(axis=1, keepdims=True), classes=classes)
    return Scores(f"probabilities: {where}", matrix=matrix, classes=classes)


def lone_score(
    roles: Roles, classes: Sequence[str], predicted: pd.Categorical | None, options: ImportOptions
) -> Scores | None:
    """One score a row: the confidence in the prediction, or the probability of one of two classes."""
    table = roles.table
    column = _score_column(roles)
    if column is None:
        return None
    values = table.numbers(column, blanks=predicted is not None)
    if np.isnan(values).all():
        return None
    words, unit = set(tokens(column)), ""
    logits = bool(words & {"logit", "logits"} or np.nanmin(values) < 0 or np.nanmax(values) > 100)
    if "logprob" in words or {"log", "prob"} <= words:
        values, logits = np.exp(values), False
    elif logits:
        values = 0.5 + np.tanh(values / 2) / 2
    elif np.nanmax(values) > 1.001:
        if np.nanmax(values) <= 50 and predicted is None:
            raise table.error(
                f'"{column}" runs up to {np.nanmax(values):g}, so it is no probability. Scale it to 0 to 1.'
            )
        if np.nanmax(values) <= 50:
            return None
        values, unit = values / 100, ", in percent"
    positive = _positive(table, column, values, classes, predicted, options)
    if positive is None:
        # One logit of many, or one class's probability among three, says nothing about the confidence.
        if logits or match_classes([(score_class(column) or ("", ""))[1]], classes):
            return None
        roles.taken["score"] = column
        return Scores(f'confidence in the prediction: "{column}"{unit}', confidence=values.astype(np.float32))
    roles.taken["score"] = column
    pair = [next(name for name in classes if name != positive), positive]
    matrix = np.column_stack([1 - values, values]).astype(np.float32)
    said = f'{"logit" if logits else "probability"} of "{positive}": "{column}"{unit}'
    if predicted is not None and options.threshold is None:
        return Scores(said, matrix=matrix, classes=pair)
    threshold = 0.5 if options.threshold is None else options.threshold
    cut = pd.Categorical.from_codes((values >= threshold).astype(int), pair)
    return Scores(f"{said}, cut at {threshold:g}", matrix=matrix, classes=pair, predicted=cut)


def _score_column(roles: Roles) -> str | None:
    if "score" in roles.taken:
        return roles.taken["score"]
    table = roles.table
    found = [name for name in roles.free("score") if table.is_numeric(name)]
    found += [name for name in roles.free("prediction") if holds_fractions(table, name)]
    # "blur_score" describes the picture, and "true_class_prob" is no confidence in the prediction.
    about_model = {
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

    def foreign(name: str) -> bool:
        return any(
            role_of(word) not in ("score", "prediction") and word not in about_model for word in tokens(name)
        )

    plain = [name for name in found if not foreign(name)]
    if not plain:
        plain = [
            name for name in found if set(tokens(name)) & {"p", "prob", "proba", "probability", "confidence"}
        ]
        plain = [name for name in plain if not set(tokens(name)) & {"true", "label", "actual", "gt"}]
    if len(plain) > 1:
        raise roles.ask("score", plain)
    return plain[0] if plain else None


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
        raise ChoiceError(
            f'{table.name}: one score ("{column}") can only decide between two classes, but there are '
            f"{len(classes):,}. Name the predicted class with --prediction COLUMN.",
            "prediction",
            table.columns,
        )
    question = f'{table.name}: "{column}" is the probability of which class: {quoted(classes)}? Say with --positive CLASS.'
    if options.positive is not None:
        if chosen := match_classes([str(options.positive)], classes):
            return chosen[str(options.positive)]
        raise ChoiceError(question, "positive", classes)
    suffix = (score_class(column) or ("", ""))[1]
    if named := match_classes([suffix], classes):
        return named[suffix]
    called_confidence = bool(set(tokens(column)) & {"confidence", "conf", "certainty", "max"})
    if predicted is None:
        obvious = [name for name in classes if class_key(name) in _POSITIVE]
        negated = [
            a for a, b in (classes, classes[::-1]) if tokens(b) in (["non", *tokens(a)], ["not", *tokens(a)])
        ]
        zero_based = not all(map(is_number, classes)) or min(int(class_key(name)) for name in classes) <= 0
        if (obvious or negated) and zero_based and not (called_confidence and values.min() >= 0.5):
            return (obvious or negated)[0]
        raise ChoiceError(question, "positive", classes)
    sides = {name: values[(predicted == name) & np.isfinite(values)] for name in classes}
    for high, low in (classes, classes[::-1]):
        if not len(sides[low]) or sides[low].max() > sides[high].min(initial=0.5):
            continue
        # The score orders the two classes. A confidence could do so by chance, but is never under one half.
        if sides[low].min() < 0.5:
            return high
        if not called_confidence and min(map(len, sides.values())) >= 5:
            raise ChoiceError(question, "positive", classes)
    if options.threshold is not None:
        raise ChoiceError(question, "positive", classes)
    return None
