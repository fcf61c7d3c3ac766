import pandas as pd
import streamlit as st
from PIL import Image

from mlstrat.charts.ceiling import waterfall
from mlstrat.examples.ocr import MEASURED, OCR_CEILING
from mlstrat.ui import downloads, session, widgets
from mlstrat.ui.sections import new_ceiling, saved_analyses
from mlstrat.ui.text import answer, explained, flash, say

project = session.project()
name = saved_analyses.choose(project.ceilings)

if name is None:
    new_ceiling.show(project)
    session.end()

ceiling = project.ceilings.get(name)
answer(ceiling.headline)
say(" ".join(ceiling.notes))
widgets.chart(waterfall(ceiling))
widgets.table(ceiling.table())

with st.container(horizontal=True, vertical_alignment="center"):
    downloads.table("CSV", "ceiling.csv", ceiling.frame)
    with (
        st.popover("Effort and end-to-end score", key=f"efforts {st.session_state.get('flashes', 0)}"),
        st.form(f"estimates {name}", border=False),
        explained(),
    ):
        say(
            "Give each stage the work that perfecting it would take, in any one unit, to compare gain per effort.",
            "hint",
        )
        efforts = st.data_editor(
            pd.DataFrame(ceiling.stages[1:])[["name", "effort"]].astype({"effort": float}),
            hide_index=True,
            disabled=["name"],
            placeholder="",
        )
        rival = st.number_input(
            "Score of a single end-to-end model, to compare with, %",
            0.0,
            100.0,
            widgets.as_percent(ceiling.end_to_end),
        )
        if st.form_submit_button("Save", type="primary"):
            project.ceilings.estimate(
                name, dict(efforts.dropna().to_numpy()), None if rival is None else rival / 100
            )
            flash("Saved the estimates.")
    if project.ceilings.opens_in_grid(name):
        blamed = [step.name for step in ceiling.stages if step.blamed]
        if stage := st.selectbox(
            "See a stage's errors",
            blamed,
            None,
            placeholder="See a stage's errors",
            label_visibility="collapsed",
            width=260,
        ):
            session.go("browse", show="all", ceiling=name, stage=stage)

if name == OCR_CEILING and project.is_demo:
    st.subheader("One scene through the stages", anchor=False)
    with Image.open(MEASURED / "stages.webp") as strip:
        captions = ["Heat map of the sliding windows", "Boxes", "Cuts between characters", "Text"]
        for position, (column, caption) in enumerate(zip(st.columns(4), captions, strict=True)):
            column.image(
                strip.crop((strip.width * position // 4, 0, strip.width * (position + 1) // 4, strip.height)),
                caption,
                width="stretch",
            )
    say(
        f"Measured on {ceiling.examples:,} scenes that the pipeline was not trained on.",
        "hint",
    )
