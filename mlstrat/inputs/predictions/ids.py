"""What identifies an example: one column, or a name together with the group in which it is unique."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from mlstrat.arrays import Ints
from mlstrat.formatting import quoted
from mlstrat.inputs.headers import Claim, label_claim, prediction_claim, score_claim, words_of
from mlstrat.inputs.predictions.questions import Question, SeveralModels
from mlstrat.inputs.predictions.roles import (
    Roles,
    holds_fractions,
    holds_lists,
)
from mlstrat.inputs.tables.formats import UNNAMED
from mlstrat.inputs.tables.table import Table, key
from mlstrat.media.fields import PICTURE_FIELD
from mlstrat.messages import UseOption

_OF_MODELS = {
    "algorithm",
    "checkpoint",
    "classifier",
    "epoch",
    "experiment",
    "method",
    "model",
    "run",
    "seed",
    "system",
}
_OF_EXAMPLES = {
    "cam",
    "camera",
    "clip",
    "dataset",
    "dir",
    "directory",
    "folder",
    "group",
    "location",
    "patient",
}
_OF_EXAMPLES |= {"scene", "sequence", "session", "site", "split", "station", "subject", "subset", "video"}


def names_models(column: str) -> bool:
    return bool(words_of(column) & (_OF_MODELS | {"llm", "provider", "generator", "variant", "version"}))


def index_columns(table: Table) -> list[str]:
    """Those named like a row index."""
    first = table.columns[0]
    named = [name for name in table.columns if key(name) in ("idx", "index")]
    is_index = first.startswith((UNNAMED, "Unnamed: ")) or key(first) == "name"
    return [*named, first] if is_index and not holds_fractions(table, first) else named


def with_id(roles: Roles) -> Roles:
    """A column named as an id. A row index counts only where there is no picture path to go by."""
    candidates = roles.free("id")
    if exact := [name for name in candidates if key(name) == "id"]:
        return roles.taking("id", exact)
    indexes = [name for name in index_columns(roles.table) if name in roles.free()]
    proper = [name for name in candidates if name not in indexes]
    if len(proper) > 1:
        proper = [name for name in proper if roles.table.text(name).is_unique] or proper
    for name in indexes:
        if _only_counts(roles.top, name):
            roles = roles.spending([name])
        elif not proper and PICTURE_FIELD not in roles.taken and roles.table.text(name).is_unique:
            proper = [name]
    return roles.taking("id", proper)


def _only_counts(table: Table, column: str) -> bool:
    cells = table.text(column).tolist()
    return any(cells == [str(number) for number in range(start, start + len(cells))] for start in (0, 1))


def joined(table: Table, columns: Sequence[str]) -> pd.Series:
    """The cells of several columns as one id, such as "north/frame_0.jpg"."""
    ids = table.text(columns[0])
    for column in columns[1:]:
        ids = ids + "/" + table.text(column)
    return ids


def group_columns(roles: Roles, column: str) -> list[str]:
    """Where a name repeats, the columns that tell its bearers apart.

    Rows of one name are different examples only if they differ in their labels and in their predictions. If not,
    they could be one example under several models or several annotators, and the user is asked.
    """
    table, names = roles.table, _codes(roles.table, column)
    if names.max() + 1 == len(names):
        return []
    label_columns = _target_columns(roles, "label")
    labels, outputs = (
        [_codes(table, name) for name in named]
        for named in (label_columns, _target_columns(roles, "prediction"))
    )
    groups = _telling_apart(roles, names, [*labels, *outputs])
    is_usual = np.bincount(names)[names].mean() >= 1.2
    if not groups and is_usual and len(names) >= 6 and labels and _distinct(names, labels[0]) == len(names):
        both = {"id": [label_columns[0], column]}
        remedy = UseOption(
            "If they are different examples, as in a folder for each class, make one id of both",
            both,
            table.columns,
        )
        raise Question(
            table, f'the names in "{column}" repeat, with another label each time.', remedy, assumed=both
        )
    if not groups:
        return []
    words = set().union(*map(words_of, groups))
    same_labels, same_outputs = (
        bool(codes) and _distinct(names, *codes) == _distinct(names) for codes in (labels, outputs)
    )
    is_split = groups == [roles.taken.get("split_column")]
    is_plain = is_split or words & _OF_EXAMPLES or not (same_labels or same_outputs)
    # Two cameras need share only a few file names.
    are_files_of_groups = column == roles.taken.get(PICTURE_FIELD) and words & _OF_EXAMPLES and not is_split
    if (is_usual or are_files_of_groups) and is_plain and not words & _OF_MODELS:
        return groups
    cause = f'the names in "{column}" repeat, with another {quoted(groups)} each time.'
    together = {"id": [*groups, column]}
    as_examples = UseOption("If these are different examples, make one id of both", together, table.columns)
    if not same_labels or len(groups) > 1 or not is_usual or "run_column" in roles.taken:
        raise Question(table, cause, as_examples, assumed=together)
    each = {"run_column": groups[0]}
    as_runs = UseOption("If they are several models' answers, import each as a run", each, table.columns)
    if words & _OF_MODELS:
        raise SeveralModels(table, cause, as_runs, assumed=each, each=each)
    raise Question(table, cause, as_runs, as_examples, assumed=together)


def _codes(table: Table, column: str) -> Ints:
    return pd.factorize(table.text(column))[0]


def _distinct(first: Ints, *others: Ints) -> int:
    """How many different rows these columns of codes make."""
    for other in others:
        first = pd.factorize(first.astype(np.int64) * (other.max() + 1) + other)[0]
    return int(first.max()) + 1


def _target_columns(roles: Roles, role: str) -> list[str]:
    claim = label_claim if role == "label" else prediction_claim
    named = (
        [roles.taken[role]] if role in roles.taken else [n for n in roles.free() if claim(n) >= Claim.LIKELY]
    )
    return named[:5]


def _telling_apart(roles: Roles, names: Ints, targets: list[Ints]) -> list[str]:
    """The fewest and coarsest columns within which no name comes twice with other contents."""
    table = roles.table
    candidates = [
        name
        for name in [*filter(None, [roles.taken.get("split_column")]), *roles.free()[:30]]
        if max(label_claim(name), prediction_claim(name), score_claim(name)) < Claim.LIKELY
        and not holds_lists(table, name)
        and not holds_fractions(table, name)
    ]
    codes = {name: _codes(table, name) for name in candidates}
    coarse = sorted(
        (name for name in candidates if 1 < _distinct(codes[name]) <= len(table) / 2),
        key=lambda name: (not words_of(name) & (_OF_EXAMPLES | _OF_MODELS), _distinct(codes[name])),
    )
    # A column that follows from the label and the prediction, such as "correct", is no group.
    outcomes = _distinct(*targets) if targets else 0
    coarse = [
        name
        for name in coarse
        if words_of(name) & (_OF_EXAMPLES | _OF_MODELS)
        or not targets
        or _distinct(*targets, codes[name]) > outcomes
    ]
    examples = _distinct(names, *targets, *(codes[name] for name in coarse))
    for group in (*combinations(coarse, 1), *combinations(coarse[:5], 2)):
        if _distinct(names, *(codes[name] for name in group)) == examples > _distinct(names):
            return sorted(group, key=table.columns.index)
    return []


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
        UseOption(
            "Keep one row for each example, or name the column or columns that identify one",
            {"id": None},
            table.columns,
        ),
    )
    return kept
