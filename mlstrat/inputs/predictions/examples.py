"""What a table says about its examples whatever the task: their ids, inputs and splits."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.arrays import Bools, Ints
from mlstrat.inputs.predictions.fields import READERS, with_fields
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.roles import Roles
from mlstrat.inputs.spellings import renamed
from mlstrat.inputs.tables.formats import UNNAMED
from mlstrat.inputs.tables.table import Table, key
from mlstrat.media.fields import PICTURE_FIELD
from mlstrat.messages import UseOption
from mlstrat.split_names import SPLITS, split_name

_FOOTER_START = r"(?i)^#|^\(?\d+ rows|^(?:grand )?totals?\b|^(?:accuracy|sum|average)\b"
_LONGEST_FOOTER = 4


@dataclass(frozen=True)
class Examples:
    """Each column has an entry for every row of `roles.table`."""

    roles: Roles
    ids: pd.Series
    keyed_by: str
    """What identifies an example: "id", "image" or "row"."""
    inputs: dict[str, pd.Series]
    """The cells of each input field that the table has."""
    splits: pd.Categorical


def read_examples(table: Table, options: ImportOptions) -> Examples:
    if not table.headed and options.label is None and options.labels is None:
        first_row = formatting.quoted(table.text(name).iloc[0] for name in table.columns)
        raise table.error(
            f"no header, so which column is the label? The first row is {first_row}.",
            UseOption(
                "Name the columns by position, counting from 1,", {"label": 2, "prediction": 3}, table.columns
            ),
        )
    roles = Roles.chosen(table, options)
    roles = _without_footer(_with_split(with_id(with_fields(roles))))
    table = roles.table
    inputs = {name: table.text(roles.taken[name]) for name in READERS if name in roles.taken}
    splits = _splits(roles, options)
    if "id" in roles.taken:
        return Examples(roles, table.filled(roles.taken["id"], "id"), "id", inputs, splits)
    if PICTURE_FIELD in roles.taken:
        ids = table.filled(roles.taken[PICTURE_FIELD], "picture's path")
        return Examples(
            roles.saying("no id column, so the picture's path is the id"), ids, "image", inputs, splits
        )
    ids = _row_numbers(table, splits)
    return Examples(roles.saying("no id column, so examples go by row number"), ids, "row", inputs, splits)


def with_id(roles: Roles) -> Roles:
    """A column named as an id. A row index counts only where there is no picture path to go by."""
    candidates = roles.free("id")
    if exact := [name for name in candidates if key(name) == "id"]:
        return roles.taking("id", exact)
    indexes = [name for name in candidates if key(name) in ("idx", "index")]
    proper = [name for name in candidates if name not in indexes]
    first = roles.table.columns[0]
    if first in roles.free() and (first.startswith((UNNAMED, "Unnamed: ")) or key(first) == "name"):
        indexes.append(first)
    for name in indexes:
        if _only_counts(roles.sample, name):
            roles = roles.spending([name])
        elif not proper and PICTURE_FIELD not in roles.taken and roles.table.text(name).is_unique:
            proper = [name]
    return roles.taking("id", proper)


def _only_counts(table: Table, column: str) -> bool:
    cells = table.text(column).tolist()
    return any(cells == [str(number) for number in range(start, start + len(cells))] for start in (0, 1))


def _with_split(roles: Roles) -> Roles:
    """A column named "split"; else one named like it that has a split's name; else one of split names alone."""

    def are_splits(column: str, table: Table) -> list[bool]:
        return [split_name(value) in SPLITS for value in table.text(column).unique()[:100] if value]

    def holds_only_splits(column: str) -> bool:
        if roles.table.frame[column].dtype.kind != "O" or not any(
            are_splits(column, roles.table.head(5, column))
        ):
            return False
        return all(are_splits(column, roles.table))

    named = roles.free("split")
    candidates = (
        [name for name in named if key(name) == "split"]
        or [name for name in named if any(are_splits(name, roles.table))]
        or [name for name in roles.free(None) if holds_only_splits(name)]
    )
    return roles.taking("split_column", candidates[:1])


def _without_footer(roles: Roles) -> Roles:
    """Leave out last rows such as "Total" or "accuracy: 0.93", which have neither label nor prediction."""
    table = roles.table
    tail = replace(table, frame=table.frame.tail(_LONGEST_FOOTER + 1))
    footer = np.logical_and.accumulate(_are_no_examples(roles, tail)[::-1])[::-1]
    if not footer.any() or footer.all():
        return roles
    rows = int(footer.sum())
    remark = f"left out as a footer, from {tail.place(int(footer.argmax()))}: {formatting.count(rows, 'row')}"
    return replace(roles, table=table.head(len(table) - rows)).saying(remark)


def _are_no_examples(roles: Roles, tail: Table) -> Bools:
    table, first = roles.table, roles.table.columns[0]
    targets = roles.free("label", "class", "prediction")
    targets += [roles.taken[role] for role in ("label", "prediction") if role in roles.taken]
    filled = np.column_stack([tail.text(name) != "" for name in table.columns[:50]])
    has_target = np.logical_or.reduce(
        [tail.text(name) != "" for name in targets if name != first] or [filled[:, 0]]
    )
    # A text that starts with "Total" is still an example, if its label and prediction are like those above it.
    above = set().union(*(table.head(min(2000, len(table) - 1), name).text(name) for name in targets)) - {""}
    like_the_others = np.full(len(tail), bool(targets))
    for name in targets:
        like_the_others &= tail.text(name).isin(above).to_numpy()
    sums_up = tail.text(first).str.contains(_FOOTER_START).to_numpy() & ~filled.all(axis=1) & ~like_the_others
    return ~has_target | sums_up


def _splits(roles: Roles, options: ImportOptions) -> pd.Categorical:
    if "split_column" not in roles.taken:
        return pd.Categorical.from_codes(
            np.zeros(len(roles.table), int), [split_name(options.split or "dev")]
        )
    found = pd.Categorical(roles.table.filled(roles.taken["split_column"], "split"))
    return renamed(found, {name: split_name(name) for name in found.categories})


def _row_numbers(table: Table, splits: pd.Categorical) -> pd.Series:
    """Files that hold one split each all start at row 0, so any split but dev goes before the number."""
    numbers = pd.Series(np.arange(len(table)), index=table.frame.index).astype("str")
    if len(splits.categories) == 1 and splits.categories[0] != "dev":
        return f"{splits.categories[0]}-" + numbers
    return numbers


def distinct_rows(table: Table, ids: pd.Series, facts: list[pd.api.extensions.ExtensionArray]) -> Ints:
    """The positions of the rows to keep: a repeated row goes, and one that contradicts another is refused."""
    codes, found = pd.factorize(ids)
    if len(found) == len(ids):
        return np.arange(len(ids))
    kept = np.unique(codes, return_index=True)[1]
    first = kept[codes]
    table.require(
        np.logical_and.reduce([np.asarray(fact == fact.take(first)) for fact in facts]),
        lambda i: f'the id "{ids.iloc[i]}" is also on {table.place(first[i])}, with other contents.',
        UseOption("Keep one row an example, or choose another column", {"id": None}, table.columns),
    )
    return kept
