"""Finding and reading a table's labels and outputs."""

import pandas as pd

from mlstrat.inputs.predictions.examples import Examples
from mlstrat.inputs.predictions.file import Targets
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.roles import Roles
from mlstrat.inputs.tables.table import Table


def recognises(table: Table, options: ImportOptions) -> bool:
    return False


def claim(roles: Roles, options: ImportOptions) -> Roles:
    return roles


def read_targets(examples: Examples, options: ImportOptions) -> Targets:
    roles, table = examples.roles, examples.roles.table
    roles = roles.taking("label", [table.need("label", "labels", "reference")])
    roles = roles.taking("prediction", [table.need("prediction", "predicted", "hypothesis")])
    labels, outputs = (pd.Categorical(_cells(table, roles.taken[role])) for role in ("label", "prediction"))
    return Targets(roles, labels, outputs)


def _cells(table: Table, column: str) -> pd.Series:
    from mlstrat.tasks.regression.numbers import spelled

    return spelled(table.numbers(column))
