"""A score for every class, as probabilities, percentages or logits, told apart and turned into probabilities."""

import ast
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlstrat import limits
from mlstrat.arrays import Floats, Ints
from mlstrat.formatting import quoted
from mlstrat.inputs.headers import score_class
from mlstrat.inputs.predictions.roles import Roles, holds_vectors
from mlstrat.inputs.spellings import class_key, is_number
from mlstrat.inputs.tables.table import Table, is_nested, unwrap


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

    def columns_of(self, predicted: pd.Categorical) -> Ints:
        """For each row, the column of `matrix` that scores its prediction, or -1."""
        return pd.Index(self.classes).get_indexer(predicted.categories)[predicted.codes]

    def confidence_in(self, predicted: pd.Categorical) -> Floats | None:
        if self.matrix is None:
            return self.confidence
        column = self.columns_of(predicted)
        return np.where(column >= 0, self.matrix[np.arange(len(column)), column], np.nan).astype(np.float32)


def class_scores(roles: Roles, known: Sequence[str]) -> tuple[Roles, Scores | None]:
    """A score for every class: in a column each, or as a vector in one column."""
    table, chosen = roles.table, roles.taken.get("score")
    vectors = [
        n for n in ([chosen] if chosen else roles.free("score", "prediction")) if holds_vectors(table, n)
    ]
    if len(vectors) > 1:
        vectors = [name for name in vectors if "logit" not in name.lower()] or vectors
    if len(vectors) > 1:
        raise roles.question("score", vectors)
    if vectors:
        matrix, classes = _vectors(table, vectors[0])
        return roles.spending(vectors), _normalized(table, matrix, classes, vectors[0], f'"{vectors[0]}"')
    groups = _column_groups(roles, known)
    if chosen:
        groups = {word: group for word, group in groups.items() if chosen in group and len(groups) > 1}
    elif len(groups) > 1:
        groups = {word: group for word, group in groups.items() if "logit" not in word} or groups
    if len(groups) > 1:
        raise roles.question("score", [next(iter(group)) for group in groups.values()])
    if not groups:
        return roles, None
    ((word, group),) = groups.items()
    matrix = np.empty((len(group), len(table)), np.float32)
    for row, name in zip(matrix, group, strict=True):
        row[:] = table.numbers(name, blanks=True)
    return roles.spending(group), _normalized(table, matrix.T, list(group.values()), word, quoted(group, 3))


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

    def of_classes(group: dict[str, str]) -> dict[str, str]:
        """Without `p_max` or `prob_true`, which sum up the others."""
        summary = {"max", "true", "label", "pred", "predicted", "prediction", "top", "top1", "value"}
        return {n: c for n, c in group.items() if class_key(c) in keys or c.lower() not in summary}

    return {word: of_classes(group) for word, group in groups.items() if fits(of_classes(group))}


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
        from scipy.special import softmax

        return Scores(
            f"logits, turned into probabilities: {where}", matrix=softmax(matrix, axis=1), classes=classes
        )
    return Scores(f"probabilities: {where}", matrix=matrix, classes=classes)
