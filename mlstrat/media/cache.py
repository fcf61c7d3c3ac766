"""Copies of what was fetched from stores, on this user's disk. The folder can be deleted at any time."""

import hashlib
import io
import os
import re
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from mlstrat import limits
from mlstrat.errors import UnavailableError
from mlstrat.locations import cache_folder
from mlstrat.media import stores
from mlstrat.media.allowance import allowed_stores, store_of
from mlstrat.media.encoding import ending_of

_USUAL_MEGABYTES = 2048
_OURS = re.compile(r"[0-9a-f]{64}(\.\w+\.part)?")
"""Nothing else is ever deleted, should the user name a folder that has other files."""

_lock = threading.Lock()
_room: dict[Path, int] = {}
"""By folder, the bytes that this process may add before it looks at the folder's size again."""


def bound() -> int:
    """In bytes."""
    megabytes = os.environ.get("MLSTRAT_CACHE_MB", "")
    return (int(megabytes) if megabytes.isdecimal() else _USUAL_MEGABYTES) * 2**20


def _place(address: str) -> Path:
    return cache_folder() / hashlib.sha256(address.encode(errors="replace")).hexdigest()


def has(address: str) -> bool:
    return os.path.isfile(_place(address))


def open_copy(address: str) -> BinaryIO:
    """The copy, which is fetched first if there is none."""
    place = _place(address)
    with suppress(OSError):
        os.utime(place)  # the copies that were used longest ago go first
        return place.open("rb")
    content = io.BytesIO()
    stores.download(address, content, allowed=allowed_stores(), most=limits.MEDIA_BYTES)
    if _is_text(content.getvalue()[:512]):
        raise UnavailableError(
            f"{store_of(address)} sent a text or nothing in place of the file. Check the address and your credentials."
        )
    try:
        _keep(place, content.getvalue())
    except OSError as error:
        raise UnavailableError(
            f"{place.parent}: the cache cannot be written ({error.strerror}). Make room, or set MLSTRAT_CACHE."
        ) from error
    content.seek(0)
    return content


def _is_text(start: bytes) -> bool:
    """As an error is that some servers send with the status 200. Of the pictures, only PPM can be text.

    >>> _is_text(b'{"error": "expired"}'), _is_text(b""), _is_text(b"P2 1 1 255 0"), _is_text(b"fLaC")
    (True, True, False, False)
    """
    return not (ending_of(start) or re.match(rb"P[1-7f]\s", start) or re.search(rb"[\0-\x08]", start))


def _keep(place: Path, content: bytes) -> None:
    folder = place.parent
    folder.mkdir(0o700, parents=True, exist_ok=True)
    with _lock:
        _room[folder] = _room.get(folder, 0) - len(content)
        if _room[folder] < 0:
            _room[folder] = bound() // 10
            trim(bound() - _room[folder] - len(content))
    handle, draft = tempfile.mkstemp(".part", f"{place.name}.", folder)
    with open(handle, "wb") as file:
        file.write(content)
        file.flush()
        os.fsync(handle)  # or a power cut could leave an empty copy, which would pass for a broken picture
    os.replace(draft, place)


def _copies() -> list[tuple[int, int, str]]:
    """When each was last used, its size and its path."""
    found = []
    with suppress(OSError), os.scandir(cache_folder()) as entries:
        for entry in entries:
            with suppress(OSError):
                if _OURS.fullmatch(entry.name):
                    found.append((entry.stat().st_mtime_ns, entry.stat().st_size, entry.path))
    return found


def size() -> int:
    return sum(size for _, size, _ in _copies())


def trim(most: int) -> None:
    """Delete the copies that were used longest ago, until the rest have at most that many bytes."""
    total = 0
    for _, size, path in sorted(_copies(), reverse=True):
        total += size
        if total > most:
            with suppress(OSError):
                os.unlink(path)
