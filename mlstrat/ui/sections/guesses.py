"""Rules and imported verdicts that guess a category, and how often people agree with them."""

from typing import Any

import streamlit as st

from mlstrat import formatting
from mlstrat.api.view import View
from mlstrat.project import Project
from mlstrat.ui import session, widgets
from mlstrat.ui.sections.categories import ABOUT
from mlstrat.ui.text import explained, flash, say, show_outcome

_TESTS = {
    "contains": "contains",
    "matches the pattern": "matches",
    "equals": "equals",
    "is at least": "at_least",
    "is at most": "at_most",
    "says yes": None,
}
"""The option of `Guesses.add` for each."""


def show(project: Project, view: View) -> None:
    found = project.guesses.agreement(view.run.name, view.split)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("Guesses", anchor=False)
        if st.button(
            "Add a rule", icon=":material/rule:", disabled=not project.guesses.fields(view.run.name)
        ):
            _add(project, view)
        if st.button("From a file", icon=":material/upload:"):
            _import(project, view)
    show_outcome("guesses")
    if not found.categories:
        say(
            "A rule, or a judge model's verdicts, can guess a category for every example. Guesses put the likely ones "
            "first in Browse and narrow the assisted tally. They are never counted as answers.",
            "hint",
        )
        return
    say(f"{found.headline} Select a row to go through its likely examples.", "hint")
    for row in widgets.picked_rows(found.table(), "guesses"):
        session.go("browse", suggest=f"probably {found.categories[row].category}")
    with st.popover("Remove"), explained():
        name = st.selectbox("Stop guessing", [row.category for row in found.categories], None)
        if st.button("Remove its guesses", disabled=name is None, key=f"remove guesses {name}") and name:
            project.guesses.remove(name)
            flash(f'"{name}" has no guesses now.', at="guesses")


@st.dialog("Guess a category by a rule", width="medium")
def _add(project: Project, view: View) -> None:
    names, fields = project.categories.names(), project.guesses.fields(view.run.name)
    category = st.selectbox(
        "Category", names, None, placeholder="Choose one, or type a new name", accept_new_options=True
    )
    options: dict[str, Any] = {}
    if category and category not in names:
        options["about"] = st.radio(
            "It is about", list(ABOUT), format_func=ABOUT.__getitem__, horizontal=True
        )
    first, second, third = st.columns(3)
    field = first.selectbox("Yes, where", fields, fields.index("output") if "output" in fields else 0)
    test = _TESTS[second.selectbox("Test", list(_TESTS), label_visibility="hidden")]
    if test in ("at_least", "at_most"):
        options[test] = third.number_input("Bound", value=None, label_visibility="hidden", format="%g")
        say("For a text, this counts its words.", "hint")
    elif test:
        options[test] = third.text_input("Text", label_visibility="hidden") or None
        say("Case is ignored.", "hint")
    else:
        say("For a column of yes and no, or of probabilities, such as a judge model's verdicts.", "hint")
    if any(each.name == category and each.has_guesses for each in project.categories.all()):
        say("This rule will take the place of the category's present guesses.", "notice")
    if st.button("Add", type="primary"):
        with explained():
            widgets.required(category or "", "Category")
            if test and options[test] is None:
                widgets.required("", "the box after the test")
            project.guesses.add(str(category), field, run=view.run.name, **options)
            flash(f'"{category}" is now guessed by a rule.', at="guesses")


@st.dialog("Import guesses")
def _import(project: Project, view: View) -> None:
    file = widgets.upload(
        "A table with an id, and a column of yes and no or of probabilities for each category", "guesses"
    )
    say(f'They are taken to be about the run "{view.run.name}".', "hint")
    if st.button("Import guesses", type="primary", disabled=file is None):
        with explained():
            names = project.guesses.import_table(file, view.run.name)
            flash(f"Took guesses for {formatting.quoted(names)}.", at="guesses")
