"""Tasks: what a project's labels and outputs are, and what makes an output wrong. Each is one module or package."""

from mlstrat.public import require_choice
from mlstrat.tasks.base import Task
from mlstrat.tasks.classification import Classification
from mlstrat.tasks.graded import Graded

DEFAULT_TASK = Classification.name
TASKS: dict[str, Task] = {task.name: task for task in [Classification(), Graded()]}


def task_named(name: str) -> Task:
    require_choice("The task", name, TASKS)
    return TASKS[name]
