"""What the capabilities that deal with labels share, since grades belong to one run."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from mlstrat.api.base import Capability
from mlstrat.store.state import State
from mlstrat.store.store import Action


class LabelCapability(Capability):
    _run: str | None = None

    def of(self, run: str | None) -> Self:
        """The same, for the grades of this run and not of the newest. Labels that are no grades hold for every run."""
        other = copy.copy(self)
        other._run = run
        return other

    def _under_run(self, state: State) -> State:
        return state.under(state.catalog.run(self._run).id) if self._run or state.catalog.runs else state

    def _state(self) -> State:
        return self._under_run(super()._state())

    @contextmanager
    def _action(self, title: str) -> Iterator[Action]:
        with super()._action(title) as action:
            action.state = self._under_run(action.state)
            yield action
