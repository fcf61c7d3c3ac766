"""Analyses that a project keeps by name. Each lies in a snapshot, so that a large one does not slow opening the log."""

import json
from typing import Generic, Literal, TypeVar

import msgspec
import pandas as pd

from mlstrat.api.base import Capability, clean_name
from mlstrat.errors import MlstratError
from mlstrat.store.events import AnalysisRemoved, AnalysisSaved, Event

Result = TypeVar("Result")


class SavedAnalyses(Capability, Generic[Result]):
    kind: Literal["ceiling", "spill"]
    _result: type[Result]
    _encoding: type[msgspec.Struct]

    def names(self) -> list[str]:
        """Newest first."""
        return [name for kind, name in reversed(self._store.state().catalog.analyses) if kind == self.kind]

    def get(self, name: str) -> Result:
        """The analysis that was saved under this name."""
        saved = json.loads(self._store.snapshots.table(self._entry(name).result)["json"].iloc[0])
        return msgspec.convert(msgspec.to_builtins(msgspec.convert(saved, self._encoding)), self._result)

    def remove(self, name: str) -> None:
        """Forget an analysis. `Project.undo` brings it back."""
        with self._action(f'removal of the {self.kind} analysis "{name}"') as action:
            action.add(AnalysisRemoved(self.kind, self._entry(name).name))

    def _entry(self, name: str) -> AnalysisSaved:
        if entry := self._store.state().catalog.analyses.get((self.kind, name)):
            return entry
        raise MlstratError(f'There is no saved {self.kind} analysis "{name}".')

    def _put(
        self, name: str, result: Result, blame: pd.DataFrame | str | None = None, *, then: Event | None = None
    ) -> None:
        """`blame` is a table to keep with the result, or the snapshot that holds it. `then` joins the same step."""
        name = clean_name(name, f"{self.kind} analysis")
        plain = json.loads(json.dumps(result, default=vars))  # without NumPy's own kinds of number
        encoded = json.dumps(msgspec.to_builtins(msgspec.convert(plain, self._encoding)))
        self._store.create()
        with self._action(f'saving of the {self.kind} analysis "{name}"') as action:
            write = self._store.snapshots.write_table
            blame = write(blame) if isinstance(blame, pd.DataFrame) else blame
            action.add(AnalysisSaved(self.kind, name, write(pd.DataFrame({"json": [encoded]})), blame))
            if then:
                action.add(then)
