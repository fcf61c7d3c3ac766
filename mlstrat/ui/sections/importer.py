"""Importing a file in the page: choose it, see what is taken for what, settle what is unclear, import."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st
from PIL import ImageOps

from mlstrat import formatting
from mlstrat.api.runs.importing import find_pictures
from mlstrat.api.runs.reading import read_predictions
from mlstrat.errors import MlstratError
from mlstrat.inputs.predictions.file import PredictionFile
from mlstrat.inputs.predictions.options import ROLES, ImportOptions
from mlstrat.inputs.tables.formats import Upload, read_names, read_table
from mlstrat.locations import OWN_PROJECT, default_project
from mlstrat.media import pictures
from mlstrat.media.locate import Located
from mlstrat.messages import UseOption, worded
from mlstrat.project import Project
from mlstrat.ui import session, widgets
from mlstrat.ui.server import workspace
from mlstrat.ui.text import announce, answer, explained, say
from mlstrat.ui.wording import CONTROLS, as_control

_PREVIEW = 6
_FURTHER = ("classes", "labels", "split", "threshold")
"""The options that are folded away until one is needed."""


@dataclass
class _Reading:
    columns: list[str] = field(default_factory=list)
    file: PredictionFile | None = None
    located: Located | None = None
    problem: MlstratError | None = None


def show(project: Project) -> None:
    is_demo = project.is_demo
    answer("Bring your own predictions." if is_demo or not session.has_runs() else "Add a run.")
    say(
        "A table with a row an example: its label, the model's prediction or scores, and its picture's path or its text.",
        "hint",
    )
    left, right = st.columns(2)
    with left:
        upload = widgets.upload("Upload a file", "predictions")
    path = (
        right.text_input("Or give its path on this machine", placeholder="results/predictions.csv")
        .strip()
        .strip("\"'")
    )
    images = (
        right.text_input(CONTROLS["images"], placeholder="Beside the file" if path else "data/images")
        .strip()
        .strip("\"'")
    )
    source = upload or path
    if not source:
        return
    name = source.name if isinstance(source, Upload) else source
    options = {
        option: st.session_state.get(f"{name} {option}")
        for option in (*ROLES, *_FURTHER, "positive", "sheet")
    }
    options["task"] = None if is_demo else project.task
    reading = _read(
        source, images, {option: value for option, value in options.items() if value not in (None, "")}
    )
    _questions(name, reading)
    if reading.file and reading.located:
        _import(project, reading.file, images, is_demo=is_demo)
        _preview(reading.file, reading.located)


def _stamp(source: Upload | str) -> object:
    """Differs between any two files, and after a file is saved again."""
    if isinstance(source, Upload):
        return hash(source)
    path = os.path.expanduser(source)
    return path, os.path.isfile(path) and (os.path.getmtime(path), os.path.getsize(path))


def _read(source: Upload | str, images: str, options: dict[str, Any]) -> _Reading:
    """Kept between redraws, until a file or a choice changes."""
    files = source, options.get("labels", ""), options.get("classes", "")
    key = list(map(_stamp, files)), images, repr(options)
    if st.session_state.get("reading", [None])[0] != key:
        reading = _Reading()
        chosen = replace(
            ImportOptions(**options), classes=read_names(options["classes"]) if "classes" in options else None
        )
        try:
            with widgets.working("Reading the file"):
                table = read_table(source, chosen.layout())
                reading.columns = table.columns
                reading.file = read_predictions(table, chosen)
                reading.located = find_pictures(reading.file, images or None)
        except MlstratError as error:
            reading.problem = error
        st.session_state["reading"] = key, reading
    return st.session_state["reading"][1]


def _questions(name: str, reading: _Reading) -> None:
    remedies = reading.problem.remedies if reading.problem else []
    asked = next((remedy for remedy in remedies if isinstance(remedy, UseOption)), None)
    if reading.problem:
        say(reading.problem.message, "notice" if asked else "problem")
    for option in ("sheet", "positive"):
        choices = f"{name} {option} choices"
        if asked and asked.option == option:
            st.session_state[choices] = list(asked.choices)
        if st.session_state.get(f"{name} {option}") or (asked and asked.option == option):
            st.selectbox(CONTROLS[option], st.session_state[choices], None, key=f"{name} {option}")
    if not reading.columns:
        return
    taken = reading.file.columns if reading.file else {}
    if reading.file and reading.file.probabilities is not None:
        taken = {"score": "one a class"} | taken
    for role, column in zip(ROLES, st.columns(len(ROLES)), strict=True):
        wanted = asked is not None and asked.option == role
        placeholder = "Choose" if wanted else taken.get(role, "none" if reading.file else "automatic")
        label = f":orange[**{CONTROLS[role]} ?**]" if wanted else CONTROLS[role]
        column.selectbox(label, reading.columns, None, placeholder=placeholder, key=f"{name} {role}")
    with st.expander(
        "Class names, labels from another file, split and threshold",
        (asked is not None and asked.option in ("label", *_FURTHER))
        or any(st.session_state.get(f"{name} {option}") for option in _FURTHER),
    ):
        columns = st.columns(4)
        columns[0].text_input(CONTROLS["classes"], placeholder="cat,dog,lion", key=f"{name} classes")
        columns[1].text_input(CONTROLS["labels"], key=f"{name} labels")
        columns[2].text_input(CONTROLS["split"], placeholder="dev", key=f"{name} split")
        columns[3].number_input(
            CONTROLS["threshold"], 0.0, 1.0, None, placeholder="0.5", key=f"{name} threshold"
        )


def _preview(file: PredictionFile, located: Located) -> None:
    say(f"{formatting.count(len(file.ids), 'example')}, {formatting.count(int(file.wrong.sum()), 'error')}.")
    say("\n".join(worded(line, as_control) for line in (*file.said, *located.said)), "hint")
    shown = located.found.nonzero()[0][:_PREVIEW]
    for position, column in zip(shown, st.columns(_PREVIEW) if len(shown) else [], strict=False):
        with column, explained():
            picture = pictures.load(located.root / located.files.iloc[position], 320)
            st.image(
                ImageOps.pad(picture.convert("RGBA"), (320, 240), color=(138, 144, 165, 30)), width="stretch"
            )
            say(f"{file.labels[position]} → {file.outputs[position]}", "hint")
    if not len(shown):
        columns = {"id": file.ids, **file.inputs, "label": file.labels, "prediction": file.outputs}
        widgets.table(pd.DataFrame({name: values[:_PREVIEW] for name, values in columns.items()}))


def _import(project: Project, file: PredictionFile, images: str, *, is_demo: bool) -> None:
    own = default_project() if default_project().resolve() != project.path else Path(OWN_PROJECT)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        run = st.text_input(CONTROLS["run"], Path(file.table.name).stem)
        folder = Path(
            st.text_input(
                CONTROLS["project"],
                str(own.resolve() if is_demo else project.path),
                help="Another data set needs a folder of its own.",
            )
        )
        total = (
            st.number_input(CONTROLS["total"], len(file.ids), value=None, help="The file lists errors only.")
            if file.wrong.all()
            else None
        )
        go = st.button("Import", type="primary")
    # A refusal stays on the page, with its button, until one of the choices above changes.
    choices = id(file), run, folder
    refusal = st.session_state.get("refused import", {}).get(choices)
    replacing = False
    if refusal and not go:
        say(refusal.message, "notice")
        replacing = st.button(
            CONTROLS["replace"], help="Take this file's run, pictures and texts in place of the project's."
        )
    if not go and not replacing:
        return
    with explained(), widgets.working("Importing"):
        target = workspace.at(folder).signed(project.reviewer)
        try:
            imported = target.import_run(file, run, images=images or None, total=total, replace=replacing)
        except MlstratError as error:
            if not error.asks_for("replace"):
                raise
            st.session_state["refused import"] = {choices: error}
            st.rerun()
        workspace.switch(folder)
        del st.session_state["reading"]
        announce(
            " ".join(
                [imported.headline, *(f"{note.capitalize()[0]}{note[1:]}." for note in imported.effects)]
            )
        )
        st.session_state["imported run"] = imported.run
        st.query_params.clear()  # the new run need not have the split that was in view
        session.go("tag")
