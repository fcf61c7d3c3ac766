"""Zips of the pictures or clips that came inside a table. A member is named after its content."""

import hashlib
import shutil
import tempfile
import weakref
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from mlstrat.errors import MlstratError
from mlstrat.media.encoding import ending_of
from mlstrat.progress import track


class Spool:
    """A temporary pack, which holds them from the reading of a table until its import. It goes with this object."""

    def __init__(self, contents: Iterable[bytes | None]) -> None:
        self.members: list[str] = []
        """One for each of the contents, or "" where there was none."""
        try:
            folder = tempfile.mkdtemp(prefix="mlstrat-")
            weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
            self.path = Path(folder, "table.zip")
            with zipfile.ZipFile(self.path, "w") as pack:
                for content in contents:
                    name = _name(content) if content else ""
                    if content and name not in pack.NameToInfo:
                        pack.writestr(zipfile.ZipInfo(name), content)
                    self.members.append(name)
        except OSError as error:
            raise MlstratError(
                f"{tempfile.gettempdir()}: cannot take the table's pictures or clips ({error.strerror or error}). "
                "Make room there, or set TMPDIR to another folder."
            ) from error


def _name(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20] + (ending_of(content) or "")


def write_pack(file: IO[bytes], source: Path, members: list[str]) -> None:
    """Copy these members of a pack into a new one."""
    with zipfile.ZipFile(source) as spool, zipfile.ZipFile(file, "w") as pack:
        for name in track(members, "Copying into the project"):
            pack.writestr(zipfile.ZipInfo(name), spool.read(name))
