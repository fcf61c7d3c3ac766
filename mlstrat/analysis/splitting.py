"""Cutting examples into train, train-dev, dev and test: seeded, stratified, with groups kept whole."""

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.arrays import Bools, Ints
from mlstrat.errors import MlstratError
from mlstrat.messages import UseOption
from mlstrat.split_names import SPLITS

_FEWEST = 10


def held_out_size(examples: int) -> int:
    """Of dev, and of test: a fifth of small data, and a hundredth of a million.

    >>> [held_out_size(n) for n in (1000, 100_000, 1_000_000)]
    [200, 10000, 10000]
    """
    return min(round(examples / 5), max(10_000, min(examples // 100, 100_000)))


def _within_target(groups: Ints, target: Bools) -> Bools:
    """The groups that have no example from another source."""
    return np.bincount(groups, target) == np.bincount(groups)


def scarcity(target: Bools, groups: Ints | None, source: str, group: str) -> list[str]:
    """Why dev and test will be smaller than usual, if they will. Sizes too small to measure anything are refused.

    `source` and `group` are the words for the target and for a group.
    """
    usual = held_out_size(len(target))
    pool = int(target.sum() if groups is None else _within_target(groups, target)[groups].sum())
    size = pool // 4
    if size >= usual:
        return []
    cause = f"{target.sum():,} of the {len(target):,} rows have {source}"
    if mixed := target.sum() - pool:
        cause += f", and {mixed:,} of those share their {group} with rows from another source, so they stay out of dev and test"
    if size < min(_FEWEST, usual / 4):
        raise MlstratError(
            f"Dev and test would have {formatting.count(size, 'example')} each, too few to measure anything: {cause}. "
            f"Collect more from that source{', or choose another column to keep together' if mixed else ''}.",
            UseOption("Or set the sizes yourself", {"dev": None, "test": None}),
        )
    return [
        f"Dev and test are smaller than the usual {usual:,}: {cause}. Each takes a quarter of the {pool:,} that it can use."
    ]


def interleaved(strata: Ints, sizes: Ints, rng: np.random.Generator) -> Ints:
    """A random order in which every stretch has the strata in about their proportions."""
    order = rng.permutation(len(strata))
    order = order[np.argsort(strata[order], kind="stable")]
    stratum, size = strata[order], sizes[order]
    totals = np.bincount(stratum, size)
    before = size.cumsum() - size - (totals.cumsum() - totals)[stratum]
    return order[np.argsort((before + size * rng.random(len(totals))[stratum]) / totals[stratum])]


def assign(
    classes: Ints,
    *,
    groups: Ints | None = None,
    target: Bools | None = None,
    dev: float | None = None,
    test: float | None = None,
    train_dev: float | None = None,
    seed: int = 0,
) -> pd.Categorical:
    """Each example's split. A size under 1 is a fraction of all examples.

    With `target`, dev and test come from those examples alone, and train-dev from what is left for training.
    """
    total, rng = len(classes), np.random.default_rng(seed)
    groups = np.arange(total) if groups is None else groups
    sizes = np.bincount(groups)
    pure = np.ones(len(sizes), bool) if target is None else _within_target(groups, target)
    pool = int(sizes[pure].sum())
    usual = held_out_size(total) if pool == total else min(held_out_size(total), pool // 4)
    wanted = {}
    for name, size in (("dev", dev), ("test", test), ("train-dev", train_dev)):
        default = (
            usual if name != "train-dev" else min(usual, (total - 2 * usual) // 10) * (target is not None)
        )
        wanted[name] = default if size is None else round(size * total if size < 1 else size)
    if min(wanted.values()) < 0 or not wanted["dev"] or wanted["dev"] + wanted["test"] > pool:
        whole = (
            ""
            if target is None
            else " from that source" + (", in groups of that source alone" if pool < target.sum() else "")
        )
        raise MlstratError(
            f"Dev and test cannot have {wanted['dev']:,} and {wanted['test']:,}: there are "
            f"{formatting.count(pool, 'example')}{whole}."
        )
    if sum(wanted.values()) >= total:
        raise MlstratError(
            f"Holding out {sum(wanted.values()):,} of {total:,} examples leaves none to train on."
        )
    # A group counts under the class of one of its examples, drawn at random.
    strata, shuffle = np.zeros(len(sizes), np.int32), rng.permutation(total)
    strata[groups[shuffle]] = classes[shuffle]
    strata = (strata * 2 + pure).astype(np.int16 if strata.max() < 16_000 else np.int32)
    codes = np.zeros(len(sizes), np.int8)
    for name, size in wanted.items():
        if not size:
            continue
        free = np.flatnonzero((codes == 0) & (pure | (name == "train-dev")) & (sizes <= 1.5 * size))
        order = free[interleaved(strata[free], sizes[free], rng)]
        reached = sizes[order].cumsum()
        taken = order[: np.abs(reached - size).argmin() + 1] if len(order) else order
        if not size / 2 <= sizes[taken].sum() <= size * 1.5:
            raise MlstratError(
                f"{name} cannot have about {size:,} examples with whole groups: there are "
                f"{formatting.count(len(sizes), 'group')}, "
                f"of {sizes.min():,} to {sizes.max():,} examples. Ask for other sizes."
            )
        codes[taken] = SPLITS.index(name)
    if codes.all():
        raise MlstratError(
            f"With {formatting.count(len(sizes), 'group')} kept whole, none is left to train on."
        )
    return pd.Categorical.from_codes(codes[groups], list(SPLITS))
