"""The dialogs for what a run is chosen by: the goal, and figures attached to runs."""

import pandas as pd
import streamlit as st

from mlstrat.analysis.choose import HIGHER_IS_BETTER
from mlstrat.api.models.goals import Goal, Weights
from mlstrat.api.view import View
from mlstrat.project import Project
from mlstrat.ui.text import explained, flash, say


@st.dialog("The goal", width="medium")
def edit(project: Project, view: View) -> None:
    saved = project.models.goal()
    attached = list(dict.fromkeys(name for figures in project.runs.figures().values() for name in figures))
    metrics = list(dict.fromkeys([saved.optimize, "error", *HIGHER_IS_BETTER, "weighted_error", *attached]))
    optimize = st.selectbox(
        "Optimize", metrics, accept_new_options=True, help="For one class, type recall:cat."
    )
    maximize = st.toggle("Higher is better", bool(saved.maximize)) if optimize in attached else None
    limits = st.text_area(
        "Limits, one a line",
        "\n".join(saved.limits),
        placeholder="latency_ms <= 100\nrecall:cat >= 90%",
        height=80,
    )
    say("Weighted error counts some examples more: an offensive picture 10 times, say.", "hint")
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
            flash("Saved the goal with the project.")


@st.dialog("Attach a figure")
def attach(project: Project) -> None:
    runs = project.runs.figures()
    known = dict.fromkeys(
        [*(name for figures in runs.values() for name in figures), "latency_ms", "size_mb", "train_size"]
    )
    name = st.selectbox("Figure", list(known), accept_new_options=True)
    table = pd.DataFrame({"run": list(runs), "value": [figures.get(name) for figures in runs.values()]})
    edited = st.data_editor(table.astype({"value": float}), hide_index=True, disabled=["run"], placeholder="")
    if st.button("Save", type="primary"):
        with explained():
            for run, value in edited.dropna().to_numpy():
                project.runs.attach(run, {name: value})
            flash(f'Saved "{name}".')
