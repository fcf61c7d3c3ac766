"""The sidebar: the menu, the choice of project, run, split and reviewer, undo, and the report."""

import streamlit as st

from mlstrat import limits
from mlstrat.api.view import default_split, open_splits
from mlstrat.paths import is_allowed
from mlstrat.project import Project
from mlstrat.ui import address, components, downloads, session
from mlstrat.ui.menu import MENU, page_named
from mlstrat.ui.server import workspace
from mlstrat.ui.text import say


def show() -> None:
    project = session.project()
    session.report_options().clear()
    menu, choices, status = st.container(key="menu", gap=None), st.container(), st.container()
    with status:  # first, so that the browser fetches the components' code ahead of the widgets'
        components.status(project)
    with choices:
        several = _projects(project)
        if run := session.choose_run():
            _runs(project, run)
            if label := project.judging.only_label():
                say(f'Only errors in "{label}" count.', "notice")
        st.text_input(
            "Reviewer",
            placeholder=workspace.home().reviewer,
            max_chars=limits.NAME_LENGTH,
            help="Your name, recorded with every decision. This browser remembers it.",
            **session.name_box(),
        )
    with menu:
        _menu()
    downloads.button("Report", "mlstrat-report.html", lambda: _report(project), width="stretch")
    if project.is_demo:
        session.link("data", "Use your own data", "upload")
    elif not several:
        say(f"Project: {project.path.name}", "hint")


def _menu() -> None:
    """Streamlit's own menu would drop the project and the run from the address."""
    for group, pages in MENU.items():
        say(group, "hint")
        for name in pages:
            page = page_named(name, has_grades=session.has_grades())
            icon = f":material/{page.icon}:"
            st.page_link(
                session.page_file(name),
                label=page.title,
                icon=icon,
                query_params=session.carried({}),
                width="stretch",
            )


def _projects(project: Project) -> bool:
    """A choice among the projects that this server has opened, if there is more than one."""
    home, *others = workspace.opened()
    names = [
        session.folder_name(each.path) for each in (home, *others) if each is home or is_allowed(each.path)
    ]

    def move() -> None:  # the rest of the address was about the other project
        chosen = st.session_state["project box"]
        st.query_params.from_dict({} if chosen == names[0] else {"project": chosen})

    if len(names) > 1:
        st.session_state["project box"] = session.folder_name(project.path)
        st.selectbox("Project", names, key="project box", on_change=move)
    return len(names) > 1


def _runs(project: Project, name: str) -> None:
    st.session_state["run box"] = name
    st.selectbox(
        "Run",
        project.runs.names()[::-1],
        key="run box",
        on_change=lambda: address.change(run=st.session_state["run box"]),
    )
    run = project.view(name).run
    splits = open_splits(run)
    if len(splits) > 1:
        address.select("Split", splits, "split", default_split(run))
    else:
        address.value("split", splits)


def _report(project: Project) -> str:
    from mlstrat.report import html_report

    if not session.has_runs():
        return html_report(project)
    view = session.view()
    return html_report(project, view.run.name, view.split, **session.report_options())
