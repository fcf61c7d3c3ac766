"""What the task itself can tell about the errors: what counts as one, their kinds, and their sizes."""

import streamlit as st

from mlstrat.analysis.tally import Tally
from mlstrat.api.view import View
from mlstrat.project import Project
from mlstrat.ui import session, widgets
from mlstrat.ui.text import explained, flash, say

_ALL = "all labels"


def rule(project: Project, view: View) -> None:
    if view.task.rule:
        with st.container(horizontal=True, vertical_alignment="center"):
            say(view.task.rule, "notice" if view.task.settings.only_label else "hint")
            if st.button(
                "Narrow to one label"
                if "only_label" in view.task.takes and not view.task.settings.only_label
                else "Change",
                icon=":material/tune:",
            ):
                _edit(project, view)


def show(tally: Tally) -> None:
    if tally.loss and tally.loss.categories:
        st.subheader("By the size of the errors", anchor=False)
        say(tally.loss.headline)
        widgets.table(tally.loss.table())
    if tally.kinds:
        st.subheader("Kinds of error", anchor=False)
        say("These are counted exactly, with no review. Select a row to see its examples.", "hint")
        for row in widgets.picked_rows(tally.kinds_table(), "kinds"):
            session.go("browse", kind=tally.kinds[row].name)


@st.dialog("What counts as an error")
def _edit(project: Project, view: View) -> None:
    now, takes = view.task.settings, view.task.takes
    with st.form("judging", border=False), explained():
        tolerance, strict, only_label = None, None, None
        if "tolerance" in takes:
            unit = (
                "How many words an output may get wrong"
                if "strict" in takes
                else "How far an output may miss"
            )
            typed = st.text_input(f"{unit}, or a percentage", str(now.tolerance or 0))
            tolerance = None if typed == str(now.tolerance or 0) else typed
        if "strict" in takes:
            ticked = st.checkbox("Case and punctuation count", bool(now.strict))
            strict = None if ticked == bool(now.strict) else ticked
        if "only_label" in takes:
            labels = ["", *project.judging.labels()]
            only_label = st.selectbox(
                "Judge by", labels, labels.index(now.only_label or ""), lambda name: name or _ALL
            )
        say("This holds for every run and every reviewer. No tag is lost, and Undo takes it back.", "hint")
        if st.form_submit_button("Save", type="primary"):
            project.judging.set(tolerance=tolerance, strict=strict, only_label=only_label)
            flash(project.judging.rule())
