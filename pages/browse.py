import streamlit as st

from mlstrat.api.browse.finding import worst_confusion
from mlstrat.charts.confusion import MOST_CLASSES, confusion_chart
from mlstrat.ui import address, components, session, widgets
from mlstrat.ui.sections import filters
from mlstrat.ui.text import answer, explained, say

project, view = session.project(), session.view()
run, split = view.run.name, view.split

with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
    section = widgets.sections("Examples", *(["Confusion"] if view.task.classes else []), "Slices")
    wanted = filters.choose(project, view) if section == "Examples" else None

if wanted:
    components.grid(project, wanted)

elif section == "Confusion":
    cells, classes = project.browse.confusion(run, split), project.labels.classes()
    answer(worst_confusion(cells))
    shown = "cell" if len(classes) <= MOST_CLASSES else "bar"
    say(f"Click a {shown} to see its examples. Against the {view.labels_used}.", "hint")
    for cell in widgets.chart(confusion_chart(cells, classes), on_select="rerun").selection.get("cell", []):
        address.show(section="Examples", show="all", label=cell["label"], prediction=cell["prediction"])

else:
    with explained("notice"):
        slices = project.browse.slices(run, split)
        answer(slices.headline)
        say(
            "Slices come from your file's other columns. Only those that survive a correction for multiple tests are listed.",
            "hint",
        )
        if slices.findings:
            for row in widgets.table(
                slices.table(), on_select="rerun", selection_mode="single-row"
            ).selection.rows:
                address.show(
                    section="Examples", column=slices.findings[row].column, value=slices.findings[row].value
                )
            say("Select a row to see its errors.", "hint")
