"""What a table says about its examples whatever the task: their ids, inputs and splits."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.arrays import Bools, Ints
from mlstrat.inputs.headers import Claim, label_claim, prediction_claim, role_of
from mlstrat.inputs.predictions.field_names import field_names
from mlstrat.inputs.predictions.fields import READERS, file_kind, with_fields
from mlstrat.inputs.predictions.ids import group_columns, joined, with_id
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.roles import Roles, from_first_filled
from mlstrat.inputs.predictions.signed import without_signatures
from mlstrat.inputs.spellings import renamed
from mlstrat.inputs.tables.table import Table, key
from mlstrat.inputs.texts import readable
from mlstrat.media.fields import NOUNS, PICTURE_FIELD
from mlstrat.messages import UseOption
from mlstrat.split_names import SPLITS, split_name

_FOOTER_START = r"(?i)^#|^\(?\d+ rows|^(?:grand )?totals?\b|^(?:accuracy|sum|average|mean)\b"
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
    id_columns: list[str]
    """The columns that `ids` come from."""
    signed: pd.Series | None = None
    """The addresses of the pictures or clips with their secrets, which `inputs` and `ids` lack."""

    def at(self, rows: Ints) -> "Examples":
        """Only those at these positions."""
        table = replace(self.roles.table, frame=self.roles.table.frame.iloc[rows])
        return replace(
            self,
            roles=replace(self.roles, table=table),
            ids=self.ids.iloc[rows],
            inputs={name: cells.iloc[rows] for name, cells in self.inputs.items()},
            splits=self.splits[rows].remove_unused_categories(),
            signed=None if self.signed is None else self.signed.iloc[rows],
        )


def read_examples(
    table: Table,
    options: ImportOptions,
    claim: Callable[[Roles, ImportOptions], Roles] = lambda roles, _: roles,
) -> Examples:
    """`claim` lets the task take its columns first."""
    if (
        not table.headed
        and options.label is None
        and options.labels is None
        and not options.choices("correct")
    ):
        first_row = formatting.quoted(table.text(name).iloc[0] for name in table.columns)
        raise table.error(
            f"no header, so which column is the label? The first row is {first_row}.",
            UseOption(
                "Name the columns by position, counting from 1,", {"label": 2, "prediction": 3}, table.columns
            ),
        )
    roles = Roles.chosen(table, options)
    if len(texts := options.choices("text")) > 1:
        columns = dict.fromkeys(table.chosen(choice, "text") for choice in texts)
        roles = replace(roles, fields=field_names(columns))
    roles, signed = without_signatures(with_fields(claim(roles, options)))
    id_columns = [table.chosen(choice, "id") for choice in options.choices("id")]
    roles = _without_footer(_with_split(roles if id_columns else with_id(roles)))
    table = roles.table
    signed = None if signed is None else signed.iloc[: len(table)]
    inputs = {name: table.text(roles.taken[name]) for name in READERS if name in roles.taken}
    inputs |= {name: readable(table, column) for name, column in roles.fields.items()}
    splits = _splits(roles, options)
    name = id_columns[-1] if id_columns else roles.taken.get("id", roles.taken.get(PICTURE_FIELD))
    # Several questions may be asked about one picture.
    is_shared = (
        roles.fields
        and not id_columns
        and "id" not in roles.taken
        and name
        and not table.text(name).is_unique
    )
    is_nameless = name is not None and name in table.embedded and not table.embedded[name].are_named
    noun = NOUNS[file_kind(roles, options) or "picture"]
    if name is None or is_shared or is_nameless:
        roles = roles.saying("no id column, so examples go by row number")
        return Examples(roles, _row_numbers(table, splits), "row", inputs, splits, [], signed)
    by_picture = not id_columns and "id" not in roles.taken
    ids = table.filled(name, f"{noun}'s path" if by_picture else "id")
    id_columns = id_columns or [*group_columns(roles, name), name]
    if len(id_columns) > 1:
        ids = joined(table, id_columns)
        roles = roles.saying(f'{formatting.quoted(id_columns)} make the id together, as in "{ids.iloc[0]}"')
        picture = roles.taken.get(PICTURE_FIELD)
        if picture and picture in id_columns and not inputs[PICTURE_FIELD].is_unique:
            # Files of one name lie in different folders, which the other columns most likely name.
            inputs[PICTURE_FIELD] = joined(table, [*(n for n in id_columns if n != picture), picture])
    elif by_picture:
        roles = roles.saying(f"no id column, so the {noun}'s path is the id")
        return Examples(roles, ids, "image", inputs, splits, id_columns, signed)
    return Examples(roles, ids, "id", inputs, splits, id_columns, signed)


def _with_split(roles: Roles) -> Roles:
    """A column named "split"; else one named like it that has a split's name; else one of split names alone."""

    def are_splits(column: str, table: Table) -> list[bool]:
        return [split_name(value) in SPLITS for value in table.text(column).unique()[:100] if value]

    def holds_only_splits(column: str) -> bool:
        if roles.table.frame[column].dtype.kind != "O" or not any(
            are_splits(column, from_first_filled(roles.table, column).head(5, column))
        ):
            return False
        return all(are_splits(column, roles.table))

    if roles.table.log:  # the split that a benchmark's questions came from is not one of the user's
        return roles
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
    if table.log:
        return roles
    tail = replace(table, frame=table.frame.tail(_LONGEST_FOOTER + 1))
    footer = np.logical_and.accumulate(_are_no_examples(roles, tail)[::-1])[::-1]
    if not footer.any() or footer.all():
        return roles
    rows = int(footer.sum())
    remark = f"left out as a footer, from {tail.place(int(footer.argmax()))}: {formatting.count(rows, 'row')}"
    return replace(roles, table=table.head(len(table) - rows)).saying(remark)


def _are_no_examples(roles: Roles, tail: Table) -> Bools:
    table, first = roles.table, roles.table.columns[0]
    targets = [
        name
        for name in roles.free()[:200]
        if role_of(name) == "class" or max(label_claim(name), prediction_claim(name)) >= Claim.LIKELY
    ]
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
    if (
        roles.fields and "prediction" in roles.taken
    ):  # generated outputs are unlike each other, and may be empty
        has_input = tail.text(next(iter(roles.fields.values()))).to_numpy() != ""
        has_target = has_target | has_input
        like_the_others |= has_input & (tail.text(roles.taken["prediction"]) != "").to_numpy()
    if roles.may_be_empty:
        others = [name for role, name in roles.taken.items() if role in ("id", "split_column")]
        has_target = has_target | np.all(
            [tail.text(name).str.strip("`") != "" for name in others], axis=0
        )  # not a Markdown fence
    starts = tail.text(first)
    is_total = starts.str.fullmatch(r"(?i)(?:grand )?totals?:?|sum|average|mean").to_numpy()
    sums_up = (
        starts.str.contains(_FOOTER_START).to_numpy() & (is_total | ~filled.all(axis=1)) & ~like_the_others
    )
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
