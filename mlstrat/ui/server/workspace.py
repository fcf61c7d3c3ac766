"""The project that this server shows. It is opened on first use, so that the server starts listening sooner."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING

from mlstrat.locations import DEMO_PROJECT, default_project

if TYPE_CHECKING:
    from mlstrat.api.review.leases import Leases
    from mlstrat.project import Project

_lock = threading.RLock()
_wanted: Path | None = None
_open: dict[Path, "Project"] = {}
_leases: dict[str, "Leases"] = {}


def switch(folder: Path) -> None:
    global _wanted
    _wanted = folder.expanduser().resolve()


def at(folder: Path) -> "Project":
    from mlstrat.project import Project

    folder = folder.expanduser().resolve()
    with _lock:
        if folder not in _open:
            _open[folder] = Project(folder)
        return _open[folder]


def current() -> "Project":
    """The project that was asked for; else the default one; else the demo."""
    with _lock:
        if _wanted is None and not at(default_project()).exists:
            from mlstrat.examples.demo import ensure_demo

            ensure_demo(Path(DEMO_PROJECT))
            switch(Path(DEMO_PROJECT))
        return at(_wanted or default_project())


def by_id(project_id: str) -> "Project | None":
    """Earlier projects stay reachable, for a tab that still has decisions to send."""
    return next((p for p in (current(), *_open.values()) if p.exists and p.id == project_id), None)


def leases(project_id: str) -> "Leases":
    from mlstrat.api.review.leases import Leases

    return _leases.setdefault(project_id, Leases())
