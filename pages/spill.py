import json

import streamlit as st

from mlstrat.charts.spill import frontier_chart, stops_chart
from mlstrat.ui import downloads, session, widgets
from mlstrat.ui.sections import cascades, saved_analyses
from mlstrat.ui.text import answer, explained, say

project = session.project()
name = saved_analyses.choose(project.spills)
if name is None:
    cascades.new(project)
    session.end()

top, controls = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
with explained("notice"):
    with controls:
        cascades.choose_point(project, name)
    spill = project.spills.get(name)
    point = spill.chosen or spill.pick()
    with top:
        answer(spill.headline)
    with controls:
        downloads.button(
            "Thresholds JSON", "thresholds.json", lambda: json.dumps(spill.setting(point), indent=2)
        )
        downloads.table("Frontier CSV", "frontier.csv", spill.frame)
    say(" ".join(spill.remarks()), "hint")
    left, right = st.columns([3, 2], gap="large")
    with left:
        widgets.chart(frontier_chart(spill, point))
    with right:
        widgets.chart(stops_chart(spill, point))
    widgets.table(spill.table())
    st.subheader("By level", anchor=False)
    widgets.table(spill.by_level(point))
    with st.expander("Convert between the shares that stop and the shares that spill"):
        cascades.converter(len(spill.levels) - 1)
