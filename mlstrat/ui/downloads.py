"""Download buttons whose file is for what the page shows.

Streamlit's own button hands over the file of the page as it was last drawn, before a value that was just typed has
been read. Ours draws the page again first, and then has the browser fetch the file.
"""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from mlstrat import export
from mlstrat.errors import MlstratError
from mlstrat.ui import components, widgets
from mlstrat.ui.server import prepared
from mlstrat.ui.text import say_at_top


def button(label: str, name: str, make: Callable[[], str | bytes], **more: Any) -> None:
    if st.button(label, icon=":material/download:", key=f"download {name}", **more):
        st.session_state["wanted file"] = name, make


def table(label: str, name: str, make: Callable[[], pd.DataFrame]) -> None:
    """A button for a table as CSV or xlsx, by the name's ending."""
    button(label, name, lambda: export.to_bytes(make(), name))


def hand_over() -> None:
    """Make the file whose button was pressed. Called last, once the page has saved what was typed into it."""
    with st.sidebar:
        if "wanted file" in st.session_state:
            try:
                st.session_state["file to fetch"] = _prepare(*st.session_state["wanted file"])
            except MlstratError as error:
                say_at_top(error.message, "problem")
            # Only now, so that a click elsewhere meanwhile does not lose it.
            del st.session_state["wanted file"]
        id = st.session_state.get("file to fetch")
        components.mount("frame", download=id and components.route(f"download/{id}"))


def _prepare(name: str, make: Callable[[], str | bytes]) -> str:
    with widgets.working("Making the file"):
        content = make()
    return prepared.put(prepared.File(name, content.encode() if isinstance(content, str) else content))
