"""Prediction against truth, as cells that each lead to their examples."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mlstrat.api.view import View
from mlstrat.arrays import Bools, Floats, Ints
from mlstrat.errors import MlstratError

_CELLS = 30


class _Binned(NamedTuple):
    edges: Floats
    """The same on both axes."""
    cells: Ints
    """For each covered example."""


def _binned(view: View) -> _Binned:
    if (points := view.task.points(*view.values(view.covered))) is None or not view.covered.any():
        raise MlstratError("A plot of prediction against truth needs examples whose labels are numbers.")
    # A few far values would squeeze the rest into one cell, so the outer cells take all that lies beyond.
    low, high = np.quantile(np.concatenate(points), [0.002, 0.998], method="nearest")
    edges = np.linspace(low, high if high > low else low + max(1, abs(low)), _CELLS + 1)
    across, up = (np.searchsorted(edges[1:-1], each, "right") for each in points)
    return _Binned(edges, across * _CELLS + up)


def plot_cells(view: View) -> pd.DataFrame:
    edges, cells = _binned(view)
    present, counts = np.unique(cells, return_counts=True)
    across, up = np.divmod(present, _CELLS)
    errors = np.bincount(cells, view.wrong[view.covered])[present].astype(int)
    bounds = {
        "label_from": edges[across],
        "label_to": edges[across + 1],
        "prediction_from": edges[up],
        "prediction_to": edges[up + 1],
    }
    return pd.DataFrame({"cell": present, **bounds, "examples": counts, "errors": errors})


def in_cell(view: View, cell: int) -> Bools:
    found = view.covered.copy()
    found[view.covered] = _binned(view).cells == cell
    return found
