"""What would make a tally firmer, each with the button that does it."""

from functools import partial

import streamlit as st

from mlstrat import formatting
from mlstrat.analysis.tally import Tally, Unchecked
from mlstrat.api.view import View
from mlstrat.project import Project
from mlstrat.ui import session
from mlstrat.ui.text import Tone, announce_outcome, say, show_outcome

_MOST_SHOWN = 20


def show(project: Project, view: View, tally: Tally) -> None:
    ids = {category.name: category.id for category in project.categories.all()}
    show_outcome("follow-ups")
    if len(tally.unchecked) > 1:
        _all_unchecked(project, view, tally.unchecked, ids)
        with st.expander("One category at a time"):
            for late in tally.unchecked[:_MOST_SHOWN]:
                _unchecked(project, view, late, ids[late.name])
    elif tally.unchecked:
        _unchecked(project, view, tally.unchecked[0], ids[tally.unchecked[0].name])
    say(tally.discovery.headline, "hint")
    if loose := project.browse.loose_notes(view.run.name, view.split):
        with _row(f"{formatting.count(loose, 'error has', 'errors have')} a note and no category.", "hint"):
            session.link("browse", "Group the notes", "workspaces", section="Notes")
    if tally.disagreements:
        with _row(tally.disagreement_note()):
            session.link("tag", "Settle them", "sell", pool="disagreed")
    if tally.from_other_runs:
        with _row(tally.other_runs_note(), "hint"):
            session.link("tag", "Ask them again", "sell", pool="again")


def _all_unchecked(project: Project, view: View, unchecked: list[Unchecked], ids: dict[str, str]) -> None:
    names = [late.name for late in unchecked]
    together = ",".join(ids[name] for name in names)
    reviews = formatting.count(
        max(late.reviews for late in unchecked), "reviewed error was", "reviewed errors were"
    )
    with _row(f"Up to {reviews} never checked for {formatting.quoted(names, 4)}."):
        if st.button("Check them in one pass", key=f"check {together}"):
            session.go("tag", catch_up=together)
        st.button(
            "The rest have none of them",
            key=f"rest {together}",
            on_click=announce_outcome,
            args=[partial(_rest_are_no, project, view, names), "follow-ups"],
        )


def _unchecked(project: Project, view: View, late: Unchecked, id: str) -> None:
    with _row(late.headline):
        if st.button("Check them", key=f"check {id}"):
            session.go("tag", catch_up=id)
        st.button(
            "The rest don't have it" if late.tagged else "None of them has it",
            key=f"rest {id}",
            on_click=announce_outcome,
            args=[partial(_rest_are_no, project, view, [late.name]), "follow-ups"],
        )


def _row(sentence: str, tone: Tone = "notice") -> "st.delta_generator.DeltaGenerator":
    row = st.container(horizontal=True, vertical_alignment="center")
    with row:
        say(sentence, tone)
    return row


def _rest_are_no(project: Project, view: View, names: list[str]) -> str:
    checked = project.categories.rest_are_no(names, view.run.name, view.split)
    return f"{formatting.count(checked, 'more review counts', 'more reviews count')} for {formatting.quoted(names, 4)}."
