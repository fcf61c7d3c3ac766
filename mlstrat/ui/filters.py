"""The Browse page's filters. Each lives in the address, so a view can be linked to."""

from typing import Any

import streamlit as st

from mlstrat.api.browse import ANSWERS, CHANGES, NO_CATEGORY, SHOWS, SORTS, Filter
from mlstrat.api.categories import UNANSWERABLE
from mlstrat.api.view import View
from mlstrat.project import Project

_REVIEWED = {"reviewed": True, "not reviewed": False}


def _select(label: str, options: Any, key: str, *, optional: bool = True, **more: Any) -> Any:
    if optional:
        more |= {"index": None, "placeholder": label}
    return st.selectbox(label, list(options), key=key, bind="query-params", **more)


def _bar(label: str, options: Any, key: str, *, optional: bool = True) -> Any:
    return _select(label, options, key, optional=optional, label_visibility="collapsed", width=142)


def choose(project: Project, view: View) -> Filter:
    """Draw the filters, in a row, and give what they say."""
    dataset = view.state.dataset
    others = [name for name in project.runs.names() if name != view.run.name]
    show = _bar("Show", [*SHOWS, *(CHANGES if others else ())], "show", optional=False)
    versus = _bar("Against", others[::-1], "versus", optional=False) if show in CHANGES else None
    label, prediction = (
        _bar("Label", dataset.classes, "label"),
        _bar("Predicted", dataset.classes, "prediction"),
    )
    tag = _bar("Tag", [*project.categories.names(), NO_CATEGORY, *UNANSWERABLE.values()], "tag")
    hidden = ("answer", "reviewed", "confidence", "note", "column", "sort")
    active = sum(name in st.query_params for name in hidden)
    with st.popover(
        f"More ({active})" if active else "More", icon=":material/filter_list:", key="more filters"
    ):
        sort = _select("Sort by", SORTS, "sort", optional=False)
        answer = _select("Answer to the tag", ANSWERS, "answer", optional=False, disabled=tag is None)
        reviewed = _select("Reviewed or not", _REVIEWED, "reviewed")
        low, high = st.slider("Confidence", 0.0, 1.0, (0.0, 1.0), key="confidence", bind="query-params")
        note = st.text_input("Note contains", key="note", placeholder="* for any note", bind="query-params")
        column = _select("Column", dataset.metadata_names(), "column") if dataset.metadata_names() else None
        value = _select("Value", project.browse.values(column, view.run.name), "value") if column else None
    return Filter(
        view.run.name, view.split, show, versus, label, prediction, tag, answer, _REVIEWED.get(reviewed),
        low, high, note.strip(), column, value, sort,
    )  # fmt: skip
