"""What every capability of a project shares."""

from collections.abc import Iterable
from contextlib import AbstractContextManager

import numpy as np

from mlstrat import limits, words
from mlstrat.arrays import Ints
from mlstrat.errors import MlstratError
from mlstrat.inputs.sheets import Known
from mlstrat.inputs.table import tidy
from mlstrat.store.state import State
from mlstrat.store.store import Action, Store


class Capability:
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
        raise MlstratError(f"No example has the id {words.quoted(np.array(ids, object)[rows < 0], 3)}.")
    return rows


def known_examples(state: State) -> Known:
    state.catalog.run()
    dataset = state.dataset
    return Known(dataset.rows, dataset.column("id"), lambda: dataset.column("image"))


def clean_name(name: str, what: str) -> str:
    cleaned = tidy(name)
    if not 0 < len(cleaned) <= limits.NAME_LENGTH:
        raise MlstratError(f"A {what}'s name needs 1 to {limits.NAME_LENGTH} characters.")
    return cleaned
