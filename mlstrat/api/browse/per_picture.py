"""What is read from each example's picture, kept for as long as its file stays the same."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from mlstrat.arrays import Ints
from mlstrat.caching import cached
from mlstrat.errors import MlstratError, UnavailableError
from mlstrat.media import blobs
from mlstrat.media.stamps import ABSENT
from mlstrat.progress import track
from mlstrat.store.dataset import Dataset

T = TypeVar("T")

_BLOCK = 100


@cached(most=100_000)
def _remembered(dataset: Dataset, read: Callable[[str], T], file: str, stamp: int) -> T | None:
    try:
        return read(file)
    except UnavailableError:
        raise
    except (MlstratError, OSError):
        return None


def per_picture(
    dataset: Dataset, rows: Ints, read: Callable[[str], T], doing: str, *, waits: bool = True
) -> list[T | None]:
    """`read` of each row's file, or None where it has no readable one. `read` is part of the key, so no lambda.

    Unless it `waits`, a file that would have to be fetched from a store gives None too.
    """

    def block(files: list[str | None]) -> list[T | None]:
        return [
            None
            if file is None or (stamp := blobs.stamp(file)) == ABSENT
            else _remembered(dataset, read, file, stamp)
            for file in blobs.fetched_ahead(files)
        ]

    if not dataset.has_pictures:
        return [None] * len(rows)
    files = dataset.picture_files(rows)
    if not waits:
        files = [file if blobs.is_at_hand(file) else None for file in files]
    if len(files) <= _BLOCK:
        return block(files)
    pool = ThreadPoolExecutor(2)
    try:
        jobs = [pool.submit(block, files[start : start + _BLOCK]) for start in range(0, len(files), _BLOCK)]
        return [each for job in track(jobs, doing) for each in job.result()]
    finally:
        pool.shutdown(cancel_futures=True)  # a page that was left need not wait for the rest
