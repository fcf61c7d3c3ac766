"""The hosts and buckets that a project's pictures or clips are in, and whether mlstrat may contact them."""

import streamlit as st

from mlstrat.locations import cache_folder
from mlstrat.media import cache
from mlstrat.media.allowance import allow_store, allowed_stores, forget_store
from mlstrat.ui import session
from mlstrat.ui.text import answer, explained, flash, say

_MOST_LISTED = 20


def show(stores: list[str]) -> None:
    waiting = _not_allowed(stores)
    answer("Nothing is fetched from a store until you allow it." if waiting else "Its stores are allowed.")
    for store in stores[:_MOST_LISTED]:
        _line(store, is_allowed=store not in waiting)
    if len(stores) > _MOST_LISTED:
        say(f"There are {len(stores) - _MOST_LISTED:,} more. Use the command mlstrat stores allow.", "hint")
    if session.is_owner():
        say(
            "mlstrat uses your usual credentials. What you allow holds for all of your projects on this machine. "
            f"Up to {cache.bound() >> 20:,} MB of copies are kept in {cache_folder()}, which you can delete at any time.",
            "hint",
        )


def ask(stores: list[str]) -> None:
    """On a page that needs them: a line for each of the first few stores that are not allowed yet."""
    for store in _not_allowed(stores)[:3]:
        _line(store, is_allowed=False)


def _not_allowed(stores: list[str]) -> list[str]:
    allowed = allowed_stores() if stores else []
    return [store for store in stores if store not in allowed]


def _line(store: str, *, is_allowed: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"), explained():
        if is_allowed:
            say(f"{store} is allowed.")
            if session.is_owner() and st.button("Stop contacting it", key=f"forget {store}"):
                flash(f"{forget_store(store)} is no longer contacted.")
        elif not session.is_owner():
            say(f"Some files are at {store}, which only the server's owner can allow.", "notice")
        else:
            say(f"Some files are at {store}. mlstrat contacts it only if you allow that.", "notice")
            if st.button("Allow", key=f"allow {store}"):
                flash(f"Allowed {allow_store(store)}.")
