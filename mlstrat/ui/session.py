"""What this browser tab is looking at: the project, the run and the split."""

from typing import Any
from urllib.parse import unquote

import streamlit as st

from mlstrat import limits
from mlstrat.api.view import View
from mlstrat.inputs.tables.table import tidy
from mlstrat.locations import APP_ROOT
from mlstrat.project import Project
from mlstrat.ui.server import workspace
from mlstrat.ui.text import answer, say

NAME_COOKIE = "mlstrat-reviewer"


def page_file(name: str) -> str:
    return str(APP_ROOT / "pages" / f"{name}.py")


def project() -> Project:
    opened = workspace.current()
    return opened.signed(typed_name() or opened.reviewer)


def typed_name() -> str:
    """The name in the Reviewer box. A new tab starts with the one that this browser used last."""
    if "reviewer" not in st.session_state:
        remembered = unquote(st.context.cookies.get(NAME_COOKIE, ""))
        st.session_state["reviewer"] = tidy(remembered)[: limits.NAME_LENGTH]
    return st.session_state["reviewer"]


def name_box() -> dict[str, Any]:
    """The arguments that tie a text box to the name. Streamlit forgets a widget's own value when code changes the page."""
    st.session_state["reviewer box"] = typed_name()
    return {
        "key": "reviewer box",
        "on_change": lambda: st.session_state.update(reviewer=tidy(st.session_state["reviewer box"])),
    }


def has_runs() -> bool:
    return bool(project().runs.names())


def view() -> View:
    """The chosen run and split. In a project with no run, says what to do and ends the page."""
    if not has_runs():
        answer("There are no predictions here yet.")
        say("Import a file with a row an example, its label and the model's prediction.")
        st.page_link(page_file("data"), label="Import predictions", icon=":material/upload:")
        st.stop()
    return project().view(st.session_state.get("run"), st.session_state.get("split"))


def carried(query: dict[str, str]) -> dict[str, str]:
    """A query for another page, with the choices that every page shares."""
    return {name: st.query_params[name] for name in ("run", "split") if name in st.query_params} | query


def link(page: str, label: str, icon: str = "arrow_forward", **query: str) -> None:
    """A link to another page. The label is Markdown, so it holds no users' text."""
    st.page_link(page_file(page), label=label, icon=f":material/{icon}:", query_params=carried(query))


def go(page: str, **query: str) -> None:
    st.switch_page(page_file(page), query_params=carried(query))
