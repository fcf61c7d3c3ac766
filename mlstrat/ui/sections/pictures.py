"""The Data page's tools for pictures: finding them, distorting them, and a first model from them. Clips can be found."""

import streamlit as st

from mlstrat import formatting
from mlstrat.analysis.distort import DISTORTIONS
from mlstrat.media.fields import NOUNS
from mlstrat.media.pretrained import DEFAULT_MODELS
from mlstrat.messages import Message
from mlstrat.project import Project
from mlstrat.ui import session, widgets
from mlstrat.ui.sections import importer
from mlstrat.ui.sections.tools import STAY, tool
from mlstrat.ui.text import announce, flash
from mlstrat.ui.wording import CONTROLS


def show_for_clips(project: Project) -> None:
    with st.columns(2)[0]:
        _point_at(project, "clips")


def show(project: Project) -> None:
    left, right = st.columns(2)
    with left:
        if session.has_runs():
            _point_at(project, "pictures")
        _baseline(project)
    with right:
        _synthesize(project)


def _point_at(project: Project, files: str) -> None:
    title = f"Say where the {files} are"
    with tool(
        title,
        f"For {files} that were moved, or not found at the import: a folder, a zip or an address. Tags stay.",
    ):
        folder = widgets.typed_path(CONTROLS["images"])
        if st.form_submit_button("Look there"):
            with widgets.working(f"Looking for {files}"):
                located = project.runs.point_at(widgets.required(folder, CONTROLS["images"]))
            found = formatting.count(int(located.found.sum()), NOUNS[located.kind])
            flash(Message(*located.said) or f"Found {found}.", at=title)


def _synthesize(project: Project) -> None:
    title = "Make distorted training pictures"
    has_own = session.has_runs() and session.view().has_pictures_in("train")
    with tool(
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
            with widgets.working(f"Distorting. {STAY}"):
                made = project.synthesize(
                    widgets.required(output, "New folder for the copies"),
                    folder or None,
                    distortions=distortions,
                )
            flash(made.headline, at=title)


def _baseline(project: Project) -> None:
    purpose = (
        "No predictions yet? Give a folder with a subfolder of pictures for each class. "
        f"This uses the model {DEFAULT_MODELS['picture']}, which is downloaded the first time."
    )
    with tool("Train a first model", purpose):
        folder = widgets.typed_path("Folder of class folders")
        destination = importer.project_folder(project, "first-model" if session.has_runs() else None)
        if st.form_submit_button("Train"):
            target = importer.destination(destination)
            with widgets.working(f"Training. {STAY}"):
                imported = target.baseline(widgets.required(folder, "Folder of class folders"))
            announce(imported.headline)
            session.open_project(target, "tag", imported.run)
