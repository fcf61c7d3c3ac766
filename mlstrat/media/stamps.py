"""Telling that a file was replaced, although its path is the same."""

import hashlib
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


def file_digest(path: str | Path | None) -> int:
    """A number that depends on the file's content alone, or ABSENT."""
    try:
        with open(path or "", "rb") as file:
            return int.from_bytes(hashlib.file_digest(file, "sha256").digest()[:7]) or 1
    except (OSError, ValueError):
        return ABSENT


def last_change(path: str | Path | None) -> int:
    """When the file was last written, or moved to this path, in nanoseconds; or ABSENT."""
    try:
        status = os.stat(path or "")
    except (OSError, ValueError):
        return ABSENT
    return status.st_ctime_ns if os.name == "posix" else max(status.st_mtime_ns, status.st_ctime_ns)
