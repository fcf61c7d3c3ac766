"""The frame around every page: the menu, and the choice of run, split and reviewer."""

from typing import Any

import streamlit as st

from mlstrat import limits
from mlstrat.api.view import View, default_split, open_splits
from mlstrat.locations import STATIC
from mlstrat.ui import components, session
from mlstrat.ui.server import workspace
from mlstrat.ui.text import explained, say, show_flash

PAGES = {
    "tag": "sell",
    "browse": "grid_view",
    "tally": "bar_chart",
    "labels": "fact_check",
    "models": "compare_arrows",
    "diagnose": "stethoscope",
    "ceiling": "stairs",
    "spill": "waterfall_chart",
    "data": "database",
}
_STYLE = f"<style>{(STATIC / 'app.css').read_text()}</style>"
_LOGO, _ICON = ((STATIC / name).read_text() for name in ("logo.svg", "icon.svg"))


def show() -> None:
    pages = [
        st.Page(
            session.page_file(name),
            title=name.title(),
            icon=f":material/{icon}:",
            url_path=name,
            default=name == "tag",
        )
        for name, icon in PAGES.items()
    ]
    # The icon comes first: without one, Streamlit would fetch the page's from Google.
    st.set_page_config(page_icon=_ICON, layout="wide", initial_sidebar_state=200)
    page = st.navigation(pages, expanded=True)
    st.set_page_config(f"{page.title} · mlstrat")
    st.logo(_LOGO, icon_image=_ICON)
    st.html(_STYLE)
    with explained():
        with st.sidebar:
            _choices()
        show_flash()
        page.run()


def _report_button(view: View) -> None:
    project = session.project()

    def write() -> str:
        from mlstrat.report import html_report

        return html_report(project, view.run.name, view.split)

    st.download_button(
        "Report",
        write,
        "mlstrat-report.html",
        "text/html",
        on_click="ignore",
        icon=":material/download:",
        width="stretch",
    )


def _choices() -> None:
    project = session.project()
    if project.exists:  # first, so that the browser fetches the components' code ahead of the widgets'
        components.status(project)
    if names := project.runs.names():
        # The select box keeps its own value unless told that an import or a link has chosen another.
        if (wanted := st.session_state.pop("imported run", None) or st.query_params.get("run")) in names:
            st.session_state["run"] = wanted
        if st.session_state.get("run", names[0]) not in names:
            del st.session_state["run"]
        run = project.view(st.selectbox("Run", names[::-1], key="run", bind="query-params")).run
        splits = sorted(open_splits(run), key=lambda split: split != default_split(run))
        if len(splits) > 1:
            st.selectbox("Split", splits, key="split", bind="query-params")
        else:
            st.session_state.pop("split", None)
    reviewer: dict[str, Any] = {
        "placeholder": workspace.current().reviewer,
        "max_chars": limits.NAME_LENGTH,
        "help": "Your name, recorded with every decision. This browser remembers it.",
    }
    st.text_input("Reviewer", **session.name_box(), **reviewer)
    if names:
        _report_button(session.view())
    if project.is_demo:
        session.link("data", "Use your own data", "upload")
    else:
        say(f"Project: {project.path.name}", "hint")
