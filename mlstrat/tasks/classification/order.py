"""The order of classes that go by number: which one fits the data, and whether the one in use does."""

import pandas as pd

from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.questions import Question
from mlstrat.inputs.predictions.roles import Roles
from mlstrat.inputs.spellings import class_key, is_number, renamed
from mlstrat.inputs.tables.table import Table
from mlstrat.messages import UseOption
from mlstrat.tasks.classification.candidates import Candidates
from mlstrat.tasks.classification.evidence import Agreement, agreement, are_twins, best_order
from mlstrat.tasks.classification.names import numbered_slots
from mlstrat.tasks.classification.scores import Scores

_LONGEST_SUGGESTION = 50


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


def which_order(table: Table, cause: str, names: pd.Categorical, numbers: pd.Categorical) -> Question:
    fitting = _fitting_order(names, numbers)
    order = fitting and _suggestible(fitting[0])
    if fitting and order:
        cause += f" In the order below, they agree in {fitting[1]}."
    remedy = UseOption("Name the classes, in the order of their numbers,", {"classes": order})
    return Question(table, cause, remedy, assumed={"classes": order} if order else {})


def numbered_alike(table: Table, labels: pd.Categorical, predicted: pd.Categorical) -> None:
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
    if not (better.is_good or options.classes) or better.share < fit.share + 0.3:
        return roles
    said, stood_for = next((name, other) for name, other in meant.items() if name != other)
    cause = (
        f"the predictions match the labels in {fit}, but would in {better} with the classes in another order, "
        f'in which "{said}" is "{stood_for}".'
    )
    fitting = _fitting_list(roles, classes, meant, options)
    is_confirmed = bool(options.choices("prediction") or options.choices("score"))
    is_in_doubt = bool(options.classes and fitting) or (from_scores and better.share >= 0.75)
    if is_confirmed or not is_in_doubt:
        return roles.saying(f"{cause} Check the order of the classes in the code that wrote the file")
    role = "score" if from_scores else "prediction"
    column = roles.taken.get(role) or next(
        name for name in reversed(roles.table.columns) if name in roles.spent
    )
    confirm = UseOption("If the model really is that wrong, confirm it", {role: column})
    if fitting is None:
        raise roles.table.error(
            f"{cause} Check the order of the classes in the code that wrote the file.", confirm
        )
    raise roles.table.error(cause, UseOption("Give that order", {"classes": _suggestible(fitting)}), confirm)


def _fitting_list(
    roles: Roles, classes: list[str], meant: dict[str, str], options: ImportOptions
) -> list[str] | None:
    """The `classes` option that turns each predicted class into the one that is `meant`, if any does."""
    columns = Candidates(roles)
    listed = options.classes or classes
    if all(map(is_number, listed)):
        return [
            meant.get(name, name)
            for name in options.classes or sorted(listed, key=lambda n: int(class_key(n)))
        ]
    if not options.classes:
        return None
    if not columns[roles.taken["label"]].is_numeric:
        return [meant.get(name, name) for name in listed]
    # The list names the labels. Where it names the predictions too, no order of it changes an error.
    if "prediction" in roles.taken and not columns[roles.taken["prediction"]].is_numeric:
        predicted_as = {label: name for name, label in meant.items()}
        return [predicted_as.get(name, name) for name in listed]
    return None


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
