"""Who may talk to the server. One middleware covers every route, Streamlit's own and the websocket."""

from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mlstrat.ui.server.access import TOKEN, is_loopback, is_token

_HEADERS = {
    # Streamlit loads components from blob URLs, and Vega compiles its expressions.
    "Content-Security-Policy": (
        "default-src 'self'; script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data: blob:; font-src 'self' data:; connect-src 'self' blob: data:; worker-src 'self' blob:; "
        "object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self.shared = not is_loopback(st.get_option("server.address"))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._instead(HTTPConnection(scope))
        if answer and scope["type"] == "websocket":
            return await send({"type": "websocket.close", "code": 1008})
        await (answer or self.app)(scope, receive, send_guarded)

    def _instead(self, request: HTTPConnection) -> Response | None:
        """The answer to a request that does not get through."""
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        try:
            hostname, port = urlsplit(f"//{host}").hostname, urlsplit(f"//{host}").port
        except ValueError:
            return PlainTextResponse("Not a valid Host.", 400)
        # Any port is fine, since an SSH forward changes it. A foreign name means DNS rebinding.
        if not self.shared and not is_loopback(hostname):
            return PlainTextResponse(
                "mlstrat answers only to localhost. To share it, start it with --host.", 403
            )
        if origin is not None and origin.partition("://")[2] != host:
            return PlainTextResponse("Requests from other sites are refused.", 403)
        posts_to_us = request.scope.get("method") == "POST" and "/api/" in request.scope["path"]
        if posts_to_us and request.headers.get("content-type", "").partition(";")[0] != "application/json":
            return PlainTextResponse("Send JSON.", 415)
        cookie = f"mlstrat-token-{port}"
        if self.shared and is_token(request.query_params.get("token")):
            rest = request.url.remove_query_params("token")
            welcome = RedirectResponse(
                "/" + rest.path.lstrip("/\\") + (f"?{rest.query}" if rest.query else ""), 303
            )
            welcome.set_cookie(cookie, TOKEN, httponly=True, samesite="lax")
            return welcome
        if self.shared and not is_token(request.cookies.get(cookie)):
            return PlainTextResponse(
                "Open the link with the token that mlstrat printed when it started.", 401
            )
        return None
