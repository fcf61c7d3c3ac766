"""The browser components. Each is a JavaScript module in static/, which talks to the server by itself."""

from dataclasses import asdict
from functools import partial
from html import escape
from typing import Any
from urllib.parse import urlencode, urlsplit

import streamlit as st

from mlstrat import limits
from mlstrat.api.browse.filters import Filter
from mlstrat.api.review.cards import Card
from mlstrat.api.review.categories import RESERVED
from mlstrat.api.review.decisions import CANT_TELL_TAG, MISSING_TAG
from mlstrat.api.review.pools import Source
from mlstrat.locations import STATIC
from mlstrat.project import Project
from mlstrat.store.catalog import MISLABELED
from mlstrat.ui import session
from mlstrat.ui.sections.categories import sample_names
from mlstrat.ui.server import workspace
from mlstrat.ui.text import announce

_SOURCES: dict[str, Any] = {
    "js": (STATIC / "loader.js").read_text("utf-8"),
    "css": (STATIC / "components.css").read_text("utf-8"),
}


_MODULES = sorted(path.name for path in STATIC.glob("*.js") if path.name != "loader.js")
_RULES = {
    "nameLength": limits.NAME_LENGTH,
    "noteLength": limits.NOTE_LENGTH,
    "largestSelection": limits.SELECTION,
    "reservedNames": sorted(RESERVED),
    "mislabeled": MISLABELED,
    "cantTell": CANT_TELL_TAG,
    "imageMissing": MISSING_TAG,
}
"""The limits and ids that the browser needs. It has no copy of its own."""


_ROW_HEIGHT, _ROW_HEIGHT_WITH_OUTPUTS = 70, 90


def _rules(project: Project) -> dict[str, Any]:
    about_input, about_output = sample_names(project.view())
    own = {"aboutInput": about_input, "aboutOutput": about_output, "hasClips": project.view().has_clips}
    return _RULES | own


def find_root(page_path: str) -> None:
    """Note where the app lies, as the browser sees it. A proxy may add a prefix that the server never hears of."""
    url = urlsplit(st.context.url or "")
    folders = [folder for folder in url.path.split("/") if folder]
    if folders[-1:] == [page_path]:
        folders.pop()
    st.session_state["origin"] = f"{url.scheme}://{url.netloc}"
    st.session_state["root"] = "".join(f"/{folder}" for folder in folders)


def route(path: str) -> str:
    return f"{st.session_state['root']}/api/{path}"


def picture_url(project: Project, example: str, side: int) -> str:
    query = urlencode({"id": example, "side": side, "v": project.view().pictures_version})
    return f"{st.session_state['origin']}{route(workspace.key_of(project))}/thumbnail?{query}"


def page_url(page: str, **query: str) -> str:
    kept = session.carried(query)
    return f"{st.session_state['root']}/{page}" + (f"?{urlencode(kept)}" if kept else "")


def mount(name: str, **data: Any) -> None:
    code = {
        "module": route(f"static/{name}.js"),
        "modules": [route(f"static/{module}") for module in _MODULES],
    }
    st.components.v2.component("mlstrat", **_SOURCES)(
        key=name, data=code | data, on_rerun_change=partial(_after_undo, name)
    )


def _about(project: Project) -> dict[str, Any]:
    # A new version makes a mounted component ask for fresh counts, without losing its place.
    return {"api": route(workspace.key_of(project)), "who": project.reviewer, "version": project.position}


def _after_undo(name: str) -> None:
    """A component that has no room to tell the outcome sends it along with its request to draw the page again."""
    outcome = st.session_state[name].get("rerun") or {}
    if outcome.get("said"):
        announce(str(outcome["said"]), "good" if outcome.get("done") else "problem")


def status(project: Project) -> None:
    if project.exists:
        mount("status", **_about(project), cookie=session.NAME_COOKIE, typedName=session.typed_name())


def tagger(
    project: Project, source: Source, *, noun: str, title: str, text: str, link: str, page: str
) -> None:
    """A queue, with what it counts and what it says when it runs out."""
    editor = project.view().task.editor
    mount(
        "tagger",
        **_about(project),
        source=asdict(source),
        pictures=project.view().pictures_version,
        rules=_rules(project),
        classes=[{"id": id, "name": name} for id, name in project.labels.choices().items()],
        editor=editor and {"kind": editor.kind, "choices": project.judging.labels()},
        labelWord=project.view().task.words.label,
        noun=noun,
        # After a change made on the page, such as accepting everything, the queue starts afresh.
        epoch=st.session_state.get("flashes", 0),
        counted=source.pool not in ("pending", "accepted", "again", "disagreed"),
        ending={"title": title, "text": text, "link": link, "href": page},
    )


def grid(project: Project, wanted: Filter, *, as_rows: bool) -> None:
    height = _ROW_HEIGHT_WITH_OUTPUTS if project.view().task.labels_by_run else _ROW_HEIGHT
    empty = "Nothing matches. Clear a filter above."
    if wanted.near_duplicates:
        empty = "No near-duplicates across splits."
    elif wanted.by_notes:
        empty = "No error has a note yet. Press N on the Tag page to write what you see, and group the notes here."
    mount(
        "grid",
        **_about(project),
        filter=asdict(wanted),
        pictures=project.view().pictures_version,
        rules=_rules(project),
        rowHeight=height if as_rows else 0,
        tagPage=page_url(""),
        empty=empty,
    )


def gallery(project: Project, cards: list[Card]) -> None:
    """A few examples, only to look at."""
    tiles = (
        f'<img alt="{escape(card.id)}" title="{escape(str(card.label))}" src="{escape(picture_url(project, card.id, 256))}">'
        if card.has_picture
        else f"<p>{escape(card.text[:200] or card.id)}</p>"
        for card in cards
    )
    st.html(f'<div class="mlstrat-gallery">{"".join(tiles)}</div>')
