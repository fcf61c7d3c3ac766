import streamlit as st

from mlstrat.ui import session, widgets
from mlstrat.ui.sections import importer, pictures, runs, splitter

project = session.project()
with st.container(horizontal=True, horizontal_alignment="distribute"):
    section = widgets.sections("Import", "Runs", "Pictures", "Split a table")
    runs.open_another()
match section:
    case "Import":
        importer.show(project)
    case "Runs":
        runs.show(project)
    case "Pictures":
        pictures.show(project)
    case _:
        splitter.show()
