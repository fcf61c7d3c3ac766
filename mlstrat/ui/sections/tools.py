"""The frame of a tool on the Data page."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from mlstrat.ui.text import explained, say, show_outcome

STAY = "Leaving this page stops it."


@contextmanager
def tool(title: str, purpose: str) -> Iterator[None]:
    """A form in a box. What is flashed `at` its title appears under it."""
    with st.container(border=True):
        st.subheader(title, anchor=False)
        say(purpose, "hint")
        with st.form(title, border=False), explained():
            yield
        show_outcome(title)
