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
from contextlib import closing
from pathlib import Path

import pytest

from mlstrat import MlstratError, Project
from mlstrat.store import log
from tests.helpers import animals, decision, review, sheet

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
