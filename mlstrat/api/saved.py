"""Small things that a project remembers by name: choices, typed figures, analyses."""

from typing import Any

from mlstrat.api.base import Capability


class Saved(Capability):
    def get(self, key: str, default: Any = None) -> Any:
        value = self._store.state().catalog.settings.get(key)
        return default if value is None else value

    def put(self, key: str, value: Any) -> None:
        """Remember any JSON-ready value. None forgets it."""
        with self._store.action(self._reviewer) as action:
            if action.state.catalog.settings.get(key) != value:
                action.add("setting", key=key, value=value)
