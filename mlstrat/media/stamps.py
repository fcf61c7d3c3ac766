"""Telling that a file was replaced, although its path is the same."""

import os
from pathlib import Path

ABSENT = 0
"""The stamp of a file that is not there."""


def file_stamp(path: str | Path | None) -> int:
    """A number that changes whenever the file does, from one `stat` and without reading it.

    It also changes when the file is only copied or touched. The time of the last change of status is part of it,
    since `cp -p` and `rsync` carry the time of modification over.
    """
    try:
        status = os.stat(path or "")
    except (OSError, ValueError):
        return ABSENT
    # Unlike that of text, the hash of integers is the same in every process.
    return abs(hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))) or 1
