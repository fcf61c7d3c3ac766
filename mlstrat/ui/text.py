"""Sentences on a page. Streamlit's own text elements read Markdown, so users' words go through here instead."""

from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from typing import Literal

import streamlit as st

from mlstrat.errors import MlstratError

Tone = Literal["plain", "hint", "notice", "problem", "good"]


def say(text: str, tone: Tone = "plain") -> None:
    if text:
        role = ' role="alert"' if tone == "problem" else ""
        st.html(f'<p class="mlstrat {tone}"{role}>{escape(text)}</p>')


def answer(text: str) -> None:
    """A page's answer, in one sentence."""
    st.html(f'<h2 class="mlstrat">{escape(text)}</h2>')


@contextmanager
def explained(tone: Tone = "problem", advice: dict[str, str] | None = None) -> Iterator[None]:
    """Show a refusal in place of the rest of the block. `advice` puts the page's fields for the command's flags."""
    try:
        yield
    except MlstratError as error:
        message = str(error)
        for flag, field in (advice or {}).items():
            message = message.replace(flag, field)
        say(message, tone)


def flash(text: str) -> None:
    """Redraw the page with this said at its top."""
    st.session_state["flash"] = text
    st.session_state["flashes"] = st.session_state.get("flashes", 0) + 1
    st.rerun()


def show_flash() -> None:
    if text := st.session_state.pop("flash", ""):
        say(text, "good")
