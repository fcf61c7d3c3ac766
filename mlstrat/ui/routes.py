"""The HTTP routes that the browser components use. Pictures are served by example id, never by path."""

import json
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from mlstrat import limits
from mlstrat.errors import MlstratError, StoreError
from mlstrat.ui import workspace

if TYPE_CHECKING:
    from mlstrat.api.browse import Filter
    from mlstrat.project import Project

STATIC = Path(__file__).parent / "static"
_API = "/{base:path}api"  # Streamlit does not put its base path before our routes
_PROJECT_GONE = (
    "This page's project was moved, deleted or replaced by another. Put it back, or a backup of it."
)
_LARGEST_BODY = 64 * 2**20


def _picture(project: "Project", query: Any) -> Response:
    from mlstrat.inputs.pictures import for_browser

    side = min(4096, max(32, int(query.get("side", 1280))))
    try:
        content, media_type = for_browser(project.picture_file(query["id"]) or "", side)
    except StoreError:
        raise
    except MlstratError as error:
        return PlainTextResponse(str(error).encode(errors="replace"), 404)
    return Response(content, media_type=media_type, headers={"Cache-Control": "private, max-age=600"})


def _decisions(project: "Project", decisions: Any) -> Any:
    refused, notices = [], []
    for position, decision in enumerate(decisions):
        try:
            notices.append(project.record(decision))
        except MlstratError as error:
            if isinstance(error, StoreError) or not project.exists:
                raise StoreError(str(error)) from error  # the browser keeps it, and tries again
            refused.append({"position": position, "reason": str(error)})
    return {"refused": refused, "notices": [notice for notice in notices if notice]}


def _queue(project: "Project", body: Any) -> Any:
    from mlstrat.api.review.pools import Source

    source, queue = Source(**body["source"]), project.signed(body["who"]).queue
    tab = {"leases": workspace.leases(project.id), "tab": body["tab"], "in_hand": body["keep"]}
    batch = queue.for_tab(source, want=min(100, body["want"]), first=body["first"], **tab)
    return vars(batch) | {"earlier": queue.earlier(source) if body["earlier"] else []}


def _history(project: "Project", body: Any) -> Any:
    history = project.signed(body["who"]).history
    return {"undo": history.next_undo(), "redo": history.next_redo()}


def _undo(project: "Project", body: Any) -> Any:
    return project.signed(body["who"]).history.undo(str(body["step"]))


def _redo(project: "Project", body: Any) -> Any:
    return project.signed(body["who"]).history.redo(str(body["step"]))


def _release(project: "Project", body: Any) -> Any:
    workspace.leases(project.id).release(body["tab"])
    return {}


def _filter(body: Any) -> "Filter":
    from mlstrat.api.browse import Filter

    return Filter(**body["filter"])


def _page(project: "Project", body: Any) -> Any:
    return project.signed(body["who"]).browse.page(
        _filter(body), max(0, body["start"]), min(400, body["size"])
    )


def _selection(project: "Project", body: Any) -> Any:
    return project.browse.selection(_filter(body), limit=limits.SELECTION)


def _example(project: "Project", body: Any) -> Any:
    card = project.signed(body["who"]).browse.card(_filter(body), body["id"])
    return {"card": card, "history": project.history.of(card.id).to_dict("records")}


def _endpoint(handle: Callable[["Project", Any], Any]) -> Callable[[Request], Awaitable[Response]]:
    def answer(request: Request, body: bytes) -> Response:
        try:
            project = workspace.by_id(request.path_params["project"])
            if project is None:
                return PlainTextResponse(_PROJECT_GONE, 409)
            result = handle(project, json.loads(body) if request.method == "POST" else request.query_params)
        except MlstratError as error:
            return PlainTextResponse(str(error), 503 if isinstance(error, StoreError) else 400)
        except (KeyError, TypeError, ValueError) as error:
            return PlainTextResponse(f"Not a valid request ({error!r}).", 400)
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


def routes() -> list[BaseRoute]:
    scripts = {path.name: path.read_bytes() for path in STATIC.glob("*.js")}

    async def script(request: Request) -> Response:
        content = scripts.get(request.path_params["name"])
        return Response(content, 200 if content else 404, {"Cache-Control": "no-cache"}, "text/javascript")

    posts = {
        "decisions": _decisions,
        "queue": _queue,
        "release": _release,
        "page": _page,
        "selection": _selection,
        "history": _history,
        "undo": _undo,
        "redo": _redo,
        "example": _example,
    }
    return [
        Route(_API + "/static/{name}", script),
        Route(_API + "/{project}/picture", _endpoint(_picture)),
        *(
            Route(f"{_API}/{{project}}/{name}", _endpoint(post), methods=["POST"])
            for name, post in posts.items()
        ),
    ]
