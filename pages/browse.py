from contextlib import suppress

import streamlit as st

from mlstrat.api.browse.filters import Filter
from mlstrat.api.browse.finding import worst_confusion
from mlstrat.charts.confusion import MOST_CLASSES, confusion_chart
from mlstrat.charts.plot import plot_chart
from mlstrat.errors import MlstratError
from mlstrat.ui import components, session, widgets
from mlstrat.ui.sections import filters
from mlstrat.ui.text import answer, explained, say

project, view = session.project(), session.view()
run, split = view.run.name, view.split

with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
    overview = ["Confusion"] if view.task.classes else ["Plot"] if view.task.has_points else []
    section = widgets.sections("Examples", "Notes", *overview, "Slices")
    wanted = filters.choose(project, view) if section == "Examples" else None
    if section == "Notes":
        say("Like notes stand together. Select those that share a cause, and make it a category.", "hint")
        session.link("tally", "See the tally")

if isinstance(wanted, MlstratError):
    say(wanted.message, "notice")
    session.link("browse", "Clear the filters", "close")

elif wanted:
    with st.container(key="grid-remarks"):  # always there, so that the grid below keeps its place
        if further := filters.out_of_sight(wanted, view):
            with st.container(horizontal=True, vertical_alignment="center"):
                say(f"Also: {'; '.join(further)}", "hint")
                session.link("browse", "Clear the filters", "close")
        with suppress(MlstratError):  # the grid shows a refusal itself
            say(project.browse.remark(wanted), "hint")
    components.grid(project, wanted, as_rows=filters.as_rows(view))

elif section == "Notes":
    components.grid(project, Filter(run, split, by_notes=True), as_rows=True)

elif section == "Confusion":
    cells, classes = project.browse.confusion(run, split), project.labels.classes()
    answer(worst_confusion(cells))
    shown = "cell" if len(classes) <= MOST_CLASSES else "bar"
    say(
        f"Click a {shown} to see its examples. Predictions are judged against the {view.labels_used}.", "hint"
    )
    for cell in widgets.clicked(confusion_chart(cells, classes), "cell"):
        session.go("browse", show="all", label=cell["label"], prediction=cell["prediction"])

elif section == "Plot":
    answer("Each prediction against its label. Those that are exact lie on the diagonal.")
    say(
        f"{view.task.rule} A red cell has mostly errors, and a stronger shade has more examples. "
        "Click a cell to see them. The outermost also hold what lies beyond.",
        "hint",
    )
    for cell in widgets.clicked(plot_chart(project.browse.plot(run, split)), "cell"):
        session.go("browse", show="all", cell=str(cell["cell"]), sort="largest error")

else:
    with explained("notice"):
        slices = project.browse.slices(run, split)
        answer(slices.headline)
        say(
            "A slice is a group of examples with one value in another column of your file, such as a camera or a country, "
            "or whose texts share a word or a length. "
            "One is listed only if it has more errors than chance would explain, given how many were tried.",
            "hint",
        )
        say(project.browse.slices_remark(run, split), "hint")
        if slices.findings:
            for row in widgets.picked_rows(slices.table(), "slices"):
                session.go("browse", column=slices.findings[row].column, value=slices.findings[row].value)
            say("Select a row to see its errors.", "hint")
