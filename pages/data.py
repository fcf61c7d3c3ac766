import streamlit as st

from mlstrat.ui import session, widgets
from mlstrat.ui.sections import embeddings, importer, pictures, runs, splitter, stores

project = session.project()
medium = project.embeddings.medium() if session.has_runs() else None
sections = ["Import", "Runs"]
view = session.view() if session.has_runs() else None
if view and view.has_clips:
    sections.append("Clips")
elif medium != "text":  # a project with no inputs may yet be told where its pictures are
    sections.append("Pictures")
if view and view.stores:
    sections.append("Stores")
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
    case "Clips":
        pictures.show_for_clips(project)
    case "Stores" if view:
        stores.show(view.stores)
    case "Embeddings" if medium:
        embeddings.show(project, medium)
    case _:
        splitter.show()
