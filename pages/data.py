import streamlit as st

from mlstrat.ui import session, widgets
from mlstrat.ui.sections import importer, runs, splitter

project = session.project()
match widgets.sections("Import", "Runs", "Split a table"):
    case "Import":
        importer.show(project)
    case "Runs":
        if session.has_runs():
            runs.show(project)
        else:
            st.write("There are no runs yet.")
    case _:
        splitter.show()
