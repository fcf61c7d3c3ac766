"""The two tables of a ceiling analysis: a metric a stage, or a result an example and stage."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.arrays import Bools
from mlstrat.inputs.headers import role_of
from mlstrat.inputs.tables.footers import NOTE_HEADERS, footers, is_note
from mlstrat.inputs.tables.formats import UNNAMED, read_table
from mlstrat.inputs.tables.layout import Layout
from mlstrat.inputs.tables.table import Table, key, read_ticks, tidy_all, tokens

_STAGE = ("stage", "component", "step", "module")
_HIGHER = {"accuracy", "acc", "f1", "precision", "recall", "auc", "map"}
_LOWER = {"error", "err", "loss", "wer", "cer"}
_AS_IT_IS = {"asitis", "asis", "baseline", "current", "currentsystem", "overallsystem"}
_VERDICTS = {"pass", "fail", "right", "wrong", "correct", "incorrect", "good", "bad", "ok", "error"}
_MOST_STAGES = 100


@dataclass(frozen=True)
class StageMetrics:
    names: list[str]
    metrics: list[float]
    lower_is_better: bool
    efforts: dict[str, float]


@dataclass(frozen=True)
class StageResults:
    names: list[str]
    ids: pd.Series
    right: Bools
    failures: list[str]


def read_stages(source: Any) -> StageMetrics | StageResults:
    known = {*_STAGE, "id", "metric", "score", "effort", *_HIGHER, *_LOWER}
    table = read_table(source, Layout(lambda cell: bool(known.intersection(tokens(cell)))))
    named = (
        name
        for name in table.columns
        if role_of(name) in ("id", "image") and not _holds_only_ticks(table, name)
    )
    example = table.find("id", "example", "image") or next(named, None)
    return _results(table, example) if example and not table.find(*_STAGE) else _metrics(table)


def _holds_only_ticks(table: Table, column: str) -> bool:
    return not np.isnan(read_ticks(table.head(1000, column).text(column))).any()


def _metrics(table: Table) -> StageMetrics:
    stage, effort = table.find(*_STAGE) or table.columns[0], table.find("effort")
    others = [
        name
        for name in table.columns
        if name not in (stage, effort) and not key(name).startswith(("gain", "blamed"))
    ]
    named = [name for name in others if {"metric", *_HIGHER, *_LOWER}.intersection(tokens(name))]
    candidates = named or list(filter(table.is_numeric, others)) or others
    if len(candidates) != 1:
        raise table.error(
            f'needs the columns "stage" and "metric", but has {formatting.quoted(table.columns)}.'
        )
    table = _without_total(table, stage, candidates[0])
    names = tidy_all(table.filled(stage, "stage"))
    table.require(~names.duplicated(), lambda i: f'the stage "{names.iloc[i]}" is listed twice.')
    if not 2 <= len(table) <= _MOST_STAGES:
        raise table.error(
            f"needs a row for the system as it is, then one for each of 1 to {_MOST_STAGES} stages made perfect."
        )
    metrics, about = table.rates(candidates)[:, 0], set(tokens(candidates[0]))
    lower = bool(about & _LOWER) or (not about & _HIGHER and bool(metrics[-1] < metrics[0]))
    efforts = table.numbers(effort, blanks=True) if effort else np.full(len(table), np.nan)
    table.require(np.r_[True, ~(efforts[1:] <= 0)], lambda _: "an effort must be above 0.")
    priced = {name: value for name, value in zip(names[1:], efforts[1:].tolist(), strict=True) if value > 0}
    return StageMetrics(names.tolist(), metrics.tolist(), lower, priced)


def _without_total(table: Table, stage: str, metric: str) -> Table:
    """A last row called "Total" may be a stage, as on an invoice, unless it has the others' sum or mean."""
    if len(table) < 3 or not footers(table, stage)[-1]:
        return table
    *others, last = table.parse_numbers(metric)[0]
    is_total = np.isclose(last, [np.sum(others), np.mean(others)], rtol=0.005).any()
    return table.keep(np.arange(len(table)) < len(table) - is_total)


def _is_stage(table: Table, column: str) -> bool:
    """Whether a column is meant as results, so that a slip in it is refused. Any other describes the examples."""
    if column.startswith(UNNAMED) or key(column) in NOTE_HEADERS:
        return False
    cells = table.head(1000, column).text(column)
    filled = cells[cells != ""]
    if not len(filled):
        return False
    if (~np.isnan(read_ticks(filled))).mean() >= 0.5:
        return True
    if filled.str.lower().isin(_VERDICTS).all() and len(filled) == len(cells):
        return not is_note(column)
    return role_of(column) is None and not is_note(column) and table.is_numeric(column)


def _without_footers(table: Table, example: str, stages: list[str]) -> Table:
    """A row of ones and noughts is an example, such as "Count the apples", unless it is the last and called "Total"."""
    left_out = footers(table, example)
    suspects = table.keep(left_out)
    has_results = np.logical_and.reduce([np.isin(read_ticks(suspects.text(name)), (0, 1)) for name in stages])
    is_total = suspects.text(example).str.fullmatch(r"\S+") & (suspects.frame.index == table.frame.index[-1])
    left_out[left_out] = ~has_results | is_total.to_numpy()
    if left_out.all():
        raise table.error("has no rows of examples.")
    return table.keep(~left_out)


def _results(table: Table, example: str) -> StageResults:
    failure = table.find("failure")
    names = [name for name in table.columns if name not in (example, failure) and _is_stage(table, name)]
    if not 2 <= len(names) <= _MOST_STAGES:
        raise table.error("needs a 1/0 column for the system as it is, then one for each stage made perfect.")
    if key(names[0]) not in _AS_IT_IS and (late := [name for name in names if key(name) in _AS_IT_IS]):
        raise table.error(
            f'"{late[0]}" comes after "{names[0]}". Put the system as it is first, then the stages in running order.'
        )
    table = _without_footers(table, example, names)
    ids = table.filled(example, "id")
    table.require(~ids.duplicated(), lambda i: f'the id "{ids.iloc[i]}" is listed twice.')
    failed = table.text(failure) if failure else ids[:0]
    stages = (
        failed[failed != ""].str.partition(": ") if (failed != "").any() else pd.DataFrame(columns=[0, 2])
    )
    failures = [
        f'"{stage}" raised on {formatting.count(len(group), "example")}, which count as wrong. The first: '
        f"{group[2].iloc[0][:200]}"
        for stage, group in stages.groupby(0)
    ]
    return StageResults(names, ids, np.column_stack([table.flags(name) for name in names]), failures)
