"""The frame around every page: the menu, the line that says what the page is for, and the sidebar."""

from contextlib import suppress
from html import escape

import streamlit as st

from mlstrat.errors import MlstratError
from mlstrat.locations import STATIC
from mlstrat.paths import confined_to
from mlstrat.ui import components, downloads, session, sidebar
from mlstrat.ui.menu import PAGES, page_named
from mlstrat.ui.server import workspace
from mlstrat.ui.text import explained, messages_at_top, say

_STYLE = f"<style>{(STATIC / 'app.css').read_text()}</style>"
_LOGO, _ICON = ((STATIC / name).read_text() for name in ("logo.svg", "icon.svg"))


def show() -> None:
    pages = [
        st.Page(session.page_file(name), title=name.title(), url_path=name, default=name == "tag")
        for name in PAGES
    ]
    # The icon comes first: without one, Streamlit would fetch the page's from Google.
    st.set_page_config(page_icon=_ICON, layout="wide", initial_sidebar_state=200)
    page = st.navigation(pages, position="hidden")
    name = page.title.lower()
    st.logo(_LOGO, icon_image=_ICON)
    st.html(_STYLE)
    components.find_root(page.url_path)
    heading = st.container()
    with confined_to(None if session.is_owner() else workspace.STARTED_IN), messages_at_top(), explained():
        has_project = _has_project(name)
        _, purpose, title = page_named(name, has_grades=has_project and session.has_grades())
        st.set_page_config(f"{title} · mlstrat")
        heading.html(f'<p class="mlstrat purpose"><b>{title}</b> {escape(purpose)}</p>')
        if has_project:
            with st.sidebar:
                sidebar.show()
            with suppress(session.PageEnded), explained():
                page.run()
            downloads.hand_over()


def _has_project(page: str) -> bool:
    try:
        session.choose_project()
    except MlstratError as error:
        say(error.message, "problem")
        if "project" in st.query_params and st.button("Open this server's own project"):
            session.open_project(workspace.home(), page)
        return False
    return True
