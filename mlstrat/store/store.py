"""A project folder: its current state, and the one way to change it."""

import gc
import getpass
import os
import shutil
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from mlstrat.drafts import draft_folder
from mlstrat.errors import MlstratError, StoreError
from mlstrat.store import log as logs
from mlstrat.store.log import Change, Log
from mlstrat.store.snapshots import Snapshots
from mlstrat.store.state import State

T = TypeVar("T")


@dataclass
class Action:
    """Changes being gathered against `state`, which no other writer can alter meanwhile."""

    id: str
    who: str
    state: State
    changes: list[Change] = field(default_factory=list)

    def add(self, kind: str, /, **data: Any) -> None:
        self.changes.append((kind, data))


def default_reviewer() -> str:
    try:
        return os.environ.get("MLSTRAT_USER") or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


@contextmanager
def _no_collections() -> Iterator[None]:
    """Reading a long log makes many objects and no cycles. Looking for some would double its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class Store:
    """Safe to share between threads, and to use beside other processes. The first write makes the folder."""

    def __init__(self, folder: Path, seed: int | None = None) -> None:
        self.folder = folder.expanduser().resolve()
        self.snapshots = Snapshots(self.folder)
        self._seed = seed
        self._lock = threading.RLock()
        self._log: Log | None = None
        self._state = State.empty(self.snapshots)

    @property
    def exists(self) -> bool:
        if self._log or os.path.exists(self.folder / logs.FILE):
            return True
        # A second look at the log, since another process may just have made both.
        if any(self.snapshots.folder.glob("*.parquet")) and not (self.folder / logs.FILE).exists():
            raise StoreError(f"{self.folder}: {logs.FILE} is missing. Restore the project from a backup.")
        return False

    def open(self) -> Log:
        """The log of a project that must exist. Query it through `read`, which keeps threads apart."""
        with self._lock:
            if self._log is None:
                if not self.exists:
                    raise MlstratError(f"{self.folder}: no project here. Start one with: mlstrat import FILE")
                self._log = Log(self.folder)
            return self._log

    def read(self, query: Callable[[Log], T]) -> T:
        with self._lock:
            return query(self.open())

    def state(self) -> State:
        with self._lock:
            if self.exists:
                with _no_collections():
                    self._state = self._state.advanced(self.read(lambda log: log.after(self._state.seq)))
            return self._state

    @contextmanager
    def action(self, who: str, *, id: str | None = None, at: datetime | None = None) -> Iterator[Action]:
        """Store the changes added inside the block, all or none. An `id` seen before stores nothing."""
        with self._lock:
            if not self.exists:
                if self.folder.is_file():
                    raise MlstratError(f"{self.folder}: this is a file. --project takes a folder.")
                logs.create(self.folder, self._seed)
            log = self.open()
            try:
                with log.transaction():
                    action = Action(id or uuid.uuid4().hex, who, self.state())
                    try:
                        yield action
                        if not log.of_action(action.id):
                            log.append(action.id, who, action.changes, at)
                    except BaseException:
                        for draft in self.snapshots.drafts:
                            draft.unlink(missing_ok=True)
                        raise
            finally:
                self.snapshots.drafts.clear()

    def undo(self, action: Action, target: str) -> None:
        events = self.read(lambda log: log.of_action(target))
        if not events:
            raise MlstratError(f'There is no action "{target}" to undo.')
        if any(event.kind == "examples" or "part" in event.data for event in events):
            raise MlstratError("An import cannot be undone. Remove the run with: mlstrat runs remove NAME")
        action.add("undo", seqs=[event.seq for event in events])

    def backup(self, target: Path) -> None:
        """Copy the project while it is in use. The log goes first, so all that it points to exists."""
        if target.exists():
            raise MlstratError(f"{target}: already exists. Give the backup a new name.")
        if self.folder in target.resolve().parents:
            raise MlstratError(f"{target}: is inside the project. Put the backup elsewhere.")
        self.open()
        with draft_folder(target) as draft, logs.explained(target):
            draft.mkdir(parents=True)
            self.read(lambda log: log.copy_to(draft))
            if self.snapshots.folder.exists():
                shutil.copytree(self.snapshots.folder, draft / self.snapshots.folder.name)
            draft.rename(target)

    def close(self) -> None:
        with self._lock:
            if self._log:
                self._log.close()
                self._log = None
