"""The format on disk: its encoding is pinned, what it does not know is refused, and format 1 opens whole."""

import shutil
import sqlite3
from contextlib import closing
from typing import get_args

import msgspec
import pytest

from mlstrat import Project
from mlstrat.store import events, log
from tests.helpers import ROOT, review, row, sheet


def old_project(name, tmp_path):
    return Project(shutil.copytree(ROOT / "tests/projects" / name, tmp_path / "old"))


def in_the_log(project, statement, *values):
    with closing(sqlite3.connect(project.path / log.FILE, isolation_level=None)) as database:
        return database.execute(statement, values).fetchall()


def test_the_documented_format_is_the_one_written():
    documented = (ROOT / "docs/format.md").read_text("utf-8")
    for event in get_args(events.Event):
        (line,) = (
            line
            for line in documented.splitlines()
            if line.startswith(f"| `{event.__struct_config__.tag}` |")
        )
        fields = ", ".join(f"`{field.encode_name}`" for field in msgspec.structs.fields(event))
        assert line.split("|")[2].strip() == fields


@pytest.mark.parametrize("stored", ['[{"kind":"sketch"}]', '[{"kind":"demo","colour":1}]'])
def test_an_unknown_event_or_field_is_refused(project, cli, stored):
    in_the_log(project, "INSERT INTO steps VALUES (9, 'new', '', 'someone', '', '', ?)", stored)
    assert "does not know" in cli("tally", code=2) and "Upgrade mlstrat" in cli(
        "categories", "add", "a", code=2
    )


def test_an_unknown_event_of_format_1_is_refused(tmp_path, cli):
    project = old_project("format-1", tmp_path)
    in_the_log(project, "INSERT INTO events VALUES (99, 'new', '', 'someone', 'sketch', '{}')")
    assert "does not know" in cli("tally", "--project", project.path, code=2)


def test_a_newer_format_is_refused(project, cli):
    in_the_log(project, f"PRAGMA user_version = {log.FORMAT + 1}")
    assert "Upgrade mlstrat" in cli("tally", code=2)


@pytest.fixture(params=["only read", "upgraded"])
def opened(request, tmp_path):
    def open_fixture(name):
        project = old_project(name, tmp_path)
        if request.param == "upgraded":
            project.categories.add("new"), project.undo()
        return Project(project.path)

    return open_fixture


def test_a_project_of_format_1_opens_whole(opened):
    project = opened("format-1")
    assert project.runs.names() == ["first", "second"]
    assert project.categories.names() == ["big cat", "mislabeled"]
    assert project.labels.classes() == ["cat", "hound"]
    assert [(share.name, share.count, share.checked) for share in project.tally("first").categories] == [
        ("big cat", 8, 12),
        ("mislabeled", 1, 12),
    ]
    assert project.labels.log()["state"].tolist() == ["accepted", "rejected", "pending"]
    assert project.labels.check().audit_left == 11
    assert sheet(project, run="first").loc["e0003", ["note", "reviewer"]].tolist() == ["=glare, é", "fixture"]
    assert project.choose().winner == "first" and project.ceilings.get("stages").focus == "b"
    assert project.spills.get("cascade").reference.cost == 10
    assert len(project.labels.suspects("second")) == 45 and project.picture_file("e0001").endswith("1.png")
    assert sum(project.browse.groups()) > 0


def test_format_1_keeps_its_right_figures_and_loses_its_wrong_ones(opened):
    project = opened("format-1-second-round")
    one, two = project.tally("one"), project.tally("two")
    assert [(share.name, share.count, share.checked) for share in one.rows() if share.share is not None] == [
        ("mislabeled", 6, 18), ("dim", 6, 18), ("can't tell", 1, 20), ("image missing", 1, 20)
    ]  # fmt: skip
    assert (one.disagreements, one.from_other_runs) == (0, 0)
    # Six labels were corrected before the second run, and a class that it used was renamed and the rename undone.
    assert (two.errors, row(two, "mislabeled").count, row(two, "dim").count) == (20, 0, 6)
    assert project.labels.export().set_index("id").label[["e0001", "e0004"]].tolist() == ["cat", "dog"]
    assert project.labels.log().state.tolist() == ["accepted"] * 6 + ["reverted", "reverted", "accepted"]
    # An undo had left two categories of one name.
    assert project.categories.names() == ["mislabeled", "dim", "glare", "glare (2)"]
    assert sheet(project, run="one")[["glare", "glare (2)"]].sum().tolist() == [1, 2]
    assert project.models.goal().weights.tags == {"dim": 10} and project.choose().winner
    assert project.diagnostics.human() == [0.01] and project.diagnostics.curve().sizes == [100, 200, 400, 800]
    assert project.signed("first").history.next_redo() is None
    project.categories.edit(
        "dim", about="output"
    )  # although format 1 did not record under which run it was tagged
    assert row(project.tally("one"), "dim").count == 6


def test_reading_leaves_format_1_as_it_is_and_the_first_write_upgrades_it(tmp_path, cli):
    project = old_project("format-1", tmp_path)
    before, old_events = (project.path / log.FILE).read_bytes(), in_the_log(project, "SELECT * FROM events")
    project.tally(), cli("categories", "merge", "no", "such", "--project", project.path, code=2)
    cli("runs", "rename", "no", "such", "--project", project.path, code=2)
    assert (project.path / log.FILE).read_bytes() == before
    review(project, 1, run="first")
    assert in_the_log(project, "PRAGMA user_version") == [(2,)] and project.tally("first").reviewed == 13
    assert in_the_log(project, "SELECT * FROM events") == old_events
    with pytest.raises(
        sqlite3.IntegrityError, match="upgraded"
    ):  # as an older mlstrat that is still running would
        in_the_log(project, "INSERT INTO events VALUES (99, 'late', '', 'someone', 'nothing', '{}')")
    assert project.signed("fixture").undo() and project.spills.names() == []


def test_mislabeled_under_a_corrected_label_survives_from_format_1(tmp_path):
    project = old_project("format-1-second-round", tmp_path)
    again = '{"ids":["e0039"],"answers":{"mislabeled":1,":reviewed":1},"sampled":1}'
    in_the_log(project, "INSERT INTO events VALUES (999, 'again', '', 'first', 'tags', ?)", again)
    assert [row(project.tally(run), "mislabeled").count for run in ("one", "two")] == [6, 1]
