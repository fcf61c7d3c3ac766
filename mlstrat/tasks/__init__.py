"""Tasks: what a project's labels and outputs are, and what makes an output wrong. Each is one module or package."""

from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.tables.table import Table
from mlstrat.public import require_choice
from mlstrat.tasks.base import Task
from mlstrat.tasks.classification import Classification
from mlstrat.tasks.graded import Graded
from mlstrat.tasks.multilabel import MultiLabel
from mlstrat.tasks.regression import Regression
from mlstrat.tasks.transcript import Transcript

DEFAULT_TASK = Classification.name
TASKS: dict[str, Task] = {
    task.name: task for task in [Classification(), MultiLabel(), Graded(), Transcript(), Regression()]
}
"""In the order in which they are asked whether they recognise a table."""


def task_named(name: str) -> Task:
    require_choice("The task", name, TASKS)
    return TASKS[name]


def task_for(table: Table, options: ImportOptions) -> Task:
    """The task that was named, else the one that recognises the table, else classification."""
    recognised = (name for name, task in TASKS.items() if task.recognises(table, options))
    return task_named(options.task or next(recognised, DEFAULT_TASK))
