"""Files inside a zip, which go by a path through it: `data/images.zip/cats/1.jpg`. Nothing is unpacked."""

import lzma
import os
import re
import zipfile
import zlib
from collections import defaultdict
from functools import cached_property, lru_cache

from mlstrat import limits
from mlstrat.errors import TooLargeError
from mlstrat.media.stamps import file_stamp

DAMAGED = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)
"""What `zipfile` raises, besides OSError. A RuntimeError means a password, or a method that it lacks."""

_ZIP = re.compile(r"\.zip(?=[\\/]|$)", re.IGNORECASE)
_BOUNDED = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
"""With any other method, `zipfile` unpacks all that it is given before it looks at the size."""


class _Unheld:
    """A file that is open only while it is read, so that its owner can replace or delete it at any time."""

    def __init__(self, path: str) -> None:
        self._path, self._position = path, 0

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        start = os.path.getsize(self._path) if whence == os.SEEK_END else self._position if whence else 0
        if start + offset < 0:
            raise OSError("before the start of the file")
        self._position = start + offset
        return self._position

    def read(self, size: int = -1) -> bytes:
        with open(self._path, "rb") as file:
            file.seek(self._position)
            content = file.read(size)
        self._position += len(content)
        return content


class Archive:
    """Raises OSError for a zip, or a member, that is not there or cannot be read."""

    def __init__(self, path: str) -> None:
        self.path = path
        try:
            self._zip = zipfile.ZipFile(_Unheld(path))
        except DAMAGED as error:
            raise OSError(f"not a readable zip ({error})") from error
        named = ((member.filename.replace("\\", "/"), member) for member in self._zip.infolist())
        self.members = {
            name: member for name, member in named if not member.is_dir() and ".." not in name.split("/")
        }

    @cached_property
    def folders(self) -> dict[str, list[str]]:
        """The names of the files in each."""
        found = defaultdict(list)
        for member in self.members:
            folder, _, name = member.rpartition("/")
            found[folder].append(name)
        return dict(found)

    def info(self, name: str) -> zipfile.ZipInfo:
        if name not in self.members:
            raise FileNotFoundError(name)
        return self.members[name]

    def read(self, name: str) -> bytes:
        member = self.info(name)
        if member.file_size > limits.MEDIA_BYTES:
            raise TooLargeError(f"{self.path}/{name}", limits.MEDIA_BYTES)
        if member.flag_bits & 1 or member.compress_type not in _BOUNDED:
            raise OSError("the zip has a password, or another method than deflate. Unpack it")
        try:
            with self._zip.open(member) as file:
                return file.read(member.file_size)  # a bomb's size is a lie, which then fails the checksum
        except DAMAGED as error:
            raise OSError(f"the zip is damaged ({error})") from error


@lru_cache(maxsize=16)
def _opened(path: str, stamp: int) -> Archive:
    return Archive(path)


def inside(path: str) -> tuple[Archive, str] | None:
    """The zip that a path leads into, and the rest of the path. None for an ordinary path."""
    for ending in _ZIP.finditer(path):
        if os.path.isfile(file := path[: ending.end()]):
            return _opened(file, file_stamp(file)), path[ending.end() :].replace("\\", "/").strip("/")
    return None
