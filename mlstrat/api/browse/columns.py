"""What examples can be sliced and filtered by: the file's other columns, and those worked out from pictures and texts."""

import numpy as np
import pandas as pd

from mlstrat.analysis.slices import Counts, Slices, find_slices, levels
from mlstrat.api.browse import rotation, texts
from mlstrat.api.browse.texts import Text
from mlstrat.api.view import View, column_levels
from mlstrat.arrays import Bools, Ints
from mlstrat.caching import cached
from mlstrat.store.dataset import Column, Dataset

_MOST_WORDS = 2000


def _of_texts(view: View, title: str) -> dict[str, Text]:
    """A column of the user's keeps its name."""
    found = {title.format(name): text for name, text in texts.texts_of(view).items()}
    return {name: text for name, text in found.items() if name not in view.columns}


def _lengths(view: View) -> dict[str, Text]:
    return _of_texts(view, "length of {} (words)")


def _words(view: View) -> dict[str, Text]:
    return _of_texts(view, "a word of {}")


def _is_rotation(view: View, title: str) -> bool:
    return title == rotation.COLUMN and view.has_pictures and title not in view.columns


def titles(view: View) -> list[str]:
    turned = [rotation.COLUMN] if _is_rotation(view, rotation.COLUMN) else []
    return [*view.columns, *turned, *_lengths(view), *_words(view)]


def values(view: View, title: str) -> list[str]:
    """The groups that a column is cut into."""
    dataset = view.state.dataset
    if text := _words(view).get(title):
        return sorted(texts.words(dataset, text).vocabulary[word] for word in _common_words(dataset, text))
    return list(rotation.VALUES if _is_rotation(view, title) else _levels(view, title).categories)


def having(view: View, title: str, value: str, among: Bools) -> Bools:
    """The examples with that value in a column. Only those `among` need be right."""
    dataset = view.state.dataset
    if text := _words(view).get(title):
        found = texts.words(dataset, text)
        if value not in found.vocabulary:
            return np.zeros(dataset.size, bool)
        return found.has[:, [found.vocabulary.index(value)]].toarray().ravel() > 0
    groups = rotation.rotation_levels(dataset, among) if _is_rotation(view, title) else _levels(view, title)
    return np.asarray(groups == value)


def _levels(view: View, title: str) -> pd.Categorical:
    text = _lengths(view).get(title)
    return _length_levels(view.state.dataset, text) if text else view.levels(title)


@cached(most=8)
def _length_levels(dataset: Dataset, text: Text) -> pd.Categorical:
    lengths = pd.Series(texts.words(dataset, text).lengths, dtype=float)
    if text.run:
        lengths = lengths.where(dataset.predictions(text.run).outputs >= 0)
    return levels(lengths, whole=True)


@cached(most=8)
def _common_words(dataset: Dataset, text: Text) -> Ints:
    """Chosen with no look at the errors. A word that most texts have sets none apart."""
    has = texts.words(dataset, text).has
    counts = has.sum(axis=0, dtype=np.int64)
    fitting = np.flatnonzero((counts > 1) & (counts <= np.count_nonzero(np.diff(has.indptr)) / 2))
    return fitting[np.argsort(-counts[fitting], kind="stable")[:_MOST_WORDS]]


def slices(view: View) -> Slices:
    dataset = view.state.dataset
    turned = rotation.rotation_slice(dataset, view.covered).levels
    lengths, words = tuple(_lengths(view).items()), tuple(_words(view).items())
    return _slices(dataset, tuple(view.columns.items()), lengths, words, view.covered, view.wrong, turned)


@cached(most=8)
def _slices(
    dataset: Dataset,
    columns: tuple[tuple[str, Column], ...],
    lengths: tuple[tuple[str, Text], ...],
    words: tuple[tuple[str, Text], ...],
    covered: Bools,
    wrong: Bools,
    turned: pd.Categorical | None,
) -> Slices:
    groups = {} if turned is None else {rotation.COLUMN: turned}
    groups |= {title: column_levels(dataset, column) for title, column in columns}
    groups |= {title: _length_levels(dataset, text) for title, text in lengths}
    counts: dict[str, pd.Categorical | Counts] = {title: each[covered] for title, each in groups.items()}
    for title, text in words:
        found, common = texts.words(dataset, text), _common_words(dataset, text)
        sizes, misses = ((mask.astype(np.int32) @ found.has)[common] for mask in (covered, wrong))
        counts[title] = Counts([found.vocabulary[word] for word in common], sizes, misses)
    return find_slices(counts, wrong[covered])
