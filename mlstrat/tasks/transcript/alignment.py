"""Which words or characters of a reference and a hypothesis belong together."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlstrat.arrays import Ints


def normalized(texts: pa.Array, *, strict: bool) -> pa.Array:
    """With single spaces; and unless `strict`, in lower case and without punctuation, as jiwer's transforms leave it.

    >>> normalized(pa.array([" Don't  stop, Zoë! "]), strict=False).to_pylist()
    ['dont stop zoë']
    """
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.utf8_normalize(texts, "NFC")
    if not strict:
        texts = pc.replace_substring_regex(pc.utf8_lower(texts), r"\pP+", "")
    return pc.utf8_trim_whitespace(pc.replace_substring_regex(texts, r"[\s\pZ]{2,}|[^\S ]|[^\PZ ]", " "))


def word_counts(texts: pa.Array) -> Ints:
    return np.asarray(
        pc.add(pc.count_substring(texts, " "), pc.not_equal(texts, "").cast(pa.int32())).fill_null(0)
    )


def distances(references: pa.Array, hypotheses: pa.Array, *, by_word: bool) -> Ints:
    """The fewest substitutions, deletions and insertions that turn each into the other."""
    from rapidfuzz.distance.Levenshtein import distance

    found = np.zeros(len(references), np.int64)
    rows = np.flatnonzero(np.asarray(pc.not_equal(references, hypotheses).fill_null(False)))
    pairs = zip(references.take(rows).to_pylist(), hypotheses.take(rows).to_pylist(), strict=True)
    found[rows] = [distance(a.split(), b.split()) if by_word else distance(a, b) for a, b in pairs]
    return found


def aligned(reference: Sequence[str], hypothesis: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Pairs in reading order, with "" for what one side lacks.

    >>> list(aligned("a b c".split(), "a x".split()))
    [('a', 'a'), ('b', 'x'), ('c', '')]
    """
    from rapidfuzz.distance.Levenshtein import opcodes

    for _, start, end, their_start, their_end in opcodes(reference, hypothesis).as_list():
        yield from zip_longest(reference[start:end], hypothesis[their_start:their_end], fillvalue="")
