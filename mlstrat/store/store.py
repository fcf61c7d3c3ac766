"""A project folder: its current state, and the one way to change it."""

import gc
import getpass
import os
import shutil
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from mlstrat.drafts import draft_folder
from mlstrat.errors import MlstratError, StoreError
from mlstrat.messages import DoFirst, UseOption
from mlstrat.store import log as logs
from mlstrat.store.events import Event, Step
from mlstrat.store.log import Log
from mlstrat.store.snapshots import Snapshots
from mlstrat.store.state import State

T = TypeVar("T")
_SNAPSHOT_FIELDS = ("snapshot", "probabilities", "matrix", "result", "blame", "pack")


@dataclass
class Action:
    """A step in the making, against `state`, which no other writer can alter meanwhile."""

    state: State
    who: str
    title: str
    """What undo will call it, as a noun: "review of e12". An import has none, and cannot be undone."""
    tab: str = ""
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    at: datetime = field(default_factory=lambda: datetime.now(UTC))
    events: list[Event] = field(default_factory=list)

    @property
    def seq(self) -> int:
        """The position that the step will have."""
        return self.state.seq + 1

    def add(self, event: Event) -> None:
        self.events.append(event)

    def under(self, run: str) -> "Action":
        """The same step, for adding events about the labels that hold for the run of that id."""
        return replace(self, state=self.state.under(run))

    def step(self) -> Step:
        at = self.at.astimezone(UTC).isoformat(timespec="milliseconds")
        return Step(self.seq, self.id, at, self.who, self.tab, self.title, list(self.events))

    def outcome(self) -> State:
        """The project as it will be after the events added so far."""
        return self.state.advanced([self.step()])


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
        self.folder = Path(os.path.expanduser(folder)).resolve()
        self.snapshots = Snapshots(self.folder)
        self._seed = seed
        self._was_there = False
        self._lock = threading.RLock()
        self._log = Log(self.folder)
        self._state = State.empty(self.snapshots)

    @property
    def exists(self) -> bool:
        if not logs.is_gone(self.folder):
            self._was_there = True
            return True
        # A second look at the log, since another process may just have made both.
        if any(self.snapshots.folder.glob("*.parquet")) and not (self.folder / logs.FILE).exists():
            raise StoreError(f"{self.folder}: {logs.FILE} is missing. Restore the project from a backup.")
        return False

    def require(self) -> None:
        """Refuse a folder that holds no project."""
        if self.exists:
            return
        if self._was_there:
            raise logs.gone(self.folder)
        raise MlstratError(f"{self.folder}: no project here.", DoFirst("Start one", "import"))

    def read(self, query: Callable[[Log], T]) -> T:
        with self._lock:
            self.require()
            return query(self._log)

    def state(self) -> State:
        """The project as it is on disk now."""
        with self._lock, _no_collections():
            self._state = self._caught_up(self._state)
            return self._state

    def _caught_up(self, state: State) -> State:
        steps = self._log.after(state.seq, state.step_id) if self.exists else None
        if steps is None:  # deleted, or replaced by a backup or another project
            state = State.empty(self.snapshots)
            steps = self._log.after(0) if self.exists else None
        return state.advanced(steps or [])

    def state_at(self, seq: int) -> State:
        """The project as it was at an earlier position."""
        if (now := self.state()).seq == seq:
            return now
        with _no_collections():
            return State.empty(self.snapshots).advanced(self.read(lambda log: log.up_to(seq)))

    def create(self) -> None:
        """Make the project, unless it exists."""
        if not self.exists:
            if self.folder.is_file():
                raise MlstratError(
                    f"{self.folder}: this is a file.", UseOption("Name a folder", {"project": None})
                )
            logs.create(self.folder, self._seed)

    @contextmanager
    def action(self, who: str, title: str) -> Iterator[Action]:
        """Store the events added inside the block as one step, all or none."""
        with self.actions(who, title) as begin:
            yield begin()

    @contextmanager
    def actions(self, who: str, title: str) -> Iterator[Callable[[], Action]]:
        """Store several steps, all or none. Each call of the result begins one, against the outcome of the last."""
        begun: list[Action] = []

        def begin() -> Action:
            if begun and not begun[-1].events:
                return begun[-1]
            begun.append(Action(begun[-1].outcome() if begun else self.state(), who, title))
            return begun[-1]

        with self._lock:
            self.require()
            try:
                with self._log.transaction():
                    try:
                        yield begin
                        if steps := [action.step() for action in begun if action.events]:
                            self._log.append(steps)
                    except BaseException:
                        for draft in self.snapshots.drafts:
                            draft.unlink(missing_ok=True)
                        raise
            finally:
                self.snapshots.drafts.clear()

    def backup(self, target: Path) -> None:
        """Copy the project while it is in use. The log goes first, so all that it points to exists.

        A damaged project is refused: its copy could take the place of the last good backup.
        """
        if target.exists():
            raise MlstratError(f"{target}: already exists. Give the backup a new name.")
        if self.folder in target.resolve().parents:
            raise MlstratError(f"{target}: is inside the project. Put the backup elsewhere.")
        self.require()
        with draft_folder(target) as draft, logs.disk_errors(target):
            draft.mkdir(parents=True)
            try:
                self.read(lambda log: log.copy_to(draft))
                self._verify()
            except StoreError as error:
                raise StoreError(f"No backup was made. {error}") from error
            copies = Snapshots(draft).folder
            copies.mkdir()
            for snapshot in self.snapshots.folder.glob("*"):
                with suppress(FileNotFoundError):  # the draft of an import that has failed since
                    shutil.copy2(snapshot, copies)
            draft.rename(target)

    def _verify(self) -> None:
        """Read every step, and every snapshot that one names, also those of undone steps and removed runs."""
        with _no_collections():
            events = [event for step in self.read(lambda log: log.after(0)) or [] for event in step.events]
        named = {getattr(event, field, None) for event in events for field in _SNAPSHOT_FIELDS}
        for name in sorted(filter(None, named)):
            self.snapshots.verify(name)

    def close(self) -> None:
        """Let go of what was read. No file stays open between calls."""
        with self._lock:
            self._state, self._log = State.empty(self.snapshots), Log(self.folder)
