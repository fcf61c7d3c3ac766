"""What the task itself can tell about a run's errors: their kinds, and their sizes."""

import numpy as np

from mlstrat.api.view import View
from mlstrat.arrays import Bools, Floats, Ints
from mlstrat.caching import cached
from mlstrat.store.dataset import Dataset
from mlstrat.tasks.base import Kind, Loss, Task, Values


def kinds_of(view: View) -> list[Kind]:
    """Each with the rows of its errors."""
    return _kinds(view.state.dataset, view.task, view.run.id, view.labels, view.wrong)


def loss_of(view: View) -> Loss | None:
    """With a size for every example of the project."""
    return _loss(view.state.dataset, view.task, view.run.id, view.labels, view.covered)


def background_of(view: View) -> Floats | None:
    return _background(view.state.dataset, view.task, view.run.id, view.labels, view.covered)


def _values(dataset: Dataset, run: str, labels: Ints, rows: Bools) -> tuple[Values, Values]:
    return Values(labels[rows], dataset.classes), Values(
        dataset.predictions(run).outputs[rows], dataset.classes
    )


@cached(most=4)
def _kinds(dataset: Dataset, task: Task, run: str, labels: Ints, wrong: Bools) -> list[Kind]:
    rows = np.flatnonzero(wrong)
    return [kind._replace(rows=rows[kind.rows]) for kind in task.kinds(*_values(dataset, run, labels, wrong))]


@cached(most=4)
def _loss(dataset: Dataset, task: Task, run: str, labels: Ints, covered: Bools) -> Loss | None:
    if (loss := task.loss(*_values(dataset, run, labels, covered))) is None or not loss.scale:
        return None
    sizes = np.zeros(dataset.size)
    sizes[covered] = loss.sizes
    return loss._replace(sizes=sizes)


@cached(most=4)
def _background(dataset: Dataset, task: Task, run: str, labels: Ints, covered: Bools) -> Floats | None:
    return task.background(*_values(dataset, run, labels, covered))
