"""Which of a table's other columns would tell a blind check of labels what a model answered.

A file does not say which columns are features, so one is withheld on any suspicion: that costs little.
"""

import re

import numpy as np
import pandas as pd

from mlstrat.api.view import View
from mlstrat.arrays import Bools, Floats
from mlstrat.caching import cached
from mlstrat.store.dataset import Column, Dataset
from mlstrat.tasks.base import Task, Values

_OF_A_MODEL = re.compile(
    r"pred(s|ict.*)?|y?hat|ypred|prob(a|s|as|abilit.*)?|conf(idence)?|logits?|scores?|loss|err(ors?)?|resid(uals?)?"
    r"|(in)?correct|wrong|miss|outputs?|guess|hyp(othesis)?|forecast|fitted|estimated?|entropy|margin"
    r"|uncertainty|shap|top|wer|cer|mae|mse"
)
_SAMPLE = 2000
_FEWEST = 3
_ALIKE = 0.98


def gives_away(view: View, column: Column) -> bool:
    if is_named_for_a_model(column.name):
        return True
    runs = tuple(run.id for run in view.state.catalog.runs)
    having = tuple(run.id for run in view.state.catalog.runs if column.name in run.columns)
    dataset = view.state.dataset
    return _differs_by_run(dataset, column, having) or _follows_a_run(dataset, column, view.task, runs)


def is_named_for_a_model(name: str) -> bool:
    """Whether a word of the name is one for an output or for its quality.

    >>> [is_named_for_a_model(name) for name in ("vgg_pred", "absError", "p_cat", "terrain", "age")]
    [True, True, True, False, False]
    """
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    return name.startswith("p_") or any(_OF_A_MODEL.fullmatch(word.lower()) for word in words)


@cached(most=1000)
def _differs_by_run(dataset: Dataset, column: Column, runs: tuple[str, ...]) -> bool:
    """A feature is the same in every run's file."""
    ours = dataset.metadata(column)
    for run in set(runs) - {column.run}:
        theirs = dataset.metadata(Column(column.name, run))
        rows = np.flatnonzero(ours.notna() & theirs.notna())[:_SAMPLE]
        if (
            len(rows)
            and (ours.iloc[rows].to_numpy(object) != theirs.iloc[rows].to_numpy(object)).mean() > 0.05
        ):
            return True
    return False


@cached(most=8)
def _answers(dataset: Dataset, task: Task, run: str) -> pd.DataFrame:
    """For some examples, by row: the run's output, whether it is wrong, and the numbers that follow from it."""
    predictions = dataset.predictions(run)
    rows = np.flatnonzero((predictions.outputs >= 0) & (dataset.given >= 0))
    rows = rows[:: max(1, len(rows) // _SAMPLE)]
    values = Values(dataset.given[rows], dataset.classes), Values(predictions.outputs[rows], dataset.classes)
    found = pd.DataFrame(
        {
            "output": dataset.names(predictions.outputs[rows]),
            "wrong": task.judge(*values).wrong,
            "confidence": predictions.confidence[rows],
        },
        index=rows,
    )
    if (points := task.points(*values)) is not None:
        miss = points[1] - points[0]
        found = found.assign(number=points[1], miss=miss, distance=abs(miss))
    return found


@cached(most=1000)
def _follows_a_run(dataset: Dataset, column: Column, task: Task, runs: tuple[str, ...]) -> bool:
    for run in runs:
        answers = _answers(dataset, task, run)
        cells = dataset.metadata(column).iloc[answers.index].dropna()
        answers = answers.loc[cells.index]
        wrong = answers["wrong"].to_numpy(bool)
        if _renames(cells[wrong], answers["output"][wrong]) or _renames(cells, answers["wrong"]):
            return True
        if pd.api.types.is_numeric_dtype(cells):
            ranks = cells.astype(float).rank().to_numpy(float)
            numbers = answers.drop(columns=["output", "wrong"]).dropna(axis="columns")
            if _separates(ranks, wrong) or any(_rise_together(ranks, numbers[name]) for name in numbers):
                return True
    return False


def _renames(cells: pd.Series, answers: pd.Series) -> bool:
    """Whether the two are the same but for spelling, with too few values for that to be so of any column."""
    ours, theirs = pd.factorize(cells)[0], pd.factorize(answers)[0]
    return len(ours) >= _FEWEST and 0 < ours.max() < len(ours) / 2 and bool((ours == theirs).all())


def _separates(ranks: Floats, wrong: Bools) -> bool:
    if min(wrong.sum(), (~wrong).sum()) < _FEWEST:
        return False
    return bool(ranks[wrong].min() > ranks[~wrong].max() or ranks[wrong].max() < ranks[~wrong].min())


def _rise_together(ranks: Floats, numbers: pd.Series) -> bool:
    theirs = numbers.rank().to_numpy(float)
    if len(ranks) <= _FEWEST or not (ranks.std() and theirs.std()):
        return False
    return bool(abs(np.corrcoef(ranks, theirs)[0, 1]) > _ALIKE)
