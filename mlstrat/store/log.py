"""The append-only log of everything that happened to a project, in SQLite.

No connection outlives a read or a transaction, and there is no write-ahead log beside the file. So a write always
goes to the file that is at the project's path now, even if it was deleted or restored from a backup meanwhile.
"""

import json
import os
import secrets
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath

import msgspec

from mlstrat.errors import StoreError
from mlstrat.store.events import Event, Step

FORMAT = 2
FILE = "log.sqlite"

_STEPS_TABLE = [
    """CREATE TABLE steps (
        seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, at TEXT NOT NULL, who TEXT NOT NULL,
        tab TEXT NOT NULL, title TEXT NOT NULL, events TEXT NOT NULL
    )""",
    "CREATE INDEX steps_by_reviewer ON steps (who, seq)",
    "CREATE TRIGGER no_step_update BEFORE UPDATE ON steps BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END",
    "CREATE TRIGGER no_step_delete BEFORE DELETE ON steps BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END",
    f"PRAGMA user_version = {FORMAT}",
]
# An older mlstrat that still has the project open must not add to a table that is no longer read.
_CLOSE_FORMAT_1 = "CREATE TRIGGER no_insert BEFORE INSERT ON events BEGIN SELECT RAISE(ABORT, 'upgraded by a newer mlstrat'); END"
_DECODER = msgspec.json.Decoder(list[list[Event]])


def is_gone(folder: Path) -> bool:
    try:
        (folder / FILE).stat()
    except OSError as error:
        return not isinstance(error, PermissionError)
    return False


def gone(folder: Path) -> StoreError:
    return StoreError(
        f"{folder}: no project here any more. It was moved, renamed or deleted while it was open, or its drive "
        "is disconnected. Put it back, or open it again where it is now. Nothing was changed."
    )


def address(path: PurePath) -> str:
    r"""A file's URI as SQLite takes it: with a server's name in the path, since it refuses a host.

    >>> from pathlib import PureWindowsPath
    >>> address(PureWindowsPath(r"\\nas\our share\log.sqlite")), address(PureWindowsPath(r"C:\log.sqlite"))
    ('file:////nas/our%20share/log.sqlite', 'file:///C:/log.sqlite')
    """
    rest = path.as_uri().removeprefix("file://")
    return f"file://{rest}" if rest.startswith("/") else f"file:////{rest}"


@contextmanager
def disk_errors(folder: Path) -> Iterator[None]:
    """Turn a failure of the disk or the database into a message."""
    try:
        yield
    except msgspec.ValidationError as error:
        raise StoreError(
            f"{folder}: {FILE} holds an event that this mlstrat does not know ({error}). "
            "Upgrade mlstrat to open it. Nothing was changed."
        ) from error
    except (sqlite3.Error, OSError, msgspec.DecodeError, json.JSONDecodeError) as error:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith("SQLITE_BUSY"):
            advice = "another program has been writing to it for a minute. Try again when it is done"
        elif code == "SQLITE_READONLY_DBMOVED":
            advice = "the project was moved or replaced during a write. Try again"
        elif code in ("SQLITE_READONLY_ROLLBACK", "SQLITE_READONLY_RECOVERY"):
            advice = "a write was cut short, and only someone who may write to the project can tidy up. Ask them to open it once"
        elif code.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")) or isinstance(error, PermissionError):
            advice = "the project is read-only. Make it writable, or work on a copy"
        elif code.startswith(("SQLITE_FULL", "SQLITE_IOERR")) or isinstance(error, OSError):
            advice = f"the disk refused a write ({error}). If it is full, free some space and try again"
        else:
            advice = f"{FILE} is damaged ({error}). Restore the project from a backup"
        raise StoreError(f"{folder}: {advice}. Nothing was changed.") from error


def create(folder: Path, seed: int | None) -> None:
    """Make an empty log. It appears whole, so a killed or concurrent creation leaves no half project."""
    with disk_errors(folder):
        folder.mkdir(parents=True, exist_ok=True)
        draft = folder / f".{secrets.token_hex(8)}.tmp"
        chosen = secrets.token_hex(8) if seed is None else f"{seed % 2**64:016x}"
        try:
            with closing(sqlite3.connect(draft, isolation_level=None)) as database:
                database.execute("BEGIN")
                _add_project_table(database, secrets.token_hex(8), chosen)
                _add_steps_table(database, [])
                database.execute("COMMIT")
            try:
                os.link(draft, folder / FILE)
            except OSError:  # another process was first, or this file system has no hard links
                if not (folder / FILE).exists():
                    draft.rename(folder / FILE)
        finally:
            draft.unlink(missing_ok=True)


def _add_project_table(database: sqlite3.Connection, id: str, seed: str) -> None:
    database.execute("CREATE TABLE project (id TEXT NOT NULL, seed TEXT NOT NULL)")
    database.execute("INSERT INTO project VALUES (?, ?)", (id, seed))


def _add_steps_table(database: sqlite3.Connection, steps: Sequence[Step]) -> None:
    for statement in _STEPS_TABLE:
        database.execute(statement)
    _insert(database, steps)


def _insert(database: sqlite3.Connection, steps: Sequence[Step]) -> None:
    rows = [(s.seq, s.id, s.at, s.who, s.tab, s.title, msgspec.json.encode(s.events).decode()) for s in steps]
    database.executemany("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


class Log:
    """A project's log. The caller keeps threads apart."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._writing: sqlite3.Connection | None = None
        self._appended = False
        self._translated: tuple[object, sqlite3.Connection] | None = None
        """A log of format 1, as format 2 in memory. Reading a project never changes it; the first write does."""

    def _connect(self) -> tuple[sqlite3.Connection, int]:
        """A connection, and the format of the file."""
        try:
            return self._open("mode=rw")  # SQLite falls back to reading, with locks, where it may not write
        except sqlite3.OperationalError as error:
            if is_gone(self.folder):
                raise gone(self.folder) from error
            if not error.sqlite_errorname.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")):
                raise
            if not os.access(self.folder / FILE, os.R_OK):
                raise StoreError(
                    f"{self.folder}: you may not read {FILE}. Ask the project's owner for access."
                ) from error
            if self._has_side_file("-journal"):
                raise
            if self._has_side_file("-wal"):
                raise StoreError(
                    f"{self.folder}: the latest changes are in {FILE}-wal, which you cannot use. Ask the project's "
                    "owner to close any older mlstrat, and to open the project once. Nothing was changed."
                ) from error
            # Format 1 used a write-ahead log, whose side files a reader may not create. While there are none, the
            # file itself is complete. The promise that it will not change lasts for this one read.
            return self._open("mode=ro&immutable=1")

    def _has_side_file(self, ending: str) -> bool:
        """Whether there are changes beside the log, which an immutable connection would pass over."""
        try:
            return (self.folder / (FILE + ending)).stat().st_size > 0
        except FileNotFoundError:
            return False

    def _open(self, mode: str) -> tuple[sqlite3.Connection, int]:
        uri = f"{address(self.folder / FILE)}?{mode}"
        database = sqlite3.connect(uri, uri=True, timeout=60, isolation_level=None)
        try:
            return database, self._format(database)
        except BaseException:
            database.close()
            raise

    def _format(self, database: sqlite3.Connection) -> int:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise StoreError(
                f"{self.folder}: written by a newer mlstrat (format {version}; this one reads up to {FORMAT}). "
                "Upgrade mlstrat to open it."
            )
        return version

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        with disk_errors(self.folder):
            if self._writing:
                yield self._writing
                return
            database, version = self._connect()
            with closing(database):
                yield self._in_memory(database) if version == 1 else database

    def _in_memory(self, old: sqlite3.Connection) -> sqlite3.Connection:
        identity = old.execute("SELECT id, seed FROM project").fetchone()
        last = old.execute("SELECT seq, action FROM events ORDER BY seq DESC LIMIT 1").fetchone()
        if self._translated is None or self._translated[0] != (identity, last):
            memory = sqlite3.connect(":memory:", check_same_thread=False)
            _add_project_table(memory, *identity)
            _add_steps_table(memory, _translate(old))
            self._translated = (identity, last), memory
        return self._translated[1]

    def _select(self, condition: str, *values: object) -> list[Step]:
        with self._reading() as database:
            rows = database.execute(f"SELECT * FROM steps WHERE {condition}", values).fetchall()
            decoded = _DECODER.decode("[" + ",".join([row[6] for row in rows]) + "]")
        return [Step(*row[:6], events) for row, events in zip(rows, decoded, strict=True)]  # type: ignore[call-arg]

    def identity(self) -> tuple[str, str]:
        """The project's id, and the seed of its random order."""
        with self._reading() as database:
            return database.execute("SELECT id, seed FROM project").fetchone()

    def after(self, seq: int, id: str = "") -> list[Step] | None:
        """The steps after a position. None if the step there has another id: the log is not the one read before."""
        with self._reading() as database:
            there = database.execute(
                "SELECT id, (SELECT max(seq) FROM steps) FROM steps WHERE seq = ?", (seq,)
            )
            found, last = there.fetchone() or ("", None)
        if found != id:
            return None
        return [] if last == seq else self._select("seq > ? ORDER BY seq", seq)

    def up_to(self, seq: int) -> list[Step]:
        return self._select("seq <= ? ORDER BY seq", seq)

    def at(self, seq: int) -> Step | None:
        return next(iter(self._select("seq = ?", seq)), None)

    def named(self, id: str) -> Step | None:
        return next(iter(self._select("id = ?", id)), None)

    def mentioning(self, text: str) -> list[Step]:
        return self._select("instr(events, ?) ORDER BY seq", msgspec.json.encode(text).decode())

    def latest_titled(self, who: str, passing_over: Collection[int] = ()) -> tuple[int, str, str] | None:
        """The position, id and title of someone's last step that has a title."""
        query = """SELECT seq, id, title FROM steps
            WHERE who = ? AND title != '' AND seq NOT IN (SELECT value FROM json_each(?))
            ORDER BY seq DESC LIMIT 1"""
        with self._reading() as database:
            return database.execute(query, (who, json.dumps(list(passing_over)))).fetchone()

    def signatures(self, seqs: Sequence[int]) -> dict[int, tuple[str, str]]:
        """Who stored each of these steps, and when."""
        query = "SELECT seq, who, at FROM steps WHERE seq IN (SELECT value FROM json_each(?))"
        with self._reading() as database:
            return {seq: (who, at) for seq, who, at in database.execute(query, (json.dumps(seqs),))}

    def last_signed_at(self, times: Sequence[str]) -> int | None:
        """The last position that was stored at one of these times."""
        query = "SELECT max(seq) FROM steps WHERE at IN (SELECT value FROM json_each(?))"
        with self._reading() as database:
            return database.execute(query, (json.dumps(times),)).fetchone()[0]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep other writers out, and store all that is appended inside or none of it."""
        with disk_errors(self.folder), closing(self._connect()[0]) as database:
            database.execute("PRAGMA synchronous = EXTRA")
            database.execute("BEGIN IMMEDIATE")
            if self._format(database) == 1:
                _add_steps_table(database, _translate(database))
                database.execute(_CLOSE_FORMAT_1)
            self._writing, self._appended = database, False
            try:
                yield
            finally:
                self._writing = None
            if self._appended:  # otherwise closing the connection rolls back
                database.execute("COMMIT")
                _drop_write_ahead_log(database)

    def append(self, steps: Sequence[Step]) -> None:
        assert self._writing, "steps are appended inside a transaction"
        _insert(self._writing, steps)
        self._appended = True

    def copy_to(self, folder: Path) -> None:
        with (
            disk_errors(self.folder),
            closing(self._connect()[0]) as database,
            closing(sqlite3.connect(folder / FILE)) as copy,
        ):
            database.backup(copy)
            (verdict,) = copy.execute("PRAGMA integrity_check(1)").fetchone()
            if verdict != "ok":
                raise sqlite3.DatabaseError(verdict.splitlines()[-1])


def _translate(old: sqlite3.Connection) -> list[Step]:
    from mlstrat.store.format1 import translate  # most projects never need it

    return translate(
        old.execute("SELECT seq, action, at, who, kind, data FROM events ORDER BY seq").fetchall()
    )


def _drop_write_ahead_log(database: sqlite3.Connection) -> None:
    """Format 1 had one. SQLite refuses this while another program has the file open, so each write tries."""
    with suppress(sqlite3.OperationalError):
        database.execute("PRAGMA busy_timeout = 0")
        database.execute("PRAGMA journal_mode = DELETE")
