"""Suggestions from features: look-alikes and groups."""

import numpy as np

from mlstrat.arrays import Floats, Ints

_MOST_GROUPS = 8
_MOST_FITTED = 3000


def directions(features: Floats) -> Floats:
    """Rows of length 1 about their mean, so that a dot product is a cosine. Changes `features` in place."""
    features -= features.mean(axis=0)
    features /= np.maximum(np.sqrt(np.einsum("ij,ij->i", features, features)), 1e-12)[:, None]
    return features


def groups(vectors: Floats) -> Ints:
    """A group for each row, numbered from the largest. The rows are in random order, so the first can set the groups."""
    from sklearn.cluster import KMeans

    fitted = vectors[:_MOST_FITTED]
    count = min(int(np.clip(np.sqrt(len(fitted) / 2), 1, _MOST_GROUPS)), len(np.unique(fitted[:200], axis=0)))
    found = KMeans(count, n_init=2, random_state=0).fit(fitted).predict(vectors)
    return np.argsort(np.argsort(-np.bincount(found), kind="stable"))[found]
