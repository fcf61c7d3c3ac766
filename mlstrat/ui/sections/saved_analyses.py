"""Choosing among a project's saved analyses, or starting a new one."""

from typing import Any

import streamlit as st

from mlstrat.api.pipelines.saved_analyses import SavedAnalyses
from mlstrat.inputs.tables.table import tidy
from mlstrat.ui import address
from mlstrat.ui.text import flash, say

_NEW = "New analysis…"


def choose(saved: SavedAnalyses[Any]) -> str | None:
    """The chosen analysis's name, or None for a new one."""
    names = saved.names()
    if not names:
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        name = address.select(
            "Analysis",
            [*names, _NEW],
            saved.kind,
            names[0],
            label_visibility="collapsed",
            width=280,
        )
        if name == _NEW:
            return None
        if st.button("New", icon=":material/add:"):
            address.show(**{saved.kind: _NEW})
        if st.button("Remove", icon=":material/delete:"):
            saved.remove(name)
            flash(f'Removed "{name}".')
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
        pressed = st.button("Analyse", type="primary", disabled=not ready or name in taken)
    if name in taken:
        say("An analysis has that name already.", "hint")
    return name if pressed else None
