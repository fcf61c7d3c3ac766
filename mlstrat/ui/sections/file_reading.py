"""Reading a predictions file in the page, with a box for each thing that the reader may ask or get wrong."""

import os
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from mlstrat.api.runs.reading import read_runs
from mlstrat.errors import MlstratError
from mlstrat.inputs.predictions.file import BY_LABEL, PredictionFile
from mlstrat.inputs.predictions.options import COLUMN_OPTIONS, NO_GRADES, ImportOptions
from mlstrat.inputs.tables.formats import Upload, read_names, read_table
from mlstrat.media.stamps import file_stamp
from mlstrat.messages import UseOption
from mlstrat.tasks import TASKS
from mlstrat.ui import widgets
from mlstrat.ui.text import say
from mlstrat.ui.wording import CONTROLS

_FURTHER = ("classes", "labels", "split", "threshold", "encoding", "total")
"""The options that are folded away until one is needed."""
_JUDGING = ("tolerance", "strict")
"""The options that have a box only where the task takes them."""
_IN_A_ROW = 5
_SEVERAL = {
    "id": "Choose several columns if only together they tell the examples apart.",
    "text": "What the model was given. Choose several columns for several inputs, the main one first.",
    "prediction": "The model's answer or output. Each column that you choose becomes a run.",
    "correct": "The grade of a generated output: a tick, pass or fail, or a score. Choose one for each prediction.",
    "score": "The model's confidence, or its probability of one class. Choose one for each prediction.",
}
_TASK_HELP = (
    "class: each example has one true class. multilabel: it has any number of labels. "
    "graded: generated outputs pass or fail, and Label is their reference. "
    "transcript: speech or OCR, with Label as the reference. regression: numbers. A project has one task."
)
_TOLERANCE_HELP = "How far a number may miss, or how many words a transcript may get wrong. Such as 2 or 10%."
_ASKED_ONLY = ("sheet", "positive")
"""The options that have a box only once the reader has asked for them, and listed their choices."""


@dataclass
class Reading:
    columns: list[str] = field(default_factory=list)
    label_columns: list[str] = field(default_factory=list)
    """Those of the second file, if the labels come from one."""
    files: list[PredictionFile] = field(default_factory=list)
    """One for each model that the file holds."""
    problem: MlstratError | None = None
    total: int | None = None
    """The number of examples that was typed for a file of errors only."""


def read_and_ask(source: Upload | str, task: str | None) -> Reading:
    """Read the file with the options in the boxes, and draw the boxes. `task` is the project's, if it has one."""
    name = source.name if isinstance(source, Upload) else source
    typed = {
        option: st.session_state.get(f"{name} {option}")
        for option in (*COLUMN_OPTIONS, *_FURTHER, *_ASKED_ONLY, *_JUDGING, "task")
    }
    total = typed.pop("total")
    typed["task_is_inherited"] = not typed["task"]
    typed |= {"task": typed["task"] or task, "errors_only": total is not None}
    typed["strict"] = typed["strict"] or None  # an empty box leaves it to the project
    last_read = st.session_state.get(f"{name} task read")
    takes = _takes(typed["task"] or last_read)
    typed |= {option: None for option in _JUDGING if option not in takes}
    reading = _read(source, {option: value for option, value in typed.items() if value not in (None, "", [])})
    if reading.files:  # a tolerance that is mistyped must not take its own box away
        last_read = st.session_state[f"{name} task read"] = reading.files[0].task
    _judging(name, _takes(typed["task"] or last_read))
    _questions(name, reading, task)
    return replace(reading, total=total)


def _takes(task: str | None) -> tuple[str, ...]:
    return TASKS[task].takes if task else ()


def _judging(name: str, takes: tuple[str, ...]) -> None:
    if set(takes).isdisjoint(_JUDGING):
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if "tolerance" in takes:
            st.text_input(
                CONTROLS["tolerance"],
                placeholder="automatic",
                key=f"{name} tolerance",
                help=_TOLERANCE_HELP,
                width=220,
            )
        if "strict" in takes:
            st.checkbox("Case and punctuation count", key=f"{name} strict")


def forget() -> None:
    """Let go of the file that was read, which may be large."""
    st.session_state.pop("reading", None)


def _stamp(source: Upload | str) -> object:
    """Differs between any two files, and after a file is saved again."""
    return hash(source) if isinstance(source, Upload) else (source, file_stamp(os.path.expanduser(source)))


def _read(source: Upload | str, options: dict[str, Any]) -> Reading:
    """Kept between redraws, until a file or a choice changes."""
    files = source, options.get("labels", ""), options.get("classes", "")
    key = list(map(_stamp, files)), repr(options)
    if st.session_state.get("reading", [None])[0] != key:
        reading = Reading()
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


def _questions(name: str, reading: Reading, task: str | None) -> None:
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
    boxes = ("task", *COLUMN_OPTIONS) if reading.columns else ()
    for start in range(0, len(boxes), _IN_A_ROW):
        for role, place in zip(boxes[start:], st.columns(_IN_A_ROW), strict=False):
            placeholder = "Choose" if role in asked else _found(reading, role)
            columns = reading.label_columns if role == "label" and reading.label_columns else reading.columns
            if role == "task":
                place.selectbox(
                    label(role),
                    list(TASKS),
                    None,
                    placeholder=task or placeholder,
                    key=f"{name} task",
                    help=_TASK_HELP,
                )
            elif role in _SEVERAL:
                place.multiselect(
                    label(role),
                    list(dict.fromkeys([*columns, NO_GRADES])) if role == "correct" else columns,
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
        threshold_help = (
            "The lowest score that passes, on any scale. "
            "For two classes, or each of many labels: a probability, 0.5 by default."
        )
        second[1].number_input(
            label("threshold"), value=None, format="%g", key=f"{name} threshold", help=threshold_help
        )
        second[2].text_input(
            label("encoding"), placeholder="automatic", key=f"{name} encoding", help="Such as cp1252."
        )
        total_help = "For a file that lists only the errors: how many examples the model was tested on."
        second[3].number_input(label("total"), 1, value=None, key=f"{name} total", help=total_help)


def _found(reading: Reading, role: str) -> str:
    """The columns that were taken for a role, in words."""
    if not reading.files:
        return "automatic"
    if role == "task":
        return reading.files[0].task
    if role in ("image", "audio"):
        is_its = (role == "audio") == (reading.files[0].file_kind == "audio")
        return reading.files[0].columns.get("image", "none") if is_its else "none"
    if role in reading.files[0].by_label:
        return BY_LABEL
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
