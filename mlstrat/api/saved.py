"""What a project remembers by name: small choices, and whole analyses."""

import json
from typing import Any

import pandas as pd

from mlstrat.api.base import Capability, clean_name
from mlstrat.errors import MlstratError


class Saved(Capability):
    def get(self, key: str, default: Any = None) -> Any:
        value = self._store.state().catalog.settings.get(key)
        return default if value is None else value

    def put(self, key: str, value: Any) -> None:
        """Remember any JSON-ready value. None forgets it."""
        with self._store.action(self._reviewer) as action:
            if action.state.catalog.settings.get(key) != value:
                action.add("setting", key=key, value=value)


class Shelf(Capability):
    """Saved analyses of one kind. Each lies in a snapshot, so that a large one does not slow opening the log."""

    kind: str

    def names(self) -> list[str]:
        """Newest first."""
        settings = self._store.state().catalog.settings
        return [
            key.partition(":")[2]
            for key, value in reversed(settings.items())
            if value and key.startswith(f"{self.kind}:")
        ]

    def remove(self, name: str) -> None:
        self._entry(name)
        with self._action() as action:
            action.add("setting", key=f"{self.kind}:{name}", value=None)

    def _entry(self, name: str) -> dict[str, str]:
        if entry := self._store.state().catalog.settings.get(f"{self.kind}:{name}"):
            return entry
        raise MlstratError(f'There is no saved {self.kind} analysis "{name}".')

    def _get(self, name: str) -> Any:
        return json.loads(self._store.snapshots.table(self._entry(name)["result"])["json"].iloc[0])

    def _put(self, name: str, result: Any, tables: dict[str, pd.DataFrame] | None) -> None:
        """Save a result with its tables; None keeps the tables that it had."""
        name = clean_name(name, f"{self.kind} analysis")
        kept = self._entry(name) if tables is None else {}
        with self._store.action(self._reviewer) as action:
            written = {"result": pd.DataFrame({"json": [json.dumps(result, default=vars)]}), **(tables or {})}
            entry = kept | {part: self._store.snapshots.write_table(table) for part, table in written.items()}
            action.add("setting", key=f"{self.kind}:{name}", value=entry)
