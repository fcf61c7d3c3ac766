"""The Browse page's filters. Each lives in the address."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from mlstrat.analysis.tally import NO_CATEGORY
from mlstrat.api.browse.filters import ANSWERS, CHANGES, SHOWS, SORTS, Filter
from mlstrat.api.review.categories import UNJUDGED
from mlstrat.api.view import View
from mlstrat.errors import MlstratError
from mlstrat.project import Project
from mlstrat.ui import address

_REVIEWED = {"reviewed": True, "not reviewed": False}
_PERCENTS = [str(percent) for percent in range(101)]
_LAYOUTS = ("tiles", "rows")
_GROUPS = "look-alike groups"
_IN_POPOVER = ("sort", "answer", "reviewed", "low", "high", "note", "column")


@dataclass
class _Boxes:
    """Draws select boxes. One whose value in the address is unknown keeps it, since dropping it would show too much."""

    unknown: list[str] = field(default_factory=list)

    def select(
        self, label: str, options: Iterable[str], name: str, default: str | None = None, **more: Any
    ) -> Any:
        listed, asked = list(options), st.query_params.get(name)
        if asked and asked not in listed:
            self.unknown.append(address.unknown(label, asked))
            listed.append(asked)
        return address.select(label, listed, name, default, **more)

    def in_bar(
        self, label: str, options: Iterable[str], name: str, default: str | None = None, **more: Any
    ) -> Any:
        """With its name inside it, and no wider than its text needs, so that the bar keeps to one line."""
        chosen = st.query_params.get(name, default)
        spell = more.pop("format_func", lambda value: f"{label}: {value}" if value == chosen else value)
        width = (
            66 + 6 * len(label)
            if chosen is None
            else min(300, (56 if default else 80) + 7 * len(spell(chosen)))
        )
        return self.select(
            label, options, name, default, label_visibility="collapsed", width=width, format_func=spell
        )


def choose(project: Project, view: View) -> Filter | MlstratError:
    """Draw the filters, in a row, and give what they say, or why it cannot be shown."""
    boxes = _Boxes()
    others = [name for name in project.runs.names()[::-1] if name != view.run.name]
    chosen: dict[str, Any] = {
        "show": boxes.in_bar(
            "Show",
            [*SHOWS, *(CHANGES if others else ())],
            "show",
            "all" if view.ungraded and not len(view.errors) else "errors",
        )
    }
    if chosen["show"] in CHANGES and others:
        address.follow("versus", project.runs.once_named)
        chosen["versus"] = boxes.in_bar("Against", others, "versus", others[0])
    if view.task.classes:
        chosen["label"] = boxes.in_bar("Label", project.labels.classes(), "label")
        chosen["prediction"] = boxes.in_bar("Predicted", project.labels.classes(), "prediction")
    if view.task.editor:
        chosen["kind"] = boxes.in_bar("Kind", project.browse.kinds(view.run.name, view.split), "kind")
    if cell := st.query_params.get("cell"):
        chosen["cell"] = int(cell) if cell.isascii() and cell.isdecimal() and len(cell) < 9 else -1
    chosen["tag"] = boxes.in_bar("Tag", [*project.categories.names(), NO_CATEGORY, *UNJUDGED.values()], "tag")
    chosen |= _suggestion(boxes, project, view)
    # For pictures the bar is full, and there is little to search.
    search_in_bar = not view.has_pictures
    if search_in_bar:
        chosen["search"] = _search(label_visibility="collapsed", width=260 if view.task.classes else 170)
    active = sum(name in st.query_params for name in (*_IN_POPOVER, *(() if search_in_bar else ["search"])))
    with st.popover(
        f"More ({active})" if active else "More", icon=":material/filter_list:", key="more filters"
    ):
        chosen |= _more(boxes, project, view, has_tag=chosen["tag"] is not None)
        left, right = st.columns(2)
        with left:
            address.select("Show as", _LAYOUTS, "layout", _usual_layout(view))
        if not search_in_bar:
            with right:
                chosen["search"] = _search()
    chosen |= {name: st.query_params.get(name) for name in ("ceiling", "stage")}
    if (chosen["ceiling"] or chosen["stage"]) and chosen["ceiling"] not in project.ceilings.names():
        boxes.unknown.append(
            "The address names a stage of a ceiling analysis that this project does not have."
        )
    if boxes.unknown:
        return MlstratError(" ".join(boxes.unknown))
    return Filter(view.run.name, view.split, **chosen)


def _sorts(view: View) -> list[str]:
    by_size = ["largest error"] if view.task.editor and not view.task.settings.only_label else []
    return [sort for sort in SORTS if sort != "largest error"] if view.task.classes else [SORTS[0], *by_size]


def _search(**more: Any) -> str:
    return address.text("Search", "search", placeholder="Search", icon=":material/search:", **more).strip()


def _usual_layout(view: View) -> str:
    return _LAYOUTS[0] if view.has_pictures and not view.task.labels_by_run else _LAYOUTS[1]


def as_rows(view: View) -> bool:
    return st.query_params.get("layout", _usual_layout(view)) == _LAYOUTS[1]


def _suggestion(boxes: _Boxes, project: Project, view: View) -> dict[str, Any]:
    if example := st.query_params.get("like"):
        return {"like": example}
    kinds: dict[str, dict[str, Any]] = {
        f"probably {name}": {"probably": name} for name in project.categories.names()
    }
    kinds |= {_GROUPS: {}, "near-duplicates": {"near_duplicates": True}}
    kind = boxes.in_bar("Suggest", kinds, "suggest")
    if kind != _GROUPS:
        return kinds.get(kind, {})
    sizes = {
        str(n): size for n, size in enumerate(project.browse.groups(view.run.name, view.split) or [0], 1)
    }
    group = boxes.in_bar(
        "Group", sizes, "group", "1", format_func=lambda n: f"Group {n} ({sizes.get(n, 0):,} errors)"
    )
    return {"group": int(group) if group in sizes else None}


def _more(boxes: _Boxes, project: Project, view: View, *, has_tag: bool) -> dict[str, Any]:
    def confidence(label: str, name: str, default: str) -> float:
        percent = boxes.select(label, _PERCENTS, name, default)
        return int(percent if percent in _PERCENTS else default) / 100

    left, right = st.columns(2)
    chosen: dict[str, Any] = {}
    with left:
        chosen["sort"] = boxes.select("Sort by", _sorts(view), "sort", SORTS[0])
        chosen["answer"] = boxes.select("Has the chosen tag", ANSWERS, "answer", "yes", disabled=not has_tag)
        if view.task.classes:
            chosen["low"] = confidence("Confidence from, %", "low", "0")
    with right:
        chosen["reviewed"] = _REVIEWED.get(
            boxes.select("Reviewed or not", _REVIEWED, "reviewed", placeholder="either")
        )
        chosen["note"] = address.text("Note contains", "note", placeholder="* for any note").strip()
        if view.task.classes:
            chosen["high"] = confidence("Confidence up to, %", "high", "100")
    columns = project.browse.columns(view.run.name)
    if columns or "column" in st.query_params:
        with left:
            column = chosen["column"] = boxes.select(
                "Column", columns, "column", placeholder="any", resets="value"
            )
        with right:
            values = project.browse.values(column, view.run.name) if column in columns else []
            chosen["value"] = boxes.select("Value", values, "value", placeholder="any")
    return chosen


def out_of_sight(wanted: Filter, view: View) -> list[str]:
    """The filters in force that the bar does not show."""
    said = []
    if wanted.like:
        said.append(f"most like {wanted.like} first")
    if wanted.value is not None:
        said.append(f"{wanted.column}: {wanted.value}")
    if wanted.cell is not None:
        said.append("one cell of the plot")
    if wanted.stage:
        said.append(f'errors of the stage "{wanted.stage}"')
    if wanted.tag and wanted.answer != "yes":
        said.append(f'the answer for "{wanted.tag}" is "{wanted.answer}"')
    if wanted.reviewed is not None:
        said.append("reviewed" if wanted.reviewed else "not reviewed")
    if (wanted.low, wanted.high) != (0, 1):
        said.append(f"confidence {wanted.low:.0%} to {wanted.high:.0%}")
    if wanted.search and view.has_pictures:
        said.append(f'has "{wanted.search}"')
    if wanted.note:
        said.append("has a note" if wanted.note == "*" else f'note contains "{wanted.note}"')
    return said
