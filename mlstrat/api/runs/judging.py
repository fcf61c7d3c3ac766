"""Judging a file's outputs, with its own settings laid over the project's."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mlstrat.inputs.predictions.file import PredictionFile
from mlstrat.settings import Settings
from mlstrat.split_names import serving_as_dev
from mlstrat.store.state import State
from mlstrat.tasks import task_named
from mlstrat.tasks.base import Values


def judged(file: PredictionFile, project: Settings) -> PredictionFile:
    """With `wrong`, and with the settings that it was judged by."""
    task = task_named(file.task).with_settings(file.asked.over(project))
    if task.editor is None and not task.labels_by_run:  # two classes are the same if their codes are
        texts = file.labels.categories.union(file.outputs.categories, sort=False)
        labels, outputs = (
            Values(np.append(texts.get_indexer(column.categories), -1)[column.codes], texts.tolist())
            for column in (file.labels, file.outputs)
        )
    else:
        labels, outputs = values_of(file.labels), values_of(file.outputs)
        labels = labels._replace(texts=list(labels.texts)) if task.labels_by_run else labels
    in_dev = np.asarray(file.splits == serving_as_dev(list(file.splits.categories)))
    settings, remark = task.settled(*(each._replace(codes=each.codes[in_dev]) for each in (labels, outputs)))
    task = task.with_settings(settings)
    wrong = task.judge(labels, outputs).wrong
    rule = f"{task.rule[:1].lower()}{task.rule[1:-1]}{', ' if remark else ''}{remark}"
    in_all_labels = task.with_settings(replace(settings, only_label=None))
    errors_only = bool((in_all_labels.judge(labels, outputs).wrong if settings.only_label else wrong).all())
    return replace(file, wrong=wrong, errors_only=errors_only, settings=settings, rule=rule)


def as_in_project(state: State, file: PredictionFile) -> PredictionFile:
    """Judged again, if the project has settings of its own."""
    settings = state.catalog.settings
    return judged(file, settings) if settings.given() and state.catalog.task == file.task else file


def values_of(column: pd.Categorical) -> Values:
    return Values(column.codes.astype(np.int32), column.categories.astype("str").array)
