"""Files that a page has made, waiting for the browser to fetch them."""

import secrets
from collections import OrderedDict
from typing import NamedTuple

_MOST = 16
"""Only a tab that is closed at the wrong moment leaves one behind."""


class File(NamedTuple):
    name: str
    content: bytes


_waiting: OrderedDict[str, File] = OrderedDict()


def put(file: File) -> str:
    """Gives the id to fetch it by."""
    id = secrets.token_urlsafe(16)
    _waiting[id] = file
    if len(_waiting) > _MOST:
        _waiting.popitem(last=False)
    return id


def take(id: str) -> File | None:
    return _waiting.pop(id, None)
