"""Pictures whose files are the same, byte for byte."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable

import numpy as np

from mlstrat.arrays import Ints
from mlstrat.caching import cached
from mlstrat.progress import track
from mlstrat.store.dataset import Dataset


def quick_to_search(dataset: Dataset, around: int = 0) -> bool:
    """Whether a search takes about a second at most. A longer one waits to be asked for."""
    return not dataset.has_pictures or (around <= 1000 and dataset.size <= 200_000)


def _size(file: str | None) -> int:
    try:
        return os.stat(file).st_size if file else 0
    except (OSError, ValueError):
        return 0


def _middle(file: str) -> bytes:
    with open(file, "rb", buffering=0) as opened:
        opened.seek(os.fstat(opened.fileno()).st_size // 2)
        return opened.read(64)


def _digest(file: str) -> bytes:
    with open(file, "rb") as opened:
        return hashlib.file_digest(opened, "sha256").digest()


def file_sizes(dataset: Dataset) -> Ints:
    """Of every example's picture as it is on disk now, or 0."""
    everything = dataset.picture_files(np.arange(dataset.size))
    return np.array([_size(file) for file in track(everything, "Measuring pictures")])


@cached(most=1)
def _sizes(dataset: Dataset) -> Ints:
    """Kept, since every accepted correction asks."""
    return file_sizes(dataset)


def copies_of(dataset: Dataset, files: list[str], rows: Ints) -> list[str]:
    """Those of the files that are identical to the picture of one of these rows."""
    ours, theirs = np.array([_size(file) for file in files]), file_sizes(dataset)[rows]
    known = {_digest(str(file)) for file in dataset.picture_files(rows[np.isin(theirs, ours) & (theirs > 0)])}
    return [
        files[i] for i in np.flatnonzero(np.isin(ours, theirs) & (ours > 0)) if _digest(files[i]) in known
    ]


def identical_groups(
    dataset: Dataset, around: Ints | None = None, *, sizes: Ints | None = None
) -> list[Ints]:
    """Groups of rows with identical files that span several splits; with `around`, only those holding one of these.

    Sizes, then 64 bytes from the middle, rule out nearly all pairs before a file is read whole. A row whose size is
    given as 0 is left out.
    """
    splits = dataset.splits.codes
    if len(dataset.splits.categories) < 2 or not dataset.has_pictures:
        return []

    sizes = _sizes(dataset) if sizes is None else sizes
    wanted = None if around is None else set(around.tolist())

    def matters(group: list[int]) -> bool:
        return len({splits[row] for row in group}) > 1 and (wanted is None or not wanted.isdisjoint(group))

    rows = np.flatnonzero((sizes > 0) if around is None else np.isin(sizes, sizes[around]) & (sizes > 0))
    files = dict(zip(rows.tolist(), dataset.picture_files(rows), strict=True))

    def refine(groups: list[list[int]], feature: Callable[[int], object]) -> list[list[int]]:
        parts = defaultdict(list)
        for number, group in enumerate(track(groups, "Comparing pictures")):
            for row in group:
                try:
                    parts[number, feature(row)].append(row)
                except OSError:
                    continue
        return [part for part in parts.values() if len(part) > 1 and matters(part)]

    groups = refine([rows.tolist()], sizes.item)
    groups = refine(groups, lambda row: _middle(str(files[row])))
    return [np.array(group) for group in refine(groups, lambda row: _digest(str(files[row])))]
