"""Ratios (the share of all examples that stop at each level) and spills (the share of those there that go on)."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mlstrat.arrays import Floats
from mlstrat.errors import MlstratError


def to_spills(ratios: ArrayLike) -> Floats:
    """
    >>> to_spills([0.25, 0.25, 0.25, 0.25]).round(4).tolist()
    [0.75, 0.6667, 0.5]
    """
    reaching = np.asarray(ratios, float)[..., ::-1].cumsum(axis=-1)[..., ::-1]
    return np.divide(
        reaching[..., 1:],
        reaching[..., :-1],
        out=np.zeros_like(reaching[..., 1:]),
        where=reaching[..., :-1] > 0,
    )


def to_ratios(spills: ArrayLike) -> Floats:
    going = np.asarray(spills, float)
    ones = np.ones((*going.shape[:-1], 1))
    return np.concatenate([ones, going.cumprod(axis=-1)], axis=-1) * np.concatenate(
        [1 - going, ones], axis=-1
    )


def heuristic(k: ArrayLike, depth: int) -> Floats:
    """Ratios proportional to (level + 1) ** k, for each k."""
    weights = np.arange(1.0, depth + 2) ** np.asarray(k, float)[..., None]
    return weights / weights.sum(axis=-1, keepdims=True)


def random_ratios(count: int, depth: int, seed: int = 0) -> Floats:
    return np.random.default_rng(seed).dirichlet(np.ones(depth + 1), count)


def convert(given: str, numbers: str, depth: int) -> pd.DataFrame:
    """Ratios and spills by level, from a typed "k", "ratios" or "spills"."""
    try:
        values = np.array(numbers.replace(",", " ").split(), float)
    except ValueError:
        values = np.array([np.nan])
    if given == "k" and len(values) == 1 and abs(values[0]) <= 100:
        ratios = heuristic(values[0], depth)
    elif given == "spills" and len(values) and ((values >= 0) & (values <= 1)).all():
        ratios = to_ratios(values)
    elif given == "ratios" and (values >= 0).all() and abs(values.sum() - 1) < 0.01:
        ratios = values / values.sum()
    else:
        raise MlstratError("k is one number; spills lie between 0 and 1; ratios add up to 1.")
    return pd.DataFrame({"level": range(len(ratios)), "ratio": ratios, "spill": [*to_spills(ratios), None]})
