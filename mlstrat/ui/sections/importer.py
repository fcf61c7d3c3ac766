"""Importing a file in the page: choose it, see what it would give, and import it."""

from pathlib import Path

import pandas as pd
import streamlit as st
from PIL import ImageOps

from mlstrat import formatting
from mlstrat.api.runs.preview import Preview
from mlstrat.errors import MlstratError
from mlstrat.inputs.predictions.file import PredictionFile
from mlstrat.inputs.tables.formats import Upload
from mlstrat.locations import OWN_PROJECT, default_project
from mlstrat.media import blobs, clips, pictures
from mlstrat.media.allowance import ALLOW, allowed_stores
from mlstrat.media.chats import in_words
from mlstrat.media.fields import OUTPUT, PICTURE_FIELD
from mlstrat.messages import Message, worded
from mlstrat.project import Project
from mlstrat.tasks import task_named
from mlstrat.ui import session, widgets
from mlstrat.ui.sections import file_reading, stores
from mlstrat.ui.text import announce, answer, explained, say
from mlstrat.ui.wording import CONTROLS, as_control

_PREVIEW = 6
_TEXT_PREVIEW = 2
_PREVIEW_LENGTH = 240


def show(project: Project) -> None:
    answer("Bring your own predictions." if project.is_demo or not session.has_runs() else "Add a run.")
    say(
        "A run is one model's predictions: a table with one row for each example, "
        "holding its label, the prediction or scores, and its text or the path of its picture or clip. "
        "A label is a class, a list of labels, a transcript or a number. "
        "For generated outputs it holds the input, the output and any grade, or it is an evaluation tool's log.",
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
    outcome = st.container()
    reading = file_reading.read_and_ask(source, None if project.is_demo else project.task)
    if reading.files:
        with outcome, explained():
            _import(project, reading.files, images or None, reading.total)


def _one_of(upload: Upload | None, path: str) -> Upload | str:
    """Where there is both an upload and a path, the user chooses, starting from the one that was given last."""
    if not (upload and path):
        st.session_state["uploaded first"] = upload is not None
        return upload or path
    choices = ["The upload", "The path"]
    position = int(st.session_state.get("uploaded first", False))
    return upload if st.radio("Which file?", choices, position, horizontal=True) == choices[0] else path


def project_folder(project: Project, usual: str | None = None) -> str:
    """A box for the folder to import into. The demo takes no imports."""
    own = default_project() if default_project().resolve() != project.path else Path(OWN_PROJECT)
    usual = usual or session.folder_name(own.resolve() if project.is_demo else project.path)
    return widgets.typed_path(
        CONTROLS["project"], value=usual, help="Another data set needs a folder of its own."
    )


def destination(folder: str) -> Project:
    return session.project_in(widgets.required(folder, CONTROLS["project"]))


def _previewed(target: Project, file: PredictionFile, images: str | None) -> Preview:
    """Kept between redraws, until the file, the folders or the project change."""
    key = id(file), images, target.path, target.position
    if st.session_state.get("preview", [None])[0] != key:
        with widgets.working("Looking for the files"):
            st.session_state["preview"] = key, file, target.preview_import(file, images=images)
    return st.session_state["preview"][2]


def _errors(file: PredictionFile, count: int) -> str:
    return "no grades yet" if file.labels.isna().all() else formatting.count(count, "error")


def _show_outputs(file: PredictionFile) -> None:
    """The first examples, with their texts side by side. A table would show only a line of each."""
    for position in range(min(_TEXT_PREVIEW, len(file.ids))):
        grade = "" if pd.isna(file.labels[position]) else f": {file.labels[position]}"
        texts = {name: cells.iloc[position] for name, cells in file.inputs.items()}
        texts = dict(list(texts.items())[:3])
        texts[f"{OUTPUT}{grade}"] = file.outputs[position]
        with st.container(border=True):
            for (name, text), column in zip(texts.items(), st.columns(len(texts)), strict=True):
                with column:
                    say(name, "hint")
                    words = in_words(text)
                    say(f"{words[:_PREVIEW_LENGTH]}…" if len(words) > _PREVIEW_LENGTH else words or "(empty)")


def _show_preview(file: PredictionFile, preview: Preview) -> None:
    sizes = ", ".join(f"{size:,} {split}" for split, size in preview.splits.items())
    known = f" The project has {preview.known:,} of them already." if preview.known else ""
    say(
        f"{formatting.count(preview.examples, 'example')}, {_errors(file, preview.errors)}. Splits: {sizes}.{known}"
    )
    notes = [line for line in preview.notes if ALLOW not in Message(line).remedies]  # that has a button
    say("\n".join(worded(line, as_control) for line in notes), "hint")
    if task_named(file.task).labels_by_run:
        _show_outputs(file)
        return
    located = preview.pictures
    shown = located.found.nonzero()[0][:_PREVIEW]
    if not set(located.stores) <= set(allowed_stores()):
        shown = shown[:0]
    places = st.columns(_PREVIEW) if len(shown) else []
    for position, reference, column in zip(
        shown, blobs.fetched_ahead(located.references(shown)), places, strict=False
    ):
        with column, explained():
            if located.kind == "audio":
                st.audio(*clips.for_browser(reference))
            else:
                picture = pictures.load(reference, 320).convert("RGBA")
                st.image(ImageOps.pad(picture, (320, 240), color=(138, 144, 165, 30)), width="stretch")
            say(f"{file.labels[position]} → {file.outputs[position]}", "hint")
    if not len(shown):
        renamed = {PICTURE_FIELD: "audio"} if located.kind == "audio" else {}
        inputs = {renamed.get(name, name): cells for name, cells in file.inputs.items()}
        columns = {"id": file.ids, **inputs, "label": file.labels, "prediction": file.outputs}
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
            file_reading.forget()
            st.session_state.pop("preview", None)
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
        each = (f'"{one.model}" with {_errors(one, int(one.wrong.sum()))}' for one in files)
        say(f"The file holds {len(files)} runs: {', '.join(each)}. This is the last:")
    elif file.errors_only and total is None:
        say(
            f'Every row is an error. If the file lists errors only, give "{CONTROLS["total"]}" under More options.',
            "notice",
        )
    stores.ask(preview.pictures.stores)
    _show_preview(file, preview)
