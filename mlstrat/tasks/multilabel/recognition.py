"""Telling sets of labels from one class each, and from lists of other things. In doubt, they are no sets of labels."""

from dataclasses import replace

import numpy as np

from mlstrat.errors import MlstratError
from mlstrat.inputs.generation_headers import Part, part_of
from mlstrat.inputs.headers import Claim, label_claim, prediction_claim, words_of
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.pairs import first_model, given_options
from mlstrat.inputs.predictions.roles import Roles, sample_rows
from mlstrat.inputs.tables.table import BLANK, Table
from mlstrat.tasks.classification.cells import are_paths
from mlstrat.tasks.classification.recognition import as_classes, has_classes_beside
from mlstrat.tasks.multilabel.cells import Sets, read_sets
from mlstrat.tasks.multilabel.columns import (
    OF_LABELS,
    Columns,
    holds_one_number,
    holds_sets,
    in_cells,
    in_families,
    named_labels,
    of,
)
from mlstrat.tasks.multilabel.matrices import is_matrix, read_matrix, ticks_in


def holds_label_sets(table: Table, options: ImportOptions) -> bool:
    if table.log or options.labels is not None or options.choices("correct"):
        return False
    roles = first_model(table, options)
    for column in named_labels(roles)[:3]:
        if found := _in_cells(roles, column):
            return not _has_another_label(table, options, column) and not has_classes_beside(
                table, options, set(found.all())
            )
    # To name one label's column is to ask for that label alone, as two classes.
    found = None if given_options(options, ("label", "prediction", "score")) else _in_families(roles)
    return found is not None and not has_classes_beside(table, options, set(found.all()))


def _has_another_label(table: Table, options: ImportOptions, column: str) -> bool:
    """Beside a classifier's label, a list holds its ranked guesses or mere metadata, whatever its header."""
    targets = as_classes(table, options)
    return targets is not None and targets.roles.taken["label"] != column


def _in_cells(roles: Roles, column: str) -> Columns | None:
    """If this column holds sets of labels."""
    if is_matrix(roles.sample(column), column):
        try:
            matrix = read_matrix(roles.sample(column), column)
        except MlstratError:  # such as a classifier's few best guesses among thousands of classes
            return None
        counts = np.nansum(matrix.values, axis=1)[~np.isnan(matrix.values).all(axis=1)]
        return in_cells(roles, column) if matrix.has_flags and (counts != 1).any() else None
    listing = _listed_predictions(roles)
    if holds_one_number(roles, column) or not holds_sets(roles, column, *listing):
        return None
    if are_paths(roles.sample(column).text(column).unique()):
        return None
    sample = replace(
        roles.table, frame=roles.table.frame[[column, *listing]].iloc[sample_rows(len(roles.table))]
    )
    true, *guessed = read_sets(sample, [column, *listing])
    if _has_repeats(true):
        return None
    found = in_cells(roles, column)
    is_scored = any(model.scores for model in found.models)
    is_open = any(len(set(one.sizes()) - {-1}) > 1 for one in guessed) and holds_sets(roles, *listing)
    # One true class beside several guesses is a ranking, if they have scores or are always as many.
    if true.sizes().max() <= 1 and not holds_sets(roles, column) and (is_scored or not is_open):
        return None
    if words_of(column) & OF_LABELS:
        return found
    return found if found.models and not _are_references(roles, true, guessed) else None


def _listed_predictions(roles: Roles) -> list[str]:
    """The first column that could list predicted labels, if any."""
    named = [name for name in roles.free()[:200] if prediction_claim(name) == Claim.PLAIN]
    named = [roles.taken["prediction"]] if "prediction" in roles.taken else named[:1]
    return [name for name in named if not is_matrix(roles.sample(name), name)]


def _has_repeats(sets: Sets) -> bool:
    """As the tags of a sentence's words have, and the words of a transcript."""
    lists = [one.names for one in sets.members if one]
    return sum(len(set(names)) < len(names) for names in lists) > len(lists) / 10


def _are_references(roles: Roles, true: Sets, guessed: list[Sets]) -> bool:
    """Those for generated outputs come in lists too. They answer a question, each is used once, or the output is one."""
    is_asked = any(part_of(name) in (Part.QUESTION, Part.PROMPT) for name in roles.table.columns[:200])
    are_single_use = len(true.names()) > max(true.sizes().clip(0).sum() / 2, 5)
    return is_asked or are_single_use or any((one.sizes() == 1).all() for one in guessed)


def _in_families(roles: Roles) -> Columns | None:
    if sum(label_claim(name) == Claim.PLAIN for name in roles.free()) == 1 and len(roles.free()) > 200:
        return None  # a classifier's label beside its many scores, which would take long to go through
    found = in_families(roles)
    if found is None or not found.models:
        return None
    ticks = np.column_stack([ticks_in(roles.sample(name), name) for name in of(found.labels)])
    counts = (ticks == 1).sum(axis=1)[(ticks != BLANK).any(axis=1)]
    if (counts == 1).all():
        return None
    scores = [roles.sampled_numbers(name) for name in of(found.models[0].scores)]
    is_softmax = bool(scores) and np.allclose(np.sum(scores, axis=0), 1, atol=0.02)
    return None if is_softmax and counts.max() <= 1 else found
