"""The Data page's tool for embedding a project's pictures or texts."""

import streamlit as st

from mlstrat.media.pretrained import DEFAULT_MODELS, Medium
from mlstrat.paths import is_confined
from mlstrat.project import Project
from mlstrat.ui import widgets
from mlstrat.ui.sections.tools import STAY, tool
from mlstrat.ui.text import flash


def show(project: Project, medium: Medium) -> None:
    title = "Compute embeddings"
    purpose = (
        f'A pretrained model turns each {medium} into numbers, which make "More like this" and the other '
        "suggestions better. It is downloaded the first time."
    )
    with st.columns(2)[0], tool(title, purpose):
        model = widgets.typed_path(
            "Model",
            placeholder=DEFAULT_MODELS[medium],
            help="A Hugging Face name or a folder. Guests get the default.",
            disabled=is_confined(),
        )
        if st.form_submit_button("Compute"):
            with widgets.working(f"Embedding the {medium}s. {STAY}"):
                embedded = project.embed(None if is_confined() else model)
            flash(embedded.headline, at=title)
