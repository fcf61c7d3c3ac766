"""A score for every class, as probabilities, percentages or logits, told apart and turned into probabilities."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import limits
from mlstrat.arrays import Bools, Floats, Ints
from mlstrat.formatting import quoted
from mlstrat.inputs.headers import prediction_claim, score_claim, words_of
from mlstrat.inputs.predictions.questions import which_column, which_model
from mlstrat.inputs.predictions.roles import (
    Roles,
    first_cells,
    holds_fractions,
    holds_lists,
    holds_vectors,
    sample_rows,
)
from mlstrat.inputs.spellings import class_key, is_number, renamed
from mlstrat.inputs.tables.table import Table, unwrap
from mlstrat.tasks.classification.evidence import agreement, are_twins
from mlstrat.tasks.classification.families import Family, covers, find_families, sampled_matrix, sum_to_one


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

    def largest(self) -> pd.Categorical:
        """The class with the largest score in each row, or NaN for a row without scores."""
        assert self.matrix is not None
        codes = np.where(np.isnan(self.matrix[:, 0]), -1, self.matrix.argmax(axis=1))
        return pd.Categorical.from_codes(codes, list(self.classes))

    def at(self, rows: Bools | Ints) -> "Scores":
        parts = {name: getattr(self, name) for name in ("confidence", "matrix", "predicted")}
        return replace(self, **{name: part[rows] for name, part in parts.items() if part is not None})


def class_scores(
    roles: Roles, known: Sequence[str], predicted: pd.Categorical | None, *, sampled: bool = False
) -> tuple[Roles, Scores | None]:
    """A score for every class: in a column each, or as a vector in one column.

    With `sampled`, only the sampled rows are read, and the first of several models is taken without a question.
    """
    table, chosen = roles.table, roles.taken.get("score")
    free = set(roles.free())
    names = [name for name in table.columns if name in free or name == chosen]
    if roles.rivals and not chosen:
        names = [name for name in names if roles.model_of(name) not in roles.rivals]
    guesses = None if predicted is None else predicted[sample_rows(len(table))]
    vectors = [name for name in names if name == chosen or score_claim(name) or prediction_claim(name)]
    found = [Family({name: ""}, name) for name in vectors if holds_vectors(table, name)]
    found += [one for one in find_families(roles, names, known) if _are_scores(roles, one, known, guesses)]
    if chosen:
        # Named alone, `p_cat` is one class's probability, which a threshold can cut. Its family adds nothing.
        found = [one for one in found if chosen in one.classes and (len(found) > 1 or len(one.classes) != 2)]
    if len(found) > 1 and not sampled:
        found = [_this_models(roles, found, guesses)]
    if not found:
        return roles, None
    family = found[0]
    if sampled:
        return roles, _sampled(roles, family)
    if guesses is not None and roles.rivals and not chosen and not _gives(_sampled(roles, family), guesses):
        return roles, None
    scores = _read(table, family)
    if scores.matrix is not None and _are_by_rank(family, scores, guesses, insisted=chosen is not None):
        if predicted is None:
            raise table.error(
                f"the scores in {quoted(family.classes, 3)} fall from first to last in every row, so they are in the "
                "order of their rank, and no column says which class each one is for. Add the predicted class."
            )
        first = _raw(table, family)[0][:, 0]
        return roles.spending(family.classes), from_confidence(
            first, f"the first score of {quoted(family.classes, 3)}, which go by rank"
        )
    return roles.spending(family.classes), scores


def _are_scores(roles: Roles, family: Family, known: Sequence[str], guesses: pd.Categorical | None) -> bool:
    """Unlike features that are numbered too, labels as 1 and 0, or the lone scores of several models."""
    keys, classes = set(map(class_key, known)), set(map(class_key, family.classes.values()))
    has_classes = covers(family, keys)
    if has_classes and family.is_named:
        return True
    if not any(holds_fractions(roles.table, name) for name in list(family.classes)[:20]):
        return False
    matrix = sampled_matrix(roles, family.classes)
    if sum_to_one(matrix):
        return True
    if guesses is not None:
        return (has_classes or family.is_numbered) and _gives(_sampled(roles, family), guesses)
    if not family.is_numbered:
        return has_classes
    are_logits = bool((matrix < 0).any())
    return (family.is_named and (len(classes) > 2 or are_logits)) or (
        not family.frame and len(classes) == len(keys)
    )


def _gives(scores: Scores, guesses: pd.Categorical) -> bool:
    """Whether the largest score is the prediction, nearly always."""
    largest = scores.largest()
    keyed = [renamed(one, {name: class_key(name) for name in one.categories}) for one in (largest, guesses)]
    return agreement(*keyed).share >= 0.95 or (len(guesses) >= 8 and are_twins(largest, guesses))


def _this_models(roles: Roles, found: list[Family], guesses: pd.Categorical | None) -> Family:
    """Of several sets of scores, the one that gives the predictions. Probabilities go before their own logits."""
    sampled = {family.first: _sampled(roles, family) for family in found}
    found = sorted(found, key=lambda family: not sampled[family.first].said.startswith("probabilities"))
    if guesses is not None:
        found = [family for family in found if _gives(sampled[family.first], guesses)] or found
    largest = [sampled[family.first].largest() for family in found]
    is_second_form = [
        not sampled[family.first].said.startswith("probabilities")
        and any(are_twins(own, other) for other in largest[:position])
        for position, (family, own) in enumerate(zip(found, largest, strict=True))
    ]
    found = [family for family, is_second in zip(found, is_second_form, strict=True) if not is_second]
    found = [family for family in found if family.is_named] or found
    if len(found) > 1:
        raise (which_model if guesses is None else which_column)(
            roles.table, "score", [one.first for one in found]
        )
    return found[0]


def descend(matrix: Floats) -> bool:
    """Whether the scores of every row go from high to low, and not all are equal."""
    steps = np.diff(matrix, axis=1)
    return not (steps > 0).any() and bool((steps < 0).any())


def _are_by_rank(family: Family, scores: Scores, guesses: pd.Categorical | None, *, insisted: bool) -> bool:
    """Whether numbered scores are the highest, the second highest and so on, and not those of class 0, class 1..."""
    assert scores.matrix is not None
    matrix = scores.matrix[sample_rows(len(scores.matrix))]
    if not all(map(is_number, scores.classes)) or not descend(matrix):
        return False
    if words_of(family.frame) & {"top", "topk", "rank", "sorted"}:
        return True
    if guesses is not None:
        return len(set(guesses)) > 1 and not (
            matrix.shape[1] == 2 and sum_to_one(matrix) and _is_cut(matrix[:, 0], guesses)
        )
    # A model that always favours class 0 is ordinary with two classes, or with the same scores in every row.
    return (
        not insisted and (matrix.shape[1] > 2 or not sum_to_one(matrix)) and len(np.unique(matrix[:, 0])) >= 8
    )


def _is_cut(values: Floats, guesses: pd.Categorical) -> bool:
    """Whether a threshold on these values gives the predictions."""
    return np.count_nonzero(np.diff(guesses.codes[np.argsort(values)])) == 1


def _sampled(roles: Roles, family: Family) -> Scores:
    if len(family.classes) == 1:
        return _read(roles.sample(family.first), family)
    return from_matrix(
        roles.table, sampled_matrix(roles, family.classes), list(family.classes.values()), "", family.frame
    )


def _read(table: Table, family: Family) -> Scores:
    return from_matrix(table, *_raw(table, family), quoted(family.classes, 3), family.frame)


def _raw(table: Table, family: Family) -> tuple[Floats, list[str]]:
    if len(family.classes) == 1:
        return _vectors(table, family.first)
    matrix = np.empty((len(family.classes), len(table)), np.float32)
    for row, name in zip(matrix, family.classes, strict=True):
        row[:] = table.numbers(name, blanks=True).clip(-1e30, 1e30)
    return matrix.T, list(family.classes.values())


def _vectors(table: Table, column: str) -> tuple[Floats, list[str]]:
    cells = table.frame[column]
    rows: Sequence[Any]
    try:
        if holds_lists(table, column):
            rows = [np.ravel(cell) if isinstance(cell, list | tuple | np.ndarray) else [] for cell in cells]
        elif any(str(cell).lstrip().startswith("{") for cell in first_cells(table, column)):
            frame = pd.DataFrame(
                [dict(ast.literal_eval(cell or "{}")) for cell in _without_types(table.text(column))]
            )
            return frame.to_numpy(float).clip(-1e30, 1e30).astype(np.float32), [
                str(name) for name in frame.columns
            ]
        else:
            rows = _printed_vectors(table, column)
        lengths = np.array([len(row) for row in rows])
        width = int(lengths[(lengths > 0).argmax()])
        table.require(
            np.isin(lengths, (0, width)),
            lambda i: f'"{column}" has {lengths[i]} numbers here, and {width} in the first row.',
        )
        matrix = np.array([row if len(row) else [np.nan] * width for row in rows], float)
    except (ValueError, SyntaxError, TypeError, OverflowError, RecursionError) as error:
        raise table.error(f'"{column}" does not hold a number for each class in every row.') from error
    return matrix.clip(-1e30, 1e30).astype(np.float32), [str(index) for index in range(width)]


def _without_types(text: pd.Series) -> pd.Series:
    """NumPy 2 prints a number in a list as `np.float32(0.5)`."""
    return text.str.replace(r"np\.\w+\(", "(", regex=True)


def _printed_vectors(table: Table, column: str) -> list[Sequence[str]]:
    text = unwrap(table.text(column))
    table.require(
        ~text.str.contains("...", regex=False),
        lambda _: (
            f'"{column}" was cut short with "..." when it was printed. Write a column for each class instead.'
        ),
    )
    text = _without_types(text).str.replace(r"[\[\](),]", " ", regex=True)
    table.require(text.str.fullmatch(r"[-+\d.eE\s]*"), lambda _: f'"{column}" is not a list of numbers.')
    return text.str.split().tolist()


def from_matrix(table: Table, matrix: Floats, classes: list[str], where: str, header: str = "") -> Scores:
    if len(classes) > limits.CLASSES:
        raise table.error(f"scores for {len(classes):,} classes; the limit is {limits.CLASSES:,}.")
    if len(set(classes)) < len(classes) or len(classes) < 2:
        raise table.error(f"the scores in {where or header} do not name each class once.")
    blank = np.isnan(matrix)
    known = matrix[~blank.all(axis=1)] if blank.any() else matrix
    low, high = np.nanmin(known, initial=0), np.nanmax(known, initial=0)
    in_percent = low >= 0 and high > 1.001 and np.allclose(np.nansum(known, axis=1), 100, atol=5)
    are_logits = not in_percent and (low < 0 or high > 1.001 or "logit" in header.lower())
    if blank.any():
        matrix = np.where(blank & ~blank.all(axis=1, keepdims=True), -np.inf if are_logits else 0, matrix)
    if in_percent:
        return Scores(f"probabilities, in percent: {where}", matrix=matrix / 100, classes=classes)
    if are_logits:
        from scipy.special import softmax

        return Scores(
            f"logits, turned into probabilities: {where}", matrix=softmax(matrix, axis=1), classes=classes
        )
    return Scores(f"probabilities: {where}", matrix=matrix, classes=classes)


def from_confidence(values: Floats, where: str) -> Scores:
    """The score of each row's prediction. One logit of many says nothing about the confidence."""
    low, high = np.nanmin(values, initial=0), np.nanmax(values, initial=0)
    if low < 0 or high > 100 or 1.001 < high <= 50:
        return Scores(f"not used, as no probability: {where}")
    confidence = values / 100 if high > 50 else values
    return Scores(f"confidence in the prediction: {where}", confidence=confidence.astype(np.float32))
