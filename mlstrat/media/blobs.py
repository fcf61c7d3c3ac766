"""The one way to the bytes of a picture or a clip, wherever they live.

A *reference* is a file's path, a path through a zip, or an address in a store. What came inside a table is in a zip
of the project's. A blob that is not there, or cannot be read, raises OSError. A store that cannot say raises
UnavailableError, which must never be taken for a missing file.
"""

import hashlib
import io
import os
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

from mlstrat.addresses import unsigned
from mlstrat.errors import MlstratError, TooLargeError
from mlstrat.media import archives, cache
from mlstrat.media.allowance import is_address
from mlstrat.media.stamps import ABSENT, file_stamp

Reference = str | Path
Named = TypeVar("Named", bound=str | None)

_UNREADABLE = (OSError, ValueError, TooLargeError)
_AT_ONCE = 16


def join(root: str | Path, name: str) -> str:
    """The reference of a name that may be relative to a folder.

    >>> join("/data", "a.jpg"), join("/data", "s3://photos/a.jpg")
    ('/data/a.jpg', 's3://photos/a.jpg')
    """
    return name if name.startswith("/") or os.path.isabs(name) or is_address(name) else f"{root}/{name}"


def open_blob(reference: Reference) -> BinaryIO:
    reference = str(reference)
    if is_address(reference):
        return cache.open_copy(reference)
    if os.path.isfile(reference):
        return open(reference, "rb")
    if zipped := archives.inside(reference):
        return io.BytesIO(zipped[0].read(zipped[1]))
    raise FileNotFoundError(reference)


def is_at_hand(reference: str | None) -> bool:
    """Whether it can be opened without waiting for a store."""
    return not reference or not is_address(reference) or cache.has(reference)


def fetched_ahead(references: Sequence[Named]) -> Iterator[Named]:
    """The same references. Those in stores are fetched several at a time, shortly before their turn."""

    def fetch(reference: str | None) -> None:
        with suppress(OSError, MlstratError):  # its reader meets the same error, and knows what to do
            open_blob(reference or "").close()

    if not any(map(is_address, references)):
        yield from references
        return
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for start in range(0, len(references), _AT_ONCE):
            some = references[start : start + _AT_ONCE]
            list(pool.map(fetch, [each for each in some if not is_at_hand(each)]))
            yield from some


def names_in(folder: str) -> list[bytes]:
    """The entries of a folder, which may be in a zip. No store is ever listed."""
    with suppress(OSError, ValueError):
        if zipped := archives.inside(folder):
            return [name.encode(errors="replace") for name in zipped[0].folders.get(zipped[1], ())]
        return os.listdir(os.fsencode(folder))
    return []


def stamp(reference: str | None) -> int:
    """A number that changes whenever the blob does, or ABSENT. It reads nothing, and asks no store.

    An object in a store is thus taken to stay as it is.
    """
    if reference and is_address(reference):
        return zlib.crc32(unsigned(reference).encode(errors="replace")) or 1
    if (found := file_stamp(reference)) != ABSENT:
        return found
    with suppress(OSError):
        if zipped := archives.inside(reference or ""):
            member = zipped[0].info(zipped[1])
            return (member.file_size % 2**30 << 32 | member.CRC) or 1
    return ABSENT


def exists(reference: str | None) -> bool:
    """As far as can be told without asking a store."""
    return stamp(reference) != ABSENT


def last_change(reference: str | None) -> int:
    """When the file, or its zip, was last written or moved to this path, in nanoseconds. ABSENT if that is not known."""
    if not reference or is_address(reference):
        return ABSENT
    try:
        zipped = archives.inside(reference)
        status = os.stat(zipped[0].path if zipped else reference)
    except (OSError, ValueError):
        return ABSENT
    return status.st_ctime_ns if os.name == "posix" else max(status.st_mtime_ns, status.st_ctime_ns)


def size(reference: str | None) -> int:
    """In bytes, or 0 for one that cannot be read."""
    if not reference:
        return 0
    try:
        if is_address(reference):
            with open_blob(reference) as file:
                return file.seek(0, os.SEEK_END)
        zipped = archives.inside(reference)
        return zipped[0].info(zipped[1]).file_size if zipped else os.stat(reference).st_size
    except _UNREADABLE:
        return 0


def sha256(reference: str | None) -> bytes | None:
    """None for one that cannot be read."""
    try:
        with open_blob(reference or "") as file:
            return hashlib.file_digest(file, "sha256").digest()  # type: ignore[call-overload]
    except _UNREADABLE:
        return None


def digest(reference: str | None) -> int:
    """A number that depends on the content alone, or ABSENT."""
    found = sha256(reference)
    return ABSENT if found is None else int.from_bytes(found[:7]) or 1
