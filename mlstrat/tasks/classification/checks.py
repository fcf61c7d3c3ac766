"""Checking a finished reading against the data, so that a slip does not pass for a very bad model."""

import numpy as np
import pandas as pd

from mlstrat.errors import MlstratError
from mlstrat.formatting import quoted
from mlstrat.inputs.headers import says_true, words_of
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.roles import Roles, sample_rows
from mlstrat.inputs.spellings import class_key, is_number
from mlstrat.inputs.tables.table import key, read_ticks
from mlstrat.messages import UseOption
from mlstrat.tasks.classification.candidates import Candidates
from mlstrat.tasks.classification.evidence import Agreement, agreement
from mlstrat.tasks.classification.labels import graded_remedies, no_labels
from mlstrat.tasks.classification.missing import is_placeholder
from mlstrat.tasks.classification.order import numbered_alike, which_order
from mlstrat.tasks.classification.scores import Scores


def has_placeholder(roles: Roles, columns: Candidates, options: ImportOptions) -> bool:
    """Whether the label's column holds only a word such as "unknown", which is never predicted."""
    if "label" not in roles.taken or options.errors_only or len(roles.table) < 3:
        return False
    first, *others = columns[roles.taken["label"]].classes or [""]
    if others or not is_placeholder(first) or roles.table.text(roles.taken["label"]).nunique() > 1:
        return False
    return "prediction" not in roles.taken or first not in columns[roles.taken["prediction"]].classes


def placeholder_refusal(roles: Roles) -> MlstratError:
    column = roles.taken["label"]
    constant = [name for name in roles.free()[:50] if roles.top.text(name).nunique() == 1]
    cause = f'"{column}" is "{roles.table.text(column).iloc[0]}" in every row, and that is never predicted.'
    return no_labels(roles.spending(constant), f"{cause} It is a placeholder, not a label.")


def labels_are_real(
    roles: Roles, labels: pd.Categorical, predicted: pd.Categorical, scores: Scores, options: ImportOptions
) -> None:
    """Test sets often have the first class, 0 or its name, in place of all their labels."""
    if len(labels.categories) > 1:
        return
    name, column = labels.categories[0], roles.taken["label"]
    hits, guessed = int(predicted.isin([name]).sum()), len(predicted.unique())
    cause = f'"{column}" is "{name}" in every row'
    fit = Agreement(len(labels), hits, 1 / guessed)
    is_first = class_key(name) <= min(map(class_key, predicted.categories))
    is_ordinary = (
        guessed == 1
        or len(labels) < 6
        or fit.share > 2 / 3
        or (fit.is_good if class_key(name) == "0" else fit.beats_chance)
        or (hits and not is_first)
        or (not hits and name in scores.classes)
    )
    if is_ordinary or options.errors_only or options.label is not None:
        return
    remedies = [UseOption("Take the true classes from a second file", {"labels": None})]
    if column in roles.table.frame and is_number(name) == all(map(is_number, predicted.categories)):
        remedies.append(
            UseOption("Or, if every example really has that class, confirm it", {"label": column}, [column])
        )
    raise roles.table.error(f"{cause}, and predicted in {fit}, so it looks like a placeholder.", *remedies)


def same_vocabulary(
    roles: Roles, labels: pd.Categorical, predicted: pd.Categorical, scores: Scores, options: ImportOptions
) -> None:
    table = roles.table
    ours, theirs = list(labels.categories), list(predicted.categories)
    labels_are_numbers, predictions_are_numbers = all(map(is_number, ours)), all(map(is_number, theirs))
    nothing_shared = not set(ours) & set(theirs)
    if labels_are_numbers != predictions_are_numbers and nothing_shared:
        kinds = ("numbers", "names") if labels_are_numbers else ("names", "numbers")
        cause = f"the labels are {kinds[0]} ({quoted(ours, 3)}) but the predictions are {kinds[1]} ({quoted(theirs, 3)})."
        names, numbers = (predicted, labels) if labels_are_numbers else (labels, predicted)
        raise which_order(table, cause, names, numbers)
    if (
        labels_are_numbers
        and predictions_are_numbers
        and set(ours) != set(theirs)
        and not options.errors_only
        and len(table) >= 2.5 * len(ours)
    ):
        numbered_alike(table, labels, predicted)
    if min(len(ours), len(theirs)) < 2 or set(ours) <= set(scores.classes) or options.errors_only:
        return
    # A short list of errors may share no class by chance, but not once either column starts to repeat itself.
    if nothing_shared and (
        len(table) >= 4 * len(ours) or (len(table) >= 4 * len(theirs) and options.label is None)
    ):
        raise table.error(
            f"no prediction ({quoted(theirs, 3)}) is among the labels ({quoted(ours, 3)}).",
            UseOption(
                "Use the same class names in both, or name the right columns",
                {"label": None, "prediction": None},
            ),
            *graded_remedies(roles),
        )
    column = roles.taken["label"]
    is_vague = "annotation" in words_of(column) or (
        words_of(column) & {"id", "no", "number"} and not says_true(column)
    )
    is_sparse = len(table) >= 4 * len(theirs) and len(ours) >= 2 * len(theirs) and len(table) <= 3 * len(ours)
    if is_vague and is_sparse and options.label is None and not agreement(labels, predicted).beats_chance:
        raise no_labels(
            roles,
            f'"{column}" has {len(ours):,} values and the predictions {len(theirs):,}, so it is no label.',
        )


def are_no_free_text(
    roles: Roles, labels: pd.Categorical, predicted: pd.Categorical, options: ImportOptions
) -> None:
    """Two long texts are hardly ever the same, so nearly every row would count as an error."""
    are_texts = (
        len(labels.categories) > 0.9 * len(labels) >= 9
        and labels.categories.str.len().to_series().median() > 60
    )
    if are_texts and options.label is None and agreement(labels, predicted).share < 0.05:
        column = roles.taken["label"]
        raise roles.table.error(
            f'"{column}" holds long texts, and not classes.',
            UseOption("If they are references for generated outputs, say so", {"task": "graded"}),
            UseOption(
                "Or name a column with short answers, which must match exactly,",
                {"label": None},
                roles.table.columns,
            ),
        )


def noting_other_verdicts(roles: Roles, labels: pd.Categorical, predicted: pd.Categorical) -> Roles:
    """Many files say which rows are correct. That should agree with the reading."""
    for name in roles.free():
        if (
            key(name) not in ("correct", "iscorrect")
            or "" in (text := roles.sample(name).text(name)).unique()
        ):
            continue
        ticks, rows = read_ticks(text), sample_rows(len(labels))
        is_right = np.asarray(labels[rows], object) == np.asarray(predicted[rows], object)
        if np.isin(ticks, (0, 1)).all() and len(differ := rows[(ticks == 1) != is_right]):
            return roles.saying(
                f'"{name}" does not always say whether the label and the prediction are equal, as on '
                f"{roles.table.place(differ[0])}. The errors are counted without it"
            )
    return roles


def noting_chance(roles: Roles, labels: pd.Categorical, predicted: pd.Categorical) -> Roles:
    fit = agreement(labels, predicted)
    if (
        fit.rows < 30
        or not 0 < fit.hits < fit.rows
        or fit.skill > 0.1
        or fit.beats_chance
        or len(labels.categories) < 2
    ):
        return roles
    return roles.saying(
        f"the predictions match the labels in {fit}, which is no better than chance. "
        "If that is unexpected, check that they come in the same order"
    )
