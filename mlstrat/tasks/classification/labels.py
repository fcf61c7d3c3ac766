"""A table's labels: from a column, a column a class, the pictures' folders, or a second file."""

import re
from typing import Any

import pandas as pd

from mlstrat import formatting
from mlstrat.inputs.predictions.examples import Examples, distinct_rows, with_id
from mlstrat.inputs.predictions.fields import READERS
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.roles import Roles
from mlstrat.inputs.spellings import class_key
from mlstrat.inputs.tables.formats import read_table
from mlstrat.media.fields import PICTURE_FIELD
from mlstrat.media.locate import stems
from mlstrat.messages import UseOption
from mlstrat.tasks.classification.cells import one_hot_classes, read_classes
from mlstrat.tasks.classification.columns import with_label, with_prediction


def read_labels(examples: Examples, options: ImportOptions) -> tuple[Roles, pd.Categorical]:
    if options.labels is not None:
        return _from_second_file(examples, options.labels)
    roles = with_label(examples.roles)
    table = roles.table
    if "label" in roles.taken:
        return roles, read_classes(table, roles.taken["label"], "label")
    one_hot = [name for name in roles.free() if re.match(r"(?i)(label|true|target|y|gt)[_ .].", name)]
    if len(one_hot) > 1 and all(map(table.is_numeric, one_hot)):
        remark = f"labels, a column a class: {formatting.quoted(one_hot, 3)}"
        return roles.spending(one_hot).saying(remark), one_hot_classes(table, one_hot)
    if PICTURE_FIELD in examples.inputs:
        roles = with_prediction(roles, set())
        if (folders := _class_folders(roles, examples.inputs[PICTURE_FIELD], options)) is not None:
            return roles.saying(
                "no label column, so the names of the pictures' folders are taken as labels"
            ), folders
    raise table.error(
        f"no labels among the columns {formatting.quoted(table.columns)}.",
        UseOption("Name their column", {"label": None}, table.columns),
        UseOption("Or take them from a second file", {"labels": None}),
    )


def _class_folders(roles: Roles, paths: pd.Series, options: ImportOptions) -> pd.Categorical | None:
    """Each picture's folder, if the folders are named as the predictions are."""
    if "prediction" not in roles.taken:
        return None
    folders = pd.Categorical(paths.str.extract(r"([^\\/]+)[\\/][^\\/]*$")[0].fillna(""))
    guessed = set(map(class_key, roles.table.text(roles.taken["prediction"]).unique()))
    named = set(map(class_key, folders.categories))
    are_classes = len(named & guessed) > len(named) / 2 or (options.classes and len(named) > 1)
    return folders if "" not in named and are_classes else None


def _from_second_file(examples: Examples, source: Any) -> tuple[Roles, pd.Categorical]:
    other = Roles(read_table(source, ImportOptions().layout()))
    other = with_id(other.taking(PICTURE_FIELD, READERS[PICTURE_FIELD].candidates(other)))
    their_keys = [
        other.table.text(other.taken[role]) for role in ("id", PICTURE_FIELD) if role in other.taken
    ]
    rest = other.free()
    column = with_label(other).taken.get("label") or (rest[0] if len(rest) == 1 else None)
    if not their_keys or column is None:
        raise other.table.error('needs an "id" (or "image") column and a "label" column.')
    labels = read_classes(other.table, column, "label")
    our_keys = [examples.ids, *(cells for name, cells in examples.inputs.items() if name == PICTURE_FIELD)]
    mine, theirs = _best_join(our_keys, their_keys)
    kept = distinct_rows(other.table, theirs, [labels])
    found = pd.Index(theirs.iloc[kept]).get_indexer(mine)
    examples.roles.table.require(
        found >= 0,
        lambda i: f'"{mine.iloc[i]}" has no label in {other.table.name}. Add it, or remove the row.',
    )
    roles = examples.roles.saying(f'labels: "{column}" of {other.table.name}')
    return roles, labels[kept[found]].remove_unused_categories()


def _best_join(ours: list[pd.Series], theirs: list[pd.Series]) -> tuple[pd.Series, pd.Series]:
    """The pair of key columns that matches the most rows, whole or by bare file names where those are distinct."""
    pairs = [(mine, other) for mine in ours for other in theirs]
    pairs += [
        (stems(mine), stems(other)) for mine, other in pairs if stems(other).nunique() == other.nunique()
    ]
    return max(pairs, key=lambda pair: pair[0].isin(pair[1]).sum())
