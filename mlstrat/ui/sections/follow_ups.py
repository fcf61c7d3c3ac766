"""What would make a tally firmer, each with the button that does it."""

from functools import partial

import streamlit as st

from mlstrat import formatting
from mlstrat.analysis.tally import Tally
from mlstrat.api.view import View
from mlstrat.project import Project
from mlstrat.ui import session
from mlstrat.ui.text import Tone, announce_outcome, say, show_outcome

_MOST_SHOWN = 5


def show(project: Project, view: View, tally: Tally) -> None:
    ids = {category.name: category.id for category in project.categories.all()}
    show_outcome("follow-ups")
    for late in tally.unchecked[:_MOST_SHOWN]:
        with _row(late.headline):
            if st.button("Check them", key=f"check {ids[late.name]}", type="primary"):
                session.go("tag", catch_up=ids[late.name])
            st.button(
                "The rest don't have it" if late.tagged else "None of them has it",
                key=f"rest {ids[late.name]}",
                on_click=announce_outcome,
                args=[partial(_rest_are_no, project, view, late.name), "follow-ups"],
            )
    if tally.disagreements:
        with _row(tally.disagreement_note()):
            session.link("tag", "Settle them", "sell", pool="disagreed")
    if tally.from_other_runs:
        with _row(tally.other_runs_note(), "hint"):
            session.link("tag", "Ask them again", "sell", pool="again")


def _row(sentence: str, tone: Tone = "notice") -> "st.delta_generator.DeltaGenerator":
    row = st.container(horizontal=True, vertical_alignment="center")
    with row:
        say(sentence, tone)
    return row


def _rest_are_no(project: Project, view: View, category: str) -> str:
    checked = project.categories.rest_are_no(category, view.run.name, view.split)
    return f'{formatting.count(checked, "more review counts", "more reviews count")} for "{category}".'
