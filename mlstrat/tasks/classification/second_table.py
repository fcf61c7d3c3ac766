"""Labels from a second table, joined by id, picture, text or row index, or else row by row."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from mlstrat.arrays import Ints
from mlstrat.formatting import quoted
from mlstrat.inputs.headers import Claim, label_claim, prediction_claim, role_of, words_of
from mlstrat.inputs.predictions.examples import Examples
from mlstrat.inputs.predictions.fields import READERS
from mlstrat.inputs.predictions.ids import distinct_rows, index_columns, joined
from mlstrat.inputs.predictions.options import ImportOptions
from mlstrat.inputs.predictions.roles import Roles, holds_fractions, sample_rows
from mlstrat.inputs.tables.formats import read_table
from mlstrat.inputs.tables.table import Table
from mlstrat.media.locate import stems
from mlstrat.messages import UseOption
from mlstrat.tasks.classification.candidates import Candidate, Candidates, names_of
from mlstrat.tasks.classification.columns import named_predictions, nominated, strongest, taking_one_form
from mlstrat.tasks.classification.evidence import Agreement
from mlstrat.tasks.classification.labels import with_one_hot_labels


class _Keys(NamedTuple):
    """One way to join the two tables."""

    mine: pd.Series
    theirs: pd.Series
    by: str

    @property
    def matches(self) -> int:
        return int((pd.Index(self.theirs.unique()).get_indexer(self.mine) >= 0).sum())


def with_labels_from(examples: Examples, options: ImportOptions) -> Roles:
    """With the second table's labels as a column, empty where it has none, and its inputs where ours lacks them."""
    roles, other = examples.roles, Roles(read_table(options.labels, ImportOptions().layout()))
    for name, reader in READERS.items():
        other = other.taking(name, reader.candidates(other)[:1])
    other = _with_their_label(other, roles, options)
    column = other.taken["label"]
    keys = _keys(examples, other)
    rows = _rows(other.table, keys, column)

    def cells(name: str) -> pd.api.extensions.ExtensionArray:
        return other.table.text(name).array.take(rows, allow_fill=True, fill_value="")

    roles = roles.deriving("label", f"{column} in {other.table.name}", cells(column))
    # As in a competition's submission, the model's probability may go under the label's own header.
    namesake = roles.table.find(column)
    if namesake and namesake in roles.free() and holds_fractions(roles.table, namesake):
        roles = roles.taking("score", [namesake])
    if "text" in other.taken and "text" not in roles.taken:
        roles = roles.deriving(
            "text", f"{other.taken['text']} in {other.table.name}", cells(other.taken["text"])
        )
    table = replace(roles.table, remarks=(*roles.table.remarks, *other.table.remarks))
    if column in other.table.class_names:
        table = replace(table, class_names={roles.taken["label"]: other.table.class_names[column]})
    return replace(roles, table=table).saying(f"the labels are joined by {keys.by}")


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


def _keys(examples: Examples, other: Roles) -> _Keys:
    """The pair of columns that matches the most rows. Row order counts only where the tables have nothing better."""
    ours, table = examples.roles.table, other.table
    shared = {
        name: found
        for name in ours.columns[:50]
        if (found := table.find(name)) and found != other.taken["label"]
    }
    pairs = _pairs(examples, other, shared)
    best = max(pairs, key=_worth, default=None)
    if best and best.matches >= min(len(ours), len(table)) / 2:
        is_in_step = (
            len(ours) == len(table) and _is_index(best.mine) and _fit_by_row(examples.roles, other, best)
        )
        return _by_row(ours, table, shared) if is_in_step else best
    theirs = [*other.free("id"), *(other.taken[name] for name in READERS if name in other.taken)]
    for mine in filter(None, [*examples.id_columns[-1:], examples.roles.taken.get("text")]):
        for name in theirs:
            are_alike = role_of(mine) == role_of(name) or "text" not in (role_of(mine), role_of(name))
            if are_alike and (
                shared.get(mine) == name or not (_counts(ours.text(mine)) or _counts(table.text(name)))
            ):
                raise ours.error(
                    f'its ids (like "{ours.text(mine).iloc[0][:80]}") are not those of {table.name} '
                    f'(like "{table.text(name).iloc[0][:80]}"). Give both files the same ids.'
                )
    # An index that is no plain count, as after a shuffle, gives the row in the other table.
    for index in (ours.text(name) for name in (*examples.id_columns[-1:], *index_columns(ours))):
        if (
            _is_index(index)
            and not _counts(index)
            and index.is_unique
            and index.astype(int).max() < len(table)
        ):
            keys = _Keys(index, _counting(len(table)), "row index")
            if len(ours) != len(table) or not _fit_by_row(examples.roles, other, keys):
                return keys
    for name, cells in _unique_columns(examples.roles).items():
        if len(ours) == len(table) and _are_positions(cells) and not _counts(cells):
            positions = cells.astype(int) - cells.astype(int).min()
            keys = _Keys(positions.astype("str"), _counting(len(table)), f'the row numbers in "{name}"')
            fits = _fits(examples.roles, other, keys)
            if "row" in words_of(name) or any(by_row.is_contradicted_by(by_key) for by_key, by_row in fits):
                return keys
    return _by_row(ours, table, shared)


def _pairs(examples: Examples, other: Roles, shared: dict[str, str]) -> list[_Keys]:
    ours, table = examples.roles.table, other.table
    mine = [examples.ids] if examples.id_columns else []
    mine += [*examples.inputs.values(), *(ours.text(name) for name in index_columns(ours))]
    theirs = [
        name
        for name in (*other.free("id"), *index_columns(table), *other.taken.values())
        if name != other.taken["label"]
    ]
    pairs = []
    if len(examples.id_columns) > 1 and all(name in shared for name in examples.id_columns):
        together = [shared[name] for name in examples.id_columns]
        pairs.append(_Keys(examples.ids, joined(table, together), quoted(together)))
    pairs += [_Keys(ids, table.text(name), f'"{name}"') for name in dict.fromkeys(theirs) for ids in mine]
    for name, found in shared.items():
        if (
            found not in theirs
            and label_claim(name) < Claim.LIKELY
            and ours.text(name).is_unique
            and table.text(found).is_unique
        ):
            pairs.append(_Keys(ours.text(name), table.text(found), f'"{found}"'))
    # Names that each table gives to one row alone, whatever their headers.
    pairs += [
        _Keys(names, their_names, f'"{header}"')
        for header, their_names in _unique_columns(other).items()
        for names in _unique_columns(examples.roles).values()
        if not _are_positions(names)
        and not _are_positions(their_names)
        and names.head(20).isin(their_names).any()
    ]
    if not any(pair.matches == len(ours) and not _is_index(pair.mine) for pair in pairs):
        bare = [_Keys(stems(pair.mine), stems(pair.theirs), pair.by) for pair in pairs]
        pairs += [
            new for new, old in zip(bare, pairs, strict=True) if new.theirs.nunique() == old.theirs.nunique()
        ]
    return pairs


def _unique_columns(roles: Roles) -> dict[str, pd.Series]:
    """The cells of the columns that could tell the rows apart."""
    table = roles.table
    plain = [
        name
        for name in table.columns[:20]
        if len(table) > 5
        and max(label_claim(name), prediction_claim(name)) < Claim.LIKELY
        and name != roles.taken.get("label")
        and not holds_fractions(table, name)
        and roles.top.text(name).is_unique
    ]
    return {name: cells for name in plain[:5] if (cells := table.text(name)).is_unique}


def _are_positions(cells: pd.Series) -> bool:
    """Whether unique cells are the numbers of the rows, from 0 or from 1, in any order."""
    return _is_index(cells) and cells.astype(int).max() <= len(cells)


def _worth(keys: _Keys) -> tuple[bool, bool, int]:
    """Names count before row numbers, which match in any two tables."""
    matches = keys.matches
    is_enough = matches >= min(len(keys.mine), len(keys.theirs)) / 2
    return is_enough and keys.theirs.is_unique, is_enough and not _counts(keys.mine), matches


def _is_index(cells: pd.Series) -> bool:
    return bool(cells.str.fullmatch(r"0|[1-9][0-9]{0,8}").all())


def _counting(rows: int) -> pd.Series:
    return pd.Series(np.arange(rows)).astype("str")


def _counts(cells: pd.Series) -> bool:
    """Whether the cells only number the rows, from 0 or from 1."""
    return _is_index(cells) and cells.iloc[0] in ("0", "1") and bool((np.diff(cells.astype(int)) == 1).all())


def _fit_by_row(roles: Roles, other: Roles, keys: _Keys) -> bool:
    """Whether two columns of numbers match only by accident: they count from 0 and from 1, or row order fits far better."""
    if _counts(keys.mine) and _counts(keys.theirs):
        return keys.mine.iloc[0] != keys.theirs.iloc[0]
    if not (_counts(keys.mine) or _counts(keys.theirs)):
        return False
    return any(by_key.is_contradicted_by(by_row) for by_key, by_row in _fits(roles, other, keys))


def _fits(roles: Roles, other: Roles, keys: _Keys) -> list[tuple[Agreement, Agreement]]:
    """How each prediction agrees with the labels if they are joined by these keys, and if row by row."""
    rows, labels = sample_rows(len(roles.table)), other.table.text(other.taken["label"]).array
    by_key, by_row = (
        Candidate.of("", pd.Series(labels.take(theirs, allow_fill=True, fill_value="")))
        for theirs in (_rows(other.table, keys, other.taken["label"])[rows], rows)
    )
    guesses = named_predictions(roles, Candidates(roles))
    return [(by_key.agreement(guess), by_row.agreement(guess)) for guess in guesses]


def _by_row(ours: Table, table: Table, shared: dict[str, str]) -> _Keys:
    if len(ours) != len(table):
        raise ours.error(
            f"has {len(ours):,} rows and {table.name} has {len(table):,}, with no ids in common. "
            "Give both files an id column."
        )
    for name, found in shared.items():
        mine, theirs = ours.text(name).tolist(), table.text(found).tolist()
        if mine != theirs and sorted(mine) == sorted(theirs) and name not in index_columns(ours):
            raise ours.error(
                f'its rows are in another order than those of {table.name}, as "{name}" shows. '
                "Give both files an id column."
            )
    return _Keys(
        _counting(len(ours)), _counting(len(ours)), "row, so both files must list the examples in one order"
    )


def _rows(table: Table, keys: _Keys, column: str) -> Ints:
    """The second table's row for each of ours, or -1."""
    kept = distinct_rows(table, keys.theirs, [table.text(column).array])
    found = pd.Index(keys.theirs.iloc[kept]).get_indexer(keys.mine)
    return np.where(found >= 0, kept[found], -1)
