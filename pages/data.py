import streamlit as st

from mlstrat.ui import session, widgets
from mlstrat.ui.sections import embeddings, importer, pictures, runs, splitter

project = session.project()
medium = project.embeddings.medium() if session.has_runs() else None
sections = ["Import", "Runs"]
if medium != "text":  # a project with no inputs may yet be told where its pictures are
    sections.append("Pictures")
if medium:
    sections.append("Embeddings")
with st.container(horizontal=True, horizontal_alignment="distribute"):
    section = widgets.sections(*sections, "Split a table")
    runs.open_another()
match section:
    case "Import":
        importer.show(project)
    case "Runs":
        runs.show(project)
    case "Pictures":
        pictures.show(project)
    case "Embeddings" if medium:
        embeddings.show(project, medium)
    case _:
        splitter.show()
