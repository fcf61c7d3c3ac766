"""The dialog for renaming, describing, merging and removing categories."""

import streamlit as st

from mlstrat import formatting, limits
from mlstrat.api.view import View
from mlstrat.errors import MlstratError
from mlstrat.project import Project
from mlstrat.store.catalog import Category
from mlstrat.store.events import About
from mlstrat.ui.text import explained, flash, say

ABOUT: dict[About, str] = {"output": "The model's output", "input": "The input"}


def sample_names(view: View) -> tuple[str, str]:
    """A category about the input and one about the output, to explain the difference in this project's terms."""
    if view.task.labels_by_run:
        return "ambiguous question", "made up a fact"
    if view.has_clips:
        return "road noise", "misheard a name"
    return ("blurry", "taken for a dog") if view.has_pictures else ("sarcasm", "taken for a complaint")


def manage(project: Project, view: View) -> None:
    _dialog(project, view, project.categories.all())


@st.dialog("Categories", width="medium")
def _dialog(project: Project, view: View, listed: list[Category]) -> None:
    """Shows the categories as they were when it was opened, so that someone else's change does not wipe its boxes."""
    by_name = {category.name: category for category in listed}
    name = st.selectbox("Category", [*by_name, None], format_func=lambda name: name or "New category…")
    chosen = by_name.get(name or "")
    left, right = st.columns(2, gap="medium")
    with left:
        _edit(project, view, chosen)
    if chosen is None:
        return
    with right, explained():
        now = _name_now(project, chosen)
        _merge(project, view, now, [other for other in project.categories.names() if other != now])
        st.divider()
        if st.button("Remove", icon=":material/delete:", key=f"remove {chosen.id}"):
            project.categories.remove(now)
            flash(f'Removed "{now}". Undo brings it back, with its tags.')


def _name_now(project: Project, category: Category) -> str:
    for each in project.categories.all():
        if each.id == category.id:
            return each.name
    raise MlstratError(f'"{category.name}" has just been removed or merged, in another tab.')


def _edit(project: Project, view: View, category: Category | None) -> None:
    with st.form(f"category {category and category.id}", border=False), explained():
        name = st.text_input("Name", category.name if category else "", limits.NAME_LENGTH)
        description = st.text_input("What counts as this", category.description if category else "")
        about = None
        if category is None or category.about != "label":
            position = int(category is not None and category.about == "input")
            of_input, of_output = sample_names(view)
            captions = [
                f'Such as "{of_output}". Asked again when a run makes another mistake.',
                f'Such as "{of_input}". Answers hold under every run.',
            ]
            about = st.radio("It is about", list(ABOUT), position, ABOUT.__getitem__, captions=captions)
        first = category is not None and st.checkbox("Move it to the top, where it has the key 1")
        if st.form_submit_button("Save", type="primary"):
            if category:
                # Only what was edited here is saved, which leaves another person's change to the rest.
                now = _name_now(project, category)
                project.categories.edit(
                    now,
                    name=None if name == category.name else name,
                    description=None if description == category.description else description,
                    about=None if about == category.about else about,
                )
                name = _name_now(project, category)
            else:
                project.categories.add(name, description, about=about)
            if first:
                project.categories.reorder([name])
            flash(f'Saved the category "{name.strip()}".')


def _merge(project: Project, view: View, category: str, others: list[str]) -> None:
    run, split = view.run.name, view.split
    row = st.container(horizontal=True, vertical_alignment="bottom")
    into = row.selectbox("Merge into", others, None, key=f"merge {category}")
    lost = project.categories.lost_by_merging(category, into, run, split) if into else 0
    rest_are_no = False
    if lost:
        unchecked = formatting.count(lost, "reviewed error was", "reviewed errors were")
        say(
            f"{unchecked} checked for only one of the two. They count for the merged category only once they are checked for it, "
            "or if you say that they do not have it.",
            "notice",
        )
        with st.container(horizontal=True):
            rest_are_no = st.button("The rest don't have it: merge", type="primary")
            merging = st.button("Merge, and check later") or rest_are_no
    else:
        merging = row.button("Merge", disabled=into is None)
    if merging and into:
        project.categories.merge(category, into, rest_are_no=rest_are_no, run=run, split=split)
        flash(f'Merged "{category}" into "{into}".')
