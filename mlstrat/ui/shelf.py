"""Choosing among a project's saved analyses, or starting a new one."""

import streamlit as st

from mlstrat.api.saved import Shelf
from mlstrat.ui import address
from mlstrat.ui.text import flash

_NEW = "New analysis…"


def choose(shelf: Shelf) -> str | None:
    """The chosen analysis's name, or None for a new one."""
    names = shelf.names()
    if not names:
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        name = address.select(
            "Analysis",
            [*names, _NEW],
            shelf.kind,
            names[0],
            label_visibility="collapsed",
            width=280,
        )
        if name == _NEW:
            return None
        if st.button("New", icon=":material/add:"):
            address.show(**{shelf.kind: _NEW})
        if st.button("Remove", icon=":material/delete:"):
            shelf.remove(name)
            flash(f'Removed "{name}". To bring it back: mlstrat undo')
    return name
