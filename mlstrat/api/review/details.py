"""A card's other columns. For a row of tabular data they are the example itself, so the unusual ones come first."""

from collections.abc import Callable
from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.api.view import View
from mlstrat.arrays import Floats, Ints
from mlstrat.caching import cached
from mlstrat.store.dataset import Column, Dataset

_BESIDE_AN_INPUT = 12
MOST_FEATURES = 1000
_UNUSUAL = 0.05
_DIGITS = 6
_SAMPLE = 20_000


class Details(NamedTuple):
    cells: dict[str, str]
    unusual: dict[str, str]
    """For the columns whose value few examples have: how few, as in "highest 2%"."""


class _Rarity(NamedTuple):
    """For some values of a column."""

    shares: Floats
    """The part of the examples whose value is at least as far out, or at least as rare."""
    words: list[str]


@cached(most=MOST_FEATURES)
def _rarity(dataset: Dataset, column: Column) -> Callable[[pd.Series], _Rarity]:
    cells = dataset.metadata(column)
    if not pd.api.types.is_numeric_dtype(cells):
        counts = np.bincount(cells.cat.codes + 1, minlength=len(cells.cat.categories) + 1)[1:]
        rising = np.sort(counts)
        # Summed over all values as rare, so that a column of names, which are all rare, has no unusual one.
        shares = np.append(
            rising.cumsum()[np.searchsorted(rising, counts, "right") - 1] / max(1, counts.sum()), 1
        )
        return lambda some: _Rarity(shares[some.cat.codes], ["rarest"] * len(some))
    known = cells.dropna().to_numpy(float)
    ordered = np.sort(known[:: max(1, len(known) // _SAMPLE)])

    def of_numbers(some: pd.Series) -> _Rarity:
        at_most = np.searchsorted(ordered, some.to_numpy(float), "right")
        at_least = len(ordered) - np.searchsorted(ordered, some.to_numpy(float), "left")
        shares = np.minimum(at_most, at_least) / max(1, len(ordered))
        return _Rarity(shares, np.where(at_most < at_least, "lowest", "highest").tolist())

    return of_numbers


def details(view: View, rows: Ints, *, are_features: bool) -> list[Details]:
    dataset = view.state.dataset
    columns = list(view.columns.items())[: MOST_FEATURES if are_features else _BESIDE_AN_INPUT]
    found = [Details({}, {}) for _ in rows]
    unusual: list[list[tuple[float, str, str]]] = [[] for _ in rows]
    for title, column in columns:
        cells = dataset.metadata(column).iloc[rows]
        is_known = cells.notna().to_numpy()
        for position, cell in zip(np.flatnonzero(is_known).tolist(), cells[is_known].tolist(), strict=True):
            found[position].cells[title] = (
                formatting.number(cell, _DIGITS) if isinstance(cell, float) else str(cell)
            )
        if are_features:
            shares, words = _rarity(dataset, column)(cells)
            for position in np.flatnonzero(is_known & (shares <= _UNUSUAL)).tolist():
                said = f"{words[position]} {max(1, ceil(100 * shares[position]))}%"
                unusual[position].append((shares[position], title, said))
    for each, theirs in zip(found, unusual, strict=True):
        each.unusual.update((title, said) for _, title, said in sorted(theirs))
    return [
        Details({title: each.cells[title] for title in each.unusual} | each.cells, each.unusual)
        for each in found
    ]
