"""The routes for pictures and clips, which are served by example id and never by path.

| Status | Means |
| 202 | It is on its way from a store. Ask again: a request that waited would hold one of the browser's six connections. |
| 404 | It is missing or unreadable. |
| 502 | Its store is down, refuses, or is not allowed, which says nothing about the file. |
"""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct
from starlette.responses import PlainTextResponse, Response

from mlstrat.addresses import without_secrets
from mlstrat.errors import MlstratError, StoreError, UnavailableError
from mlstrat.media import arrivals, blobs
from mlstrat.media.allowance import is_address, store_of
from mlstrat.messages import worded
from mlstrat.ui.wording import as_control

if TYPE_CHECKING:
    from mlstrat.project import Project

ON_ITS_WAY = 202


class Wanted(Struct):
    id: str
    side: int = 1280
    """Of a picture, in pixels; of a waveform, in bars."""
    cached: str = ""
    """The ETag of the copy that the browser has."""


def picture(project: "Project", query: Wanted) -> Response:
    from mlstrat.media.pictures import for_browser

    return _served(project, query, for_browser)


def waveform(project: "Project", query: Wanted) -> Response:
    from mlstrat.media import clips

    def as_json(file: str, bars: int) -> tuple[bytes, str]:
        return json.dumps(vars(clips.waveform(file, bars))).encode(), "application/json"

    return _served(project, query, as_json)


def clip(project: "Project", query: Wanted) -> Response:
    from mlstrat.media import clips

    return _served(project, query, lambda file, _: clips.for_browser(file))


def _served(project: "Project", query: Wanted, render: Callable[[str, int], tuple[bytes, str]]) -> Response:
    """The browser asks again each time, and is sent the content only if its file has changed."""
    side, file = min(4096, max(32, query.side)), ""
    try:
        file = project.picture_file(query.id) or ""
        if not arrivals.has_arrived(file):
            return _said(f"Fetching it from {store_of(file)}.", ON_ITS_WAY)
        version = blobs.digest(file) if is_address(file) else blobs.stamp(file)
        headers = {"Cache-Control": "private, no-cache", "ETag": f'"{version:x}-{side}"'}
        if headers["ETag"] in query.cached:
            return Response(None, 304, headers)
        content, media_type = render(file, side)
    except StoreError:
        raise
    except UnavailableError as error:
        return _said(error.message, 502)
    except MlstratError as error:
        return _said(error.message, 404)
    except FileNotFoundError:
        return _said(f"Nothing at {without_secrets(file)}", 404)
    return Response(content, media_type=media_type, headers=headers)


def _said(text: str, status: int) -> Response:
    headers = {"Cache-Control": "no-store", "X-Mlstrat-Media": "1"}  # which tells our 502 from a proxy's
    return PlainTextResponse(worded(text, as_control).encode(errors="replace"), status, headers)
