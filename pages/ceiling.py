import pandas as pd
import streamlit as st
from PIL import Image

from mlstrat.charts.ceiling import waterfall
from mlstrat.examples.ocr import MEASURED, OCR_CEILING
from mlstrat.ui import address, session, widgets
from mlstrat.ui.sections import saved_analyses
from mlstrat.ui.text import answer, explained, say

project = session.project()
name = saved_analyses.choose(project.ceilings)

if name is None:
    answer("Which stage of your pipeline deserves the work?")
    say(
        "Give each stage perfect output in turn, keeping those before it perfect, and measure the whole system each time. "
        "Type over the example."
    )
    typed, uploaded = st.columns(2, gap="large")
    with typed:
        example = pd.DataFrame(
            {"stage": ["as it is", "first stage", "second stage"], "metric": ["72%", "89%", "90%"]}
        )
        table = st.data_editor(
            example,
            num_rows="dynamic",
            hide_index=True,
            column_config={"metric": st.column_config.TextColumn("metric")},
        )
        direction = st.radio("Better is", ["higher", "lower"], horizontal=True)
    with uploaded:
        file = widgets.upload("Or upload a table", "stages")
        say(
            "Either stage and metric, or a row an example: id, then 1 or 0 "
            "for the system as it is and for each stage made perfect. That also gives intervals.",
            "hint",
        )
    if title := saved_analyses.name_new(project.ceilings, "my pipeline"):
        with explained():
            project.ceilings.add(
                title, file or table, lower_is_better=direction == "lower" or (None if file else False)
            )
            address.show(ceiling=title)
    st.stop()

ceiling = project.ceilings.get(name)
answer(ceiling.headline)
say(" ".join(ceiling.notes))
widgets.chart(waterfall(ceiling))
widgets.table(ceiling.table())

with st.container(horizontal=True, vertical_alignment="center"):
    widgets.download("CSV", "ceiling.csv", ceiling.frame)
    with st.popover("Effort and end-to-end score"), st.form("estimates", border=False), explained():
        efforts = st.data_editor(
            pd.DataFrame(ceiling.stages[1:])[["name", "effort"]].astype({"effort": float}),
            hide_index=True,
            disabled=["name"],
            placeholder="",
        )
        rival = st.number_input(
            "An end-to-end model's score, %", 0.0, 100.0, ceiling.end_to_end and ceiling.end_to_end * 100
        )
        if st.form_submit_button("Save", type="primary"):
            project.ceilings.estimate(
                name, dict(efforts.dropna().to_numpy()), None if rival is None else rival / 100
            )
            st.rerun()
    if project.ceilings.opens_in_grid(name):
        blamed = [step.name for step in ceiling.stages if step.blamed]
        if stage := st.selectbox(
            "Stage", blamed, None, placeholder="See a stage's errors", label_visibility="collapsed", width=260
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
        f"Measured on {ceiling.examples:,} unseen scenes. To train and measure it again, run: mlstrat ocr",
        "hint",
    )
