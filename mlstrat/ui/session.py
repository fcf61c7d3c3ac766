"""What this browser tab is looking at, and who is looking. The address names the project, the run and the split."""

import os
from pathlib import Path
from typing import Any, NamedTuple, NoReturn
from urllib.parse import unquote

import streamlit as st

from mlstrat import limits
from mlstrat.api.view import View
from mlstrat.errors import MlstratError
from mlstrat.inputs.tables.table import tidy
from mlstrat.locations import APP_ROOT
from mlstrat.paths import user_path
from mlstrat.project import Project
from mlstrat.tasks import DEFAULT_TASK, task_named
from mlstrat.ui import address
from mlstrat.ui.server import access, workspace
from mlstrat.ui.text import answer, say, say_at_top

NAME_COOKIE = "mlstrat-reviewer"
_SHARED = ("project", "run", "split")
"""The parameters that go along to every page."""


class PageEnded(Exception):
    """See `end`."""


def end() -> NoReturn:
    """End the page here. Unlike `st.stop`, this lets the frame around it finish, and hand over a download."""
    raise PageEnded


def page_file(name: str) -> str:
    return str(APP_ROOT / "pages" / f"{name}.py")


def is_owner() -> bool:
    return st.context.headers.get(access.ROLE_HEADER) == "owner"


def folder_name(folder: Path) -> str:
    """How the address and the sidebar name a project."""
    return (
        os.path.relpath(folder, workspace.STARTED_IN)
        if folder.is_relative_to(workspace.STARTED_IN)
        else str(folder)
    )


def project_in(folder: str) -> Project:
    """The project in a folder that was typed or linked to. A guest may use the server's own wherever it lies."""
    home = workspace.home()
    opened = home if folder in (folder_name(home.path), str(home.path)) else workspace.at(user_path(folder))
    return opened.signed(typed_name() or opened.reviewer)


def choose_project() -> None:
    """Take this tab's project from the address."""
    asked = st.query_params.get("project")
    chosen = project_in(asked or str(workspace.home().path))
    if not chosen.exists and chosen.path != workspace.home().path:
        raise MlstratError(f"There is no project in the folder {asked}.")
    st.session_state["project folder"] = chosen.path


def project() -> Project:
    opened = workspace.at(st.session_state["project folder"])
    return opened.signed(typed_name() or opened.reviewer)


class _RunInView(NamedTuple):
    project: Path
    in_address: str | None
    id: str
    name: str


def choose_run() -> str | None:
    """The name of this tab's run, or None if the project has none. The address is made to agree with it."""
    opened, in_address = project(), st.query_params.get("run")
    ids = opened.runs.ids()
    if not ids:
        forget_run()
        return None
    newest = list(ids)[-1]
    asked, name = _run_meant(opened, in_address)
    if asked and name is None:
        say_at_top(f'There is no run "{asked}" now, so this is the newest: "{newest}".', "notice")
    # An address without a run means the newest.
    spelled = None if name == newest and not in_address else name
    if spelled != in_address:
        address.change(run=spelled)
    _ids_seen().update(ids)
    st.session_state["run in view"] = _RunInView(opened.path, spelled, ids[name or newest], name or newest)
    return name or newest


def _run_meant(opened: Project, in_address: str | None) -> tuple[str | None, str | None]:
    """The name by which this tab knows its run, and that run's name now, if it is still there.

    While the address stays, so does the run, whatever is renamed or imported.
    """
    names = {id: name for name, id in opened.runs.ids().items()}
    before: _RunInView | None = st.session_state.get("run in view")
    if before and (before.project, before.in_address) == (opened.path, in_address):
        # A run that was imported again under its name has another id.
        return before.name, names.get(before.id) or opened.runs.once_named(before.name)
    if in_address is None:
        return None, None
    # Back can lead to a name that only this tab remembers, because its renaming was undone.
    return in_address, opened.runs.once_named(in_address) or names.get(_ids_seen().get(in_address, ""))


def _ids_seen() -> dict[str, str]:
    """The id of each run that this tab has listed, by the name that it had then."""
    return st.session_state.setdefault("ids of runs", {})


def report_options() -> dict[str, Any]:
    """For `html_report`. A page adds the choices that it shows, so that a report made from it has the same."""
    return st.session_state.setdefault("report options", {})


def forget_run() -> None:
    """Let the address alone decide the run, after this tab has imported or removed one."""
    st.session_state.pop("run in view", None)


def typed_name() -> str:
    """The name in the Reviewer box. A new tab starts with the one that this browser used last."""
    if "reviewer" not in st.session_state:
        remembered = unquote(st.context.cookies.get(NAME_COOKIE, ""))
        st.session_state["reviewer"] = tidy(remembered)[: limits.NAME_LENGTH]
    return st.session_state["reviewer"]


def name_box() -> dict[str, Any]:
    """The arguments that tie a text box to the name. Streamlit forgets a widget's own value when code changes the page."""
    if st.session_state.get("reviewer box") != typed_name():
        st.session_state["reviewer box"] = typed_name()
    return {
        "key": "reviewer box",
        "on_change": lambda: st.session_state.update(reviewer=tidy(st.session_state["reviewer box"])),
    }


def has_runs() -> bool:
    return "run in view" in st.session_state


def has_grades() -> bool:
    """Whether the project's labels are the grades of outputs."""
    return task_named(project().task or DEFAULT_TASK).labels_by_run


def view() -> View:
    """The run and the split that the sidebar shows. In a project with no run, says what to do and ends the page."""
    if not has_runs():
        answer("There are no predictions here yet.")
        say("Import a table that has one row for each example, with its label and the model's prediction.")
        link("data", "Import predictions", "upload")
        end()
    return project().view(st.session_state["run in view"].name, st.query_params.get("split"))


def carried(query: dict[str, str]) -> dict[str, str]:
    """A query for another page, with the choices that every page shares."""
    return {name: st.query_params[name] for name in _SHARED if name in st.query_params} | query


def link(page: str, label: str, icon: str = "arrow_forward", **query: str) -> None:
    """A link to another page. The label is Markdown, so it holds no users' text."""
    st.page_link(page_file(page), label=label, icon=f":material/{icon}:", query_params=carried(query))


def go(page: str, **query: str) -> NoReturn:
    """Show a page with these parameters, and none of the present page's own."""
    st.switch_page(page_file(page), query_params=carried(query))


def open_project(opened: Project, page: str, run: str | None = None) -> NoReturn:
    """Move this tab, and no other, to a project."""
    forget_run()
    query = {} if opened.path == workspace.home().path else {"project": folder_name(opened.path)}
    st.switch_page(page_file(page), query_params=query | ({"run": run} if run else {}))
