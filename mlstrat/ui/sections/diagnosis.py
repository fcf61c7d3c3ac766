"""The sections of the Diagnose page."""

import streamlit as st

from mlstrat import formatting
from mlstrat.api.browse.filters import Filter
from mlstrat.charts.diagnosis import curve_chart, ladder_chart
from mlstrat.project import Project
from mlstrat.rates import parse_rate
from mlstrat.split_names import SPLITS
from mlstrat.ui import components, session, widgets
from mlstrat.ui.text import answer, explained, flash, say

_SIDE_BY_SIDE = 12


def _human(project: Project) -> list[float]:
    saved = project.diagnostics.human()
    shown = " ".join(f"{error * 100:g}" for error in saved)
    typed = st.text_input(
        "Human error, %",
        shown,
        placeholder="unknown",
        help="One figure or several, such as 1 0.7 0.5. The best counts.",
    )
    errors = [
        parse_rate(figure, bare_is_percent=True)
        for figure in typed.replace("%", " ").replace(", ", " ").split()
    ]
    if typed != shown and project.exists:
        project.diagnostics.save_human(errors)
    return errors


def ladder(project: Project) -> None:
    run = session.view().run.name if session.has_runs() else None
    measured = project.diagnose(run).ladder if run else {}
    top, figures = st.container(), st.columns(5)
    typed, mismatch = {}, False
    for column, name in zip(figures[1:], SPLITS, strict=True):
        placeholder = f"{measured[name].error * 100:.1f}" if name in measured else "unknown"
        value = column.number_input(
            f"{name.capitalize()} error, %", 0.0, 100.0, None, 0.5, "%g", placeholder=placeholder
        )
        typed[name.replace("-", "_")] = None if value is None else value / 100
    with top, explained("notice"):
        with figures[0]:
            human = _human(project)
        if not run and len(human[:1]) + sum(value is not None for value in typed.values()) < 2:
            answer("Type the error rates that you know, to see which gap to work on.")
            return
        found = project.diagnose(run, human=human, **typed)
        answer(found.headline)
        say(found.remedy)
        if found.ladder:
            widgets.chart(ladder_chart(found))
        widgets.table(found.table())
        say(" ".join(found.notes), "hint")
        say("Type a figure to add a rung, or to override the run's.", "hint")
        mismatch = "data_mismatch" in (found.focus, *found.close_behind)
    if mismatch:
        _mismatch(project, run if {"train-dev", "dev"} <= set(measured) else None)


def _mismatch(project: Project, run: str | None) -> None:
    if run:
        st.subheader("How do the two sets differ?", anchor=False)
        for column, split in zip(st.columns(2, gap="large"), ("train-dev", "dev"), strict=True):
            with column:
                say(f"Random {split} examples", "hint")
                components.gallery(
                    project, project.browse.page(Filter(run, split, "all"), 0, _SIDE_BY_SIDE).cards
                )
    say("If dev is blurrier, darker or noisier, make training pictures like it:")
    st.code("mlstrat synthesize path/to/train -o more-train --distortion blur", "shell")


def soundness(project: Project) -> None:
    view = session.view()
    top = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        wanted = st.number_input(
            "A difference worth detecting, in points", 0.01, 50.0, 1.0, 0.5, "%g", width=280
        )
        # Reading every picture's size takes seconds in a large project, so there it waits to be asked for.
        pictures = st.toggle("Look for identical pictures across splits", view.project_size <= 20_000)
    with top, explained("notice"):
        with widgets.working("Comparing"):
            found = project.diagnostics.soundness(view.run.name, wanted=wanted / 100, pictures=pictures)
        answer(found.headline)
        say(" ".join(found.notes))
        if found.shifts:
            widgets.table(found.table())
        if found.identical:
            widgets.download(
                f"The {formatting.count(len(found.identical), 'group')}",
                "identical.csv",
                found.identical_frame,
            )


def curve(project: Project) -> None:
    top = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        seconds = st.number_input("Seconds to label one example", 0.0, value=None, format="%g", width=220)
        price = st.number_input("Price of one example", 0.0, value=None, format="%g", width=220)
        with st.popover("Upload a curve", icon=":material/upload:"), explained():
            file = widgets.upload("A table of size, train_error and dev_error", "curve")
            if file and st.button("Use it", type="primary"):
                project.diagnostics.save_curve(file)
                flash("Saved the curve with the project.")
        if project.diagnostics.has_saved_curve() and st.button(
            "Use my runs instead", help="Those with a train_size figure."
        ):
            project.diagnostics.forget_curve()
            st.rerun()
    with top, explained("notice"):
        found = project.diagnostics.curve(seconds=seconds, price=price)
        answer(found.headline)
        say(" ".join(found.notes))
        widgets.chart(curve_chart(found))
        say(
            "From the table saved with the project."
            if project.diagnostics.has_saved_curve()
            else "From the runs' train_size.",
            "hint",
        )
        with st.expander("The points"):
            widgets.table(found.table())
