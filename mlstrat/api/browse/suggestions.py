"""Orders and groups for the grid. A suggestion only arranges examples: a person still does the tagging."""

import numpy as np

from mlstrat import formatting
from mlstrat.analysis import similar
from mlstrat.analysis.assisted import ridge
from mlstrat.api.base import rows_of
from mlstrat.api.browse.features import (
    MOST_MEASURED,
    Pieces,
    embedded,
    embedding_pieces,
    embeddings,
    facts,
    measures,
)
from mlstrat.api.view import View
from mlstrat.arrays import Floats, Ints
from mlstrat.caching import cached
from mlstrat.errors import MlstratError
from mlstrat.messages import DoFirst
from mlstrat.store.dataset import Dataset
from mlstrat.store.ledger import NO, UNCHECKED, YES

_FEWEST_YESES = 3
_MOST_LEARNED = 600
_MOST_GROUPED = 3000
_MOST_PAIRS = 5 * 10**9


def _directions(view: View) -> Floats:
    return _directions_of(view.state.dataset, embedding_pieces(view.state))


@cached(most=1)
def _directions_of(dataset: Dataset, pieces: Pieces) -> Floats:
    return similar.directions(embeddings(dataset, pieces, np.arange(dataset.size)))


def _scored(view: View, anchors: Ints, rows: Ints) -> tuple[Floats, Ints]:
    """Directions for the anchors and then the rows; without embeddings, for as many rows as can be measured."""
    if view.state.catalog.embeddings:
        return _directions(view)[np.concatenate([anchors, rows])], rows
    both = np.concatenate([anchors, rows[:MOST_MEASURED]])
    return similar.directions(np.hstack([measures(view.state.dataset, both), facts(view, both) / 2])), rows[
        :MOST_MEASURED
    ]


def like(view: View, rows: Ints, example: str) -> Ints:
    anchor = rows_of(view.state, [example])
    if view.state.catalog.embeddings:
        everything = _directions(view)
        closeness = (everything @ everything[anchor[0]])[rows]
    else:
        vectors, rows = _scored(view, anchor, rows)
        closeness = vectors[1:] @ vectors[0]
    return rows[np.argsort(-closeness)]


def probably(view: View, rows: Ints, category: str) -> Ints:
    """Those not yet checked for a category, likeliest first."""
    state = view.state
    answers = view.answers(state.catalog.category(category).id).value
    yes, no = (state.dataset.shuffled(answers == value)[: _MOST_LEARNED // 2] for value in (YES, NO))
    if len(yes) < _FEWEST_YESES:
        raise MlstratError(
            f'Tag {formatting.count(_FEWEST_YESES - len(yes), "more example")} as "{category}" to get suggestions.'
        )
    rows = rows[answers[rows] == UNCHECKED]
    # Where nobody said no, as after tagging in the grid, unchecked examples stand in: most of them are noes.
    stand_ins = state.dataset.shuffled(view.covered & (answers == UNCHECKED))[
        : max(0, 3 * len(yes) - len(no))
    ]
    taught = np.concatenate([yes, no, stand_ins])
    vectors, rows = _scored(view, taught, rows)
    predicted, _ = ridge(vectors, len(taught), (np.arange(len(taught)) < len(yes)).astype(float))
    return rows[np.argsort(-predicted[len(taught) :])]


def look_alikes(view: View) -> list[Ints]:
    """The errors without a tag, in groups, largest first and each with its most typical first."""
    tagged = [view.answers(category.id).value == YES for category in view.state.catalog.categories]
    rows = view.state.dataset.shuffled(~np.logical_or.reduce([~view.wrong, *tagged]))[:_MOST_GROUPED]
    if not len(rows):
        return []
    vectors, rows = _scored(view, rows[:0], rows)
    found = similar.groups(vectors)
    members = [found == group for group in range(found.max() + 1)]
    return [rows[member][np.argsort(-vectors[member] @ vectors[member].mean(axis=0))] for member in members]


def near_duplicates(view: View) -> Ints:
    """Pairs, flattened: an example of this split, then its near-duplicate in another."""
    if not (pieces := embedding_pieces(view.state)):
        raise MlstratError("Near-duplicates need embeddings.", DoFirst("Compute them", "embed"))
    return _pairs(view.state.dataset, pieces, view.split)


@cached(most=4)
def _pairs(dataset: Dataset, pieces: Pieces, split: str) -> Ints:
    inside, known = dataset.in_split(split), embedded(dataset, pieces)
    ours, theirs = np.flatnonzero(inside & known), np.flatnonzero(~inside & known)
    if len(ours) * len(theirs) > _MOST_PAIRS:
        raise MlstratError(
            f"{len(ours):,} against {len(theirs):,} examples is past the limit of {_MOST_PAIRS:,} pairs."
        )
    directions = _directions_of(dataset, pieces)
    mine, others = similar.near_duplicates(directions[ours], directions[theirs])
    return np.column_stack([ours[mine], theirs[others]]).ravel()
