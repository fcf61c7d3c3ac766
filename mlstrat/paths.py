"""Paths that users type. Every file that a user names is opened through here, so that a guest can be kept to one folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from mlstrat.errors import MlstratError

_usual_boundary: Path | None = None
_boundary: ContextVar[Path | None] = ContextVar("boundary")


def confine_by_default(folder: Path) -> None:
    """For a server: in every thread, users' paths must lie under this folder unless `confined_to` says otherwise."""
    global _usual_boundary
    _usual_boundary = folder.resolve()


def _present_boundary() -> Path | None:
    return _boundary.get(_usual_boundary)


@contextmanager
def confined_to(folder: Path | None) -> Iterator[None]:
    """Inside the block, users' paths must lie under this folder. None allows any."""
    token = _boundary.set(folder and folder.resolve())
    try:
        yield
    finally:
        _boundary.reset(token)


def is_confined() -> bool:
    return _present_boundary() is not None


def is_allowed(path: str | Path) -> bool:
    """Whether the present user may read this path. Links count as the place that they lead to."""
    boundary = _present_boundary()
    return boundary is None or (
        "\0" not in str(path) and Path(os.path.realpath(path)).is_relative_to(boundary)
    )


def user_path(typed: str | Path) -> Path:
    """The path with its `~` expanded. As in a shell, `~data` stays as it is unless there is a user called "data".

    >>> user_path("~no-such-user/x.csv").as_posix()
    '~no-such-user/x.csv'
    """
    if "\0" in str(typed):
        raise MlstratError("A path cannot hold a NUL character.")
    path = Path(os.path.expanduser(typed))
    if not is_allowed(path):
        raise MlstratError(
            f"{typed}: a guest can use only what is under {_present_boundary()}, where the server started."
        )
    return Path(os.path.realpath(path)) if is_confined() else path  # the very path that was checked
