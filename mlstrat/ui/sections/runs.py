"""Listing, renaming and removing runs, and re-pointing the pictures."""

import streamlit as st

from mlstrat import formatting
from mlstrat.messages import Message
from mlstrat.project import Project
from mlstrat.ui import session, widgets
from mlstrat.ui.text import explained, flash, say
from mlstrat.ui.wording import CONTROLS


def show(project: Project) -> None:
    view = session.view()
    run = view.run.name
    widgets.table(project.runs.frame())
    summary = project.summary(run)
    say(summary.headline, "hint")
    widgets.table(summary.table())
    with st.container(horizontal=True):
        with st.popover("Rename this run"), explained():
            name = st.text_input("New name", run)
            if st.button("Rename", type="primary"):
                project.runs.rename(run, name)
                flash(f'"{run}" is now "{name}".')
        if view.errors_only:
            with st.popover("Set the number of examples"), explained():
                total = st.number_input(CONTROLS["total"], 1, value=view.size)
                if st.button("Set", type="primary", disabled=total is None) and total:
                    project.runs.set_total(run, total, view.split)
                    flash("The error rate is now known.")
        with st.popover("Re-point the pictures"), explained():
            folder = st.text_input(CONTROLS["images"])
            if st.button("Look there", type="primary", disabled=not folder):
                with widgets.working("Looking for pictures"):
                    located = project.runs.point_at(folder)
                flash(
                    Message(f"Found {formatting.count(int(located.found.sum()), 'picture')}.", *located.said)
                )
        if st.button("Remove this run", icon=":material/delete:"):
            project.runs.remove(run)
            flash(f'Removed "{run}". Its tags stay, and Undo in the sidebar brings it back.')
