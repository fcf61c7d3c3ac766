"""Widgets whose value lives in the page's address, so that a view survives a reload and can be linked to.

Streamlit's own `bind` carries a page's values along to later pages, where they would filter unasked.
"""

from collections.abc import Callable, Container, Iterable
from typing import Any

import streamlit as st

from mlstrat.ui.text import say, say_at_top

_PLACE_IN_GRID = ("start", "example")
"""The grid writes these itself. They mean nothing once anything else has changed."""


def change(**query: str | list[str] | None) -> None:
    """Set these parameters. None removes one."""
    changed = {
        name: st.query_params.get_all(name) for name in st.query_params if name not in _PLACE_IN_GRID
    } | query
    st.query_params.from_dict({name: value for name, value in changed.items() if value})  # one step for Back


def unknown(name: str, asked: str | None) -> str:
    return f'There is no "{asked}" to choose for "{name}". It may have been renamed or removed.'


def value(name: str, options: Container[str | None], default: str | None = None) -> Any:
    """The parameter, if it is one of the options. If it is not, the page says so and shows the default."""
    asked = st.query_params.get(name, default)
    if asked == default or asked in options:
        return asked
    say_at_top(unknown(name, asked), "notice")
    del st.query_params[name]
    return default


def follow(name: str, present_name: Callable[[str], str | None]) -> None:
    """Keep a parameter pointing at the same thing after that was renamed."""
    asked = st.query_params.get(name)
    if asked and (now := present_name(asked)) not in (None, asked):
        st.query_params[name] = now


def lasting_default(name: str, options: list[str]) -> str:
    """The first option. If this tab was showing another without naming it, the address now names that one.

    So a page stays on what it shows when someone else adds something newer.
    """
    key = f"default of {name}"
    before = st.session_state.get(key)
    if name not in st.query_params and before in options[1:]:
        st.query_params[name] = before
    st.session_state[key] = options[0]
    return options[0]


def _tied(
    name: str, shown: object, spell: Callable[[Any], str | list[str] | None], resets: str | None = None
) -> dict[str, Any]:
    key = f"?{name}"
    st.session_state[key] = shown

    def write() -> None:
        change(**{name: spell(st.session_state[key])}, **({resets: None} if resets else {}))

    return {"key": key, "on_change": write}


def bound(
    name: str, default: str | None, options: Container[str | None], resets: str | None = None
) -> dict[str, Any]:
    """The arguments that tie a widget with one choice to the query parameter of this name.

    `resets` names a parameter that loses its meaning when this one changes.
    """
    return _tied(
        name, value(name, options, default), lambda chosen: None if chosen == default else chosen, resets
    )


def select(
    label: str,
    options: Iterable[str],
    name: str,
    default: str | None = None,
    resets: str | None = None,
    **more: Any,
) -> Any:
    """A select box. Without a default it can be left empty."""
    listed = list(options)
    more.setdefault("placeholder", label)
    return st.selectbox(
        label, listed, None if default is None else 0, **bound(name, default, listed, resets), **more
    )


def several(label: str, options: list[str], name: str, **more: Any) -> list[str]:
    asked = st.query_params.get_all(name)
    chosen = [each for each in asked if each in options]
    if gone := [each for each in asked if each not in options]:
        say(unknown(name, gone[0]), "notice")
    return st.multiselect(label, options, **_tied(name, chosen, list), **more)


def is_on(name: str) -> bool:
    return st.query_params.get(name) == "1"


def toggle(label: str, name: str, **more: Any) -> bool:
    return st.toggle(label, **_tied(name, is_on(name), lambda on: "1" if on else None), **more)


def text(label: str, name: str, **more: Any) -> str:
    key, shown = f"?{name}", st.query_params.get(name, "")
    if st.session_state.get(key) != shown:  # setting it regardless would wipe what is being typed
        st.session_state[key] = shown
    return (
        st.text_input(label, key=key, on_change=lambda: change(**{name: st.session_state[key]}), **more) or ""
    )
