"""The classic error-analysis spreadsheet: one row for each example, one column for each category, and the totals."""

import pandas as pd
import streamlit as st

from mlstrat.analysis.tally import Tally
from mlstrat.api.review.sheet_export import touched
from mlstrat.api.review.tags import totals_row
from mlstrat.api.view import View
from mlstrat.inputs.sheets import EXPORT_ID, EXPORT_MARK
from mlstrat.media.chats import in_words
from mlstrat.media.fields import PICTURE_FIELD
from mlstrat.project import Project
from mlstrat.ui import components, downloads, widgets
from mlstrat.ui.sections.categories import ABOUT
from mlstrat.ui.text import explained, flash, say, show_outcome

_PAGE = 100
_PREVIEWED = 1000
_LONGEST = 20_000
_LEFT_TO_THE_FILE = [
    PICTURE_FIELD,
    "audio",
    "split",
    "confidence",
    "reviewer",
    "reviewed_at",
    EXPORT_MARK,
    EXPORT_ID,
]


def show(project: Project, view: View, tally: Tally, *, assisted: bool) -> None:
    run, split = view.run.name, view.split
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("Spreadsheet", anchor=False)
        if st.button("Import", icon=":material/upload:"):
            _import(project, view)
        downloads.table("Spreadsheet CSV", "spreadsheet.csv", lambda: project.tags.export(run, split))
        downloads.table(
            "Spreadsheet xlsx",
            "spreadsheet.xlsx",
            lambda: project.tags.export(run, split, totals=True, assisted=assisted),
        )
    show_outcome("sheet")
    rows = view.errors[touched(view)[view.errors]]
    if not len(rows):
        say("Each error that you review gets a row here.", "hint")
        return
    place = st.container()
    page = st.pagination(-(-len(rows) // _PAGE)) if len(rows) > _PAGE else 1
    sheet = project.tags.sheet(view, rows[(page - 1) * _PAGE :][:_PAGE])
    ticks = {row.name: row for row in tally.rows() if row.name in sheet}
    shown = sheet.drop(columns=_LEFT_TO_THE_FILE, errors="ignore")
    texts = [name for name in shown if name not in ticks and shown[name].dtype == "str" and name != "note"]
    for name in texts:
        shown[name] = shown[name].str.slice(0, _LONGEST).map(in_words, na_action="ignore")
    for name in ticks:
        shown[name] = sheet[name].map({1: "✓", 0: ""}).fillna("?")
    if view.has_pictures:
        shown.insert(0, " ", [components.picture_url(project, example, 96) for example in sheet["id"]])
    config = {name: st.column_config.TextColumn(alignment="center") for name in ticks}
    config |= {
        name: st.column_config.TextColumn(width=180) for name in texts if shown[name].str.len().max() > 40
    }
    # The totals go first, where they show without scrolling.
    whole = pd.concat([pd.DataFrame([totals_row(tally, sheet)]), shown], ignore_index=True).reindex(
        columns=shown.columns
    )
    with place:
        widgets.table(
            whole,
            row_height=48,
            height=min(520, 37 + 48 * len(whole)),
            column_config=config | {" ": st.column_config.ImageColumn(width=64)},
        )
        say('A tick is yes, an empty cell is no, and "?" is not known.', "hint")


@st.dialog("Import a spreadsheet", width="large")
def _import(project: Project, view: View) -> None:
    file = widgets.upload(
        "An export that you edited, or your own sheet with an id column and a column of ticks for each category",
        "sheet",
    )
    if file is None:
        return
    with explained():
        # An export knows its own run. Any other sheet is taken to describe the run in view.
        preview = project.tags.preview_sheet(file, default_run=view.run.name)
        about = None
        if abouts := set(preview.new_categories.values()):
            found = abouts.pop() if len(abouts) == 1 else None
            position = next((number for number, option in enumerate(ABOUT) if option == found), None)
            chosen = st.radio(
                "Its new categories are about", list(ABOUT), position, ABOUT.__getitem__, horizontal=True
            )
            if chosen != found:
                about = chosen
                preview = project.tags.preview_sheet(file, about=about, default_run=view.run.name)
        say(preview.headline)
        if not preview.changes.empty:
            widgets.table(preview.changes.head(_PREVIEWED), height=min(260, 38 + 35 * len(preview.changes)))
        if len(preview.changes) > _PREVIEWED:
            say(f"The first {_PREVIEWED:,} of {len(preview.changes):,} changes.", "hint")
        seen, st.session_state["sheet preview"] = st.session_state.get("sheet preview"), preview
        if st.button("Import tags", type="primary", disabled=not preview.has_effect):
            flash(
                project.tags.import_sheet(
                    file, about=about, default_run=view.run.name, previewed=seen
                ).headline,
                at="sheet",
            )
