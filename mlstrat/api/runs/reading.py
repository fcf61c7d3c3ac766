"""Reading a predictions file: first its table of cells, then what the columns mean."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from mlstrat.api.runs.judging import judged
from mlstrat.errors import MlstratError
from mlstrat.inputs.headers import model_name
from mlstrat.inputs.logs.log import RUN
from mlstrat.inputs.predictions.examples import read_examples
from mlstrat.inputs.predictions.file import PredictionFile, assemble
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.questions import Question, SeveralModels, asking_all
from mlstrat.inputs.tables.formats import read_table
from mlstrat.inputs.tables.table import Table
from mlstrat.messages import Message, UseOption
from mlstrat.settings import Settings
from mlstrat.tasks import DEFAULT_TASK, task_for, task_named
from mlstrat.tasks.base import Task
from mlstrat.tasks.classification.cells import PathsOrSets
from mlstrat.tasks.classification.recognition import as_classes

_MOST_RUNS = 50
_RECOGNISED = Message(
    "the task was recognised from the data.",
    UseOption("If each example has one class, import it into a new project", {"task": DEFAULT_TASK}),
)


def read_runs(
    source: Any,
    options: ImportOptions | None = None,
    *,
    every_model: bool = False,
    evident_models: bool = False,
) -> list[PredictionFile]:
    """The predictions of each model that the options name.

    A file that seems to hold several is a question, unless `every_model` is wanted. With `evident_models` it is one
    only where the columns could also be one model's: that is, unless each has its own scores, grades or rows.
    """
    options = options or ImportOptions()
    if options.task:
        task_named(options.task)
    table = read_table(source, options.layout())
    task = task_for(table, options)
    if table.log and RUN in table.frame and options.run_column is None:
        options = replace(options, run_column=RUN)

    def read(table: Table, options: ImportOptions) -> list[PredictionFile]:
        try:
            return _read_each(task, table, options)
        except SeveralModels as several:
            each = replace(options, **several.each)
            if every_model or (evident_models and (several.is_evident or "run_column" in several.each)):
                return _read_each(task, table, each)
            if evident_models and "prediction" in several.each and not options.choices("score"):
                with suppress(MlstratError):
                    files = _read_each(task, table, each)
                    if _have_own_scores(files) or _have_own_grades(files):
                        return files
            raise

    try:
        files = asking_all(partial(read, table), options)
    except MlstratError as error:
        if not _is_overruled(error, options):
            _refuse_other_task(task, table, options, error)
            raise
        files = asking_all(partial(read, replace(table, holds_classes=True)), options)
    if options.task is None and task.editor and "label" not in files[0].by_label:
        files = [replace(file, said=[*file.said, _RECOGNISED]) for file in files]
    first, *others = files
    # The first run decides a tolerance for the rest, as it will in the project.
    return [first, *(judged(file, first.settings) if first.settings.given() else file for file in others)]


def _is_overruled(error: MlstratError, options: ImportOptions) -> bool:
    """Whether the cells only look like another task's, since they are known to be classes."""
    if options.task != DEFAULT_TASK:
        return False
    return isinstance(error, PathsOrSets) or (bool(error.asks_for("task")) and not options.task_is_inherited)


def _refuse_other_task(task: Task, table: Table, options: ImportOptions, error: MlstratError) -> None:
    """A file that lacks the columns of the project's task may have all those of another."""
    lacks_columns = (error.asks_for("label") or error.asks_for("prediction")) and not isinstance(
        error, Question
    )
    if not (options.task_is_inherited and task.editor and lacks_columns):
        return
    unnamed = replace(options, task=None)
    other = task_for(table, unnamed).name
    if other != task.name and (other != DEFAULT_TASK or as_classes(table, unnamed)):
        raise table.error(
            f'looks like a file for the task "{other}", but the project is for "{task.name}".',
            UseOption("Give it its own folder", {"project": None}),
        ) from error


def _have_own_scores(files: list[PredictionFile]) -> bool:
    scores = pd.concat([pd.Series(file.confidence, file.kept) for file in files], axis=1).to_numpy()
    is_first_ones = scores[:, 1:] == scores[:, :1]
    return not np.isnan(scores).all(axis=0).any() and bool((is_first_ones.mean(axis=0) < 0.5).all())


def _have_own_grades(files: list[PredictionFile]) -> bool:
    return len({file.columns["correct"] for file in files if "correct" in file.columns}) == len(files)


def _read_each(task: Task, table: Table, options: ImportOptions) -> list[PredictionFile]:
    if options.run_column is not None:
        return _read_stacked(task, table, options)
    predictions, scores = options.choices("prediction"), options.choices("score")
    grades = options.choices("correct")
    if len(grades) > 1 and len(grades) != len(predictions):
        raise table.error("give one column of grades for each prediction, in the same order.")
    if max(len(predictions), len(scores)) <= 1:
        return [_read_one(task, table, options)]
    if predictions and scores and len(predictions) != len(scores):
        raise table.error("give one score for each prediction, in the same order, or leave the scores out.")
    role = "prediction" if predictions else "score"
    headers = [table.chosen(choice, role) for choice in predictions or scores]
    if len(set(headers)) < len(headers):
        raise table.error(f"the same column is given twice as a {role}.")
    files = [
        _read_one(
            task,
            table,
            replace(options, prediction=prediction, score=score, correct=grade or options.correct),
        )
        for prediction, score, grade in zip_longest(predictions, scores, grades)
    ]
    names = [
        model_name(header, file.probability_classes) for header, file in zip(headers, files, strict=True)
    ]
    names = names if len(set(names)) == len(names) else headers
    return [replace(file, model=name) for file, name in zip(files, names, strict=True)]


def _read_stacked(task: Task, table: Table, options: ImportOptions) -> list[PredictionFile]:
    """Several models' rows, one model under the other."""
    column = table.chosen(options.choices("run_column")[0], "run_column")
    models = table.filled(column, "run")
    if models.nunique() > _MOST_RUNS:
        raise table.error(
            f'"{column}" names {models.nunique():,} runs. Import at most {_MOST_RUNS} at a time.'
        )
    if max(len(options.choices("prediction")), len(options.choices("score"))) > 1:
        raise table.error(
            "runs can come from a column of their names or from several predictions, but not both."
        )
    files = [
        replace(_read_one(task, table.keep(models == name), options), model=name) for name in models.unique()
    ]
    for file in files[1:]:
        if (pd.Index(files[0].ids).get_indexer(file.ids) < 0).all():
            raise table.error(
                f'"{files[0].model}" and "{file.model}" have no example in common, so they are no runs of one data set.'
            )
    return files


def _read_one(task: Task, table: Table, options: ImportOptions) -> PredictionFile:
    examples = read_examples(table, options, task.claim)
    targets = task.read(examples, options)
    return judged(assemble(task.name, examples, targets, options), Settings())
