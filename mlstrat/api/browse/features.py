"""What examples look like, as numbers: embeddings where the project has them, else what is at hand."""

import numpy as np
import pandas as pd

from mlstrat.analysis import similar
from mlstrat.analysis.assisted import assisted_after, assisted_share
from mlstrat.analysis.features import MEASURED_SIDE, MEASURES, picture_measures, standardized
from mlstrat.analysis.intervals import Estimate
from mlstrat.analysis.sample import Marks
from mlstrat.analysis.words import word_features, words_in
from mlstrat.api.browse import guessing, texts
from mlstrat.api.browse.per_picture import per_picture
from mlstrat.api.browse.texts import Text
from mlstrat.api.browse.vectors import Pieces, embedding_pieces, embeddings, stored
from mlstrat.api.review.kinds import kinds_of, loss_of
from mlstrat.api.view import View
from mlstrat.arrays import Floats, Ints
from mlstrat.caching import cached
from mlstrat.media import blobs, pictures
from mlstrat.store.catalog import Category
from mlstrat.store.dataset import Dataset

_MOST_MEASURED = 3000
"""Pictures decoded for one request, where there are no embeddings."""
_MOST_READ = 10_000
_MOST_DESCRIBED = 100_000
"""Examples compared by their labels and columns alone."""
_MOST_ASSISTED = 20_000
_COMMONEST = 20
_FEWEST_LATER = 20
_GUESSED = 0.95
_WEIGHT_OF_WORDS = 8


@cached(most=1)
def directions(dataset: Dataset, pieces: Pieces) -> Floats:
    """Every example's embedding, at length 1 about their mean. Ask `vectors.current` which of them hold."""
    return similar.directions(embeddings(dataset, pieces, np.arange(dataset.size), stored(dataset, pieces)))


def _measure(file: str) -> Floats:
    return picture_measures(pictures.load(file, MEASURED_SIDE), blobs.size(file))


def _measures(dataset: Dataset, rows: Ints) -> Floats:
    measured = np.full((len(rows), MEASURES), np.nan, np.float32)
    for position, found in enumerate(per_picture(dataset, rows, _measure, "Measuring pictures")):
        if found is not None:
            measured[position] = found
    return standardized(measured)


def most_described(view: View) -> int:
    """For how many examples `content` can be had at once."""
    return _MOST_MEASURED if view.has_pictures else _MOST_READ if texts.texts_of(view) else _MOST_DESCRIBED


def content(view: View, rows: Ints) -> Floats:
    """What needs no model: simple measures of the pictures, and the words and lengths of the texts."""
    parts = [_measures(view.state.dataset, rows)] if view.has_pictures else []
    return np.hstack([*parts, _of_texts(view, rows, list(texts.texts_of(view).values()))])


def _of_texts(view: View, rows: Ints, fields: list[Text]) -> Floats:
    if not fields:
        return np.zeros((len(rows), 0), np.float32)
    found = [words_in(texts.cells(view.state.dataset, field).iloc[rows]) for field in fields]
    lengths = standardized(np.log1p(np.column_stack([each.lengths for each in found])))
    # Scaled so that the words count for more than all the other columns, as a picture's measures do.
    return np.hstack([_WEIGHT_OF_WORDS * word_features(found), lengths])


def facts(view: View, rows: Ints) -> Floats:
    """Labels, probabilities and metadata, as numbers."""
    dataset = view.state.dataset

    def indicators(codes: Ints) -> Floats:
        return codes[:, None] == pd.Series(codes).value_counts().index.to_numpy()[:_COMMONEST]

    columns = [view.predictions.confidence[rows]]
    if view.has_probabilities:
        columns.append(dataset.probabilities(view.run.id, rows)[np.arange(len(rows)), view.labels[rows]])
    if loss := loss_of(view):
        columns.append(np.log1p(loss.sizes[rows]))
    for kind in kinds_of(view)[:_COMMONEST]:
        columns.append(np.isin(rows, kind.rows).astype(float))
    if not dataset.labels_by_run:
        columns += [indicators(view.labels[rows]), indicators(view.predictions.outputs[rows])]
    for name, column in list(view.columns.items())[:_COMMONEST]:
        values = dataset.metadata(column)
        columns.append(
            values.to_numpy(float)[rows]
            if values.dtype.kind in "fiub"
            else indicators(view.levels(name).codes[rows])
        )
    return standardized(np.column_stack(columns).astype(np.float32))


def assisted_estimates(view: View, marked: dict[str, Marks]) -> dict[str, tuple[Estimate, float]]:
    if not any(marks.is_sample and marks.length < len(marks.yes) for marks in marked.values()):
        return {}
    dataset, pieces = view.state.dataset, embedding_pieces(view.state)
    rows = view.errors[
        : _MOST_ASSISTED if pieces and view.has_pictures else min(_MOST_ASSISTED, most_described(view))
    ]
    sets = [facts(view, rows), *([embeddings(dataset, pieces, rows)] if pieces else [])]
    if view.has_pictures and not pieces:
        sets.append(_measures(dataset, rows))
    if fields := list(texts.texts_of(view).values()):
        words = _of_texts(view, rows, fields)
        sets += [words, words[:, -len(fields) :]]  # the lengths alone, too
    found = {
        name: _assisted(view, view.state.catalog.category(name), marks, sets)
        for name, marks in marked.items()
    }
    return {name: estimate for name, estimate in found.items() if estimate}


def _assisted(
    view: View, category: Category, marks: Marks, sets: list[Floats]
) -> tuple[Estimate, float] | None:
    guessed = guessing.guesses(view, category)
    if guessed is None:
        return assisted_share(marks, sets)
    # Guesses speak only for the stretch of the order that has them, which must reach well past the sample.
    guessed = guessed[view.errors[: len(sets[0])]]
    reach = (
        int(
            np.flatnonzero((~np.isnan(guessed)).cumsum() >= _GUESSED * np.arange(1, len(guessed) + 1)).max(
                initial=-1
            )
        )
        + 1
    )
    if reach < min(len(guessed), 3 * marks.length):
        return assisted_share(marks, sets)
    with_guesses = [*(features[:reach] for features in sets), standardized(guessed[:reach, None])]
    seen = guessing.reviews_before_pattern(view, category)
    if not seen:
        return assisted_share(marks, with_guesses)
    # Chosen by the number of reviews, and not by the outcome, which would favour a lucky one.
    if marks.length - seen < max(seen, _FEWEST_LATER):
        return assisted_share(marks, sets)
    return assisted_after(seen, marks, with_guesses)
