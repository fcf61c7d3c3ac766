"""The sections of the Diagnose page."""

from functools import partial

import streamlit as st

from mlstrat import formatting
from mlstrat.analysis.diagnose import Rung
from mlstrat.api.browse.filters import Filter
from mlstrat.api.models.diagnosis import replaced_by
from mlstrat.charts.diagnosis import curve_chart, ladder_chart
from mlstrat.errors import MlstratError, StoreError
from mlstrat.messages import Message
from mlstrat.project import Project
from mlstrat.rates import parse_rate
from mlstrat.split_names import SPLITS
from mlstrat.store.events import Assumption
from mlstrat.ui import address, components, downloads, session, widgets
from mlstrat.ui.text import answer, explained, flash, say
from mlstrat.ui.wording import CONTROLS

_SIDE_BY_SIDE = 12


def _human(project: Project) -> None:
    def save(typed: str) -> None:
        figures = typed.replace("%", " ").replace(", ", " ").split()
        project.diagnostics.save_human([parse_rate(figure, bare_is_percent=True) for figure in figures])

    widgets.kept(
        partial(
            st.text_input,
            "Human error, %",
            placeholder="unknown",
            help="How often people get this task wrong. Of several figures, such as 1 0.7 0.5, the lowest counts.",
        ),
        "human error",
        " ".join(f"{error * 100:g}" for error in project.diagnostics.human()),
        save,
    )


def _error_on(project: Project, run: str | None, split: str, measured: Rung | None) -> None:
    """A box for one split's error and, if the run has one of its own, the choice whether to use that."""
    saved = project.diagnostics.typed(run)

    def type_in(percent: float | None) -> None:
        error = None if percent is None else percent / 100
        project.diagnostics.save_typed(run, saved.errors | {split: error}, saved.left_out)

    def use(wanted: bool) -> None:
        others = [other for other in saved.left_out if other != split]
        project.diagnostics.save_typed(
            run, project.diagnostics.typed(run).errors, others if wanted else [*others, split]
        )

    in_use = split not in (*saved.left_out, *replaced_by(saved.errors))
    placeholder = f"{measured.error * 100:.1f}" if measured and in_use else "unknown"
    widgets.kept(
        partial(
            st.number_input,
            f"{split.capitalize()} error, %",
            0.0,
            100.0,
            None,
            0.5,
            "%g",
            placeholder=placeholder,
        ),
        f"{split} error of {saved.run}",
        widgets.as_percent(saved.errors.get(split)),
        type_in,
    )
    if measured:
        replaced = split in replaced_by(project.diagnostics.typed(run).errors)
        label = f"Use the run's {formatting.percent(measured.error)}"
        key = f"use {split} of {saved.run}, replaced: {replaced}"
        widgets.kept(
            partial(st.checkbox, label, disabled=replaced),
            key,
            not replaced and split not in saved.left_out,
            use,
        )


def ladder(project: Project) -> None:
    run = session.view().run.name if session.has_runs() else None
    measured = project.diagnostics.measured(run) if run else {}
    top, (first, *columns) = st.container(), st.columns(5)
    with first, explained():
        _human(project)
    for column, split in zip(columns, SPLITS, strict=True):
        with column, explained():
            _error_on(project, run, split, measured.get(split))
    say(
        "Train-dev is data like the training data that the model was not trained on. "
        "What you type is saved with the project, and goes into the report.",
        "hint",
    )
    try:
        found = project.diagnose(run)
    except StoreError:
        raise
    except MlstratError:
        with top:
            answer("Type the error rates that you know, two at least, to see which gap to work on.")
        return
    with top:
        answer(found.headline)
        say(found.remedy)
    if found.ladder:
        widgets.chart(ladder_chart(found))
    widgets.table(found.table())
    say(Message(*found.notes), "hint")
    if "data_mismatch" in (found.focus, *found.close_behind):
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
    if not session.has_runs() or not (project.embeddings.medium() == "text" or session.view().has_clips):
        session.link(
            "data", "Is dev blurrier, darker or noisier? Make training pictures like it", section="Pictures"
        )


def _assumption(project: Project, name: Assumption, label: str) -> None:
    widgets.kept(
        partial(st.number_input, label, 0.0, value=None, format="%g", width=220),
        name,
        project.diagnostics.assumed(name),
        partial(project.diagnostics.assume, name),
    )


def soundness(project: Project) -> None:
    view = session.view()
    top = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.kept(
            partial(
                st.number_input,
                "Smallest change in error that you need to detect, in points",
                0.01,
                50.0,
                step=0.5,
                format="%g",
                width=380,
            ),
            "wanted",
            widgets.as_percent(project.diagnostics.assumed("wanted")) or 1.0,
            lambda points: project.diagnostics.assume("wanted", points / 100),
        )
        more = st.container()
    with top, explained("notice"):
        with widgets.working("Comparing"):
            found = project.diagnostics.soundness(view.run.name, pictures=address.is_on("pictures") or None)
        if address.is_on("pictures") or Message(*found.notes).remedies:
            with more:
                address.toggle(CONTROLS["pictures"], "pictures")
        answer(found.headline)
        say(Message(*found.notes))
        if found.shifts:
            widgets.table(found.table())
        if found.identical:
            downloads.table(
                "Identical examples CSV",
                "identical.csv",
                found.identical_frame,
            )


def curve(project: Project) -> None:
    top = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _assumption(project, "seconds", "Seconds to label one example")
        _assumption(project, "price", "Price of one example")
        with st.popover("Upload a curve", icon=":material/upload:"), explained():
            file = widgets.upload("A table of size, train_error and dev_error", "curve")
            if file and st.button("Use it", type="primary"):
                project.diagnostics.save_curve(file)
                flash("Saved the curve with the project.")
        if project.diagnostics.has_saved_curve() and st.button(
            "Remove this curve and use my runs", help="Those that have a train_size measurement."
        ):
            project.diagnostics.forget_curve()
            flash("Removed the saved curve. Undo brings it back.")
    with top, explained("notice"):
        found = project.diagnostics.curve()
        answer(found.headline)
        say(Message(*found.notes))
        widgets.chart(curve_chart(found))
        say(project.diagnostics.curve_source(), "hint")
        with st.expander("The points"):
            widgets.table(found.table())
