"""Choosing among a project's saved analyses, or starting a new one."""

from typing import Any

import streamlit as st

from mlstrat.api.pipelines.saved_analyses import SavedAnalyses
from mlstrat.inputs.tables.table import tidy
from mlstrat.ui import address, session
from mlstrat.ui.text import flash, say


def choose(saved: SavedAnalyses[Any]) -> str | None:
    """The chosen analysis's name, or None for a new one."""
    names = saved.names()
    if not names:
        return None
    if address.is_on("new"):
        session.link(saved.kind, "Back to the saved analyses", "arrow_back")
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        name = address.select(
            "Analysis",
            names,
            saved.kind,
            address.lasting_default(saved.kind, names),
            label_visibility="collapsed",
            format_func="Analysis: {}".format,
            width=320,
        )
        if st.button("New", icon=":material/add:"):
            session.go(saved.kind, new="1")
        if st.button("Remove", icon=":material/delete:", key=f"remove {saved.kind} {name}"):
            saved.remove(name)
            address.change(**{saved.kind: None})
            flash(f'Removed "{name}". Undo brings it back.')
    return name


def name_new(saved: SavedAnalyses[Any], usual: str, *, ready: bool = True) -> str | None:
    """A name field and a button. Gives the name once it is pressed, unless that would replace an analysis."""
    taken = saved.names()
    free = next(
        name
        for name in (usual, *(f"{usual} {number}" for number in range(2, len(taken) + 2)))
        if name not in taken
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = tidy(st.text_input("Name", free, width=280))
        pressed = st.button("Analyse", type="primary", disabled=not ready)
    if name in taken or not name:
        say("Another analysis has that name already." if name else "Give it a name.", "problem")
        return None
    return name if pressed else None
