"""Which words each of many texts has. It needs no model, and splits a hundred megabytes in a second or two."""

import re
import zlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlstrat.arrays import Floats, Ints
from mlstrat.letters import UNSPACED, letter
from mlstrat.progress import track

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CHARACTERS_AT_ONCE = 20_000_000
_BUCKETS = 1024


class Words(NamedTuple):
    has: "csr_array"
    """A row for each text and a column for each word, with 1 where the text has the word."""
    vocabulary: list[str]
    lengths: Ints
    """How many words each text has, as spaces part them."""


def words_in(texts: pd.Series) -> Words:
    """
    >>> found = words_in(pd.Series(["Don't stop, don't!", "", "stop"], dtype="str"))
    >>> found.vocabulary, found.has.toarray().tolist(), found.lengths.tolist()
    (["don't", 'stop'], [[1, 1], [0, 0], [0, 1]], [3, 0, 1])
    """
    from scipy.sparse import vstack

    parts = np.array_split(np.arange(len(texts)), 1 + int(texts.str.len().sum()) // _CHARACTERS_AT_ONCE)
    vocabulary: dict[str, int] = {}
    found = [_some_words(texts.iloc[part], vocabulary) for part in track(parts, "Reading the words")]
    for has, _ in found:
        has.resize((has.shape[0], len(vocabulary)))
    return Words(
        vstack([has for has, _ in found], "csr"), list(vocabulary), np.concatenate([n for _, n in found])
    )


def _some_words(texts: pd.Series, vocabulary: dict[str, int]) -> tuple["csr_array", Ints]:
    """Arrow cuts the texts at their spaces. Only the distinct pieces, which are few, then go through Python."""
    from scipy.sparse import csr_array

    # In scripts that are written without spaces, each pair of characters stands in for a word.
    pattern = re.compile(rf"(?=([{UNSPACED}]{{2}}))|({letter()}+(?:'{letter()}+)?|[?$%€£])")
    pieces = pc.utf8_split_whitespace(pa.chunked_array(pa.table([texts], ["text"])["text"]).combine_chunks())
    numbered = pieces.flatten().dictionary_encode()
    words = [
        {
            vocabulary.setdefault(pair or word, len(vocabulary)): None
            for pair, word in pattern.findall(piece.lower().replace("’", "'"))
        }
        for piece in numbered.dictionary.to_pylist()
    ]

    def ones(columns: Ints, counts: Ints, width: int) -> csr_array:
        return csr_array(
            (np.ones(len(columns), bool), columns, np.append(0, counts.cumsum())), (len(counts), width)
        )

    counts = pc.list_value_length(pieces).to_numpy()
    in_text = ones(numbered.indices.to_numpy(), counts, len(words))
    in_piece = ones(
        np.array([n for each in words for n in each], int),
        np.array(list(map(len, words)), int),
        len(vocabulary),
    )
    return (in_text @ in_piece).astype(np.int8), np.where(texts == "", 0, counts)


def word_features(fields: Sequence[Words]) -> Floats:
    """A row of length 1 for each example, in which rare words weigh most. All words share a fixed number of columns."""
    first, *others = (_hashed(words, number) for number, words in enumerate(fields))
    features = sum(others, first).toarray()
    return features / np.maximum(np.linalg.norm(features, axis=1, keepdims=True), 1e-9)


def _hashed(words: Words, seed: int) -> "csr_array":
    from scipy.sparse import csr_array

    texts_with = words.has.sum(axis=0, dtype=np.int64)
    # A word that only one text has makes it like no other.
    weights = np.where(texts_with > 1, np.log((1 + words.has.shape[0]) / (1 + texts_with)), 0)
    hashes = np.array([zlib.crc32(word.encode(), seed) for word in words.vocabulary], np.int64)
    signed = (weights * np.where(hashes & _BUCKETS, 1, -1)).astype(np.float32)
    return words.has @ csr_array(
        (signed, (np.arange(len(hashes)), hashes % _BUCKETS)), (len(hashes), _BUCKETS)
    )
