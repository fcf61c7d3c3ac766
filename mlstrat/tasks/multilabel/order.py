"""Checking that a vector's places go with the right labels, so that a slip does not pass for a very bad model."""

from collections.abc import Sequence

import numpy as np

from mlstrat.arrays import Floats
from mlstrat.inputs.predictions.roles import sample_rows
from mlstrat.tasks.multilabel.cells import Sets

_MOST_LABELS = 1000


def better_order(true: Sets, values: Floats, names: Sequence[str]) -> list[str] | None:
    """The names for the columns of `values` that the true labels show, if they fit far better than `names`."""
    rows, labels = sample_rows(len(values)), true.names()
    if not labels or max(len(labels), len(names)) > _MOST_LABELS:
        return None
    place_of = {label: place for place, label in enumerate(labels)}
    has = np.zeros((len(rows), len(labels)))
    for row, code in enumerate(true.codes[rows]):
        if members := true.members[code]:
            has[row, [place_of[name] for name in members.names]] = 1
    fits = _standardized(has).T @ _standardized(np.nan_to_num(values[rows])) / len(rows)
    order = list(names)
    for label, fit in zip(labels, fits, strict=True):
        own = fit[names.index(label)] if label in names else 0
        if fit.max() > max(0.3, 3.5 / len(rows) ** 0.5, 3 * own):
            order[fit.argmax()] = label
    is_whole = len(set(order)) == len(order) and set(labels) <= set(order)
    return order if is_whole and order != list(names) else None


def _standardized(columns: Floats) -> Floats:
    return (columns - columns.mean(axis=0)) / np.maximum(columns.std(axis=0), 1e-9)
