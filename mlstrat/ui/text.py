"""Sentences on a page. Streamlit's own text elements read Markdown, so users' words go through here instead."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from typing import Literal

import streamlit as st

from mlstrat.errors import MlstratError
from mlstrat.messages import worded
from mlstrat.ui.wording import as_control

Tone = Literal["plain", "hint", "notice", "problem", "good"]


def say(text: str, tone: Tone = "plain") -> None:
    if text:
        role = ' role="alert"' if tone == "problem" else ""
        st.html(f'<p class="mlstrat {tone}"{role}>{escape(worded(text, as_control))}</p>')


def answer(text: str) -> None:
    """A page's answer, in one sentence."""
    st.html(f'<h2 class="mlstrat">{escape(worded(text, as_control))}</h2>')


@contextmanager
def explained(tone: Tone = "problem") -> Iterator[None]:
    """Show a refusal in place of the rest of the block."""
    try:
        yield
    except MlstratError as error:
        say(error.message, tone)


def announce(text: str, tone: Tone = "good") -> None:
    """Say this at the top of the page when it is next drawn."""
    st.session_state["flash"], st.session_state["flash tone"] = text, tone
    st.session_state["flashes"] = st.session_state.get("flashes", 0) + 1


def flash(text: str, tone: Tone = "good") -> None:
    """Redraw the page with this said at its top."""
    announce(text, tone)
    st.rerun()


def announce_outcome(act: Callable[[], str]) -> None:
    """For a button's `on_click`, which acts on what was drawn and not on what the next run of the page finds."""
    try:
        announce(act())
    except MlstratError as error:
        announce(error.message, "problem")


def show_flash() -> None:
    with st.container(key="flash"):
        say(st.session_state.pop("flash", ""), st.session_state.pop("flash tone", "good"))
