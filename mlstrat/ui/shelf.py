"""Choosing among a project's saved analyses, or starting a new one."""

import streamlit as st

from mlstrat.api.saved import Shelf
from mlstrat.inputs.table import tidy
from mlstrat.ui import address, session
from mlstrat.ui.text import flash, say

_NEW = "New analysis…"


def _bring_back(action: str) -> None:
    session.project().history.undo(action)


def choose(shelf: Shelf) -> str | None:
    """The chosen analysis's name, or None for a new one."""
    names = shelf.names()
    if removed := st.session_state.pop("removed analysis", None):
        st.button("Bring it back", icon=":material/undo:", on_click=_bring_back, args=[removed])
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
            st.session_state["removed analysis"], _ = session.project().history.last("setting") or (
                None,
                None,
            )
            flash(f'Removed "{name}".')
    return name


def name_new(shelf: Shelf, usual: str, *, ready: bool = True) -> str | None:
    """A name field and a button. Gives the name once it is pressed, unless that would replace an analysis."""
    taken = shelf.names()
    free = next(
        name
        for name in (usual, *(f"{usual} {number}" for number in range(2, len(taken) + 2)))
        if name not in taken
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = tidy(st.text_input("Name", free, width=280))
        pressed = st.button("Analyse", type="primary", disabled=not ready or name in taken)
    if name in taken:
        say("An analysis has that name already.", "hint")
    return name if pressed else None
