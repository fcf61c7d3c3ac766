"""Telling sets of labels from one class each, and from lists of other things. In doubt, they are no sets of labels."""

import numpy as np

from mlstrat.inputs.generation_headers import Part, part_of
from mlstrat.inputs.headers import Claim, label_claim, prediction_claim, words_of
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.pairs import first_model, given_options
from mlstrat.inputs.predictions.roles import Roles, sample_rows
from mlstrat.inputs.tables.table import BLANK, Table, read_ticks
from mlstrat.tasks.classification.recognition import has_classes_beside
from mlstrat.tasks.multilabel.cells import read_sets
from mlstrat.tasks.multilabel.columns import (
    OF_LABELS,
    Columns,
    holds_sets,
    in_cells,
    in_families,
    named_labels,
    of,
)
from mlstrat.tasks.multilabel.matrices import is_matrix, read_matrix


def holds_label_sets(table: Table, options: ImportOptions) -> bool:
    if table.log or options.labels is not None or given_options(options, ("correct", "positive")):
        return False
    roles = first_model(table, options)
    named = named_labels(roles)
    found = next(filter(None, (_in_cells(roles, name) for name in named[:3])), None)
    # To name one label's column is to ask for that label alone, as two classes.
    if not found and not given_options(options, ("label", "prediction", "score")):
        found = _in_families(roles)
    return found is not None and not has_classes_beside(table, options, set(found.all()))


def _in_cells(roles: Roles, labels: str) -> Columns | None:
    sample = roles.sample(labels)
    guesses = [name for name in roles.free()[:200] if prediction_claim(name) == Claim.PLAIN][:1]
    guesses = [roles.taken["prediction"]] if "prediction" in roles.taken else guesses
    if is_matrix(sample, labels):
        matrix = read_matrix(sample, labels)
        is_one_hot = (matrix.values.sum(axis=1) == 1)[~np.isnan(matrix.values).all(axis=1)].all()
        return in_cells(roles, labels) if matrix.has_flags and not is_one_hot else None
    rows = sample_rows(len(roles.table))
    both = Table(roles.table.frame[[labels, *(name for name in guesses if name != labels)]].iloc[rows], "")
    plain = [name for name in both.columns[1:] if not is_matrix(both, name)]
    if not holds_sets(roles, labels, *plain):
        return None
    true, *guessed = read_sets(both, [labels, *plain])
    lists = [one.names for one in true.members if one]
    # The tags of a sentence's words, or the words of a transcript, can come twice in a row's list.
    if sum(len(set(names)) < len(names) for names in lists) > len(lists) / 10:
        return None
    found = in_cells(roles, labels)
    is_scored = any(model.scores for model in found.models)
    sizes = true.sizes()
    has_one_each = not (sizes > 1).any() and not ((sizes == 0).any() and holds_sets(roles, labels))
    is_open = any(len(set(one.sizes()) - {-1}) > 1 for one in guessed) and holds_sets(roles, *plain)
    # One true class beside several guesses is a ranking, if they have scores or are always as many.
    if has_one_each and (is_scored or not is_open):
        return None
    if words_of(labels) & OF_LABELS:
        return found
    # References for generated outputs come in lists too, but each is used once, and the output is one text.
    is_asked = any(part_of(name) in (Part.QUESTION, Part.PROMPT) for name in roles.table.columns[:200])
    do_recur = len(true.names()) <= max(sizes[sizes > 0].sum() / 2, 5)
    is_alike = is_scored or any((one.sizes() != 1).any() for one in guessed) or not guessed
    return found if found.models and do_recur and is_alike and not is_asked else None


def _in_families(roles: Roles) -> Columns | None:
    if sum(label_claim(name) == Claim.PLAIN for name in roles.free()) == 1 and len(roles.free()) > 200:
        return None  # a classifier's label beside its many scores, which would take long to go through
    found = in_families(roles)
    if found is None or not found.models:
        return None
    ticks = np.column_stack([read_ticks(roles.sample(name).text(name)) for name in of(found.labels)])
    counts = (ticks == 1).sum(axis=1)[(ticks != BLANK).any(axis=1)]
    if (counts == 1).all():
        return None
    scores = [roles.sampled_numbers(name) for name in of(found.models[0].scores)]
    is_softmax = bool(scores) and np.allclose(np.sum(scores, axis=0), 1, atol=0.02)
    return None if is_softmax and counts.max() <= 1 else found
