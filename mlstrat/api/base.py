"""What every capability of a project shares."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

import numpy as np

from mlstrat import formatting, limits
from mlstrat.arrays import Ints
from mlstrat.errors import MlstratError
from mlstrat.inputs.sheets import EXPORT_COLUMNS, Known
from mlstrat.inputs.tables.table import tidy
from mlstrat.media.fields import OUTPUT, PICTURE_FIELD
from mlstrat.public import public
from mlstrat.store.state import State
from mlstrat.store.store import Action, Store


class Capability:
    """One part of a `Project`, such as its `labels`. Its methods are public API."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        public(cls)

    def __init__(self, store: Store, reviewer: str) -> None:
        self._store = store
        self._reviewer = reviewer

    def _state(self) -> State:
        """The state of a project that must exist."""
        self._store.require()
        return self._store.state()

    def _action(self, title: str) -> AbstractContextManager[Action]:
        """One step of this reviewer's. `title` is what undo calls it, and can still be set inside the block."""
        return self._store.action(self._reviewer, title)


def id_list(ids: Iterable[object] | str) -> list[str]:
    return [ids] if isinstance(ids, str) else list(dict.fromkeys(map(str, ids)))


def rows_of(state: State, ids: list[str]) -> Ints:
    rows = state.dataset.rows(ids)
    if (rows < 0).any():
        raise MlstratError(f"No example has the id {formatting.quoted(np.array(ids, object)[rows < 0], 3)}.")
    return rows


def known_examples(state: State) -> Known:
    state.catalog.run()
    dataset = state.dataset
    graded = [OUTPUT, "grade"] if dataset.labels_by_run else []
    texts = {*dataset.fields, dataset.file_column, *graded} - {*EXPORT_COLUMNS}
    outputs = partial(dataset.run_field, state.run, OUTPUT) if state.run else None
    return Known(dataset.rows, dataset.id_column, lambda: dataset.input(PICTURE_FIELD), texts, outputs)


def input_columns(state: State, rows: Ints) -> dict[str, Any]:
    """The ids and inputs of these examples, for a table that people will read; with the outputs, if they are graded."""
    inputs = {name: cells.array.take(rows) for name, cells in state.dataset.filled_inputs().items()}
    inputs = {
        state.dataset.file_column if name == PICTURE_FIELD else name: cells for name, cells in inputs.items()
    }
    if state.run:
        inputs[OUTPUT] = state.dataset.run_field(state.run, OUTPUT).array.take(rows)
    return {"id": state.dataset.ids(rows), **inputs}


def clean_name(name: str, what: str) -> str:
    cleaned = tidy(name)
    if not 0 < len(cleaned) <= limits.NAME_LENGTH:
        raise MlstratError(f"A {what}'s name needs 1 to {limits.NAME_LENGTH} characters.")
    return cleaned
