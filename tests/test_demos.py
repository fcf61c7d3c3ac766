"""Each task's demo builds once, in a folder of its own, and the graded one's files agree with their generator."""

import json
from pathlib import Path

import pytest

from mlstrat import Project
from mlstrat.examples.help_desk import ANSWERED
from mlstrat.examples.help_desk.answering import SYSTEM_PROMPTS, passes
from mlstrat.examples.help_desk.demo_project import RUNS, reviews
from mlstrat.examples.help_desk.questions import questions


@pytest.fixture
def served(monkeypatch):
    """The folders that the app was asked to serve."""
    folders = []
    monkeypatch.setattr("mlstrat.ui.server.launch.serve", lambda folder, **_: folders.append(folder))
    return folders


def answers(run):
    rows = map(json.loads, (ANSWERED / f"{run}.jsonl").read_text("utf-8").splitlines())
    return {row["id"]: row for row in rows}


@pytest.mark.parametrize("run", RUNS)
def test_the_files_have_the_generators_questions_and_grades(run):
    for asked, row in zip(questions(), answers(run).values(), strict=True):
        assert asked.items() <= row.items() and row["system_prompt"] == SYSTEM_PROMPTS[run]
        assert row["correct"] == passes(row["output"], row["reference"])


def test_the_reviews_describe_the_outputs_that_are_there():
    runs = {run: answers(run) for run in RUNS}
    assert [(r.run, r.id) for r in reviews() if runs[r.run][r.id]["output"] != r.output] == []
    for review in reviews():
        row = runs[review.run][review.id]
        assert ("needs arithmetic" in review.categories) == (row["topic"] in ("sum", "date"))
        if review.should_pass and row["topic"] == "JSON":
            assert json.loads(row["output"].lower()) == json.loads(row["reference"].lower())


def test_the_graded_demo_starts_with_a_tally_and_a_comparison_by_category(cli, served):
    cli("demo", "--task", "graded")
    assert served == [Path("mlstrat-demo-graded")]
    project = Project(served[0])
    assert (project.task, project.is_demo, project.runs.names()) == ("graded", True, list(RUNS))
    for run in RUNS:
        assert len(project.view(run).errors) == sum(not row["correct"] for row in answers(run).values())
    front = project.view().state.dataset.ids(project.view().errors[:28])
    newest = [review for review in reviews() if review.run == RUNS[-1] and review.id in front]
    assert len(newest) == 28
    assert "needs " not in cli("compare", *RUNS, "--project", served[0]).replace("needs arithmetic", "")
    counts = {
        row["name"]: row["count"] for row in cli("tally", "--project", served[0], "--json")["categories"]
    }
    assert counts["cut off"] == sum("cut off" in review.categories for review in newest)
    assert counts["wrong grade"] == sum(review.should_pass for review in newest)


def test_the_second_time_keeps_what_was_done(cli, served):
    cli("demo", "--task", "graded")
    Project(served[0]).categories.add("mine")
    cli("demo", "--task", "graded")
    assert served[0] == served[1] and "mine" in Project(served[1]).categories.names()


def test_a_folder_with_the_other_demo_or_ones_own_project_is_refused(cli, served, demo_folder, project):
    cli("demo", "--task", "graded", "--project", "here")
    assert "--task graded" in cli("demo", "--project", "here", code=2)
    assert "--task class" in cli("demo", "--task", "graded", "--project", demo_folder, code=2)
    assert "of your own" in cli("demo", "--task", "graded", "--project", project.path, code=2)
    assert served == [Path("here")]


def test_a_task_without_a_demo_lists_those_with_one(cli, served):
    assert '"class", "graded", "multilabel"' in cli("demo", "--task", "poetry", code=2)
    assert not served and not list(Path().iterdir())
