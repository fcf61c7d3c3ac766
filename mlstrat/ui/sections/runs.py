"""Listing, renaming and removing runs, and opening another project."""

import streamlit as st

from mlstrat.errors import MlstratError
from mlstrat.project import Project
from mlstrat.ui import address, session, widgets
from mlstrat.ui.text import explained, flash, say, show_outcome
from mlstrat.ui.wording import CONTROLS


def show(project: Project) -> None:
    view = session.view()
    run = view.run.name
    widgets.table(project.runs.frame())
    st.subheader("The run that is chosen in the sidebar", anchor=False)
    summary = project.summary(run)
    say(summary.headline, "hint")
    widgets.table(summary.table())
    # A key with the run's id keeps a click that was meant for one run from reaching another.
    with st.container(horizontal=True):
        with st.popover("Rename this run", key=f"renaming {view.run.id} {run}"), explained():
            with st.form(f"rename {view.run.id} {run}", border=False):
                name = st.text_input("New name", run)
                renaming = st.form_submit_button("Rename", type="primary")
            if renaming:
                project.runs.rename(run, name)
                flash(f'"{run}" is now "{name.strip()}".', at="run")
        if view.run.errors_only(view.split):
            with st.popover("Set the number of examples"), explained():
                with st.form(f"total {view.run.id} {view.split}", border=False):
                    total = st.number_input(CONTROLS["total"], 1, value=view.size)
                    setting = st.form_submit_button("Set", type="primary")
                if setting and total:
                    project.runs.set_total(run, total, view.split)
                    flash("The error rate is now known.", at="run")
        if st.button("Remove this run", key=f"remove {view.run.id}", icon=":material/delete:"):
            project.runs.remove(run)
            session.forget_run()
            address.change(run=None, split=None)
            flash(f'Removed "{run}". Its tags stay, and Undo in the sidebar brings it back.', at="run")
    show_outcome("run")


def open_another() -> None:
    with (
        st.popover("Open another project", icon=":material/folder_open:"),
        st.form("another project", border=False),
        explained(),
    ):
        folder = widgets.typed_path("Its folder")
        if st.form_submit_button("Open", type="primary"):
            opened = session.project_in(widgets.required(folder, "Its folder"))
            if not opened.exists:
                raise MlstratError(f"There is no project in the folder {folder}.")
            session.open_project(opened, "data")
