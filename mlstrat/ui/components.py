"""The browser components. Each is a JavaScript module in static/, which talks to the server by itself."""

from dataclasses import asdict
from functools import partial
from html import escape
from typing import Any
from urllib.parse import urlencode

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


def prefix() -> str:
    return f"/{st.get_option('server.baseUrlPath').strip('/')}/api".replace("//", "/")


def api(project: Project) -> str:
    return f"{prefix()}/{project.id}"


def picture_url(project: Project, example: str, side: int) -> str:
    origin = "/".join((st.context.url or "").split("/")[:3])
    return f"{origin}{api(project)}/picture?{urlencode({'id': example, 'side': side, 'v': project.view().pictures_version})}"


def page_url(page: str, **query: str) -> str:
    kept = session.carried(query)
    return prefix().removesuffix("api") + page + (f"?{urlencode(kept)}" if kept else "")


def mount(name: str, project: Project, **data: Any) -> None:
    shared = {
        "module": f"{prefix()}/static/{name}.js",
        "api": api(project),
        "who": project.reviewer,
        "modules": [f"{prefix()}/static/{module}" for module in _MODULES],
        # A new version makes a mounted component ask for fresh counts, without losing its place.
        "version": project.position,
    }
    st.components.v2.component("mlstrat", **_SOURCES)(
        key=name, data=shared | data, on_rerun_change=partial(_after_undo, name)
    )


def _after_undo(name: str) -> None:
    """A component that has no room to tell the outcome sends it along with its request to draw the page again."""
    outcome = st.session_state[name].get("rerun") or {}
    if outcome.get("said"):
        announce(str(outcome["said"]), "good" if outcome.get("done") else "problem")


def status(project: Project) -> None:
    mount("status", project, cookie=session.NAME_COOKIE, typedName=session.typed_name())


def tagger(
    project: Project, source: Source, *, noun: str, title: str, text: str, link: str, page: str
) -> None:
    """A queue, with what it counts and what it says when it runs out."""
    mount(
        "tagger",
        project,
        source=asdict(source),
        pictures=project.view().pictures_version,
        rules=_RULES,
        classes=[{"id": id, "name": name} for id, name in project.labels.class_names().items()],
        noun=noun,
        # After a change made on the page, such as accepting everything, the queue starts afresh.
        epoch=st.session_state.get("flashes", 0),
        counted=source.pool not in ("pending", "accepted", "again", "disagreed"),
        ending={"title": title, "text": text, "link": link, "href": page},
    )


def grid(project: Project, wanted: Filter) -> None:
    mount(
        "grid",
        project,
        filter=asdict(wanted),
        pictures=project.view().pictures_version,
        rules=_RULES,
        empty="No near-duplicates across splits."
        if wanted.near_duplicates
        else "Nothing matches. Clear a filter above.",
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
