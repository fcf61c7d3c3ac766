"""The projects that this server shows. Each is opened on first use, so that the server starts listening sooner."""

import threading
import zlib
from pathlib import Path
from typing import TYPE_CHECKING

from mlstrat.locations import DEMO_PROJECT, default_project
from mlstrat.paths import confined_to, user_path

if TYPE_CHECKING:
    from mlstrat.api.review.leases import Leases
    from mlstrat.project import Project

STARTED_IN = Path.cwd()
"""Guests can use only the files under this folder."""

_lock = threading.RLock()
_home: Path | None = None
_open: dict[Path, "Project"] = {}
_leases: dict[Path, "Leases"] = {}


def set_home(folder: Path) -> None:
    global _home
    _home = folder.resolve()


def at(folder: Path) -> "Project":
    from mlstrat.project import Project

    folder = folder.resolve()
    with _lock:
        if folder not in _open:
            _open[folder] = Project(folder)
        return _open[folder]


def home() -> "Project":
    """What a tab shows unless its address names another: the project that was asked for; else the default one; else the demo."""
    with _lock, confined_to(None):
        if _home is None and not at(user_path(default_project())).exists:
            from mlstrat.examples.demo import ensure_demo

            ensure_demo(Path(DEMO_PROJECT))
            set_home(Path(DEMO_PROJECT))
        return at(_home or user_path(default_project()))


def opened() -> list["Project"]:
    """The home project, then the others that a tab has opened."""
    first = home()
    with _lock:
        return [first, *(project for project in _open.values() if project is not first and project.exists)]


def key_of(project: "Project") -> str:
    """What the routes call a project. A backup has the id of its original, so the id alone serves only the home."""
    return (
        project.id if project.path == home().path else f"{project.id}-{zlib.crc32(bytes(project.path)):08x}"
    )


def by_key(key: str) -> "Project | None":
    return next((project for project in opened() if project.exists and key_of(project) == key), None)


def leases(project: "Project") -> "Leases":
    from mlstrat.api.review.leases import Leases

    return _leases.setdefault(project.path, Leases())
