"""Sentences on a page. Streamlit's own text elements read Markdown, so users' words go through here instead."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from typing import Literal, NoReturn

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


def announce(text: str, tone: Tone = "good", *, at: str | None = None) -> None:
    """Say this when the page is next drawn: where `show_outcome` has the name `at`, or else at the top."""
    st.session_state["outcome"] = text, tone, at
    st.session_state["flashes"] = st.session_state.get("flashes", 0) + 1


def flash(text: str, tone: Tone = "good", *, at: str | None = None) -> NoReturn:
    """Announce this, and redraw the page."""
    announce(text, tone, at=at)
    st.rerun()


def announce_outcome(act: Callable[[], str], at: str | None = None) -> None:
    """For a button's `on_click`, which acts on what was drawn and not on what the next run of the page finds."""
    try:
        announce(act(), at=at)
    except MlstratError as error:
        announce(error.message, "problem", at=at)


def show_outcome(at: str | None) -> None:
    """The place, beside some controls, for what was announced under this name."""
    text, tone, place = st.session_state.get("outcome", ("", "good", None))
    if text and place == at:
        del st.session_state["outcome"]
        with st.container(key="flash-in-place"):
            say(text, tone)


@contextmanager
def messages_at_top() -> Iterator[None]:
    """Around a page: keeps a place at its top for outcomes that have no other, and for `say_at_top`."""
    st.session_state["top"] = st.container(key="flash")
    with st.session_state["top"]:
        show_outcome(None)
    yield
    if "outcome" in st.session_state:  # its controls are gone
        say_at_top(*st.session_state.pop("outcome")[:2])


def say_at_top(text: str, tone: Tone) -> None:
    with st.session_state["top"]:
        say(text, tone)
