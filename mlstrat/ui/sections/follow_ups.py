"""What would make a tally firmer, each with the button that does it."""

from functools import partial

import streamlit as st

from mlstrat import formatting
from mlstrat.analysis.tally import Tally, Unchecked
from mlstrat.api.view import View
from mlstrat.project import Project
from mlstrat.ui import session
from mlstrat.ui.text import Tone, announce_outcome, say, show_outcome

_IN_VIEW, _MOST_SHOWN = 2, 20


def show(project: Project, view: View, tally: Tally) -> None:
    ids = {category.name: category.id for category in project.categories.all()}
    show_outcome("follow-ups")
    for late in tally.unchecked[:_IN_VIEW]:
        _unchecked(project, view, late, ids[late.name])
    if further := tally.unchecked[_IN_VIEW:]:
        with st.expander(f"{formatting.count(len(further), 'more category', 'more categories')} to check"):
            for late in further[:_MOST_SHOWN]:
                _unchecked(project, view, late, ids[late.name])
    if tally.disagreements:
        with _row(tally.disagreement_note()):
            session.link("tag", "Settle them", "sell", pool="disagreed")
    if tally.from_other_runs:
        with _row(tally.other_runs_note(), "hint"):
            session.link("tag", "Ask them again", "sell", pool="again")


def _unchecked(project: Project, view: View, late: Unchecked, id: str) -> None:
    with _row(late.headline):
        if st.button("Check them", key=f"check {id}"):
            session.go("tag", catch_up=id)
        st.button(
            "The rest don't have it" if late.tagged else "None of them has it",
            key=f"rest {id}",
            on_click=announce_outcome,
            args=[partial(_rest_are_no, project, view, late.name), "follow-ups"],
        )


def _row(sentence: str, tone: Tone = "notice") -> "st.delta_generator.DeltaGenerator":
    row = st.container(horizontal=True, vertical_alignment="center")
    with row:
        say(sentence, tone)
    return row


def _rest_are_no(project: Project, view: View, category: str) -> str:
    checked = project.categories.rest_are_no(category, view.run.name, view.split)
    return f'{formatting.count(checked, "more review counts", "more reviews count")} for "{category}".'
