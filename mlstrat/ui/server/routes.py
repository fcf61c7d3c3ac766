"""The HTTP routes that the browser components use. Those for pictures and clips are in media.py.

A request that is not valid gets a 4xx answer. A fault of ours is left to give a 500, which makes the browser keep
its decisions and send them again.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import quote

import msgspec
from msgspec import Meta, Struct
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from mlstrat import limits
from mlstrat.errors import MlstratError, StoreError
from mlstrat.locations import STATIC
from mlstrat.messages import worded
from mlstrat.ui.server import media, prepared, workspace
from mlstrat.ui.wording import as_control

if TYPE_CHECKING:
    from mlstrat.api.browse.filters import Filter
    from mlstrat.project import Project

_API = "/{base:path}api"  # Streamlit does not put its base path before our routes
_PROJECT_GONE = (
    "This page's project was moved, deleted or replaced by another. Put it back, or a backup of it."
)
_LARGEST_BODY = 64 * 2**20
_LOOKS = 20

_Count = Annotated[int, Meta(ge=0)]


class _Passages(Struct):
    id: str
    runs: Annotated[list[str], Meta(max_length=2)]
    blind: bool


class _Signed(Struct):
    who: str


class _Tab(Struct):
    tab: str


class _Queue(_Signed):
    source: dict[str, Any]
    tab: str
    want: _Count
    keep: list[str]
    put_off: list[str]
    earlier: bool
    first: str | None


class _Turn(_Signed):
    step: str


class _Filtered(_Signed):
    filter: dict[str, Any]

    def wanted(self) -> "Filter":
        from mlstrat.api.browse.filters import Filter

        return _parsed(self.filter, Filter)


class _Page(_Filtered):
    start: _Count
    size: _Count


class _Example(_Filtered):
    id: str


def _parsed(sent: Any, shape: Any, *, strict: bool = True) -> Any:
    try:
        return msgspec.convert(sent, shape, strict=strict)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise MlstratError(f"Not a valid request ({error}).") from error


def _decisions(project: "Project", decisions: list[Any]) -> Any:
    refused, notices = [], []
    for position, decision in enumerate(decisions):
        try:
            notices.append(project.record(decision))
        except MlstratError as error:
            if isinstance(error, StoreError) or not project.exists:
                raise StoreError(error.message) from error  # the browser keeps it, and tries again
            refused.append({"position": position, "reason": worded(error.message, as_control)})
    return {"refused": refused, "notices": [notice for notice in notices if notice]}


def _queue(project: "Project", body: _Queue) -> Any:
    from mlstrat.api.review.pools import Source
    from mlstrat.api.review.previews import shortened

    source, queue, leases = (
        _parsed(body.source, Source),
        project.signed(body.who).queue,
        workspace.leases(project),
    )
    batch = queue.for_tab(
        source,
        want=min(100, body.want),
        leases=leases,
        tab=body.tab,
        in_hand=body.keep,
        put_off=body.put_off,
        first=body.first,
    )
    earlier = queue.earlier(source) if body.earlier else []
    return vars(batch) | {"cards": shortened(batch.cards), "earlier": shortened(earlier)}


def _passages(project: "Project", body: _Passages) -> Any:
    return project.browse.passages(body.id, body.runs, blind=body.blind)


def _release(project: "Project", body: _Tab) -> Any:
    workspace.leases(project).release(body.tab)
    return {}


def _history(project: "Project", body: _Signed) -> Any:
    history = project.signed(body.who).history
    return {"undo": history.next_undo(), "redo": history.next_redo()}


def _undo(project: "Project", body: _Turn) -> Any:
    return project.signed(body.who).history.undo(body.step)


def _redo(project: "Project", body: _Turn) -> Any:
    return project.signed(body.who).history.redo(body.step)


def _page(project: "Project", body: _Page) -> Any:
    from mlstrat.api.review.previews import shortened

    page = project.signed(body.who).browse.page(body.wanted(), body.start, min(400, body.size))
    return vars(page) | {"cards": shortened(page.cards, body.wanted().search)}


def _selection(project: "Project", body: _Filtered) -> Any:
    return project.browse.selection(body.wanted(), limit=limits.SELECTION)


def _example(project: "Project", body: _Example) -> Any:
    card = project.signed(body.who).browse.card(body.wanted(), body.id)
    return {"card": card, "history": project.history.of(card.id).to_dict("records")}


_POSTS: dict[str, tuple[Callable[["Project", Any], Any], Any]] = {
    "decisions": (_decisions, list),
    "queue": (_queue, _Queue),
    "passages": (_passages, _Passages),
    "release": (_release, _Tab),
    "history": (_history, _Signed),
    "undo": (_undo, _Turn),
    "redo": (_redo, _Turn),
    "page": (_page, _Page),
    "selection": (_selection, _Filtered),
    "example": (_example, _Example),
}
"""Each route's handler, and the shape of its JSON body."""


def _sent(request: Request, body: bytes, shape: Any) -> Any:
    if request.method != "POST":
        cached = {"cached": request.headers.get("if-none-match", "")}
        return _parsed(dict(request.query_params) | cached, shape, strict=False)
    try:
        sent = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise MlstratError(f"Not a valid request ({error}).") from error
    return _parsed(sent, shape)


def _endpoint(
    handle: Callable[["Project", Any], Any], shape: Any
) -> Callable[[Request], Awaitable[Response]]:
    def answer(request: Request, body: bytes) -> Response:
        try:
            project = workspace.by_key(request.path_params["project"])
            if project is None:
                return PlainTextResponse(_PROJECT_GONE, 409)
            result = handle(project, _sent(request, body, shape))
        except MlstratError as error:
            said = worded(error.message, as_control).encode(errors="replace")
            return PlainTextResponse(said, 503 if isinstance(error, StoreError) else 400)
        if isinstance(result, Response):
            return result
        return Response(json.dumps(result, default=vars), media_type=JSONResponse.media_type)

    async def endpoint(request: Request) -> Response:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > _LARGEST_BODY:
                return PlainTextResponse("The request is too large.", 413)
        return await run_in_threadpool(answer, request, bytes(body))

    return endpoint


def _patient(endpoint: Callable[[Request], Awaitable[Response]]) -> Callable[[Request], Awaitable[Response]]:
    """For a picture in a table, which cannot ask again: wait a little for its store, in no worker thread."""

    async def waiting(request: Request) -> Response:
        await request.body()  # which can then be read more than once
        response = await endpoint(request)
        for _ in range(_LOOKS):
            if response.status_code == media.ON_ITS_WAY:
                await asyncio.sleep(0.1)
                response = await endpoint(request)
        return response

    return waiting


def routes() -> list[BaseRoute]:
    scripts = {path.name: path.read_bytes() for path in STATIC.glob("*.js")}

    async def script(request: Request) -> Response:
        content = scripts.get(request.path_params["name"])
        return Response(content, 200 if content else 404, {"Cache-Control": "no-cache"}, "text/javascript")

    async def download(request: Request) -> Response:
        file = prepared.take(request.path_params["id"])
        if file is None:
            return PlainTextResponse("This file was handed over already. Press its button again.", 404)
        headers = {
            "Content-Disposition": f'attachment; filename="{quote(file.name)}"',
            "Cache-Control": "no-store",
        }
        return Response(file.content, headers=headers, media_type="application/octet-stream")

    async def tag_page(request: Request) -> Response:
        """Streamlit has the first page at the root alone, but people guess its address from the others'."""
        return RedirectResponse(f"./?{request.url.query}".removesuffix("?"))

    return [
        Route("/tag", tag_page),
        Route(_API + "/static/{name}", script),
        Route(_API + "/download/{id}", download),
        Route(_API + "/{project}/picture", _endpoint(media.picture, media.Wanted)),
        Route(_API + "/{project}/thumbnail", _patient(_endpoint(media.picture, media.Wanted))),
        Route(_API + "/{project}/waveform", _endpoint(media.waveform, media.Wanted)),
        Route(_API + "/{project}/clip", _endpoint(media.clip, media.Wanted)),
        *(
            Route(f"{_API}/{{project}}/{name}", _endpoint(*post), methods=["POST"])
            for name, post in _POSTS.items()
        ),
    ]
