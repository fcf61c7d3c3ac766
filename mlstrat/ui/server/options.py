"""What mlstrat adds to Streamlit's server: the guard, the routes, and a head start on the project."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import streamlit as st
from starlette.middleware import Middleware

from mlstrat.errors import MlstratError
from mlstrat.paths import confine_by_default
from mlstrat.ui.server import access, workspace
from mlstrat.ui.server.guard import Guard
from mlstrat.ui.server.routes import routes


def _warm_up() -> None:
    """Load the project while the browser is loading Streamlit."""
    import mlstrat.ui.navigation  # noqa: F401

    with suppress(MlstratError):  # the page will say what is wrong
        workspace.home().queue.next()


@asynccontextmanager
async def _lifespan(_: st.App) -> AsyncIterator[None]:
    if not st.get_option("logger.hideWelcomeMessage"):  # which is on only under `streamlit run`
        print(
            access.links(st.get_option("server.address"), st.get_option("server.port")).announcement,
            flush=True,
        )
    confine_by_default(workspace.STARTED_IN)  # a page lifts this for the owner
    threading.Thread(target=_warm_up, daemon=True).start()
    yield


OPTIONS: dict[str, Any] = {"routes": routes(), "middleware": [Middleware(Guard)], "lifespan": _lifespan}
