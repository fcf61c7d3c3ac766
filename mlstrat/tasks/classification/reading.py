"""A table's labels, predictions and scores: finding their columns, reading them, and checking the result."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.inputs.predictions.examples import Examples
from mlstrat.inputs.predictions.file import Targets
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.questions import Question
from mlstrat.inputs.predictions.roles import Roles, holds_vectors
from mlstrat.inputs.spellings import class_key, is_number, match_classes
from mlstrat.inputs.tables.table import Table
from mlstrat.messages import Message, UseOption
from mlstrat.tasks.classification import checks, names, order
from mlstrat.tasks.classification.candidates import Candidates
from mlstrat.tasks.classification.cells import read_classes
from mlstrat.tasks.classification.columns import named_predictions, with_label, with_prediction
from mlstrat.tasks.classification.evidence import are_twins
from mlstrat.tasks.classification.labels import (
    graded_remedies,
    no_labels,
    transcript_remedies,
    with_folder_labels,
    with_one_hot_labels,
)
from mlstrat.tasks.classification.lone_score import lone_score
from mlstrat.tasks.classification.measurements import unless_measurements
from mlstrat.tasks.classification.missing import hidden_labels, missing_rows
from mlstrat.tasks.classification.names import Reading
from mlstrat.tasks.classification.ranked import Ranking, read_ranking
from mlstrat.tasks.classification.scores import Scores, class_scores
from mlstrat.tasks.classification.second_table import with_labels_from
from mlstrat.tasks.classification.unnamed import with_unnamed_prediction


def read_targets(examples: Examples, options: ImportOptions) -> Targets:
    roles = examples.roles
    if options.choices("correct"):
        raise roles.table.error(
            "a column of grades is for generated outputs, and a class is right if it is the label. Leave it out.",
            UseOption("Or give graded outputs a folder of their own", {"project": None}),
        )
    if options.threshold is not None and not 0 <= options.threshold <= 1:
        raise roles.table.error(f"a threshold is a probability between 0 and 1, not {options.threshold:g}.")
    if options.labels is not None:
        roles = with_labels_from(examples, options)
    ranking = read_ranking(roles, Candidates(roles))
    roles = _with_columns(_with_ranking(roles, ranking), options)
    reading = _read_cells(roles, ranking, examples.splits)
    reading = _with_names(_with_class_scores(reading, options), options)
    from_scores = reading.predicted is None and reading.scores is not None
    reading = _with_predictions(reading, options)
    return _checked(reading, options, from_scores=from_scores)


def _with_ranking(roles: Roles, ranking: Ranking | None) -> Roles:
    """The first guess is the prediction, unless another column holds it."""
    if ranking is None:
        return roles
    source = ranking.source
    parts = {*source.classes, *source.scores, *source.repeats}
    taken = {role: column for role, column in roles.taken.items() if column not in parts}
    roles = replace(roles, taken=taken).spending(parts)
    if named_predictions(roles, Candidates(roles)):
        return roles
    return roles.deriving("prediction", f"the best guess in {source.classes[0]}", ranking.best)


def _with_columns(roles: Roles, options: ImportOptions) -> Roles:
    """With the label's column, and the prediction's if there is one."""
    if (
        holds_vectors(roles.table, roles.taken.get("prediction", roles.table.columns[0]))
        and "prediction" in roles.taken
    ):
        taken = {"score" if role == "prediction" else role: column for role, column in roles.taken.items()}
        roles = replace(roles, taken=taken)
    roles = unless_measurements(with_one_hot_labels(roles, Candidates(roles)), options)
    columns = Candidates(roles)
    if named_predictions(roles, columns):
        roles = with_prediction(with_label(roles, columns), columns)
    else:
        roles = with_unnamed_prediction(roles, columns)
    if checks.has_placeholder(roles, columns, options):
        without = {role: column for role, column in roles.taken.items() if role != "label"}
        in_folders = with_folder_labels(replace(roles, taken=without), columns, options)
        if "label" not in in_folders.taken:
            raise checks.placeholder_refusal(roles)
        return in_folders
    if "label" not in roles.taken:
        roles = with_folder_labels(roles, columns, options)
    if "label" not in roles.taken:
        raise no_labels(roles, f"no labels among the columns {formatting.quoted(roles.table.columns)}.")
    return roles


def _read_cells(roles: Roles, ranking: Ranking | None, splits: pd.Categorical) -> Reading:
    """The labels and predictions, without the rows that lack either."""
    labels = read_classes(roles.table, roles.taken["label"], "label")
    reading = Reading(roles, labels)
    if "prediction" in roles.taken:
        predicted = read_classes(roles.table, roles.taken["prediction"], "prediction")
        scores = ranking.scores if ranking and are_twins(ranking.best, predicted) else None
        reading = Reading(roles, labels, predicted, scores)
    guessed = set(map(class_key, reading.model_classes))
    unlabelled = missing_rows(labels, reading.predicted)
    if len(labels.categories) > 1:
        unlabelled |= hidden_labels(labels, guessed, splits)
    if listed := roles.table.class_names.get(roles.taken["label"]):
        unlabelled |= np.asarray(labels.isin({"-1"} - set(listed)))
    if unlabelled.all():
        raise no_labels(roles, f'"{roles.taken["label"]}" holds no labels.')
    reading = reading.leaving_out(unlabelled, "no label")
    if reading.predicted is None:
        return reading
    unanswered = missing_rows(reading.predicted, reading.labels)
    return reading.leaving_out(unanswered, "no prediction")


def _with_class_scores(reading: Reading, options: ImportOptions) -> Reading:
    if reading.scores is not None:
        return reading
    known = [*reading.labels.categories, *reading.model_classes]
    if options.classes:  # the scores may go by either
        known = [*options.classes, *(name for name in known if not is_number(name))]
    roles, scores = class_scores(reading.roles, known, reading.predicted)
    return replace(reading, roles=roles, scores=scores)


def _with_names(reading: Reading, options: ImportOptions) -> Reading:
    given = options.classes
    reading = names.with_names_in_file(reading) if given is None else names.with_given_names(reading, given)
    return names.with_scores_named_after_predictions(names.spelled_alike(reading))


def _with_predictions(reading: Reading, options: ImportOptions) -> Reading:
    """With the lone score, and with the predictions that the scores give where the file has none."""
    roles, predicted, scores = reading.roles, reading.predicted, reading.scores
    positive = _positive_by_name(options)
    if scores is None:
        if predicted is not None:
            checks.labels_are_real(roles, reading.labels, predicted, Scores(""), options)
            checks.same_vocabulary(roles, reading.labels, predicted, Scores(""), options)
        roles, scores = lone_score(roles, reading.labels, predicted, replace(options, positive=positive))
        predicted = scores.predicted if scores and scores.predicted is not None else predicted
    elif options.threshold is not None:
        predicted = _cut_at_threshold(roles.table, scores, positive, options.threshold)
    elif predicted is None and scores.matrix is not None:
        predicted = scores.largest()
        roles = roles.saying("no prediction column, so the class with the largest score is the prediction")
    if predicted is None:
        raise roles.table.error(
            f"no predictions among the columns {formatting.quoted(roles.table.columns)}.",
            UseOption("Name the column with the model's answers", {"prediction": None}, roles.free()),
            UseOption("Or one with its scores", {"score": None}, roles.free()),
            *transcript_remedies(roles),
        )
    return Reading(roles, reading.labels, predicted, scores).leaving_out(predicted.codes < 0, "no score")


def _positive_by_name(options: ImportOptions) -> str | None:
    """The positive class may be given by its number, beside the names for the numbers."""
    if options.positive is None:
        return None
    positive, listed = str(options.positive), list(options.classes or [])
    by_number = {str(number): name for number, name in enumerate(listed)}
    return positive if positive in listed else by_number.get(class_key(positive), positive)


def _cut_at_threshold(table: Table, scores: Scores, positive: str | None, threshold: float) -> pd.Categorical:
    classes = list(scores.classes)
    if len(classes) != 2 or scores.matrix is None:
        raise table.error(f"a threshold needs two classes, but there are scores for {len(classes):,}.")
    chosen = match_classes([positive or ""], classes).get(positive or "")
    if chosen is None:
        raise Question(
            table,
            f"the threshold applies to which class: {formatting.quoted(classes, last='or')}?",
            UseOption("Say", {"positive": None}, classes),
            assumed={"positive": classes[1]},
        )
    column = classes.index(chosen)
    values = scores.matrix[:, column]
    codes = np.where(values >= np.float32(threshold), column, 1 - column)
    return pd.Categorical.from_codes(np.where(np.isnan(values), -1, codes), classes)


def _checked(reading: Reading, options: ImportOptions, *, from_scores: bool) -> Targets:
    roles, labels, predicted, scores = (
        reading.roles,
        reading.labels,
        reading.predicted,
        reading.scores or Scores(""),
    )
    assert predicted is not None
    table = roles.table
    checks.labels_are_real(roles, labels, predicted, scores, options)
    checks.same_vocabulary(roles, labels, predicted, scores, options)
    if options.threshold is None:
        order.scores_favour_predictions(table, predicted, scores)
        roles = order.in_the_right_order(roles, labels, predicted, options, from_scores=from_scores)
    elif scores.matrix is None:
        raise table.error("a threshold needs the probability of one of two classes, and this file has none.")
    checks.are_no_free_text(roles, labels, predicted, options)
    roles = checks.noting_other_verdicts(checks.noting_chance(roles, labels, predicted), labels, predicted)
    summary = [_classes_said(labels, predicted), scores.said]
    if options.positive is not None and scores.matrix is None:
        summary.append(
            f'not used: the positive class "{options.positive}", since no score is its probability'
        )
    if options.task is None and graded_remedies(roles):
        remedy = UseOption(
            "To grade its generated text instead, import it into a new project", {"task": "graded"}
        )
        summary.append(Message("read as classes.", remedy))
    return Targets(
        roles, labels, predicted, summary, scores.confidence_in(predicted), scores.matrix, scores.classes
    )


def _classes_said(labels: pd.Categorical, predicted: pd.Categorical) -> str:
    count = formatting.count(len(labels.categories), "class", "classes")
    said = f"{count} among the labels: {formatting.quoted(labels.categories, 5)}"
    if strangers := sorted(set(predicted.categories) - set(labels.categories)):
        said += f"; only among the predictions: {formatting.quoted(strangers, 5)}"
    unpredicted = sorted(set(labels.categories) - set(predicted.categories))
    if unpredicted and len(labels) >= 10 * len(labels.categories):
        said += f"; never predicted: {formatting.quoted(unpredicted, 5)}"
    if len(labels) >= 50 and len(labels.categories) > 0.9 * len(labels):
        said += ". Nearly every row has a label of its own: an output is right only if it is the same text"
    return said
