"""Kills, full disks, read-only folders and damaged files: nothing acknowledged is lost, nothing is overwritten."""

import os
import random
import resource
import shutil
import signal
import sqlite3
import sys
import tempfile
import threading
import time
from contextlib import closing, contextmanager
from pathlib import Path, PureWindowsPath

import numpy as np
import pytest

from mlstrat import MlstratError, Project
from mlstrat.store import log
from mlstrat.store.snapshots import Snapshots
from tests.helpers import ROOT, animals, decision, review, sheet

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="forks"),
    pytest.mark.filterwarnings("ignore:.*fork"),
]

KILLS = int(os.environ.get("MLSTRAT_KILLS", "20"))
BATCH = [f"e{i:04}" for i in range(0, 400, 2)]


def in_a_child(work):
    """Starts `work(say)` in a forked process. Gives its id, and a file of the lines that it says."""
    reading, writing = os.pipe()
    if pid := os.fork():
        os.close(writing)
        return pid, os.fdopen(reading)
    try:
        work(lambda line: os.write(writing, f"{line}\n".encode()))
    except BaseException as error:
        os.write(writing, f"{type(error).__name__}: {error}\n".encode())
    finally:
        os._exit(0)


def outcome(work):
    pid, said = in_a_child(work)
    with said:
        text = said.read()
    os.waitpid(pid, 0)
    return text


def test_kills_at_random_moments(project):
    path, rng, frame = project.path, random.Random(0), animals()
    project.close()

    def work(say, turn):
        opened = Project(path)
        say("ready")
        for step in range(10**6):
            name = f"{turn}.{step}"
            match (turn + step) % 4:
                case 0:
                    opened.record(decision("note", uid=name, id="e0003", note=name))
                case 1:
                    opened.tags.import_sheet(
                        {
                            "id": BATCH,
                            "a": [step // 4 % 2] * 200,
                            "b": [step // 4 % 2] * 200,
                            "note": [name] * 200,
                        }
                    )
                case 2:
                    opened.import_run(frame, name)
                case 3:
                    opened.labels.propose({"id": BATCH, "label": ["exclude"] * 200, "reason": [name] * 200})
                    opened.labels.accept()
                    opened.labels.revert()
            say(name)

    for turn in range(KILLS):
        pid, said = in_a_child(lambda say, turn=turn: work(say, turn))
        assert said.readline() == "ready\n"
        time.sleep(rng.uniform(0, 0.35))
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        with said:
            acknowledged = said.read().split()
        opened = Project(path)
        with closing(sqlite3.connect(path / log.FILE)) as database:
            assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
            stored = "".join(data for (data,) in database.execute("SELECT events FROM steps"))
        assert all(f'"{name}"' in stored for name in acknowledged), acknowledged
        assert all(opened.summary(run).splits["dev"].errors in (50, 100) for run in opened.runs.names()[-3:])
        tags = (
            sheet(opened, split="all")
            .reindex(index=BATCH, columns=["a", "b", "note"])
            .astype(object)
            .fillna("")
        )
        assert len(tags.drop_duplicates()) == 1 and tags.a.equals(tags.b)
        assert set(opened.labels.counts().values()) <= {0, 200}
        opened.labels.revert(), opened.labels.reject()
        opened.close()


def test_a_full_disk_changes_nothing(project):
    review(project, 3)
    path, before = project.path, sorted(project.path.glob("snapshots/*"))
    project.close()

    def work(say):
        opened = Project(path)
        opened.view()
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, resource.RLIM_INFINITY))
        for attempt in (lambda: opened.import_run(animals(), "second"), lambda: review(opened, 1)):
            with pytest.raises(MlstratError, match="free some space"):
                attempt()
        resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        review(opened, 1)
        say("recovered")

    assert outcome(work) == "recovered\n"
    assert (project.runs.names(), project.tally().reviewed, sorted(path.glob("snapshots/*"))) == (
        ["first"],
        4,
        before,
    )


def test_a_read_only_project_can_be_read(project):
    review(project, 12)
    project.tally()
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy")
        project.backup(copy)
        for path in (Path(folder), copy, *copy.rglob("*")):
            path.chmod(0o555)

        def work(say):
            if os.geteuid() == 0:  # root may write anywhere
                os.setuid(65534)
            say(Project(copy).tally().reviewed)
            Project(copy).tags.add("e0000", "dog")

        said = outcome(work)
        for path in (Path(folder), copy, copy / "snapshots"):
            path.chmod(0o755)
    assert said.startswith("12\nStoreError") and "read-only" in said


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[300] ^= 0xFF
    path.write_bytes(content)


@pytest.mark.parametrize(
    "pattern, damage, message",
    [
        ("snapshots/*", Path.unlink, "missing or damaged"),
        ("snapshots/*", lambda path: path.write_bytes(path.read_bytes()[:200]), "missing or damaged"),
        ("snapshots/*", flip_a_byte, "missing or damaged"),
        ("log.sqlite", lambda path: path.write_bytes(b"not a database" * 99), "damaged"),
        ("log.sqlite", lambda path: path.write_bytes(path.read_bytes()[:5000]), "damaged"),
        ("log.sqlite", lambda path: path.write_bytes(b""), "damaged"),
        ("log.sqlite", Path.unlink, "is missing"),
    ],
)
def test_damage_is_named_and_nothing_is_overwritten(project, cli, pattern, damage, message):
    project.close()
    for path in project.path.glob(pattern):
        damage(path)
    before = {path: path.read_bytes() for path in project.path.rglob("*.*")}
    animals().to_csv("more.csv", index=False)
    assert message in cli("tags", "export", code=2) and message in cli("import", "more.csv", code=2)
    assert {path: path.read_bytes() for path in before} == before


def test_a_backup_of_a_live_project_opens_elsewhere(project, cli):
    review(project, 5)
    tagging = threading.Thread(target=review, args=[project, 90])
    tagging.start()
    cli("backup", "elsewhere/copy")
    tagging.join()
    shutil.rmtree(project.path)
    tally = Project("elsewhere/copy").tally()
    assert tally.reviewed == tally.categories[0].checked >= 5
    assert "already exists" in cli("backup", "elsewhere/copy", "--project", "elsewhere/copy", code=2)


@pytest.mark.parametrize("how", ["folder", "files over the old ones"])
def test_work_after_a_restored_backup_is_stored_in_it(project, how):
    review(project, 5)
    project.backup("backup")
    review(project, 7)
    if how == "folder":
        shutil.rmtree(project.path)
    shutil.copytree("backup", project.path, dirs_exist_ok=True)
    review(project, 20)
    assert project.tally().reviewed == Project(project.path).tally().reviewed == 25


def test_nothing_is_acknowledged_once_the_folder_is_gone(project):
    card = project.queue.next().cards[0]
    shutil.rmtree(project.path)
    with pytest.raises(MlstratError, match="no project here"):
        project.queue.review(card.id)
    assert not project.path.exists()


@pytest.fixture
def public_folder():
    """A folder that another user can reach, which pytest's own are not."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@contextmanager
def another_user(path):
    """Opens a project as a user who may only read it. Gives a function that asks them for the note on an example."""
    if os.geteuid():
        pytest.skip("only root can become another user")
    for file in (path, *path.rglob("*")):
        file.chmod(0o755 if file.is_dir() else 0o644)
    asked, asking = os.pipe()

    def work(say):
        os.close(asking)
        os.setgid(65534)
        os.setuid(65534)
        opened = Project(path)
        for example in os.fdopen(asked):
            try:
                say(repr(sheet(opened).note[example.strip()]))
            except MlstratError as error:
                say(error)

    pid, said = in_a_child(work)

    def note_on(example):
        os.write(asking, f"{example}\n".encode())
        return said.readline().strip()

    try:
        yield note_on
    finally:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        said.close(), os.close(asking), os.close(asked)


@pytest.mark.parametrize("kind", ["format 2", "format 1", "format 1, held open"])
def test_a_reader_who_cannot_write_sees_the_owners_later_changes(project, public_folder, kind):
    path = public_folder / "project"
    shutil.copytree(project.path if kind == "format 2" else ROOT / "tests/projects/format-1", path)
    if kind != "format 2":
        with closing(sqlite3.connect(path / log.FILE)) as database:
            database.execute("PRAGMA journal_mode = WAL")
    owner = Project(path)
    example, before = next(iter(sheet(owner).note.items()))
    with another_user(path) as note_on, closing(sqlite3.connect(path / log.FILE)) as held:
        assert note_on(example) == repr(before)
        if kind.endswith("held open"):  # so the changes stay in the write-ahead log
            held.execute("SELECT * FROM project").fetchall()
        for note in ("first thought", "second thought"):
            owner.tags.note(example, note)
            assert note in note_on(example)
        if kind.endswith("held open"):
            (path / f"{log.FILE}-shm").chmod(0o600)
            assert "latest changes" in note_on(example)
        (path / log.FILE).chmod(0o600)
        assert "may not read" in note_on(example)


def test_a_reader_is_not_shown_a_write_that_was_cut_short(project, public_folder):
    path = public_folder / "project"
    project.tags.note("e0000", "whole")
    sheet(project), project.backup(path)

    def die_while_writing(say):
        database = sqlite3.connect(path / log.FILE, isolation_level=None)
        database.executescript(
            "PRAGMA cache_size = 1; BEGIN; CREATE TABLE filler AS SELECT zeroblob(1000000)"
        )
        os._exit(0)

    outcome(die_while_writing)
    with another_user(path) as note_on:
        assert "cut short" in note_on("e0000")
        Project(path).tally()
        assert note_on("e0000") == "'whole'"


def test_a_project_that_is_moved_while_open_is_not_called_damaged(project):
    view, moved = project.view(), project.path.with_name("moved")
    project.path.rename(moved)
    for attempt in (
        project.tally,
        lambda: view.state.snapshots.table("any.parquet"),
        log.Log(project.path).identity,
    ):
        with pytest.raises(MlstratError, match="moved, renamed or deleted"):
            attempt()
    assert not project.path.exists()
    moved.rename(project.path)
    assert len(review(project, 2)) == project.tally().reviewed == 2


def test_sqlite_takes_the_address_of_a_network_share(project):
    # To Linux, //tmp/x is /tmp/x, so the first folder can stand in for a server.
    share = PureWindowsPath("/" + str(project.path / log.FILE))
    assert share.drive.startswith("\\\\")
    with closing(sqlite3.connect(f"{log.address(share)}?mode=ro", uri=True)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (log.FORMAT,)


def test_a_folder_named_like_an_unknown_user_is_a_folder():
    Project("~no-such-user/project").import_run(animals())
    assert Path("~no-such-user/project", log.FILE).exists()


@pytest.mark.filterwarnings("ignore")
def test_no_changed_byte_of_a_matrix_goes_unnoticed(project):
    snapshots, values = Snapshots(project.path), np.random.default_rng(0).random((40, 3), np.float32)
    name = snapshots.write_matrix(values)
    whole = (snapshots.folder / name).read_bytes()
    assert np.array_equal(np.load(snapshots.folder / name), values)
    for position in range(len(whole)):
        for bit in (1, 2, 16):
            (snapshots.folder / name).write_bytes(
                whole[:position] + bytes([whole[position] ^ bit]) + whole[position + 1 :]
            )
            try:
                assert np.array_equal(snapshots.matrix(name)[:], values)  # a change to the header's padding
            except MlstratError as error:
                assert "damaged" in str(error)


def test_only_the_rows_that_are_read_are_checked(project):
    snapshots, values = Snapshots(project.path), np.random.default_rng(0).random((5000, 10), np.float32)
    path = snapshots.folder / snapshots.write_matrix(values)
    flip_a_byte(path)
    matrix = snapshots.matrix(path.name)
    assert np.array_equal(matrix[np.array([4999, 2000])], values[[4999, 2000]])
    for rows in (np.array([4999, 4]), np.arange(5000) == 4, slice(10)):
        with pytest.raises(MlstratError, match="damaged"):
            matrix[rows]
    np.save(path, values)  # as it was stored before there were checksums
    assert np.array_equal(snapshots.matrix(path.name)[:], values)


def scramble_a_page(path):
    with path.open("r+b") as file:
        file.seek(3 * 4096)
        file.write(b"\xff" * 100)


@pytest.mark.parametrize(
    "pattern, damage",
    [
        ("snapshots/*.npy", flip_a_byte),
        ("snapshots/*.npy", Path.unlink),
        ("snapshots/*.parquet", flip_a_byte),
        ("log.sqlite", scramble_a_page),
    ],
)
def test_a_backup_refuses_to_copy_damage(empty, cli, pattern, damage):
    frame = animals()
    cat = np.where(frame.prediction == "cat", frame.confidence, 1 - frame.confidence)
    empty.import_run(frame.drop(columns="confidence").assign(p_cat=cat, p_dog=1 - cat))
    (empty.path / "snapshots/0123456789abcdef.npy").write_bytes(b"left by a killed import")
    cli("backup", "good")
    for path in empty.path.glob(pattern):
        if path.stat().st_size > 300:
            damage(path)
    said = cli("backup", "bad", code=2)
    assert "No backup was made" in said and "damaged" in said and not list(Path().glob("*bad*"))


@pytest.mark.parametrize("fixture", ["format-1", "format-1-second-round"])
def test_a_sound_project_of_format_1_is_backed_up(fixture):
    shutil.copytree(ROOT / "tests/projects" / fixture, "old")
    Project("old").backup("copy")
    assert Project("copy").tally() == Project("old").tally()
