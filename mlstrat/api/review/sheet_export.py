"""Writing the error-analysis spreadsheet. Each row names the export, so that an import can tell what was edited."""

import re
import zlib
from typing import NamedTuple

import numpy as np
import pandas as pd

from mlstrat.api.base import input_columns
from mlstrat.api.review.categories import UNJUDGED
from mlstrat.api.view import View
from mlstrat.arrays import Bools, Ints
from mlstrat.inputs.sheets import EXPORT_ID, EXPORT_MARK, TEXT_MARK
from mlstrat.store.ledger import NO, REVIEWED, UNCHECKED, YES
from mlstrat.store.notes import as_one_text
from mlstrat.store.store import Store


class ExportId(NamedTuple):
    """The run and the log position that an export shows."""

    run: str
    seq: int
    check: int
    """Of the id of the step there, since another project, or a restored backup, has other steps."""

    def __str__(self) -> str:
        return f"r{self.run}-{self.seq}-{self.check:08x}"

    @classmethod
    def of(cls, run: str, seq: int, step_id: str) -> "ExportId":
        return cls(run, seq, zlib.crc32(step_id.encode()))

    @classmethod
    def parse(cls, text: str) -> "ExportId | None":
        found = re.fullmatch(r"r(\w+)-(\d{1,15})-([0-9a-f]{8})", text.lower())
        return cls(found[1], int(found[2]), int(found[3], 16)) if found else None


def touched(view: View) -> Bools:
    """The examples with any answer or note."""
    found = view.state.dataset.among(list(view.state.all_notes))
    for category in (REVIEWED, *(category.id for category in view.state.catalog.categories)):
        found |= view.answers(category).value != UNCHECKED
    return found


def exported_rows(view: View) -> Ints:
    others = touched(view) & view.state.dataset.in_split(view.split) & ~view.wrong
    return np.concatenate([view.errors, np.flatnonzero(others)])


def sheet(store: Store, view: View, rows: Ints) -> pd.DataFrame:
    state, dataset = view.state, view.state.dataset
    ids = dataset.ids(rows)
    columns = input_columns(state, rows)
    columns["split"] = dataset.splits[rows]
    columns[view.task.words.label] = dataset.names(view.labels[rows])
    if not dataset.labels_by_run:
        columns["prediction"] = dataset.output_texts(view.run.id, rows)
        columns["confidence"] = view.predictions.confidence[rows].astype(float).round(4)
    columns = {
        name + TEXT_MARK if state.catalog.find_category(name) else name: cells
        for name, cells in columns.items()
    }
    last = np.zeros(dataset.size, np.int32)
    for category in state.catalog.categories:
        answers = view.answers(category.id)
        columns[category.name] = _ticks(answers.value[rows] == YES, answers.value[rows] == NO)
        np.maximum.at(last, answers.votes.row, answers.votes.seq)
    for value, name in UNJUDGED.items():
        if (found := view.unjudged[rows] == value).any():
            columns[name] = _ticks(found, view.reviewed[rows])
    columns["note"] = [as_one_text(state.all_notes.get(example, [])) for example in ids]
    signed = store.read(lambda log: log.signatures(np.unique(last[rows]).tolist()))
    for position, name in enumerate(("reviewer", "reviewed_at")):
        columns[name] = [signed.get(seq, ("", ""))[position] for seq in last[rows].tolist()]
    export_id = ExportId.of(view.run.id, state.seq, state.step_id)
    return pd.DataFrame(columns).assign(**{EXPORT_MARK: view.labels_used, EXPORT_ID: str(export_id)})


def _ticks(yes: Bools, no: Bools) -> pd.arrays.IntegerArray:
    return pd.arrays.IntegerArray(yes.astype(np.int8), ~yes & ~no)
