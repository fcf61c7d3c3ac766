import streamlit as st

from mlstrat.ui import importer, runs, session, widgets

project = session.project()
importer.show(project)
if session.has_runs():
    st.divider()
    runs.show(project)
elif project.exists:
    widgets.undo_button(project, "run")
