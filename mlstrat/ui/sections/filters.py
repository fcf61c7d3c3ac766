"""The Browse page's filters. Each lives in the address."""

from collections.abc import Iterable
from typing import Any

import streamlit as st

from mlstrat.analysis.tally import NO_CATEGORY
from mlstrat.api.browse.filters import ANSWERS, CHANGES, SHOWS, SORTS, Filter
from mlstrat.api.review.categories import UNJUDGED
from mlstrat.api.view import View
from mlstrat.project import Project
from mlstrat.ui.address import bound, select
from mlstrat.ui.text import say

_REVIEWED = {"reviewed": True, "not reviewed": False}
_PERCENTS = [str(percent) for percent in range(101)]
_GROUPS = "look-alike groups"
_IN_POPOVER = ("sort", "answer", "reviewed", "low", "high", "note", "column")


def _in_bar(label: str, options: Iterable[str], name: str, default: str | None = None, **more: Any) -> Any:
    """As narrow as its label while empty, so that the bar keeps to one line."""
    width = 190 if name in st.query_params and default is None else 150 if more else 72 + 5 * len(label)
    return select(label, options, name, default, label_visibility="collapsed", width=width, **more)


def _suggestion(project: Project, view: View) -> dict[str, Any]:
    kinds: dict[str, dict[str, Any]] = {
        f"probably {name}": {"probably": name} for name in project.categories.names()
    }
    kinds |= {_GROUPS: {}, "near-duplicates": {"near_duplicates": True}}
    if example := st.query_params.get("like"):
        if st.button(
            "Look-alikes", icon=":material/close:", help="Ordered by likeness to the first. Click to stop."
        ):
            del st.query_params["like"]
            st.rerun()
        return {"like": example}
    kind = _in_bar("Suggest", kinds, "suggest")
    if kind != _GROUPS:
        return kinds.get(kind, {})
    sizes = {
        str(number): size
        for number, size in enumerate(project.browse.groups(view.run.name, view.split) or [0], 1)
    }
    return {
        "group": int(_in_bar("Group", sizes, "group", "1", format_func=lambda n: f"group {n} ({sizes[n]})"))
    }


def choose(project: Project, view: View) -> Filter:
    """Draw the filters, in a row, and give what they say."""
    others = [name for name in project.runs.names()[::-1] if name != view.run.name]
    chosen: dict[str, Any] = {
        "show": _in_bar("Show", [*SHOWS, *(CHANGES if others else ())], "show", SHOWS[0])
    }
    if chosen["show"] in CHANGES:
        chosen["versus"] = _in_bar("Against", others, "versus", others[0], format_func="against {}".format)
    chosen["label"] = _in_bar("Label", project.labels.classes(), "label")
    chosen["prediction"] = _in_bar("Predicted", project.labels.classes(), "prediction")
    chosen["tag"] = _in_bar("Tag", [*project.categories.names(), NO_CATEGORY, *UNJUDGED.values()], "tag")
    chosen |= _suggestion(project, view)
    active = sum(name in st.query_params for name in _IN_POPOVER)
    with st.popover(
        f"More ({active})" if active else "More", icon=":material/filter_list:", key="more filters"
    ):
        left, right = st.columns(2)
        with left:
            chosen["sort"] = select("Sort by", SORTS, "sort", SORTS[0])
            chosen["answer"] = select(
                "Answer to the tag", ANSWERS, "answer", "yes", disabled=chosen["tag"] is None
            )
            chosen["low"] = int(select("Confidence from, %", _PERCENTS, "low", "0")) / 100
        with right:
            chosen["reviewed"] = _REVIEWED.get(select("Reviewed or not", _REVIEWED, "reviewed"))
            chosen["note"] = st.text_input(
                "Note contains", placeholder="* for any note", **bound("note", "")
            ).strip()
            chosen["high"] = int(select("Confidence up to, %", _PERCENTS, "high", "100")) / 100
        if view.columns:
            with left:
                column = chosen["column"] = select("Column", view.columns, "column")
            with right:
                chosen["value"] = select(
                    "Value", project.browse.values(column, view.run.name) if column else [], "value"
                )
    if chosen.get("near_duplicates"):
        say("Pairs across splits. The other filters do not apply.", "hint")
    if chosen.get("value"):
        say(f"{chosen['column']}: {chosen['value']}", "hint")
    linked: dict[str, Any] = {name: st.query_params.get(name) for name in ("ceiling", "stage")}
    if linked["stage"]:
        say(f'Errors blamed on "{linked["stage"]}"', "hint")
    return Filter(view.run.name, view.split, **chosen, **linked)
