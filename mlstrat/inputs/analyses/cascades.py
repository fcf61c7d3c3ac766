"""The two tables of a spill analysis, checked: figures by level or node, and a per-example trace."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.inputs.tables.footers import footers
from mlstrat.inputs.tables.formats import read_table
from mlstrat.inputs.tables.layout import NO_NUMBER, Layout
from mlstrat.inputs.tables.table import Table, key, tidy, tidy_all
from mlstrat.split_names import SPLITS, split_name

MOST_LEVELS, MOST_NODES = 20, 2047
_TRACE = ("id", "split", "level", "node", "score", "correct", "branch_cost", "stop_cost")
_HELD_OUT = re.compile(r"(?i)(?<![a-z])(test(ing|set)?|h[eo]ld[ _-]?out)(?![a-z])")
_NO_PARENT = {*NO_NUMBER, "-1"}
_FIGURES = {"p": "branch_accuracy", "P": "stop_accuracy", "t": "branch_cost", "T": "stop_cost"}


@dataclass(frozen=True)
class Cascade:
    is_trace: bool
    rows: pd.DataFrame
    """Both kinds have node, parent ("" at the root) and level. A trace numbers its examples in `examples`."""
    notes: list[str]
    """How the table was read."""


def read_cascade(source: Any) -> Cascade:
    known = {*map(key, _TRACE), "p", "t", "parent"}
    table = read_table(source, Layout(lambda cell: key(cell) in known))
    if table.find("id", "score", "correct") is None:
        return Cascade(False, _figures(table), list(table.remarks))
    rows = _trace(table)
    roles, notes = _split_roles(table, rows["split"].unique().tolist())
    rows["split"] = rows["split"].map(lambda split: roles.get(split, split))
    return Cascade(True, rows, [*table.remarks, *notes])


def _split_roles(table: Table, splits: list[str]) -> tuple[dict[str, str], list[str]]:
    """Which splits of a trace serve as "dev", to choose thresholds on, and as "test", to report them on."""
    if len(splits) == 1:
        return {splits[0]: "dev"}, []
    tests = [split for split in splits if split == "test"] or [
        split for split in splits if _HELD_OUT.search(split)
    ]
    others = [split for split in splits if split not in tests]
    # The model has seen train, so its scores there come last.
    tuning = (
        [split for split in others if split == "dev"]
        or [split for split in others if split not in SPLITS]
        or [split for split in others if split != "train"]
        or others
    )
    if len(tuning) != 1 or len(tests) > 1:
        raise table.error(
            f"which of the splits {formatting.quoted(splits)} is for choosing thresholds, and which for checking them? "
            'Name the first "dev" and the second "test".'
        )
    roles = {tuning[0]: "dev"} | dict.fromkeys(tests, "test")
    notes = [f'The split "{split}" serves as {role}.' for split, role in roles.items() if split != role]
    if unused := [split for split in splits if split not in roles]:
        notes.append(f"The examples in {formatting.quoted(unused)} are not used.")
    return roles, notes


def _node_names(cells: pd.Series) -> pd.Series:
    """A column of numbers with a gap is saved as floats, so the node 1 may be written 1.0."""
    return tidy_all(cells).str.replace(r"^(-?\d+)[.,]0+$", r"\1", regex=True)


def _trace(table: Table) -> pd.DataFrame:
    # An example called "Count the apples" has a row at each level, and a row of totals comes once.
    table = table.keep(
        ~footers(table, table.need("id")) | table.text(table.need("id")).duplicated(keep=False)
    )
    if not len(table):
        raise table.error("has no rows of examples.")
    ids = table.filled(table.need("id"), "id")
    level, score = table.numbers(table.need("level")), table.numbers(table.need("score"), blanks=True)
    costs = {name: table.numbers(table.need(name), blanks=True) for name in ("branch_cost", "stop_cost")}
    splits = pd.Categorical(
        table.filled(column, "split") if (column := table.find("split")) else ["dev"] * len(table)
    )
    nodes, names = pd.factorize(_node_names(table.filled(table.need("node"), "node")))
    example = pd.factorize(ids)[0]
    order = np.lexsort((level, example))

    def require(good: np.ndarray, complaint: str, *values: np.ndarray) -> None:
        """`good` and `values` are in route order."""
        if not good.all():
            at = int(good.argmin())
            raise table.error(
                f'example "{ids.iloc[order[at]]}" {complaint.format(*(column[at] for column in values))}',
                position=int(order[at]),
            )

    rows = pd.DataFrame(
        {
            "examples": example,
            "level": level,
            "score": score,
            "correct": table.flags(table.need("correct")),
            **costs,
        }
    )
    rows = (
        rows.assign(split=splits.map(lambda split: split_name(tidy(split).lower())))
        .iloc[order]
        .reset_index(drop=True)
    )
    example, level, node = example[order], level[order], nodes[order]
    first = np.r_[True, example[1:] != example[:-1]]
    last = np.r_[first[1:], True]
    expected = np.arange(len(rows)) - np.flatnonzero(first)[example]
    require(level >= expected, "has two rows at level {:g}. Keep one.", level)
    require(
        level == expected,
        "has no row for level {}. Add it: a route starts at 0 and skips no level.",
        expected,
    )
    if level.max() > MOST_LEVELS or len(names) > MOST_NODES or not level.any():
        raise table.error(f"a trace has 2 to {MOST_LEVELS + 1} levels and at most {MOST_NODES:,} nodes.")
    rows["branch_cost"] = rows["branch_cost"].mask(last, rows["branch_cost"].fillna(0))
    for name in costs:
        require(
            (rows[name] >= 0).to_numpy(),
            f"has a negative or empty {name} ({{:g}}). A cost is 0 or more.",
            rows[name].to_numpy(),
        )
    parent, named = np.where(first, -1, np.roll(node, 1)), np.array([*names, ""], object)

    def usual(values: np.ndarray) -> np.ndarray:
        """Each row's node's commonest value, so that the odd one out is blamed."""
        counts = pd.DataFrame({"node": node, "value": values}).value_counts().reset_index()
        return counts.drop_duplicates("node").sort_values("node")["value"].to_numpy()[node]

    root = np.bincount(node[first]).argmax()
    require(
        ~first | (node == root),
        'has a broken route: it starts at node "{}", and others at "{}".',
        named[node],
        np.broadcast_to(named[[root]], len(node)),
    )
    require(
        parent == usual(parent), 'has a broken route: others reach node "{}" from another node.', named[node]
    )
    require(
        ~last | ~np.isin(node, parent),
        'has a broken route: it ends at node "{}", where others go on. A level is missing.',
        named[node],
    )
    require(
        last | rows["score"].notna().to_numpy(), 'has no score at node "{}", which is no leaf.', named[node]
    )
    split = pd.factorize(rows["split"])[0]
    require(first | (split == np.roll(split, 1)), "is in two splits. Give each example an id of its own.")
    return rows.assign(
        level=level.astype(int), node=pd.Categorical.from_codes(node, names), parent=named[parent]
    )


def _figures(table: Table) -> pd.DataFrame:
    columns = {
        name: short if short in table.columns else table.find(name) for short, name in _FIGURES.items()
    }
    if None in columns.values():
        raise table.error(
            "needs the columns level (or node), p, P, t and T, in those cases; or those of a trace: "
            f"{formatting.quoted(_TRACE)}. "
            f"It has {formatting.quoted(table.columns)}."
        )
    if len(table) < 2 or len(table) > MOST_NODES:
        raise table.error(f"needs 2 to {MOST_NODES:,} rows.")
    if by_node := table.find("node"):
        nodes = _node_names(table.filled(by_node, "node")).tolist()
        if parent_column := table.find("parent"):
            parents = _node_names(table.text(parent_column)).tolist()
            parents = [name if name in nodes or name.lower() not in _NO_PARENT else "" for name in parents]
        else:
            table.require(
                np.array([n.isdecimal() and len(n) < 19 for n in nodes]),
                lambda _: 'add a "parent" column, or number the nodes from 1, with 2n and 2n+1 under n.',
            )
            parents = [str(int(node) // 2) if int(node) > 1 else "" for node in nodes]
    else:
        levels = table.numbers(column) if (column := table.find("level")) else np.arange(len(table))
        nodes = [f"level {level:g}" for level in levels]
        parents = [f"level {level - 1:g}" if level > levels.min() else "" for level in levels]
    table.require(~pd.Series(nodes).duplicated(), lambda i: f'"{nodes[i]}" is listed twice.')
    table.require(
        np.isin(parents, ["", *nodes]),
        lambda i: f'"{nodes[i]}" comes under "{parents[i]}", which has no row.',
    )
    rows = pd.DataFrame({"node": nodes, "parent": parents, "level": np.where(np.array(parents) == "", 0, -1)})
    for level in range(MOST_LEVELS):
        rows.loc[rows["parent"].isin(rows["node"][rows["level"] == level]), "level"] = level + 1
    table.require(
        (rows["level"] >= 0) & ((rows["level"] == 0).cumsum() <= 1),
        lambda i: f'"{nodes[i]}" is not within {MOST_LEVELS} levels under the one root.',
    )
    inner = rows["node"].isin(parents).to_numpy()
    for name, column in columns.items():
        wanted = inner if name.startswith("branch") else np.ones(len(rows), bool)
        part = table.keep(wanted)
        values = part.rates([str(column)])[:, 0] if name.endswith("accuracy") else part.numbers(str(column))
        part.require_cells(str(column), values >= 0, "a cost of 0 or more")
        rows[name] = 0.0
        rows.loc[wanted, name] = values
    weights = pd.Series(
        table.numbers(column, blanks=True) if (column := table.find("share")) else np.ones(len(rows))
    ).fillna(1)
    table.require(weights > 0, lambda _: "a share must be above 0.")
    return rows.assign(share=weights / weights.groupby(rows["parent"]).transform("sum"))
