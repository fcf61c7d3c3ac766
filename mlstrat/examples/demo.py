"""The demo projects, one a task."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mlstrat.drafts import draft_folder
from mlstrat.errors import MlstratError
from mlstrat.examples.drawings import demo_project as drawings
from mlstrat.examples.help_desk import demo_project as help_desk
from mlstrat.examples.other_tasks import demo_projects as other_tasks
from mlstrat.locations import USUAL_DEMO
from mlstrat.messages import UseOption
from mlstrat.project import Project
from mlstrat.public import require_choice
from mlstrat.store.log import disk_errors

_ELSEWHERE = UseOption("Give the demo another folder", {"project": None})


class Demo(NamedTuple):
    fill: Callable[[Project], None]
    """Imports runs into a new project, and reviews some of their errors."""
    pictures: Path | None = None
    pictured: str = "d0001"
    """An example that has a picture."""


DEMOS = {
    "class": Demo(drawings.fill, drawings.FILES),
    "graded": Demo(help_desk.fill),
    **{
        task: Demo(partial(other_tasks.fill, task), other_tasks.PICTURES[task])
        for task in other_tasks.PICTURES
    },
}
"""By task."""


def ensure_demo(folder: Path, task: str = USUAL_DEMO) -> None:
    """Build that task's demo in that folder, unless it is there already."""
    require_choice("The demo's task", task, DEMOS)
    demo, existing = DEMOS[task], Project(folder)
    if existing.exists:
        with closing(existing):
            if not existing.is_demo:
                raise MlstratError(f"{folder}: this is a project of your own.", _ELSEWHERE)
            if existing.task != task:
                raise MlstratError(
                    f'{folder}: holds the demo of the task "{existing.task}".',
                    _ELSEWHERE,
                    UseOption("Or open that one", {"task": existing.task}),
                )
            # mlstrat may have been installed somewhere else since the demo was built.
            if demo.pictures and not Path(existing.picture_file(demo.pictured) or "").exists():
                existing.runs.point_at(demo.pictures)
        return
    if existing.path.exists() and (existing.path.is_file() or any(existing.path.iterdir())):
        raise MlstratError(f"{folder}: is not an empty folder.", _ELSEWHERE)
    with draft_folder(existing.path) as draft:
        with closing(Project(draft, reviewer="demo", seed=2)) as project:
            demo.fill(project)
            project.mark_as_demo()
        with disk_errors(folder):
            if existing.path.exists():
                existing.path.rmdir()
            draft.rename(existing.path)
