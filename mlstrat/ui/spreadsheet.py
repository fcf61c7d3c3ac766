"""The classic error-analysis spreadsheet: a row an example, a column a category, and the totals."""

import pandas as pd
import streamlit as st

from mlstrat import words
from mlstrat.analysis.tally import Tally
from mlstrat.api.tags import touched
from mlstrat.api.view import View
from mlstrat.project import Project
from mlstrat.ui import components, widgets
from mlstrat.ui.text import explained, flash, say

_PAGE = 100


def show(project: Project, view: View, tally: Tally) -> None:
    run, split = view.run.name, view.split
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("Spreadsheet", anchor=False)
        with st.popover("Import", icon=":material/upload:"), explained():
            file = widgets.upload("A sheet with an id column and a column of ticks a category", "sheet")
            if file and st.button("Import tags", type="primary"):
                flash(project.tags.import_sheet(file).headline)
        widgets.download("Spreadsheet CSV", "spreadsheet.csv", lambda: project.tags.export(run, split))
        widgets.download(
            "Spreadsheet xlsx", "spreadsheet.xlsx", lambda: project.tags.export(run, split, totals=True)
        )
    rows = view.errors[touched(view.state)[view.errors]]
    if not len(rows):
        say("Each error that you review gets a row here.", "hint")
        return
    place = st.container()
    page = st.pagination(-(-len(rows) // _PAGE)) if len(rows) > _PAGE else 1
    sheet = project.tags.sheet(view, rows[(page - 1) * _PAGE :][:_PAGE])
    ticks = {row.name: row for row in tally.rows() if row.name in sheet}
    shown = sheet[
        [name for name in ("id", "text", "label", "prediction", *ticks, "note") if name in sheet]
    ].copy()
    for name in ticks:
        shown[name] = sheet[name].map({1: "✓", 0: ""}).fillna("?")
    totals = {"id": "% of total"} | {name: words.percent(row.share) for name, row in ticks.items()}
    if view.state.dataset.has_pictures:
        shown.insert(0, " ", [components.picture_url(project, example, 96) for example in sheet["id"]])
    config = {name: st.column_config.TextColumn(alignment="center") for name in ticks}
    # The totals go first, where they show without scrolling.
    whole = pd.concat([pd.DataFrame([totals]), shown], ignore_index=True)[shown.columns]
    with place:
        widgets.table(
            whole,
            row_height=48,
            height=min(520, 37 + 48 * len(whole)),
            column_config=config | {" ": st.column_config.ImageColumn(width=64)},
        )
        say('A tick is yes, an empty cell is no, and "?" is not checked.', "hint")
