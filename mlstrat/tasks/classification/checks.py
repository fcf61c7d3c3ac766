"""Refusing slips in a file that would otherwise pass for a very bad model."""

import numpy as np
import pandas as pd

from mlstrat.arrays import Ints
from mlstrat.formatting import quoted
from mlstrat.inputs.spellings import class_key, is_number
from mlstrat.inputs.tables.table import Table
from mlstrat.messages import UseOption
from mlstrat.tasks.classification.scores import Scores


def same_vocabulary(table: Table, labels: pd.Categorical, predicted: pd.Categorical) -> None:
    ours, theirs = list(labels.categories), list(predicted.categories)
    labels_are_numbers, predictions_are_numbers = all(map(is_number, ours)), all(map(is_number, theirs))
    nothing_shared = not set(ours) & set(theirs)
    if labels_are_numbers != predictions_are_numbers and nothing_shared:
        kinds = ("numbers", "names") if labels_are_numbers else ("names", "numbers")
        example = sorted(theirs if labels_are_numbers else ours)[:3]
        raise table.error(
            f"the labels are {kinds[0]} ({quoted(ours, 3)}) but the predictions are {kinds[1]} ({quoted(theirs, 3)}).",
            UseOption("Name the classes, in the order of their numbers,", {"classes": example}),
        )
    both_are_numbers = labels_are_numbers and predictions_are_numbers
    if both_are_numbers and len(ours) > 1 and set(ours) != set(theirs) and len(table) >= 2.5 * len(ours):
        _numbered_alike(table, _numbers(labels), _numbers(predicted))
    if nothing_shared and min(len(ours), len(theirs)) > 1 and len(table) >= 4 * len(ours):
        raise table.error(
            f"no prediction ({quoted(theirs, 3)}) is among the labels ({quoted(ours, 3)}).",
            UseOption(
                "Use the same class names in both, or name the right columns",
                {"label": None, "prediction": None},
            ),
        )


def _numbers(classes: pd.Categorical) -> Ints:
    return np.array([int(class_key(name)) for name in classes.categories])[classes.codes]


def _numbered_alike(table: Table, labels: Ints, predicted: Ints) -> None:
    """With -1 and 1 against 0 and 1, the classes' ranks agree far better than their numbers."""
    label_ranks = np.unique(labels, return_inverse=True)[1]
    first_prediction = min(predicted.min(), 1) if labels.min() == 0 else 0
    if (label_ranks == predicted - first_prediction).mean() > max(0.5, (labels == predicted).mean() + 0.2):
        raise table.error(
            f"labels count from {labels.min()} to {labels.max()} and predictions from {predicted.min()} to "
            f"{predicted.max()}, and they agree far better once numbered alike. "
            "Number both alike, or write the classes' names."
        )


def labels_are_known(
    table: Table, labels: pd.Categorical, predicted: pd.Categorical, splits: pd.Categorical
) -> None:
    """Public test sets often hide their labels behind a placeholder."""
    for placeholder in ({"-1", "?"} & set(labels.categories)) - set(predicted.categories):
        if unlabelled := [
            split for split in splits.categories if (labels[splits == split] == placeholder).all()
        ]:
            others = [split for split in splits.categories if split not in unlabelled]
            raise table.error(
                f'every label in {quoted(unlabelled)} is "{placeholder}", as if unknown.',
                UseOption("Import each of the others", {"split": None}, others),
            )


def scores_favour_predictions(table: Table, predicted: pd.Categorical, scores: Scores) -> None:
    if scores.matrix is None or len(table) < 20:
        return
    if (scores.columns_of(predicted) == scores.matrix.argmax(axis=1)).mean() < 0.05:
        raise table.error(
            "the predictions hardly ever have the largest score. Are the score columns named in the right order?"
        )
