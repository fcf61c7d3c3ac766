"""Groups of notes that say much the same, as a start for making categories."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mlstrat.arrays import Ints

_APART = 0.8
"""The mean cosine distance from which two groups stay apart."""
_NAME_WORDS = 6
_SAY_NOTHING = re.compile(
    r"\b(a|an|and|as|at|but|by|for|from|in|is|it|its|of|on|or|so|that|the|then|to|was|with)\b"
)


class NoteGroup(NamedTuple):
    members: Ints
    """Positions among the notes, the most typical first."""
    name: str
    """The start of the most typical one. "" for the notes that are like no other."""


def like_notes(notes: Sequence[str]) -> list[NoteGroup]:
    """Largest first, and then the notes that are left. Parts of words are compared, so typos and endings matter little.

    >>> groups = like_notes(["skips a step", "wrong unit", "Skipped step 2", "rude", "unit is wrong", "skips steps"])
    >>> [sorted(group.members.tolist()) for group in groups]
    [[0, 2, 5], [1, 4], [3]]
    """
    from sklearn.cluster import AgglomerativeClustering
    from sklearn.feature_extraction.text import TfidfVectorizer

    words = [
        " ".join(re.findall(r"[^\W\d]+", _SAY_NOTHING.sub(" ", note[:500].casefold()))) or note
        for note in notes
    ]
    if len(notes) < 2:
        return [NoteGroup(np.arange(len(notes)), "")] if notes else []
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), binary=True).fit_transform(words)
    likeness = (vectors @ vectors.T).toarray()
    clustering = AgglomerativeClustering(
        None, metric="precomputed", linkage="average", distance_threshold=_APART
    )
    found = clustering.fit_predict((1 - likeness).clip(0))
    sizes, groups = np.bincount(found), []
    for group in sorted(
        np.flatnonzero(sizes > 1), key=lambda group: (-sizes[group], np.argmax(found == group))
    ):
        members = np.flatnonzero(found == group)
        members = members[np.argsort(-likeness[np.ix_(members, members)].sum(axis=1).round(9), kind="stable")]
        groups.append(NoteGroup(members, _as_name(notes[members[0]])))
    alone = np.flatnonzero(sizes[found] == 1)
    return [*groups, NoteGroup(alone, "")] if len(alone) else groups


def _as_name(note: str) -> str:
    first_clause = re.split(r"[\n;:(]|[.,] ", note.strip())[0] or note
    return " ".join(first_clause.split()[:_NAME_WORDS]).rstrip(".")[:60]
