"""The model's answers, brought into the labels' vocabulary."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from mlstrat import words
from mlstrat.errors import ChoiceError
from mlstrat.inputs.classes import class_key, is_number, read_classes, renamed, spellings
from mlstrat.inputs.options import ImportOptions
from mlstrat.inputs.roles import Roles
from mlstrat.inputs.scores import Scores, class_scores, lone_score
from mlstrat.inputs.table import Table, tidy


def read_guesses(
    roles: Roles, options: ImportOptions, labels: pd.Categorical, said: list[str]
) -> tuple[pd.Categorical, pd.Categorical, Scores]:
    """Labels, predictions and scores, with one spelling for each class among the three."""
    table = roles.table
    column = roles.prediction(set(map(class_key, labels.categories)))
    guesses = read_classes(table, column, "prediction") if column else None
    guessed = [] if guesses is None else list(guesses.categories)
    scores = class_scores(roles, [*labels.categories, *guessed, *(options.classes or [])])
    scored = [tidy(name) for name in scores.classes] if scores else []
    names = _numbered(table, options.classes, [*labels.categories, *guessed, *scored])
    labels = renamed(labels, names)
    same = spellings(labels, [names.get(n, n) for n in guessed or scored], [names.get(n, n) for n in scored])
    final = {name: same.get(names.get(name, name), names.get(name, name)) for name in [*guessed, *scored]}
    labels = renamed(labels, same)
    guesses = None if guesses is None else renamed(guesses, final)
    if scores:
        scores = _aligned(roles, replace(scores, classes=[final[name] for name in scored]), guesses, said)
    if guesses is not None:
        _comparable(table, labels, guesses)
    if scores is None:
        classes = list(dict.fromkeys([*labels.categories, *([] if guesses is None else guesses.categories)]))
        positive = options.positive and names.get(class_key(str(options.positive)), options.positive)
        scores = lone_score(roles, classes, guesses, replace(options, positive=positive)) or Scores("")
        guesses = guesses if scores.predicted is None else scores.predicted
    elif options.threshold is not None:
        guesses = _cut(table, scores, options)
    elif guesses is None and scores.matrix is not None:
        table.require(
            ~np.isnan(scores.matrix[:, 0]), lambda _: "the scores are empty. Fill them in, or remove the row."
        )
        guesses = pd.Categorical.from_codes(scores.matrix.argmax(axis=1), list(scores.classes))
        said.append("no prediction column, so the class with the largest score is the prediction")
        _comparable(table, labels, guesses)
    if guesses is None:
        raise ChoiceError(
            f"{table.name}: no predictions among the columns {words.quoted(table.columns)}.\n"
            "Name their column with --prediction COLUMN, or a score with --score COLUMN.",
            "prediction",
            roles.free(),
        )
    return labels, guesses, scores


def _cut(table: Table, scores: Scores, options: ImportOptions) -> pd.Categorical:
    classes = list(scores.classes)
    if len(classes) != 2 or scores.matrix is None:
        raise table.error(f"--threshold needs two classes, but there are scores for {len(classes):,}.")
    keys = list(map(class_key, classes))
    if class_key(str(options.positive)) not in keys:
        message = f"{table.name}: --threshold applies to which class: {words.quoted(classes)}? Say with --positive CLASS."
        raise ChoiceError(message, "positive", classes)
    positive = keys.index(class_key(str(options.positive)))
    above = scores.matrix[:, positive] >= np.float32(options.threshold)
    return pd.Categorical.from_codes(np.where(above, positive, 1 - positive), classes)


def _numbered(table: Table, classes: Sequence[str] | None, found: list[str]) -> dict[str, str]:
    """The user's names for numeric classes."""
    if classes is None:
        return {}
    given = [tidy(name) for name in classes]
    if len(set(given)) < len(given) or "" in given:
        raise table.error("--classes has an empty or repeated name.")
    numbers = {name: int(class_key(name)) for name in found if is_number(name) and name not in given}
    if beyond := [name for name, number in numbers.items() if not 0 <= number < len(given)]:
        raise table.error(
            f"--classes names classes 0 to {len(given) - 1}, but the file has {words.quoted(beyond)}."
        )
    return {name: given[number] for name, number in numbers.items()}


def _aligned(roles: Roles, scores: Scores, guesses: pd.Categorical | None, said: list[str]) -> Scores | None:
    """Name numbered score columns after the predictions that they win, where predictions are names."""
    if len(set(scores.classes)) < len(scores.classes):
        raise roles.table.error("two columns of scores belong to one class. Remove one.")
    if guesses is None or scores.matrix is None or set(guesses.categories) <= set(scores.classes):
        return scores
    if not all(map(is_number, scores.classes)):
        return scores
    wins = pd.DataFrame({"column": scores.matrix.argmax(axis=1), "name": guesses}).drop_duplicates()
    if len(wins) == len(scores.classes) and wins["column"].is_unique and wins["name"].is_unique:
        return replace(scores, classes=wins.sort_values("column")["name"].tolist())
    said.append(
        "the scores go by number and the predictions by name: to keep all scores, give --classes NAME,NAME"
    )
    return Scores("confidence in the prediction: the largest score", confidence=scores.matrix.max(axis=1))


def _comparable(table: Table, labels: pd.Categorical, guesses: pd.Categorical) -> None:
    """Refuse labels and predictions in different vocabularies, which would look like 100% error."""
    ours, theirs = list(labels.categories), list(guesses.categories)
    numeric = all(map(is_number, ours)), all(map(is_number, theirs))
    if numeric[0] != numeric[1] and not set(ours) & set(theirs):
        kinds = ("numbers", "names") if numeric[0] else ("names", "numbers")
        example = ",".join(sorted(theirs if numeric[0] else ours)[:3])
        raise ChoiceError(
            f"{table.name}: the labels are {kinds[0]} ({words.quoted(ours, 3)}) but the predictions are {kinds[1]} "
            f"({words.quoted(theirs, 3)}).\nGive the names of classes 0, 1, 2... in order, as in: --classes {example}",
            "classes",
        )
    if all(numeric) and len(ours) > 1 and set(ours) != set(theirs) and len(table) >= 2.5 * len(ours):
        a, b = (np.array([int(class_key(name)) for name in c.categories])[c.codes] for c in (labels, guesses))
        # Numbered otherwise, as -1 and 1 against 0 and 1: the same ranks agree far better than the same numbers.
        by_rank = (np.unique(a, return_inverse=True)[1] == b - min(b.min(), 1) * (a.min() == 0)).mean()
        if by_rank > max(0.5, (a == b).mean() + 0.2):
            raise table.error(
                f"labels count from {a.min()} to {a.max()} and predictions from {b.min()} to {b.max()}, and they agree "
                "far better once numbered alike. Number both alike, or write the classes' names."
            )
    if not set(ours) & set(theirs) and min(len(ours), len(theirs)) > 1 and len(table) >= 4 * len(ours):
        raise table.error(
            f"no prediction ({words.quoted(theirs, 3)}) is among the labels ({words.quoted(ours, 3)}). "
            "Use the same class names in both, or name the right columns with --label and --prediction."
        )
