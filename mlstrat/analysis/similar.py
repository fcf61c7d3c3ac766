"""Suggestions from features: look-alikes, likely members of a category, groups, and near-duplicates."""

import numpy as np

from mlstrat.arrays import Floats, Ints
from mlstrat.progress import track

_NEAR = 0.97
_MOST_GROUPS = 8


def directions(features: Floats) -> Floats:
    """Rows of length 1 about their mean, so that a dot product is a cosine. Changes `features` in place."""
    features -= features.mean(axis=0)
    features /= np.maximum(np.sqrt(np.einsum("ij,ij->i", features, features)), 1e-12)[:, None]
    return features


def groups(vectors: Floats) -> Ints:
    """A group for each row, numbered from the largest."""
    from sklearn.cluster import KMeans

    count = min(
        int(np.clip(np.sqrt(len(vectors) / 2), 1, _MOST_GROUPS)), len(np.unique(vectors[:200], axis=0))
    )
    found = KMeans(count, n_init=2, random_state=0).fit_predict(vectors)
    return np.argsort(np.argsort(-np.bincount(found), kind="stable"))[found]


def near_duplicates(ours: Floats, theirs: Floats) -> tuple[Ints, Ints]:
    """Each row of `ours` that has a near-duplicate in `theirs`, and that one, closest pair first. No row is in two pairs."""
    nearest, closeness = np.zeros(len(ours), int), np.zeros(len(ours))
    block = max(1, 2**24 // max(1, len(theirs)))
    for start in track(range(0, len(ours) if len(theirs) else 0, block), "Comparing splits"):
        cosines = ours[start : start + block] @ theirs.T
        nearest[start : start + block], closeness[start : start + block] = (
            cosines.argmax(axis=1),
            cosines.max(axis=1),
        )
    close = np.argsort(-closeness)[: (closeness >= _NEAR).sum()]
    close = close[np.sort(np.unique(nearest[close], return_index=True)[1])]
    return close, nearest[close]
