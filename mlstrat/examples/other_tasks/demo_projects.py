"""The three demos, built from the files in made/."""

import pandas as pd

from mlstrat.api.review.pools import Source
from mlstrat.examples.drawings.demo_project import FILES
from mlstrat.examples.other_tasks import MADE
from mlstrat.project import Project

PICTURES = {"multilabel": FILES, "transcript": MADE, "regression": MADE}
"""The folder that each task's paths start from."""
_PIXELS = 1
_QUEUES = {Source(): 14, Source("changed", versus="large"): 12}
"""The most that are reviewed in each."""
_LEFT = 4
"""The fewest that are left in each for the visitor."""


def fill(task: str, project: Project) -> None:
    for run in ("large", "small"):
        project.import_run(
            MADE / task / f"{run}.csv",
            task=task,
            images=PICTURES[task],
            tolerance=_PIXELS if task == "regression" else None,
        )
    truth = pd.read_csv(MADE / task / "truth.csv", index_col="id")
    for name in truth:
        project.categories.add(name, about="input")
    project.categories.reorder(list(truth))
    for source, want in _QUEUES.items():
        waiting = project.queue.next(source, want=want + _LEFT).cards
        for card in waiting[:-_LEFT]:
            project.queue.review(card.id, truth.columns[truth.loc[card.id] == 1])
