"""Pictures or clips whose files are the same, byte for byte."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from mlstrat.arrays import Ints
from mlstrat.caching import cached
from mlstrat.errors import TooLargeError
from mlstrat.media import blobs
from mlstrat.progress import track
from mlstrat.store.dataset import Dataset


def quick_to_search(dataset: Dataset, around: int = 0) -> bool:
    """Whether a search takes about a second at most. A longer one waits to be asked for."""
    return not dataset.has_files or (around <= 1000 and dataset.size <= 200_000 and not dataset.stores)


def _middle(file: str) -> bytes | None:
    try:
        with blobs.open_blob(file) as opened:
            opened.seek(opened.seek(0, os.SEEK_END) // 2)
            return opened.read(64)
    except (OSError, TooLargeError):
        return None


def _sizes_of(files: Sequence[str | None]) -> Ints:
    ahead = blobs.fetched_ahead(files)
    return np.array([blobs.size(next(ahead)) for _ in track(files, "Measuring files")], int)


def file_sizes(dataset: Dataset) -> Ints:
    """Of every example's picture or clip as it is now, or 0."""
    return _sizes_of(dataset.picture_files(np.arange(dataset.size)))


@cached(most=1)
def _sizes(dataset: Dataset) -> Ints:
    """Kept, since every accepted correction asks."""
    return file_sizes(dataset)


def copies_of(dataset: Dataset, files: list[str], rows: Ints) -> list[str]:
    """Those of the files that are identical to the picture of one of these rows."""
    ours, theirs = _sizes_of(files), _sizes_of(dataset.picture_files(rows))
    known = set(map(blobs.sha256, dataset.picture_files(rows[np.isin(theirs, ours) & (theirs > 0)]))) - {None}
    return [
        files[i]
        for i in np.flatnonzero(np.isin(ours, theirs) & (ours > 0))
        if blobs.sha256(files[i]) in known
    ]


def identical_groups(
    dataset: Dataset, around: Ints | None = None, *, sizes: Ints | None = None
) -> list[Ints]:
    """Groups of rows with identical files that span several splits; with `around`, only those holding one of these.

    Sizes, then 64 bytes from the middle, rule out nearly all pairs before a file is read whole. A row whose size is
    given as 0 is left out.
    """
    splits = dataset.splits.codes
    if len(dataset.splits.categories) < 2 or not dataset.has_files:
        return []

    sizes = _sizes(dataset) if sizes is None else sizes
    wanted = None if around is None else set(around.tolist())

    def matters(group: list[int]) -> bool:
        return len({splits[row] for row in group}) > 1 and (wanted is None or not wanted.isdisjoint(group))

    rows = np.flatnonzero((sizes > 0) if around is None else np.isin(sizes, sizes[around]) & (sizes > 0))
    files = dict(zip(rows.tolist(), dataset.picture_files(rows), strict=True))

    def refine(groups: list[list[int]], feature: Callable[[int], object]) -> list[list[int]]:
        parts = defaultdict(list)
        for number, group in enumerate(track(groups, "Comparing files")):
            for row in group:
                if (found := feature(row)) is not None:
                    parts[number, found].append(row)
        return [part for part in parts.values() if len(part) > 1 and matters(part)]

    groups = refine([rows.tolist()], sizes.item)
    groups = refine(groups, lambda row: _middle(str(files[row])))
    return [np.array(group) for group in refine(groups, lambda row: blobs.sha256(files[row]))]
