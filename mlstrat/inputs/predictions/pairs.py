"""What the readers share whose labels and outputs are values: sets of labels, transcripts or numbers."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from mlstrat import formatting
from mlstrat.errors import MlstratError
from mlstrat.inputs.headers import role_of
from mlstrat.inputs.predictions.ids import index_columns
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.questions import which_model
from mlstrat.inputs.predictions.roles import Roles
from mlstrat.inputs.tables.table import Table
from mlstrat.messages import UseOption

_MOST_COLUMNS = 200


def given_options(options: ImportOptions, names: Sequence[str]) -> list[str]:
    return [name for name in names if options.choices(name)]


def refuse_options(table: Table, options: ImportOptions, names: Sequence[str], task: str) -> None:
    if given := given_options(options, names):
        raise table.error(f'the option "{given[0]}" means nothing for the task "{task}". Leave it out.')


def first_model(table: Table, options: ImportOptions) -> Roles:
    """The columns that the user named. Of several models, the first shows the task as well as any."""
    firsts = {role: options.choices(role)[:1] for role in ("prediction", "score")}
    return Roles.chosen(table, replace(options, prediction=firsts["prediction"], score=firsts["score"]))


def open_columns(roles: Roles) -> list[str]:
    """The free columns that could hold a label or an output, unlike an id or a split."""
    indexes = index_columns(roles.table)
    return [
        name
        for name in roles.free()[:_MOST_COLUMNS]
        if role_of(name) not in ("id", "split", "image") and name not in indexes
    ]


def taking_model(roles: Roles, outputs: Sequence[str]) -> Roles:
    """With the one column of outputs. Several are several models."""
    if len(outputs) > 1:
        raise which_model(roles.table, "prediction", outputs, is_evident=True)
    return roles.taking("prediction", outputs)


def lacking(roles: Roles, role: str, what: str) -> MlstratError:
    return roles.table.error(
        f"no {what} among the columns {formatting.quoted(roles.table.columns)}.",
        UseOption("Name their column", {role: None}, roles.free()),
    )


def categorical(texts: pd.Series) -> pd.Categorical:
    """In the order of the rows. Nearly every text may be another, and sorting them is slow."""
    return pd.Categorical.from_codes(*pd.factorize(texts))
