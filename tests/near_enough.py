"""A second task, as small as one can be. It shows that the rest of mlstrat needs to know no task."""

import pandas as pd

from mlstrat.inputs.predictions.file import Targets
from mlstrat.tasks.base import Outcomes, Task


class NearEnough(Task):
    """Labels and outputs are numbers, and an output is wrong if it is more than 1 away."""

    name = "near"

    def read(self, examples, options):
        roles = examples.roles
        for role in ("label", "prediction"):
            roles = roles.taking(role, roles.free(role))
        labels, outputs = (roles.table.text(roles.taken[role]) for role in ("label", "prediction"))
        return Targets(roles, pd.Categorical(labels), pd.Categorical(outputs))

    def judge(self, labels, outputs):
        numbers = pd.to_numeric(pd.Series(labels.texts)).to_numpy()
        judged = (labels.codes >= 0) & (outputs.codes >= 0)
        return Outcomes(judged, judged & (abs(numbers[labels.codes] - numbers[outputs.codes]) > 1))


def ages(off):
    """200 dev examples. No prediction equals its label: `off(i)` says how far away it is."""
    rows = [(f"e{i:03}", f"Person {i}", 20 + i % 50, 20 + i % 50 + off(i)) for i in range(200)]
    return pd.DataFrame(rows, columns=["id", "text", "label", "prediction"])


def import_ages(project):
    """Two runs, of 50 and 20 errors."""
    project.import_run(ages(lambda i: 1 if i % 4 else 5), "rough", task="near")
    project.import_run(ages(lambda i: -1 if i % 10 else 5), "fine")
