"""Starting the app. It listens before it loads Streamlit, so that the browser can start meanwhile."""

import os
import runpy
import socket
import threading
import webbrowser
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mlstrat.errors import MlstratError
from mlstrat.locations import APP_ROOT
from mlstrat.messages import UseOption
from mlstrat.paths import user_path
from mlstrat.ui.server import access, workspace


def _listen(host: str, ports: range) -> socket.socket:
    for port in ports:
        try:
            listener = socket.create_server(
                (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
            )
        except OSError as error:
            cause = error.strerror
            continue
        # Streamlit's own socket lacks this, which holds most small responses back by 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    raise MlstratError(
        f"Cannot listen on {host}:{ports[0]} ({cause}).", UseOption("Choose another", {"port": None})
    )


def serve(
    folder: Path,
    *,
    host: str,
    port: int | None,
    browser: bool,
    run: str | None = None,
    proxies: Sequence[str] = (),
) -> None:
    folder = user_path(folder).resolve()
    # Unsent tags wait in the browser under the port's name, so a project keeps to one port.
    usual = 8600 + zlib.crc32(bytes(folder)) % 1000
    listener = _listen(host, range(port, port + 1) if port else range(usual, usual + 20))
    port = listener.getsockname()[1]
    if proxies:
        os.environ[access.ALLOWED_HOSTS] = " ".join(proxies)
    links = access.links(host, port, run)
    print(f"{links.announcement}\nPress Ctrl+C to stop.", flush=True)
    if browser:
        threading.Thread(target=webbrowser.open, args=[links.to_open], daemon=True).start()
    workspace.set_home(folder)
    os.environ.update(
        STREAMLIT_SERVER_ADDRESS=host,
        STREAMLIT_SERVER_PORT=str(port),
        STREAMLIT_SERVER_HEADLESS="true",
        STREAMLIT_SERVER_BASE_URL_PATH="",
        STREAMLIT_BROWSER_GATHER_USAGE_STATS="false",
        STREAMLIT_LOGGER_LEVEL="warning",
        STREAMLIT_LOGGER_HIDE_WELCOME_MESSAGE="true",
    )
    with suppress(KeyboardInterrupt):
        import uvicorn

        app = runpy.run_path(str(APP_ROOT / "app.py"))["app"]
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            ws_per_message_deflate=False,
            proxy_headers=False,
            timeout_graceful_shutdown=2,
        )
        uvicorn.Server(config).run([listener])
