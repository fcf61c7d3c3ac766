"""Widgets whose value lives in the page's address, so that a view can be linked to.

Streamlit's own `bind` carries a page's values along to later pages, where they would filter unasked.
"""

from collections.abc import Container, Iterable
from typing import Any

import streamlit as st


def _write(name: str, value: str | None, default: str | None) -> None:
    if value is None or value == default:
        st.query_params.pop(name, None)
    else:
        st.query_params[name] = value


def bound(name: str, default: str | None, options: Container[str | None] | None = None) -> dict[str, Any]:
    """The arguments that tie a widget with a text value to the query parameter of this name."""
    key, value = f"?{name}", st.query_params.get(name, default)
    st.session_state[key] = value if options is None or value in options else default
    return {"key": key, "on_change": lambda: _write(name, st.session_state[key], default)}


def select(label: str, options: Iterable[str], name: str, default: str | None = None, **more: Any) -> Any:
    """A select box. Without a default it can be left empty."""
    listed = list(options)
    return st.selectbox(
        label,
        listed,
        None if default is None else 0,
        placeholder=label,
        **bound(name, default, listed),
        **more,
    )


def show(**query: str) -> None:
    """Redraw this page with these parameters changed."""
    st.query_params.update(query)
    st.rerun()
