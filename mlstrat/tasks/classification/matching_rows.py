"""Which row of a second table goes with each of ours: by id, picture, text or row index, or else row by row."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlstrat.arrays import Ints
from mlstrat.formatting import quoted
from mlstrat.inputs.headers import Claim, label_claim, prediction_claim, role_of, words_of
from mlstrat.inputs.predictions.examples import Examples
from mlstrat.inputs.predictions.fields import READERS
from mlstrat.inputs.predictions.ids import distinct_rows, index_columns, joined
from mlstrat.inputs.predictions.roles import Roles, holds_fractions, sample_rows
from mlstrat.inputs.tables.table import Table
from mlstrat.media.locate import stems
from mlstrat.tasks.classification.candidates import Candidate, Candidates
from mlstrat.tasks.classification.columns import named_predictions
from mlstrat.tasks.classification.evidence import Agreement


class _Keys(NamedTuple):
    """One way to join the two tables."""

    mine: pd.Series
    theirs: pd.Series
    by: str

    @property
    def matches(self) -> int:
        mine, theirs = (pa.array(cells.array, pa.large_string()) for cells in (self.mine, self.theirs))
        return int(np.array(pc.is_in(mine, theirs)).sum())


def matching_rows(examples: Examples, other: Roles) -> tuple[Ints, str]:
    """The second table's row for each example, or -1; and what they were matched by."""
    keys = _keys(examples, other)
    return _rows(other.table, keys, other.taken["label"]), keys.by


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
    if names := _by_names(examples.roles, other):
        return names
    theirs = [*other.free("id"), *(other.taken[name] for name in READERS if name in other.taken)]
    for mine in filter(
        None, [*examples.id_columns[-1:], examples.roles.taken.get("text"), *examples.roles.fields.values()]
    ):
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
    return _by_positions(examples.roles, other) or _by_row(ours, table, shared)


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
    if not any(pair.matches == len(ours) and not _is_index(pair.mine) for pair in pairs):
        bare = [_Keys(stems(pair.mine), stems(pair.theirs), pair.by) for pair in pairs]
        pairs += [
            new for new, old in zip(bare, pairs, strict=True) if new.theirs.nunique() == old.theirs.nunique()
        ]
    return pairs


def _by_names(roles: Roles, other: Roles) -> _Keys | None:
    """Two columns that give the rows the same names, whatever their headers."""
    mine, theirs = (
        {name: cells for name, cells in _unique_columns(one).items() if not _are_positions(cells)}
        for one in (roles, other)
    )
    pairs = [_Keys(cells, theirs[name], f'"{name}"') for name in theirs for cells in mine.values()]
    enough = 0.9 * min(len(roles.table), len(other.table))
    return next((pair for pair in pairs if pair.matches >= enough), None)


def _by_positions(roles: Roles, other: Roles) -> _Keys | None:
    """A column of shuffled row numbers in either table, if its header says so or the predictions bear it out."""
    if len(roles.table) != len(other.table):
        return None
    in_order = _counting(len(roles.table))
    for one in (roles, other):
        for name, cells in _unique_columns(one).items():
            if not _are_positions(cells) or _counts(cells):
                continue
            positions = (cells.astype(int) - cells.astype(int).min()).astype("str")
            sides = (positions, in_order) if one is roles else (in_order, positions)
            keys = _Keys(*sides, f'the row numbers in "{name}"')
            if any(by_row.is_contradicted_by(by_key) for by_key, by_row in _fits(roles, other, keys)) or (
                "row" in words_of(name) and not _fit_by_row(roles, other, keys)
            ):
                return keys
    return None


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
