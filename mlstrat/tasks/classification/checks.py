"""Checking a finished reading against the data, so that a slip does not pass for a very bad model."""

import numpy as np
import pandas as pd

from mlstrat.errors import MlstratError
from mlstrat.formatting import quoted
from mlstrat.inputs.headers import says_true, words_of
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.questions import Question
from mlstrat.inputs.predictions.roles import Roles, sample_rows
from mlstrat.inputs.spellings import class_key, is_number, renamed
from mlstrat.inputs.tables.table import Table, key, read_ticks
from mlstrat.messages import UseOption
from mlstrat.tasks.classification.candidates import Candidates
from mlstrat.tasks.classification.evidence import Agreement, agreement, are_twins, best_order
from mlstrat.tasks.classification.labels import no_labels
from mlstrat.tasks.classification.missing import is_placeholder
from mlstrat.tasks.classification.names import numbered_slots
from mlstrat.tasks.classification.scores import Scores

_LONGEST_SUGGESTION = 50


def has_placeholder(roles: Roles, columns: Candidates, options: ImportOptions) -> bool:
    """Whether the label's column holds only a word such as "unknown", which is never predicted."""
    if "label" not in roles.taken or options.label is not None:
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
    """Test sets often have one class, such as 0, in place of all their labels."""
    if len(labels.categories) > 1:
        return
    name, column = labels.categories[0], roles.taken["label"]
    hits, guessed = int(predicted.isin([name]).sum()), len(predicted.unique())
    cause = f'"{column}" is "{name}" in every row'
    fit = Agreement(len(labels), hits, 1 / guessed)
    is_ordinary = (
        guessed == 1
        or len(labels) < 6
        or fit.share > 2 / 3
        or fit.is_good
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
        raise _which_order(table, cause, names, numbers)
    if (
        labels_are_numbers
        and predictions_are_numbers
        and set(ours) != set(theirs)
        and len(table) >= 2.5 * len(ours)
    ):
        _numbered_alike(table, labels, predicted)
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


def _fitting_order(names: pd.Categorical, numbers: pd.Categorical) -> tuple[list[str], Agreement] | None:
    """The list for `classes` under which the two agree best, if the data tells."""
    slots = numbered_slots(list(numbers.categories), len(names.categories))
    numbers = renamed(numbers, {name: class_key(name) for name in numbers.categories})
    order = slots and best_order(names, numbers, [str(slot) for slot in slots])
    if not slots or not order:
        return None
    return order, agreement(names, renamed(numbers, dict(zip(map(str, slots), order, strict=True))))


def _suggestible(order: list[str]) -> list[str] | None:
    return order if len(order) <= _LONGEST_SUGGESTION and not any("," in name for name in order) else None


def _which_order(table: Table, cause: str, names: pd.Categorical, numbers: pd.Categorical) -> Question:
    fitting = _fitting_order(names, numbers)
    order = fitting and _suggestible(fitting[0])
    if fitting and order:
        cause += f" In the order below, they agree in {fitting[1]}."
    remedy = UseOption("Name the classes, in the order of their numbers,", {"classes": order})
    return Question(table, cause, remedy, assumed={"classes": order} if order else {})


def _numbered_alike(table: Table, labels: pd.Categorical, predicted: pd.Categorical) -> None:
    """With -1 and 1 against 0 and 1, the classes' ranks agree far better than their numbers."""
    ours, theirs = (
        sorted(one.categories, key=lambda name: int(class_key(name))) for one in (labels, predicted)
    )
    slots = numbered_slots(theirs, len(ours))
    if slots is None or len(ours) < 2:
        return
    by_rank = renamed(predicted, {name: ours[slots.index(int(class_key(name)))] for name in theirs})
    if agreement(labels, by_rank).share > max(0.5, agreement(labels, predicted).share + 0.2):
        raise Question(
            table,
            f"labels count from {ours[0]} to {ours[-1]} and predictions from {theirs[0]} to {theirs[-1]}, "
            "and they agree far better once numbered alike.",
            UseOption("Give the labels that the model's numbers stand for", {"classes": _suggestible(ours)}),
            assumed={"classes": ours},
        )


def in_the_right_order(
    roles: Roles,
    labels: pd.Categorical,
    predicted: pd.Categorical,
    options: ImportOptions,
    *,
    from_scores: bool,
) -> Roles:
    """Classes that were matched up in the wrong order look like a model that is wrong in a fixed pattern.

    Where the match is ours or the user's, that is a question. Predictions that the file spells out are imported as
    they are written, with a warning.
    """
    fit = agreement(labels, predicted)
    is_numbered = bool(options.classes) or (from_scores and all(map(is_number, labels.categories)))
    may_be_errors_only = not fit.hits and (
        options.errors_only or not is_numbered or len(labels.categories) == 2
    )
    if fit.skill > 0.5 or may_be_errors_only or fit.rows < (10 if fit.hits else 24):
        return roles
    classes = list(labels.categories)
    order = best_order(labels, predicted, classes)
    if order is None or order == classes:
        return roles
    meant = dict(zip(classes, order, strict=True))
    better = agreement(labels, renamed(predicted, meant))
    if not better.is_good or better.share < fit.share + 0.3:
        return roles
    said, stood_for = next((name, other) for name, other in meant.items() if name != other)
    cause = (
        f"the predictions match the labels in {fit}, but would in {better} with the classes in another order, "
        f'in which "{said}" is "{stood_for}".'
    )
    is_confirmed = bool(options.choices("prediction") or options.choices("score"))
    if is_confirmed or not (from_scores or options.classes) or better.share < 0.75:
        return roles.saying(f"{cause} Check the order of the classes in the code that wrote the file")
    role = "score" if from_scores else "prediction"
    column = roles.taken.get(role) or next(
        name for name in reversed(roles.table.columns) if name in roles.spent
    )
    confirm = UseOption("If the model really is that wrong, confirm it", {role: column})
    listed = options.classes or (
        sorted(classes, key=lambda n: int(class_key(n))) if all(map(is_number, classes)) else []
    )
    if not listed:
        raise roles.table.error(f"{cause} Check the headers of the scores.", confirm)
    fitting = [meant.get(name, name) for name in listed]
    raise roles.table.error(cause, UseOption("Give that order", {"classes": _suggestible(fitting)}), confirm)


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
            f'"{column}" holds long texts, and not classes. Grading free text is not supported yet.',
            UseOption(
                "Name a column with short answers, which must match exactly,",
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


def scores_favour_predictions(table: Table, predicted: pd.Categorical, scores: Scores) -> None:
    if scores.matrix is None or len(table) < 8:
        return
    fit = agreement(predicted, scores.largest())
    if fit.rows >= 8 and (fit.share < 0.05 or (fit.share < 0.9 and _is_a_shuffle(predicted, scores))):
        raise table.error(
            f"the prediction has the largest score in only {fit}. Are the score columns named in the right order?"
        )


def _is_a_shuffle(predicted: pd.Categorical, scores: Scores) -> bool:
    """Whether each column always wins for one prediction, and each prediction has one such column."""
    return are_twins(predicted, scores.largest()) and 3 <= 3 * len(predicted.categories) - 3 <= len(predicted)
