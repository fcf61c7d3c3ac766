"""Importing a file in the page: choose it, see what is taken for what, settle what is unclear, import."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st
from PIL import ImageOps

from mlstrat import formatting
from mlstrat.api.runs.preview import Preview
from mlstrat.api.runs.reading import read_runs
from mlstrat.errors import MlstratError
from mlstrat.inputs.predictions.file import PredictionFile
from mlstrat.inputs.predictions.options import COLUMN_OPTIONS, ImportOptions
from mlstrat.inputs.tables.formats import Upload, read_names, read_table
from mlstrat.locations import OWN_PROJECT, default_project
from mlstrat.media import pictures
from mlstrat.media.stamps import file_stamp
from mlstrat.messages import UseOption, worded
from mlstrat.project import Project
from mlstrat.ui import session, widgets
from mlstrat.ui.text import announce, answer, explained, say
from mlstrat.ui.wording import CONTROLS, as_control

_PREVIEW = 6
_FURTHER = ("classes", "labels", "split", "threshold", "encoding", "total")
"""The options that are folded away until one is needed."""
_IN_A_ROW = 4
_SEVERAL = {
    "id": "Choose several columns if only together they tell the examples apart.",
    "prediction": "Each column that you choose becomes a run.",
    "score": "The model's confidence, or its probability of one class. Choose one for each prediction.",
}
_ASKED_ONLY = ("sheet", "positive", "task")
"""The options that have a box only once the reader has asked for them, and listed their choices."""


@dataclass
class _Reading:
    columns: list[str] = field(default_factory=list)
    label_columns: list[str] = field(default_factory=list)
    """Those of the second file, if the labels come from one."""
    files: list[PredictionFile] = field(default_factory=list)
    """One for each model that the file holds."""
    problem: MlstratError | None = None


def show(project: Project) -> None:
    answer("Bring your own predictions." if project.is_demo or not session.has_runs() else "Add a run.")
    say(
        "A run is one model's predictions: a table with one row for each example, "
        "holding its label, the prediction or scores, and its picture's path or its text.",
        "hint",
    )
    left, right = st.columns(2)
    with left:
        upload = widgets.upload("Upload a file", "predictions")
    with right:
        path = widgets.typed_path("Or give its path on this machine", placeholder="results/predictions.csv")
        images = widgets.typed_path(
            CONTROLS["images"], placeholder="Beside the file" if path else "data/images"
        )
    source = _one_of(upload, path)
    if not source:
        return
    name = source.name if isinstance(source, Upload) else source
    options = {
        option: st.session_state.get(f"{name} {option}")
        for option in (*COLUMN_OPTIONS, *_FURTHER, *_ASKED_ONLY)
    }
    options["task"] = options["task"] or (None if project.is_demo else project.task)
    total = options.pop("total")
    options["errors_only"] = total is not None
    reading = _read(
        source, {option: value for option, value in options.items() if value not in (None, "", [])}
    )
    outcome = st.container()
    _questions(name, reading)
    if reading.files:
        with outcome, explained():
            _import(project, reading.files, images or None, total)


def _one_of(upload: Upload | None, path: str) -> Upload | str:
    """Where there is both an upload and a path, the user chooses, starting from the one that was given last."""
    if not (upload and path):
        st.session_state["uploaded first"] = upload is not None
        return upload or path
    choices = ["The upload", "The path"]
    position = int(st.session_state.get("uploaded first", False))
    return upload if st.radio("Which file?", choices, position, horizontal=True) == choices[0] else path


def _stamp(source: Upload | str) -> object:
    """Differs between any two files, and after a file is saved again."""
    return hash(source) if isinstance(source, Upload) else (source, file_stamp(os.path.expanduser(source)))


def _read(source: Upload | str, options: dict[str, Any]) -> _Reading:
    """Kept between redraws, until a file or a choice changes."""
    files = source, options.get("labels", ""), options.get("classes", "")
    key = list(map(_stamp, files)), repr(options)
    if st.session_state.get("reading", [None])[0] != key:
        reading = _Reading()
        try:
            with widgets.working("Reading the file"):
                classes = read_names(options["classes"]) if "classes" in options else None
                chosen = replace(ImportOptions(**options), classes=classes)
                table = read_table(source, chosen.layout())
                reading.columns = table.columns
                if chosen.labels:
                    reading.label_columns = read_table(
                        chosen.labels, replace(chosen.layout(), sheet=None)
                    ).columns
                reading.files = read_runs(table, chosen, every_model=True)
        except MlstratError as error:
            reading.problem = error
        st.session_state["reading"] = key, reading
    return st.session_state["reading"][1]


def _questions(name: str, reading: _Reading) -> None:
    remedies = reading.problem.remedies if reading.problem else []
    asked = {remedy.option: remedy for remedy in remedies if isinstance(remedy, UseOption)}
    if reading.problem:
        say(reading.problem.message, "notice" if asked else "problem")

    if "classes" in asked and isinstance(order := asked["classes"].options["classes"], list):
        with st.container(horizontal=True, vertical_alignment="center"):
            say(", ".join(order))
            st.button(
                "Use this order",
                on_click=st.session_state.update,
                args=[{f"{name} classes": ",".join(order)}],
            )
    if reading.files:
        st.subheader("Is a column misread?", anchor=False)

    def label(option: str) -> str:
        return f":orange[**{CONTROLS[option]} ?**]" if option in asked else CONTROLS[option]

    for option in _ASKED_ONLY:
        choices = f"{name} {option} choices"
        if option in asked:
            st.session_state[choices] = list(asked[option].choices or [str(asked[option].options[option])])
        if st.session_state.get(f"{name} {option}") or option in asked:
            st.selectbox(label(option), st.session_state[choices], None, key=f"{name} {option}", width=420)
    for start in range(0, len(COLUMN_OPTIONS) if reading.columns else 0, _IN_A_ROW):
        for role, place in zip(COLUMN_OPTIONS[start:], st.columns(_IN_A_ROW), strict=False):
            placeholder = "Choose" if role in asked else _found(reading, role)
            columns = reading.label_columns if role == "label" and reading.label_columns else reading.columns
            if role in _SEVERAL:
                place.multiselect(
                    label(role),
                    columns,
                    placeholder=placeholder,
                    key=f"{name} {role}",
                    help=_SEVERAL[role],
                    select_all=False,
                )
            else:
                place.selectbox(label(role), columns, None, placeholder=placeholder, key=f"{name} {role}")
    in_use = any(option in asked or st.session_state.get(f"{name} {option}") for option in _FURTHER)
    with st.expander("More options", in_use):
        first, second = st.columns(2), st.columns(4)
        first[0].text_input(label("classes"), placeholder="names with commas between", key=f"{name} classes")
        first[1].text_input(label("labels"), key=f"{name} labels")
        split_help = (
            "The split of a file that has no split column, or the only one to take from a file that has."
        )
        second[0].text_input(label("split"), placeholder="dev", key=f"{name} split", help=split_help)
        second[1].number_input(label("threshold"), 0.0, 1.0, None, placeholder="0.5", key=f"{name} threshold")
        second[2].text_input(
            label("encoding"), placeholder="automatic", key=f"{name} encoding", help="Such as cp1252."
        )
        total_help = "For a file that lists only the errors: how many examples the model was tested on."
        second[3].number_input(label("total"), 1, value=None, key=f"{name} total", help=total_help)


def _found(reading: _Reading, role: str) -> str:
    """The columns that were taken for a role, in words."""
    if not reading.files:
        return "automatic"
    if (
        role == "score"
        and reading.files[0].probabilities is not None
        and "score" not in reading.files[0].columns
    ):
        return "one for each class"
    return (
        ", ".join(dict.fromkeys(file.columns[role] for file in reading.files if role in file.columns))
        or "none"
    )


def project_folder(project: Project) -> str:
    """A box for the folder to import into. The demo takes no imports."""
    own = default_project() if default_project().resolve() != project.path else Path(OWN_PROJECT)
    usual = session.folder_name(own.resolve() if project.is_demo else project.path)
    return widgets.typed_path(
        CONTROLS["project"], value=usual, help="Another data set needs a folder of its own."
    )


def destination(folder: str) -> Project:
    return session.project_in(widgets.required(folder, CONTROLS["project"]))


def _previewed(target: Project, file: PredictionFile, images: str | None) -> Preview:
    """Kept between redraws, until the file, the folders or the project change."""
    key = id(file), images, target.path, target.position
    if st.session_state.get("preview", [None])[0] != key:
        with widgets.working("Looking for the pictures"):
            st.session_state["preview"] = key, file, target.preview_import(file, images=images)
    return st.session_state["preview"][2]


def _show_preview(file: PredictionFile, preview: Preview) -> None:
    sizes = ", ".join(f"{size:,} {split}" for split, size in preview.splits.items())
    known = f" The project has {preview.known:,} of them already." if preview.known else ""
    say(
        f"{formatting.count(preview.examples, 'example')}, {formatting.count(preview.errors, 'error')}. Splits: {sizes}.{known}"
    )
    say("\n".join(worded(line, as_control) for line in preview.notes), "hint")
    located = preview.pictures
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


def _import(project: Project, files: list[PredictionFile], images: str | None, total: int | None) -> None:
    file, several = files[-1], len(files) > 1
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if several:
            run = st.text_input("Start of the runs' names", placeholder="none", key="start of run names")
        else:
            usual = Path(file.table.name).stem
            run = st.text_input(CONTROLS["run"], placeholder=usual, key="run name") or usual
        folder = project_folder(project)
        importing = st.button("Import", type="primary")
    target = destination(folder)
    # A refusal stays on the page, with its button, until one of the choices above changes.
    choices = id(file), run, folder
    refusal = st.session_state.get("refused import", {}).get(choices)
    replacing = False
    if refusal and not importing:
        say(refusal.message, "notice")
        replacing = st.button(
            CONTROLS["replace"], help="Take this file's run, pictures and texts in place of the project's."
        )
    if importing or replacing:
        with explained(), widgets.working("Importing"):
            try:
                if several:
                    imported = target.import_runs(files, run or None, images=images, replace=replacing)
                else:
                    imported = target.import_run(file, run, images=images, total=total, replace=replacing)
            except MlstratError as error:
                if not error.asks_for("replace"):
                    raise
                st.session_state["refused import"] = {choices: error}
                st.rerun()
            for kept in ("reading", "preview"):
                st.session_state.pop(kept, None)
            announce(
                " ".join(
                    [imported.headline, *(f"{note[:1].upper()}{note[1:]}." for note in imported.effects)]
                )
            )
            session.open_project(target, "tag", imported.run)
    preview = _previewed(target, file, images)
    if preview.problem and not (refusal or importing):
        say(preview.problem.message, "notice")
    if several:
        each = (f'"{one.model}" with {formatting.count(int(one.wrong.sum()), "error")}' for one in files)
        say(f"The file holds {len(files)} runs: {', '.join(each)}. This is the last:")
    elif file.wrong.all() and total is None:
        say(
            f'The file lists errors only. For an error rate, give "{CONTROLS["total"]}" under More options.',
            "notice",
        )
    _show_preview(file, preview)
