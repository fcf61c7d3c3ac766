"""Groups of notes that say much the same, as a start for making categories."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mlstrat.arrays import Ints
from mlstrat.letters import UNSPACED, letter

_APART = 0.88
"""The mean cosine distance from which two groups stay apart."""
_NAME_WORDS = 6
_SAY_NOTHING = re.compile(
    r"\b(a|an|and|as|at|but|by|for|from|in|is|it|its|of|on|or|so|that|the|then|to|was|with)\b"
)


class NoteGroup(NamedTuple):
    members: Ints
    """Positions among the notes, the most typical first."""
    name: str
    """Words that most of them share. "" for the notes that are like no other."""


def like_notes(notes: Sequence[str]) -> list[NoteGroup]:
    """Largest first, and then the notes that are left. Parts of words are compared, so typos and endings matter little.

    >>> groups = like_notes(["skips a step", "wrong unit", "Skipped step 2", "rude", "unit is wrong", "skips steps"])
    >>> [sorted(group.members.tolist()) for group in groups]
    [[0, 2, 5], [1, 4], [3]]
    """
    from sklearn.cluster import AgglomerativeClustering
    from sklearn.feature_extraction.text import TfidfVectorizer

    words = [" ".join(_words(note)) or note for note in notes]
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
        groups.append(NoteGroup(members, _name([notes[member] for member in members.tolist()])))
    alone = np.flatnonzero(sizes[found] == 1)
    return [*groups, NoteGroup(alone, "")] if len(alone) else groups


def _words(note: str) -> list[str]:
    found = re.findall(rf"{letter()}+|[{UNSPACED}]+", _SAY_NOTHING.sub(" ", note[:500].casefold()))
    return [word for word in found if not word.isdecimal()]


def _name(notes: list[str]) -> str:
    """The stretch of the first note that has the words which most of the others have too.

    >>> _name(["hour taken as a minute, unit conversion", "wrong unit conversion", "no unit conversion"])
    'unit conversion'
    """

    def stems(text: str) -> set[str]:
        return {word[:5] for word in _words(text)}

    having = Counter(stem for note in notes for stem in stems(note))
    words = notes[0].split()
    shared = [
        at for at, word in enumerate(words) if any(having[stem] > len(notes) / 2 for stem in stems(word))
    ]
    chosen = words[shared[0] : shared[-1] + 1] if shared else words
    return " ".join(chosen[:_NAME_WORDS]).strip(".,;:")[:60] or notes[0][:60]
