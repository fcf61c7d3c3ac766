"""Putting the app together, and starting it."""

import socket
import sys
import threading
import webbrowser
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import streamlit as st
from starlette.middleware import Middleware

from mlstrat.errors import MlstratError
from mlstrat.locations import APP_ROOT
from mlstrat.ui import workspace
from mlstrat.ui.guard import TOKEN, Guard, is_loopback
from mlstrat.ui.routes import routes

_launch: dict[str, Any] = {}


def main() -> None:
    from mlstrat.ui.navigation import show

    show()


def _warm_up() -> None:
    """Load the project while the browser is loading Streamlit."""
    import mlstrat.ui.navigation
    from mlstrat.api.queue import Source

    with suppress(MlstratError):  # the page will say what is wrong
        project = workspace.current()
        for card in project.queue.next(Source(run=_launch.get("run"))).cards:
            project.picture_file(card.id)
    import mlstrat.inputs.pictures  # noqa: F401


@asynccontextmanager
async def _lifespan(_: st.App) -> AsyncIterator[None]:
    address, port = st.get_option("server.address"), st.get_option("server.port")
    query = {"run": _launch["run"]} if _launch.get("run") else {}
    if not is_loopback(address):
        query["token"] = TOKEN
    host = (
        socket.gethostname()
        if address in (None, "0.0.0.0", "::")
        else f"[{address}]"
        if ":" in address
        else address
    )
    url = f"http://{host}:{port}/{st.get_option('server.baseUrlPath')}" + (
        f"?{urlencode(query)}" if query else ""
    )
    if _launch or "token" in query:
        print(f"mlstrat is at {url}\nPress Ctrl+C to stop.", flush=True)
    threading.Thread(target=_warm_up, daemon=True).start()
    if _launch.get("browser"):
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    yield


def options(base: str | None = None) -> dict[str, Any]:
    return {"routes": routes(base), "middleware": [Middleware(Guard)], "lifespan": _lifespan}


def _free_port(host: str, ports: range) -> int:
    for port in ports:
        try:
            with socket.create_server(
                (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
            ):
                return port
        except OSError as error:
            cause = error.strerror
    raise MlstratError(f"Cannot listen on {host}:{ports[0]} ({cause}). Choose another --port or --host.")


def serve(folder: Path, *, host: str, port: int | None, browser: bool, run: str | None = None) -> None:
    # Unsent tags wait in the browser under the port's name, so a project keeps to one port.
    usual = 8600 + zlib.crc32(bytes(folder.expanduser().resolve())) % 1000
    port = _free_port(host, range(port, port + 1) if port else range(usual, usual + 20))
    workspace.switch(folder)
    _launch.update(browser=browser, run=run)
    sys.argv = [str(APP_ROOT / "app.py")]  # Streamlit looks for .streamlit/config.toml beside it
    config = {
        "server.address": host,
        "server.port": port,
        "server.headless": True,
        "server.baseUrlPath": "",
        "browser.gatherUsageStats": False,
        "logger.hideWelcomeMessage": True,  # which would look up this machine's public address
        "logger.level": "warning",
    }
    with suppress(KeyboardInterrupt):
        st.App(main, **options(base="")).run(config=config)
