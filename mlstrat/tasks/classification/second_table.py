"""Labels from a second table."""

from dataclasses import replace

import pandas as pd

from mlstrat.formatting import quoted
from mlstrat.inputs.headers import Claim, label_claim
from mlstrat.inputs.predictions.examples import Examples
from mlstrat.inputs.predictions.fields import READERS
from mlstrat.inputs.predictions.ids import index_columns
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.roles import Roles, holds_fractions
from mlstrat.inputs.tables.formats import read_table
from mlstrat.messages import UseOption
from mlstrat.tasks.classification.candidates import Candidates, names_of
from mlstrat.tasks.classification.columns import named_predictions, nominated, strongest, taking_one_form
from mlstrat.tasks.classification.labels import with_one_hot_labels
from mlstrat.tasks.classification.matching_rows import matching_rows


def with_labels_from(examples: Examples, options: ImportOptions) -> Roles:
    """With the second table's labels as a column, empty where it has none, and its inputs where ours lacks them."""
    roles, other = examples.roles, Roles(read_table(options.labels, ImportOptions().layout()))
    for name, reader in READERS.items():
        other = other.taking(name, reader.candidates(other)[:1])
    other = _with_their_label(other, roles, options)
    column = other.taken["label"]
    rows, matched_by = matching_rows(examples, other)

    def cells(name: str) -> pd.api.extensions.ExtensionArray:
        return other.table.text(name).array.take(rows, allow_fill=True, fill_value="")

    roles = roles.deriving("label", f"{column} in {other.table.name}", cells(column))
    # As in a competition's submission, the model's probability may go under the label's own header.
    namesake = roles.table.find(column)
    if namesake and namesake in roles.free() and holds_fractions(roles.table, namesake):
        roles = roles.taking("score", [namesake])
    if "text" in other.taken and "text" not in roles.taken and not roles.fields:
        roles = roles.deriving(
            "text", f"{other.taken['text']} in {other.table.name}", cells(other.taken["text"])
        )
    table = replace(roles.table, remarks=(*roles.table.remarks, *other.table.remarks))
    if column in other.table.class_names:
        table = replace(table, class_names={roles.taken["label"]: other.table.class_names[column]})
    return replace(roles, table=table).saying(f"the labels are joined by {matched_by}")


def _with_their_label(other: Roles, roles: Roles, options: ImportOptions) -> Roles:
    if options.label is not None:
        return other.taking("label", [other.table.chosen(options.label, "label")])
    columns = Candidates(other)
    other = with_one_hot_labels(other, columns)
    if "label" in other.taken:
        return other
    keys = {*other.free("id"), *(index_columns(other.table)[: len(other.table.columns) - 1])}
    keys |= {
        name
        for name in other.free()[:50]
        if roles.table.find(name) and len(other.table) > 5 and other.table.text(name).is_unique
    }
    rest = columns.among(name for name in other.free() if name not in keys)
    named = strongest(nominated(other, columns, label_claim, Claim.FAINT), label_claim)
    guesses = named_predictions(roles, Candidates(roles))
    found = [one for one in named if any(map(one.shares_classes, guesses))] or named
    found = found or [one for one in rest if any(map(one.has_classes_of, guesses))] or rest
    if not found or (len(found) > 1 and found is rest):
        raise other.table.error(
            f"no labels among the columns {quoted(other.table.columns)}.",
            UseOption("Name the column with the true classes", {"label": None}, names_of(rest)),
        )
    return taking_one_form(other, "label", found, numeric=False)
