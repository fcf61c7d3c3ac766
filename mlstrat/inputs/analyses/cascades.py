"""The two tables of a spill analysis, checked: figures by level or node, and a per-example trace."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.inputs.tables.formats import read_table
from mlstrat.inputs.tables.layout import Layout
from mlstrat.inputs.tables.table import Table, key
from mlstrat.split_names import split_name

MOST_LEVELS, MOST_NODES = 20, 2047
_TRACE = ("id", "split", "level", "node", "score", "correct", "branch_cost", "stop_cost")
_FIGURES = {"p": "branch_accuracy", "P": "stop_accuracy", "t": "branch_cost", "T": "stop_cost"}


@dataclass(frozen=True)
class Cascade:
    is_trace: bool
    rows: pd.DataFrame
    """Both kinds have node, parent ("" at the root) and level. A trace numbers its examples in `examples`."""


def read_cascade(source: Any) -> Cascade:
    known = {*map(key, _TRACE), "p", "t", "parent"}
    table = read_table(source, Layout(lambda cell: key(cell) in known))
    is_trace = table.find("id", "score", "correct") is not None
    return Cascade(is_trace, _trace(table) if is_trace else _figures(table))


def _trace(table: Table) -> pd.DataFrame:
    ids = table.filled(table.need("id"), "id")
    level, score = table.numbers(table.need("level")), table.numbers(table.need("score"), blanks=True)
    costs = {name: table.numbers(table.need(name), blanks=True) for name in ("branch_cost", "stop_cost")}
    splits = pd.Categorical(
        table.filled(column, "split") if (column := table.find("split")) else ["dev"] * len(table)
    )
    nodes, names = pd.factorize(table.filled(table.need("node"), "node"))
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
    rows = rows.assign(split=splits.map(split_name)).iloc[order].reset_index(drop=True)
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
        nodes = table.filled(by_node, "node").tolist()
        if parent_column := table.find("parent"):
            parents = table.text(parent_column).tolist()
        else:
            table.require(
                np.array([n.isdecimal() for n in nodes]),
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
