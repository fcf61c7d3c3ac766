"""The Spill page's forms: a new analysis from runs, a file or typed figures, and the converter."""

import pandas as pd
import streamlit as st

from mlstrat.analysis.spill.ratios import convert
from mlstrat.api.pipelines.spills import spill
from mlstrat.project import Project
from mlstrat.ui import address, widgets
from mlstrat.ui.sections import saved_analyses
from mlstrat.ui.text import answer, explained, say


def new(project: Project) -> None:
    answer("How much accuracy can you keep at a fraction of the cost?")
    runs = project.runs.figures()
    kinds = ["A file", "Typed figures"]
    if len(runs) > 1:
        kinds.insert(0, "My runs")
    kind = st.segmented_control("From", kinds, default=kinds[0], required=True, label_visibility="collapsed")
    source = None
    if kind == "My runs":
        say(
            "A cheap run answers when it is sure, and spills the rest to a dearer one. Give their costs in any one unit."
        )
        costs = {}
        for run, figures in runs.items():
            with st.container(horizontal=True, vertical_alignment="center"):
                costs[run] = st.number_input(
                    "Cost",
                    0.0,
                    value=figures.get("latency_ms"),
                    key=f"cost {run}",
                    format="%g",
                    placeholder="cost",
                    label_visibility="collapsed",
                    width=160,
                )
                say(run)
    elif kind == "A file":
        source = widgets.upload("A per-example trace, or figures by level or node", "cascade")
        say(
            "A trace has id, split, level, node, score, correct, branch_cost and stop_cost. "
            "Figures have level (or node), p, P, t and T.",
            "hint",
        )
    else:
        say(
            "For each level: p and t are the branch classifier's accuracy and time, P and T those of classifying there. "
            "Type over the example."
        )
        example = pd.DataFrame(
            [["0", "90%", "88%", "1", "100"], ["1", "95%", "93%", "1", "25"], ["2", "", "95%", "", "6"]],
            columns=["level", "p", "P", "t", "T"],
        )
        source = st.data_editor(example, num_rows="dynamic", hide_index=True, width=560)
    if name := saved_analyses.name_new(
        project.spills, "my cascade", ready=kind != "A file" or source is not None
    ):
        with explained(), widgets.working("Searching for the frontier"):
            priced = {run: cost for run, cost in costs.items() if cost} if kind == "My runs" else {}
            project.spills.save(
                name,
                spill(source)
                if source is not None
                else project.spills.of_runs(list(priced), list(priced.values())),
            )
            address.show(spill=name)


def converter(depth: int) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        given = st.segmented_control("Given", ["k", "ratios", "spills"], default="k", required=True)
        text = st.text_input("Numbers, with spaces between", "-2" if given == "k" else "", width=280)
    if text:
        with explained("notice"):
            widgets.table(convert(given, text, depth).round(4))
