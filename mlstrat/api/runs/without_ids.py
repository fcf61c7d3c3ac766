"""Matching a file that has no ids to the project's examples: by its texts, its other columns, or its row numbers."""

import numpy as np
import pandas as pd

from mlstrat import formatting
from mlstrat.api.runs.same_fields import text_fields
from mlstrat.arrays import Ints
from mlstrat.inputs.predictions.file import PredictionFile
from mlstrat.inputs.tables.table import as_text
from mlstrat.media.fields import PICTURE_FIELD
from mlstrat.messages import UseOption
from mlstrat.store.dataset import Column
from mlstrat.store.state import State

_MOST_COLUMNS = 30


def rows_without_ids(state: State, file: PredictionFile) -> tuple[Ints, list[str]]:
    """The project's row for each of the file's, or -1; and what to tell the user about it."""
    mine, texts = shared_texts(state, file)
    if (mine != "").all() and texts.is_unique and mine.is_unique:
        found = pd.Index(texts).get_indexer(mine)
        # A few may be new, where an earlier run lacked a prediction for them.
        if (found >= 0).all() or (_has_gaps(state) and (found >= 0).mean() > 0.5):
            return found, []
    if file.table.embedded and file.images.is_unique:  # whose cells are named after their content
        names = state.dataset.input(PICTURE_FIELD)
        if names.is_unique and ((found := pd.Index(names).get_indexer(file.images)) >= 0).all():
            return found, []
    rows = _by_position(state, file)
    if state.dataset.labels_by_run:  # the other columns are about the run, and the join checks the inputs
        return rows, ["joined by row number"]
    return _by_other_columns(state, file, rows) if (rows >= 0).any() else (rows, [])


def shared_texts(state: State, file: PredictionFile) -> tuple[pd.Series, pd.Series]:
    """For the file's rows and for the project's, the inputs that both have, as one text. It is empty if they have none."""
    names = [name for name in text_fields(file.inputs) if name in state.dataset.fields] or ["text"]
    mine, theirs = file.input(names[0]), state.dataset.input(names[0])
    for name in names[1:]:
        mine, theirs = mine + "\n" + file.input(name), theirs + "\n" + state.dataset.input(name)
    return mine, theirs


def _has_gaps(state: State) -> bool:
    """Whether the project's examples go by row number, and some rows were left out."""
    start = 0
    for batch in state.catalog.examples:
        start += batch.count
        last = state.dataset.ids([start - 1])[0].rpartition("-")[2]
        if batch.keyed_by == "row" and last != str(batch.count - 1):
            return True
    return False


def _by_position(state: State, file: PredictionFile) -> Ints:
    dataset = state.dataset
    if all(batch.keyed_by == "row" for batch in state.catalog.examples) and (
        file.incomplete or _has_gaps(state)
    ):
        rows = dataset.rows(file.ids)
        if (rows >= 0).sum() > max(len(rows), dataset.splits.isin(file.splits.categories).sum()) / 2:
            return rows
    splits = list(file.splits.categories)
    theirs = np.flatnonzero(np.asarray(dataset.splits.isin(splits)))
    if file.rows_read == dataset.size and not file.states_split:
        return file.kept
    if not len(theirs):
        return np.full(len(file.ids), -1)
    if len(theirs) == len(file.ids) and not file.incomplete:
        return theirs
    if len(theirs) == file.rows_read and file.incomplete:
        return theirs[file.kept]
    raise file.table.error(
        f"has no ids, and its {len(file.ids):,} rows do not match the project's {len(theirs):,} in "
        f"{formatting.quoted(splits)}.",
        UseOption("Add an id column, or give it its own folder", {"project": None}),
    )


def _by_other_columns(state: State, file: PredictionFile, rows: Ints) -> tuple[Ints, list[str]]:
    """Check the join by row against the columns that the file shares with an earlier run.

    A column about the examples has the same values in both, so it shows if the rows were shuffled. A column about
    the model, such as its latency, has other values, and shows nothing.
    """
    shared = np.flatnonzero(rows >= 0)
    slack = len(rows) - len(shared) + file.incomplete
    labels = file.labels.codes[shared]
    moved: dict[str, tuple[Ints, Ints]] = {}
    other = []
    for name, (mine, theirs) in _shared_columns(state, file, shared, rows[shared]).items():
        if np.array_equal(mine, theirs):
            if len(np.unique(mine)) > 0.9 * len(mine):
                return rows, [f'joined by row number, which "{name}" confirms']
        elif _same_values(mine, theirs, labels, slack) and not _follows(
            mine, labels, file.outputs.codes[shared]
        ):
            moved[name] = mine, theirs
        else:
            other.append(name)
    if not moved:
        doubt = f", although {formatting.quoted(other)} differ from an earlier run's" if other else ""
        return rows, [f"joined by row number{doubt}: the rows must be in the order of the project's"]
    mine_all, theirs_all = (
        pd.MultiIndex.from_arrays([pair[side] for pair in moved.values()]) for side in (0, 1)
    )
    if (
        not slack
        and theirs_all.is_unique
        and mine_all.is_unique
        and (found := theirs_all.get_indexer(mine_all)).min() >= 0
    ):
        return rows[found], [
            f"the rows are in another order than the project's, so they are joined by {formatting.quoted(moved)}"
        ]
    raise file.table.error(
        f"has no ids, and its rows are in another order than the project's, as {formatting.quoted(moved)} shows. "
        "Write it in the same order, or give both files an id column."
    )


def _shared_columns(
    state: State, file: PredictionFile, shared: Ints, rows: Ints
) -> dict[str, tuple[Ints, Ints]]:
    """The file's and the earliest run's cells of each such column, as codes."""
    found = {}
    for name in list(file.metadata)[:_MOST_COLUMNS]:
        for run in (run for run in state.catalog.runs if name in run.columns):
            theirs = state.dataset.metadata(Column(name, run.id)).iloc[rows]
            mine = file.metadata[name].iloc[shared]
            are_numbers = all(map(pd.api.types.is_float_dtype, (mine, theirs)))
            cells = [mine, theirs] if are_numbers else [as_text(mine), as_text(theirs)]
            codes = pd.factorize(pd.concat(cells), use_na_sentinel=False)[0]
            if theirs.notna().any():
                found[name] = codes[: len(rows)], codes[len(rows) :]
                break
    return found


def _same_values(mine: Ints, theirs: Ints, labels: Ints, slack: int) -> bool:
    """Whether each value is as common in one as in the other, but for the rows that only one of them has."""
    size = max(mine.max(), theirs.max()) + 1
    # Few values could be as common by chance, so they must be so within each class.
    if size <= 20:
        mine, theirs, size = (
            *(codes + size * labels.astype(np.int64) for codes in (mine, theirs)),
            size * (int(labels.max()) + 1),
        )
    unmatched = abs(np.bincount(mine, minlength=size) - np.bincount(theirs, minlength=size)).sum() // 2
    return bool(unmatched <= slack and (mine != theirs).sum() > 4 * unmatched)


def _follows(codes: Ints, labels: Ints, outputs: Ints) -> bool:
    """Whether a column follows from the model's answer, as "correct" does. Such a one moves when the errors do."""
    outcomes = pd.DataFrame({"label": labels, "output": outputs})
    distinct = len(outcomes.drop_duplicates())
    is_by_outcome = len(outcomes.assign(cell=codes).drop_duplicates()) == distinct
    return is_by_outcome and (distinct <= len(codes) / 2 or codes.max() <= 1)
