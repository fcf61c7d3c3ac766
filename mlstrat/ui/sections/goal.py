"""The dialogs for what a run is chosen by: the goal, and the measurements of each run."""

import pandas as pd
import streamlit as st

from mlstrat import formatting
from mlstrat.api.models.goals import Goal, Weights
from mlstrat.api.view import View
from mlstrat.errors import MlstratError
from mlstrat.project import Project
from mlstrat.ui.text import explained, flash, say


@st.dialog("The goal", width="medium")
def edit(project: Project, view: View) -> None:
    saved = project.models.goal()
    attached = list(dict.fromkeys(name for figures in project.runs.figures().values() for name in figures))
    metrics = list(
        dict.fromkeys([saved.optimize, "error", "accuracy", *view.task.scores, "weighted_error", *attached])
    )
    optimize = st.selectbox(
        "Choose the run with the best",
        metrics,
        accept_new_options=True,
        help="For one class, type a name such as recall:cat.",
    )
    maximize = st.toggle("Higher is better", bool(saved.maximize)) if optimize in attached else None
    limits = st.text_area(
        "Limits that a run must meet, one per line",
        "\n".join(saved.limits),
        placeholder="latency_ms <= 100\nrecall:cat >= 90%",
        height=80,
    )
    say(
        "For weighted_error, errors on some examples can count more: 10 times for an offensive picture, say.",
        "hint",
    )
    listed = [
        (f"{kind}: {name}", w)
        for kind, given in (("tag", saved.weights.tags), ("class", saved.weights.classes))
        for name, w in given.items()
    ]
    targets = [f"tag: {name}" for name in project.categories.names()] + [
        f"class: {name}" for name in project.labels.classes()
    ]
    rules = st.data_editor(
        pd.DataFrame(listed, columns=["examples", "weight"]).astype({"examples": "str", "weight": float}),
        num_rows="dynamic",
        hide_index=True,
        column_config={
            "examples": st.column_config.SelectboxColumn(options=targets),
            "weight": st.column_config.NumberColumn(min_value=0, default=10),
        },
    ).dropna()
    columns = [None, *(column.name for column in view.columns.values())]
    position = columns.index(saved.weights.column) if saved.weights.column in columns else 0
    column = st.selectbox("Weights from a column", columns, position, format_func=lambda name: name or "none")
    if st.button("Save", type="primary"):
        by = {
            kind: {t.partition(": ")[2]: float(w) for t, w in rules.to_numpy() if t.startswith(kind)}
            for kind in ("class", "tag")
        }
        with explained():
            lines = [line for line in limits.splitlines() if line.strip()]
            project.models.choose(
                Goal(optimize, lines, maximize, Weights(column, by["class"], by["tag"])), view.split
            )
            flash("Saved the goal with the project.", at="goal")


@st.dialog("Add a measurement")
def measure(project: Project) -> None:
    runs = project.runs.figures()
    known = dict.fromkeys(
        [*(name for figures in runs.values() for name in figures), "latency_ms", "size_mb", "train_size"]
    )
    name = st.selectbox(
        "Measurement", list(known), accept_new_options=True, help="Choose one, or type a new name."
    )
    say("Give each run's value. Empty a box to take the value off.", "hint")
    # The keys hold the measurement and its stored value, so that a box never shows what was typed for another.
    with st.form(f"values of {name}", border=False), explained():
        values = {}
        for run, id in project.runs.ids().items():
            label, box = st.columns(2, vertical_alignment="center")
            with label:
                say(run)
            stored = runs[run].get(name)
            shown = "" if stored is None else formatting.number(stored)
            typed = box.text_input(
                "Value", shown, key=f"{name} of {id}: {shown}", label_visibility="collapsed"
            ).strip()
            if typed != shown:
                values[run] = typed
        if st.form_submit_button("Save", type="primary"):
            project.runs.set_figure(name, {run: _number(text) for run, text in values.items()})
            flash(f'Saved "{name}".' if values else f'"{name}" is as it was.', at="goal")


def _number(typed: str) -> float | None:
    try:
        return float(typed) if typed else None
    except ValueError as error:
        raise MlstratError(f'"{typed}" is not a number. Write it as 1200 or 3.5, without a unit.') from error
