"""Who may talk to the server. One middleware covers every route, Streamlit's own and the websocket."""

from urllib.parse import quote, urlsplit

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mlstrat.ui.server import access
from mlstrat.ui.server.access import Role, is_allowed_host, is_loopback

_HEADERS = {
    # Streamlit loads components from blob URLs, and Vega compiles its expressions.
    "Content-Security-Policy": (
        "default-src 'self'; script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data: blob:; font-src 'self' data:; connect-src 'self' blob: data:; worker-src 'self' blob:; "
        "media-src 'self' blob:; object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


_IF_A_PROXY = "If you come through a proxy, start mlstrat with --allow-host and the proxy's name."
_NO_TOKEN = (
    "This mlstrat server needs a token. Open the link that it printed when it started, or ask its owner for that link.\n"
    "Through a proxy, end the address with /?token= and the token."
)


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self.shared = not is_loopback(st.get_option("server.address"))
        self.needs_tokens = access.needs_tokens(st.get_option("server.address"))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request = HTTPConnection(scope)
        answer = self._refusal(request) or _welcome(request)
        if answer is None and (role := self._role(request)):
            headers = MutableHeaders(scope=scope)
            # Streamlit compares Origin with Host again, and looks up this machine's public address if they differ.
            headers["host"] = _origin(request) or _host_in_browser(request)
            headers[access.ROLE_HEADER] = role
            await self.app(scope, receive, send_guarded)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await (answer or PlainTextResponse(_NO_TOKEN, 401))(scope, receive, send_guarded)

    def _refusal(self, request: HTTPConnection) -> Response | None:
        """The answer to a request that another site may have made the browser send."""
        origin = _origin(request)
        try:
            names = {host: _name(host) for host in _hosts(request)}
            _name(origin or "")
        except ValueError:
            return PlainTextResponse("Not a valid Host.", 400)
        # Any port is fine, since an SSH forward changes it. A foreign name may mean DNS rebinding.
        for host, name in names.items():
            if not (self.shared or is_loopback(name) or is_allowed_host(host)):
                return PlainTextResponse(f"mlstrat does not answer to the name {name}. {_IF_A_PROXY}", 403)
        if origin is not None and origin != _host_in_browser(request) and not is_allowed_host(origin):
            return PlainTextResponse(f"Requests from other sites are refused. {_IF_A_PROXY}", 403)
        posts_to_us = request.scope.get("method") == "POST" and "/api/" in request.scope["path"]
        if posts_to_us and request.headers.get("content-type", "").partition(";")[0] != "application/json":
            return PlainTextResponse("Send JSON.", 415)
        return None

    def _role(self, request: HTTPConnection) -> Role | None:
        if not self.needs_tokens and _is_from_owner(request):
            return "owner"
        return access.role_of(request.cookies.get(_cookie(request)))


def _name(host: str) -> str | None:
    """A host without its port. Raises ValueError if either is malformed."""
    parts = urlsplit(f"//{host}")
    _ = parts.port
    return parts.hostname


def _hosts(request: HTTPConnection) -> list[str]:
    return [request.headers.get("host", ""), _host_in_browser(request)]


def _host_in_browser(request: HTTPConnection) -> str:
    """A proxy either passes Host on or moves it to X-Forwarded-Host, which another site cannot make a browser send."""
    forwarded = request.headers.get("x-forwarded-host", "").partition(",")[0].strip()
    return forwarded or request.headers.get("host", "")


def _origin(request: HTTPConnection) -> str | None:
    origin = request.headers.get("origin")
    return None if origin is None else origin.partition("://")[2]


def _is_from_owner(request: HTTPConnection) -> bool:
    """A proxy may run as the owner and still carry anyone's requests. It says so by naming a sender."""
    if "x-forwarded-for" in request.headers or "forwarded" in request.headers:
        return False
    client, server = request.scope.get("client"), request.scope.get("server")
    return client is not None and server is not None and access.is_owners_connection(client, server)


def _cookie(request: HTTPConnection) -> str:
    """Named by port, because a browser shares one host's cookies among all its ports."""
    return f"mlstrat-token-{urlsplit(f'//{_host_in_browser(request)}').port}"


def _welcome(request: HTTPConnection) -> Response | None:
    """Moves a token from the address, which gets passed on, into a cookie."""
    token = request.query_params.get("token")
    role = access.role_of(token)
    if access.is_token(token, access.OPENING_TOKEN) and _is_from_owner(request):
        role = "owner"
    if role is None:
        return None
    # A proxy's path prefix is unknown here. So the address is relative, and the browser chooses the cookie's path.
    page, query = (
        quote(request.scope["path"].rpartition("/")[2]),
        request.url.remove_query_params("token").query,
    )
    welcome = RedirectResponse(f"./{page}?{query}" if query else f"./{page}", 303)
    if access.role_of(request.cookies.get(_cookie(request))) != "owner":  # who may be trying the guests' link
        welcome.set_cookie(_cookie(request), access.TOKENS[role], path=None, httponly=True, samesite="lax")
    return welcome
