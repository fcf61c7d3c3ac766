"""The dialog for renaming, describing, merging and removing categories."""

import streamlit as st

from mlstrat import limits
from mlstrat.project import Project
from mlstrat.ui.text import explained, flash
from mlstrat.ui.widgets import undo_button


@st.dialog("Categories")
def manage(project: Project) -> None:
    categories = {category.name: category for category in project.categories.all()}
    chosen = st.selectbox("Category", [*categories, None], format_func=lambda name: name or "New category…")
    with explained():
        with st.form(f"category {chosen}", border=False), explained():
            name = st.text_input("Name", chosen or "", limits.NAME_LENGTH)
            description = st.text_input(
                "What counts as this", categories[chosen].description if chosen else ""
            )
            if st.form_submit_button("Save", type="primary"):
                if chosen:
                    project.categories.edit(chosen, name=name, description=description)
                else:
                    project.categories.add(name, description)
                flash(f'Saved the category "{name}".')
        if chosen:
            with st.container(horizontal=True, vertical_alignment="bottom"):
                into = st.selectbox("Merge into", [other for other in categories if other != chosen], None)
                if st.button("Merge", disabled=into is None) and into:
                    project.categories.merge(chosen, into)
                    flash(f'Merged "{chosen}" into "{into}". The Categories dialog can undo this.')
        with st.container(horizontal=True):
            if chosen and st.button("Give it key 1", icon=":material/vertical_align_top:"):
                project.categories.reorder([chosen])
                st.rerun()
            if chosen and st.button("Remove", icon=":material/delete:"):
                project.categories.remove(chosen)
                flash(f'Removed "{chosen}". The Categories dialog can undo this.')
            undo_button(project, "category", "merge")
