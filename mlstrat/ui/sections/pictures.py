"""The Data page's tools for pictures: finding them, embedding them, distorting them, and a first model from them."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from mlstrat import formatting
from mlstrat.analysis.distort import DISTORTIONS
from mlstrat.media.vision import DEFAULT_MODEL
from mlstrat.messages import Message
from mlstrat.project import Project
from mlstrat.ui import session, widgets
from mlstrat.ui.sections import importer
from mlstrat.ui.text import announce, explained, flash, say, show_outcome
from mlstrat.ui.wording import CONTROLS

_STAY = "Leaving this page stops it."
_DOWNLOAD = f"This uses the model {DEFAULT_MODEL}, which is downloaded the first time."


def show(project: Project) -> None:
    left, right = st.columns(2)
    if session.has_runs():
        with left:
            _point_at(project)
        with right:
            _embed(project)
    with left:
        _synthesize(project)
    with right:
        _baseline(project)


@contextmanager
def _tool(title: str, purpose: str) -> Iterator[None]:
    with st.container(border=True):
        st.subheader(title, anchor=False)
        say(purpose, "hint")
        with st.form(title, border=False), explained():
            yield
        show_outcome(title)


def _point_at(project: Project) -> None:
    title = "Say where the pictures are"
    with _tool(title, "For pictures that were moved, or not found at the import. Tags stay."):
        folder = widgets.typed_path(CONTROLS["images"])
        if st.form_submit_button("Look there"):
            with widgets.working("Looking for pictures"):
                located = project.runs.point_at(widgets.required(folder, CONTROLS["images"]))
            found = formatting.count(int(located.found.sum()), "picture")
            flash(Message(*located.said) or f"Found {found}.", at=title)


def _embed(project: Project) -> None:
    title = "Compute embeddings"
    purpose = f'They make "More like this" and the other suggestions better. {_DOWNLOAD}'
    with _tool(title, purpose):
        if st.form_submit_button("Compute"):
            with widgets.working(f"Embedding the pictures. {_STAY}"):
                embedded = project.embed()
            flash(embedded.headline, at=title)


def _synthesize(project: Project) -> None:
    title = "Make distorted training pictures"
    has_own = session.has_runs() and session.view().has_pictures_in("train")
    with _tool(
        title,
        "If dev pictures are blurrier, darker or noisier than those you train on, make copies like them.",
    ):
        left, right = st.columns(2)
        with left:
            folder = widgets.typed_path(
                "Folder of training pictures", placeholder="the project's train split" if has_own else ""
            )
        with right:
            output = widgets.typed_path("New folder for the copies", value="more-train")
        distortions = st.multiselect("Distortions", list(DISTORTIONS), placeholder="any of them")
        if st.form_submit_button("Make copies"):
            if not has_own:
                widgets.required(folder, "Folder of training pictures")
            with widgets.working(f"Distorting. {_STAY}"):
                made = project.synthesize(
                    widgets.required(output, "New folder for the copies"),
                    folder or None,
                    distortions=distortions,
                )
            flash(made.headline, at=title)


def _baseline(project: Project) -> None:
    purpose = f"No predictions yet? Give a folder with a subfolder of pictures for each class. {_DOWNLOAD}"
    with _tool("Train a first model", purpose):
        folder = widgets.typed_path("Folder of class folders")
        destination = importer.project_folder(project, "first-model" if session.has_runs() else None)
        if st.form_submit_button("Train"):
            target = importer.destination(destination)
            with widgets.working(f"Training. {_STAY}"):
                imported = target.baseline(widgets.required(folder, "Folder of class folders"))
            announce(imported.headline)
            session.open_project(target, "tag", imported.run)
