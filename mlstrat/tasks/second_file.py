"""Labels from a second table, for the tasks whose labels are values. The rows are matched as they are for classes."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import pandas as pd

from mlstrat.inputs.predictions.examples import Examples
from mlstrat.inputs.predictions.fields import READERS
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.pairs import lacking
from mlstrat.inputs.predictions.roles import Roles
from mlstrat.inputs.tables.formats import read_table
from mlstrat.tasks.classification.matching_rows import matching_rows


def second_table(options: ImportOptions) -> Roles:
    """With the column of labels, if the user named it."""
    other = Roles(read_table(options.labels, ImportOptions().layout()))
    return other.taking("label", [other.table.chosen(choice, "label") for choice in options.choices("label")])


def with_label_column(examples: Examples, other: Roles, find: Callable[[Roles], list[str]]) -> Roles:
    """`find` lists the columns of the second table that could hold the labels."""
    other = other.taking("label", find(other))
    if "label" not in other.taken:
        raise lacking(other, "label", "labels")
    name = f"{other.taken['label']} in {other.table.name}"
    return with_columns(examples, other, {other.taken["label"]: name}).taking("label", [name])


def with_columns(examples: Examples, other: Roles, names: Mapping[str, str]) -> Roles:
    """With the second table's columns under these names, "?" where it lacks a row, and its texts if ours has none."""
    other = other.taking("label", list(names)[:1]).spending(list(names)[1:])
    for field, reader in READERS.items():
        other = other.taking(field, reader.candidates(other)[:1])
    rows, matched_by = matching_rows(examples, other)
    roles, index = examples.roles, examples.roles.table.frame.index

    def cells(column: str, gap: str) -> pd.Series:
        return pd.Series(other.table.text(column).array.take(rows, allow_fill=True, fill_value=gap), index)

    frame = roles.table.frame.assign(**{name: cells(column, "?") for column, name in names.items()})
    remarks = (*roles.table.remarks, *other.table.remarks)
    roles = replace(roles, table=replace(roles.table, frame=frame, remarks=remarks))
    if "text" in other.taken and "text" not in roles.taken and not roles.fields:
        column = other.taken["text"]
        roles = roles.deriving("text", f"{column} in {other.table.name}", cells(column, ""))
    return roles.saying(f"the labels are joined by {matched_by}")
