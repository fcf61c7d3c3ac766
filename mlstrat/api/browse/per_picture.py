"""What is read from each example's picture, kept for as long as its file stays the same."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from mlstrat.arrays import Ints
from mlstrat.caching import cached
from mlstrat.errors import MlstratError
from mlstrat.media.stamps import ABSENT, file_stamp
from mlstrat.progress import track
from mlstrat.store.dataset import Dataset

T = TypeVar("T")

_BLOCK = 100


@cached(most=100_000)
def _remembered(dataset: Dataset, read: Callable[[str], T], file: str, stamp: int) -> T | None:
    try:
        return read(file)
    except (MlstratError, OSError):
        return None


def per_picture(dataset: Dataset, rows: Ints, read: Callable[[str], T], doing: str) -> list[T | None]:
    """`read` of each row's file, or None where it has no readable one. `read` is part of the key, so no lambda."""

    def block(files: list[str | None]) -> list[T | None]:
        return [
            None
            if file is None or (stamp := file_stamp(file)) == ABSENT
            else _remembered(dataset, read, file, stamp)
            for file in files
        ]

    files = dataset.picture_files(rows)
    if len(files) <= _BLOCK or not dataset.has_pictures:
        return block(files)
    pool = ThreadPoolExecutor(2)
    try:
        jobs = [pool.submit(block, files[start : start + _BLOCK]) for start in range(0, len(files), _BLOCK)]
        return [each for job in track(jobs, doing) for each in job.result()]
    finally:
        pool.shutdown(cancel_futures=True)  # a page that was left need not wait for the rest
