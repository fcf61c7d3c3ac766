import streamlit as st

from mlstrat.ui import importer, runs, session, splitter, widgets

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
