"""A table's labels, predictions and scores, with one spelling for each class among the three."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.arrays import Floats
from mlstrat.inputs.predictions.examples import Examples
from mlstrat.inputs.predictions.file import Targets
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.roles import Roles
from mlstrat.inputs.spellings import class_key, is_number, renamed
from mlstrat.inputs.tables.table import Table, tidy
from mlstrat.messages import Message, UseOption
from mlstrat.tasks.classification import checks
from mlstrat.tasks.classification.cells import commonest_spellings, read_classes
from mlstrat.tasks.classification.columns import with_prediction
from mlstrat.tasks.classification.labels import read_labels
from mlstrat.tasks.classification.lone_score import lone_score
from mlstrat.tasks.classification.scores import Scores, class_scores


def read_targets(examples: Examples, options: ImportOptions) -> Targets:
    table = examples.roles.table
    if options.threshold is not None and not 0 <= options.threshold <= 1:
        raise table.error(f"a threshold is a probability between 0 and 1, not {options.threshold:g}.")
    roles, labels = read_labels(examples, options)
    roles = with_prediction(roles, set(map(class_key, labels.categories)))
    predicted = (
        read_classes(table, roles.taken["prediction"], "prediction") if "prediction" in roles.taken else None
    )
    roles, scores = class_scores(roles, [*_classes(labels, predicted), *(options.classes or [])])
    numbered = _names_for_numbers(table, options.classes, [*_classes(labels, predicted), *_scored(scores)])
    labels, predicted, scores = _spelled_alike(labels, predicted, scores, numbered)
    if scores:
        roles, scores = _named_after_predictions(roles, scores, predicted)
    if predicted is not None:
        checks.same_vocabulary(table, labels, predicted)
    if scores is None:
        positive = options.positive and numbered.get(class_key(str(options.positive)), options.positive)
        roles, scores = lone_score(
            roles, _classes(labels, predicted), predicted, replace(options, positive=positive)
        )
        predicted = scores.predicted if scores and scores.predicted is not None else predicted
    elif options.threshold is not None:
        predicted = _cut_at_threshold(table, scores, options)
    elif predicted is None and scores.matrix is not None:
        predicted = _largest_score(table, scores.matrix, scores.classes)
        roles = roles.saying("no prediction column, so the class with the largest score is the prediction")
        checks.same_vocabulary(table, labels, predicted)
    if predicted is None:
        raise table.error(
            f"no predictions among the columns {formatting.quoted(table.columns)}.",
            UseOption("Name their column", {"prediction": None}, roles.free()),
            UseOption("Or name a score", {"score": None}, roles.free()),
        )
    scores = scores or Scores("")
    if not options.split:
        checks.labels_are_known(table, labels, predicted, examples.splits)
    if options.threshold is None:
        checks.scores_favour_predictions(table, predicted, scores)
    elif scores.matrix is None:
        raise table.error("a threshold needs the probability of one of two classes, and this file has none.")
    summary = [_classes_said(labels, predicted), scores.said]
    if options.positive is not None and scores.matrix is None:
        summary.append(
            f'not used: the positive class "{options.positive}", since no score is its probability'
        )
    if options.classes and not numbered and not scores.classes:
        summary.append("not used: the names for classes, since no class goes by a number")
    return Targets(
        roles, labels, predicted, summary, scores.confidence_in(predicted), scores.matrix, scores.classes
    )


def _classes(labels: pd.Categorical, predicted: pd.Categorical | None) -> list[str]:
    return list(dict.fromkeys([*labels.categories, *([] if predicted is None else predicted.categories)]))


def _scored(scores: Scores | None) -> list[str]:
    return [tidy(name) for name in scores.classes] if scores else []


def _classes_said(labels: pd.Categorical, predicted: pd.Categorical) -> str:
    count = formatting.count(len(labels.categories), "class", "classes")
    said = f"{count} among the labels: {formatting.quoted(labels.categories, 5)}"
    if strangers := sorted(set(predicted.categories) - set(labels.categories)):
        said += f"; only among the predictions: {formatting.quoted(strangers, 5)}"
    if len(labels) >= 50 and len(labels.categories) > 0.9 * len(labels):
        said += ". Nearly every row has a label of its own: an output is right only if it is the same text"
    return said


def _names_for_numbers(table: Table, classes: Sequence[str] | None, found: list[str]) -> dict[str, str]:
    """The user's name for each numeric class."""
    if classes is None:
        return {}
    given = [tidy(name) for name in classes]
    if len(set(given)) < len(given) or "" in given:
        raise table.error("the list of classes has an empty or repeated name.")
    numbers = {name: int(class_key(name)) for name in found if is_number(name) and name not in given}
    if beyond := [name for name, number in numbers.items() if not 0 <= number < len(given)]:
        raise table.error(
            f"there is no name for class {formatting.quoted(beyond, last='or')}: "
            f"the list has {formatting.count(len(given), 'name')}, {formatting.quoted(given, 3)}, counted from 0.",
            UseOption("Name them all", {"classes": None}),
        )
    return {name: given[number] for name, number in numbers.items()}


def _spelled_alike(
    labels: pd.Categorical, predicted: pd.Categorical | None, scores: Scores | None, numbered: dict[str, str]
) -> tuple[pd.Categorical, pd.Categorical | None, Scores | None]:
    """Numbers get the user's names, and then each class gets its commonest spelling among the labels."""
    labels = renamed(labels, numbered)
    predicted = None if predicted is None else renamed(predicted, numbered)
    scored = [numbered.get(name, name) for name in _scored(scores)]
    usual = commonest_spellings(labels, scored if predicted is None else predicted.categories, scored)
    return (
        renamed(labels, usual),
        None if predicted is None else renamed(predicted, usual),
        replace(scores, classes=[usual.get(name, name) for name in scored]) if scores else None,
    )


def _named_after_predictions(
    roles: Roles, scores: Scores, predicted: pd.Categorical | None
) -> tuple[Roles, Scores]:
    """Where scores go by number and predictions by name, each column is named after the prediction that it wins."""
    if len(set(scores.classes)) < len(scores.classes):
        raise roles.table.error("two columns of scores belong to one class. Remove one.")
    if predicted is None or scores.matrix is None or set(predicted.categories) <= set(scores.classes):
        return roles, scores
    if not all(map(is_number, scores.classes)):
        return roles, scores
    wins = pd.DataFrame({"column": scores.matrix.argmax(axis=1), "name": predicted}).drop_duplicates()
    if len(wins) == len(scores.classes) and wins["column"].is_unique and wins["name"].is_unique:
        return roles, replace(scores, classes=wins.sort_values("column")["name"].tolist())
    remark = Message(
        "the scores go by number and the predictions by name.",
        UseOption("To keep all scores, name the classes in order", {"classes": None}),
    )
    largest = Scores("confidence in the prediction: the largest score", confidence=scores.matrix.max(axis=1))
    return roles.saying(remark), largest


def _largest_score(table: Table, matrix: Floats, classes: Sequence[str]) -> pd.Categorical:
    table.require(~np.isnan(matrix[:, 0]), lambda _: "the scores are empty. Fill them in, or remove the row.")
    return pd.Categorical.from_codes(matrix.argmax(axis=1), list(classes))


def _cut_at_threshold(table: Table, scores: Scores, options: ImportOptions) -> pd.Categorical:
    classes = list(scores.classes)
    if len(classes) != 2 or scores.matrix is None:
        raise table.error(f"a threshold needs two classes, but there are scores for {len(classes):,}.")
    keys = list(map(class_key, classes))
    if class_key(str(options.positive)) not in keys:
        raise table.error(
            f"the threshold applies to which class: {formatting.quoted(classes, last='or')}?",
            UseOption("Say", {"positive": None}, classes),
        )
    positive = keys.index(class_key(str(options.positive)))
    above = scores.matrix[:, positive] >= np.float32(options.threshold)
    return pd.Categorical.from_codes(np.where(above, positive, 1 - positive), classes)
