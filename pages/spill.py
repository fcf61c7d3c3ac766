import json

import streamlit as st

from mlstrat.analysis.spill.result import DEFINITION
from mlstrat.charts.spill import frontier_chart, stops_chart
from mlstrat.ui import session, widgets
from mlstrat.ui.sections import cascades, saved_analyses
from mlstrat.ui.text import answer, explained, say

project = session.project()
say(DEFINITION, "hint")
name = saved_analyses.choose(project.spills)
if name is None:
    cascades.new(project)
    st.stop()

spill = project.spills.get(name)
top = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    by = st.segmented_control("Choose by", ["Budget", "Accuracy floor"], default="Budget", required=True)
    usual = spill.pick()
    if by == "Budget":
        aim = {
            "budget": st.number_input(
                "Most cost an example",
                value=max(usual.cost, spill.reference.cost / 3),
                step=spill.reference.cost / 20,
                format="%.4g",
                width=200,
            )
        }
    else:
        aim = {
            "floor": st.number_input(
                "Least accuracy on dev, %",
                0.0,
                100.0,
                int(usual.accuracy * 1000) / 10,
                0.5,
                "%.1f",
                width=200,
            )
            / 100
        }
    buttons = st.container(horizontal=True)

with explained("notice"):
    point = spill.pick(**aim)
    with top:
        answer(spill.answer(point))
    with buttons:
        st.download_button(
            "Thresholds JSON",
            json.dumps(spill.setting(point), indent=2),
            "thresholds.json",
            "application/json",
            on_click="ignore",
            icon=":material/download:",
        )
        widgets.download("Frontier CSV", "frontier.csv", spill.frame)
    left, right = st.columns([3, 2], gap="large")
    with left:
        widgets.chart(frontier_chart(spill, point))
    with right:
        widgets.chart(stops_chart(spill, point))
    say(" ".join(spill.remarks()))
    widgets.table(spill.table())
    st.subheader("By level", anchor=False)
    widgets.table(spill.by_level(point))
    if spill.measured:
        say(
            "p and t are a branch's accuracy and cost, P and T those of stopping. The guesses count L from 1 at the root.",
            "hint",
        )

with st.expander("Convert between ratios, spills and k"):
    cascades.converter(len(spill.levels) - 1)
