"""Orders and groups for the grid. A suggestion only arranges examples: a person still does the tagging.

None leaves an example out. Those that it cannot place come last, and its remark says why.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mlstrat import formatting
from mlstrat.analysis import similar
from mlstrat.analysis.assisted import ridge
from mlstrat.analysis.like_notes import NoteGroup, like_notes
from mlstrat.api.base import rows_of
from mlstrat.api.browse import guessing
from mlstrat.api.browse.duplicates import MOST_OVERLAID, find_duplicates
from mlstrat.api.browse.embeddable import medium_of
from mlstrat.api.browse.features import content, directions, facts, most_described
from mlstrat.api.browse.vectors import Pieces, current, embedding_pieces, outdated, set_aside, stored
from mlstrat.api.view import View
from mlstrat.arrays import Floats, Ints
from mlstrat.caching import cached
from mlstrat.errors import MlstratError
from mlstrat.messages import DoFirst, Message
from mlstrat.store.dataset import Dataset
from mlstrat.store.ledger import NO, UNCHECKED, YES

_FEWEST_YESES = 3
_MOST_LEARNED = 600
_MOST_NOTES = 3000
_MOST_CHECKED = 10_000
"""The front of an order whose files are checked for changes. Behind it, a changed picture is far back already."""


@dataclass(frozen=True)
class Heading:
    """Stands above a group of rows."""

    start: int
    size: int
    name: str


class Suggested(NamedTuple):
    rows: Ints
    remark: str = ""
    """What a person should know about the order, if anything."""
    headings: Sequence[Heading] = ()


class Groups(NamedTuple):
    members: list[Ints]
    remark: str = ""


def by_likeness(view: View, rows: Ints, example: str) -> Suggested:
    """The example, whether or not it is one of the rows, and then the others, most alike first."""
    anchor, pieces = rows_of(view.state, [example]), embedding_pieces(view.state)
    rows = rows[rows != anchor[0]]
    if current(view.state.dataset, pieces, anchor).all():
        everything = directions(view.state.dataset, pieces)
        others = _by_score(view, pieces, rows, (everything @ everything[anchor[0]])[rows])
    else:
        others = _by_features(view, anchor, rows, lambda vectors: vectors[1:] @ vectors[0])
        others = others._replace(remark=Message(_roughly(view, "the chosen example has"), others.remark))
    return Suggested(np.concatenate([anchor, others.rows]), others.remark)


def by_likelihood(view: View, rows: Ints, category: str) -> Suggested:
    """Those not yet checked for a category, likeliest first: by its guesses, and among equals by its tags so far."""
    chosen = view.state.catalog.category(category)
    answers, guessed = view.answers(chosen.id).value, guessing.guesses(view, chosen)
    rows = rows[answers[rows] == UNCHECKED]
    if guessed is None:
        return _by_tags(view, rows, category, answers)
    if (answers == YES).sum() >= _FEWEST_YESES:
        rows = _by_tags(view, rows, category, answers).rows
    yeses = formatting.count(int((guessed[rows] >= 0.5).sum()), "example is", "examples are")
    return Suggested(
        rows[np.argsort(-np.nan_to_num(guessed[rows], nan=0.49), kind="stable")],
        f'{yeses} guessed to be "{chosen.name}" and not checked yet. They come first.',
    )


def by_notes(view: View, rows: Ints) -> Suggested:
    """Examples that have notes, in groups of like notes."""
    notes = view.state.all_notes
    compared, rest = np.split(rows, [_MOST_NOTES])
    written = tuple(" ".join(note.text for note in notes[id]) for id in view.state.dataset.ids(compared))
    ordered, headings, start = [], [], 0
    for members, name in _like_notes(view.state.dataset, written):
        ordered.append(compared[members])
        headings.append(Heading(start, len(members), name))
        start += len(members)
    remark = f"Only the first {_MOST_NOTES:,} notes are grouped." if len(rest) else ""
    return Suggested(np.concatenate([*ordered, rest]), remark, headings)


@cached(most=2)
def _like_notes(dataset: Dataset, notes: tuple[str, ...]) -> list[NoteGroup]:
    return like_notes(notes)


def _by_tags(view: View, rows: Ints, category: str, answers: Ints) -> Suggested:
    dataset, pieces = view.state.dataset, embedding_pieces(view.state)
    yes, no = (dataset.shuffled(answers == value)[: _MOST_LEARNED // 2] for value in (YES, NO))
    if len(yes) < _FEWEST_YESES:
        raise MlstratError(
            f'Tag {formatting.count(_FEWEST_YESES - len(yes), "more example")} as "{category}" to get suggestions.'
        )
    # Where nobody said no, as after tagging in the grid, unchecked examples stand in: most of them are noes.
    stand_ins = dataset.shuffled(view.covered & (answers == UNCHECKED))[: max(0, 3 * len(yes) - len(no))]
    taught = np.concatenate([yes, no, stand_ins])

    def scores(vectors: Floats) -> Floats:
        return ridge(vectors, len(taught), np.isin(taught, yes).astype(float))[0][len(taught) :]

    embedded = current(dataset, pieces, taught)
    if embedded[: len(yes)].sum() >= _FEWEST_YESES:
        taught = taught[embedded]
        return _by_score(
            view, pieces, rows, scores(directions(dataset, pieces)[np.concatenate([taught, rows])])
        )
    ordered = _by_features(view, taught, rows, scores)
    return ordered._replace(remark=Message(_roughly(view, "the tagged examples have"), ordered.remark))


def in_groups(view: View) -> Groups:
    """The errors without a tag, in groups, largest first and each with its most typical first."""
    dataset, pieces = view.state.dataset, embedding_pieces(view.state)
    tagged = [view.answers(category.id).value == YES for category in view.state.catalog.categories]
    rows = dataset.shuffled(~np.logical_or.reduce([~view.wrong, *tagged]))
    if not len(rows):
        return Groups([])
    placed = current(dataset, pieces, rows)
    by_embedding = placed.any()
    if by_embedding:
        vectors = directions(dataset, pieces)[rows[placed]]
    else:
        placed = np.arange(len(rows)) < most_described(view)
        vectors = _features(view, rows[placed])
    found, members = similar.groups(vectors), []
    for group in np.unique(found):
        theirs = vectors[found == group]
        members.append(rows[placed][found == group][np.argsort(-theirs @ theirs.mean(axis=0))])
    remark = "" if by_embedding else _roughly(view, "these errors have")
    if not placed.all():
        members.append(rows[~placed])
        rest = f"Group {len(members)} only holds what is left: {formatting.count(len(members[-1]), 'error')}."
        remark = Message(remark, rest, _lacking(view, "Each has") if by_embedding else _past_the_limit(view))
    return Groups(members, remark)


def in_pairs(view: View) -> Suggested:
    """Pairs, flattened: an example of this split, then its near-duplicate in another."""
    dataset = view.state.dataset
    if dataset.in_split(view.split).all():
        return Suggested(np.zeros(0, int), "There is no other split to compare with.")
    found = find_duplicates(dataset, embedding_pieces(view.state), view.split)
    remarks = [_untrusted(view)]
    if found.shortlisted:
        remarks.append(
            f"There are more than {MOST_OVERLAID:,} pictures, so only the {found.overlaid:,} with the closest "
            "embeddings were also compared pixel by pixel."
        )
    if found.left_out:
        remarks.append(
            f"{formatting.count(found.left_out, 'example')} could not be compared, "
            "having neither a readable picture nor an up-to-date embedding."
        )
    return Suggested(found.pairs.ravel(), Message(*remarks))


def _by_score(view: View, pieces: Pieces, rows: Ints, scores: Floats) -> Suggested:
    """Highest first, by scores from embeddings, and then the rows whose embedding is missing or outdated."""
    dataset = view.state.dataset
    ordered = rows[np.argsort(-scores)]
    placed = stored(dataset, pieces)[ordered]
    front = np.flatnonzero(placed)[:_MOST_CHECKED]
    placed[front] = ~outdated(dataset, pieces, ordered[front])
    if placed.all():
        return Suggested(ordered)
    unplaced = np.zeros(dataset.size, bool)
    unplaced[ordered[~placed]] = True
    count = int(unplaced.sum())
    remark = _lacking(
        view, f"{formatting.count(count, 'example comes', 'examples come')} last, unsorted. Each has"
    )
    return Suggested(np.concatenate([ordered[placed], rows[unplaced[rows]]]), remark)


def _by_features(view: View, anchors: Ints, rows: Ints, score: Callable[[Floats], Floats]) -> Suggested:
    """Highest first, as far as the limit. `score` gets the features of the anchors and then of the rows."""
    compared, rest = np.split(rows, [most_described(view)])
    scores = score(_features(view, np.concatenate([anchors, compared])))
    remark = ""
    if len(rest):
        unsorted = f"{formatting.count(len(rest), 'example comes', 'examples come')} last, unsorted."
        remark = Message(unsorted, _past_the_limit(view))
    return Suggested(np.concatenate([compared[np.argsort(-scores, kind="stable")], rest]), remark)


def _features(view: View, rows: Ints) -> Floats:
    return similar.directions(np.hstack([content(view, rows), facts(view, rows) / 2]))


# Remarks


def _remedy(view: View) -> DoFirst:
    if medium_of(view.state.dataset):
        return DoFirst("Compute the embeddings", "embed")
    return DoFirst("Import the run with embeddings", "import")


def _past_the_limit(view: View) -> str:
    return Message(
        f"Without embeddings, at most {most_described(view):,} examples are compared.", _remedy(view)
    )


def _lacking(view: View, sentence: str) -> str:
    """`sentence` ends in "has" or "have"."""
    why = ", or none since the picture changed on disk" if view.has_pictures else ""
    return Message(f"{sentence} no embedding{why}.", _remedy(view))


def _roughly(view: View, sentence: str) -> str:
    """Why an order does not come from the project's embeddings, if it has some."""
    if embedding_pieces(view.state):
        return _lacking(view, f"This is only a rough likeness, since {sentence}")
    return _untrusted(view)


def _untrusted(view: View) -> str:
    if (model := set_aside(view.state)) is None:
        return ""
    cause = f"The stored embeddings from {model} are not used: an earlier mlstrat may have made them with random weights."
    return Message(cause, _remedy(view))
