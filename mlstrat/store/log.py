"""The append-only log of everything that happened to a project."""

import json
import os
import secrets
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from mlstrat.errors import StoreError

FORMAT = 1
FILE = "log.sqlite"

_SCHEMA = f"""
CREATE TABLE project (id TEXT NOT NULL, seed TEXT NOT NULL);
CREATE TABLE events (
    seq INTEGER PRIMARY KEY, action TEXT NOT NULL, at TEXT NOT NULL, who TEXT NOT NULL,
    kind TEXT NOT NULL, data TEXT NOT NULL
);
CREATE INDEX events_by_action ON events (action);
CREATE TRIGGER no_update BEFORE UPDATE ON events BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER no_delete BEFORE DELETE ON events BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
PRAGMA user_version = {FORMAT};
"""

Change = tuple[str, dict[str, Any]]
"""An event before it is stored: its kind and its data."""


class Event(NamedTuple):
    seq: int
    action: str
    """Shared by the events of one user action, which are stored, and undone, together."""
    at: str
    who: str
    kind: str
    data: dict[str, Any]


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """Turn a failure of the disk or the database into a message."""
    try:
        yield
    except (sqlite3.Error, OSError, json.JSONDecodeError) as error:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith("SQLITE_BUSY"):
            advice = "another program has been writing to it for a minute. Try again when it is done"
        elif code.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")) or isinstance(error, PermissionError):
            advice = "the project is read-only. Make it writable, or work on a copy"
        elif code.startswith(("SQLITE_FULL", "SQLITE_IOERR")) or isinstance(error, OSError):
            advice = f"the disk refused a write ({error}). If it is full, free some space and try again"
        else:
            advice = f"{FILE} is damaged ({error}). Restore the project from a backup"
        raise StoreError(f"{folder}: {advice}. Nothing was changed.") from error


def create(folder: Path, seed: int | None) -> None:
    """Make an empty log. It appears whole, so a killed or concurrent creation leaves no half project."""
    with explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        draft = folder / f".{secrets.token_hex(8)}.tmp"
        chosen = secrets.token_hex(8) if seed is None else f"{seed % 2**64:016x}"
        try:
            with closing(sqlite3.connect(draft, isolation_level=None)) as database:
                database.executescript(f"BEGIN; {_SCHEMA}")
                database.execute("INSERT INTO project VALUES (?, ?)", (secrets.token_hex(8), chosen))
                database.execute("COMMIT")
                database.execute("PRAGMA journal_mode = WAL")
            try:
                os.link(draft, folder / FILE)
            except OSError:  # another process was first, or this file system has no hard links
                if not (folder / FILE).exists():
                    draft.rename(folder / FILE)
        finally:
            draft.unlink(missing_ok=True)


class Log:
    """One connection to a project's log. The caller keeps threads apart."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        path = folder / FILE
        mode = "mode=rw"
        if not (os.access(folder, os.W_OK) and os.access(path, os.W_OK)):
            # Reading in WAL mode creates side files, unless SQLite is told that nobody is writing.
            mode = "mode=ro" if path.with_name(f"{FILE}-wal").exists() else "immutable=1"
        with explained(folder):
            self._db = sqlite3.connect(
                f"{path.as_uri()}?{mode}", uri=True, timeout=60, isolation_level=None, check_same_thread=False
            )
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise StoreError(
                    f"{folder}: written by a newer mlstrat (format {version}; this one reads up to {FORMAT}). "
                    "Upgrade mlstrat to open it."
                )
            self._db.execute("PRAGMA synchronous = FULL")
            self.project_id, self.seed = self._db.execute("SELECT id, seed FROM project").fetchone()

    def _select(self, condition: str, *values: object) -> list[Event]:
        with explained(self.folder):
            rows = self._db.execute(f"SELECT * FROM events WHERE {condition} ORDER BY seq", values).fetchall()
            payloads = json.loads("[" + ",".join(row[5] for row in rows) + "]")
        return [Event._make((*row[:5], data)) for row, data in zip(rows, payloads, strict=True)]

    def after(self, seq: int) -> list[Event]:
        return self._select("seq > ?", seq)

    def of_action(self, action: str) -> list[Event]:
        return self._select("action = ?", action)

    def mentioning(self, text: str) -> list[Event]:
        return self._select("instr(data, ?)", json.dumps(text))

    def latest(self, who: str, kinds: Sequence[str], undone: frozenset[int]) -> list[Event]:
        """Someone's last event, of one of these kinds if any are given, that is no import, undo or undone."""
        return self._select(
            """seq = (
                SELECT seq FROM events AS e
                WHERE who = ?1 AND kind != 'undo' AND seq NOT IN (SELECT value FROM json_each(?2))
                AND (?3 = '[]' OR kind IN (SELECT value FROM json_each(?3)))
                AND NOT EXISTS (
                    SELECT 1 FROM events WHERE action = e.action AND kind = 'run' AND json_type(data, '$.part') = 'object'
                )
                ORDER BY seq DESC LIMIT 1
            )""",
            who,
            json.dumps(list(undone)),
            json.dumps(kinds),
        )

    def signatures(self, seqs: Sequence[int]) -> dict[int, tuple[str, str]]:
        """Who stored each of these events, and when."""
        query = "SELECT seq, who, at FROM events WHERE seq IN (SELECT value FROM json_each(?))"
        with explained(self.folder):
            return {seq: (who, at) for seq, who, at in self._db.execute(query, (json.dumps(seqs),))}

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep other writers out, and store all that is appended inside or none of it."""
        with explained(self.folder):
            self._db.execute("BEGIN IMMEDIATE")
            try:
                yield
                self._db.commit()
            except BaseException:
                self._db.rollback()
                raise

    def append(self, action: str, who: str, changes: Sequence[Change], at: datetime | None) -> None:
        stamp = (at or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="milliseconds")
        self._db.executemany(
            "INSERT INTO events (action, at, who, kind, data) VALUES (?, ?, ?, ?, ?)",
            [(action, stamp, who, kind, json.dumps(data, separators=(",", ":"))) for kind, data in changes],
        )

    def copy_to(self, folder: Path) -> None:
        with explained(self.folder), closing(sqlite3.connect(folder / FILE)) as copy:
            self._db.backup(copy)

    def close(self) -> None:
        self._db.close()
