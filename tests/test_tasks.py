"""Only a task says what an error is."""

import pytest

import mlstrat
from mlstrat import Filter, MlstratError, Source
from mlstrat.tasks import TASKS
from tests.helpers import animals, review, row
from tests.near_enough import NearEnough, import_ages


@pytest.fixture
def near(empty, monkeypatch):
    monkeypatch.setitem(TASKS, "near", NearEnough())
    import_ages(empty)
    return empty


def test_the_loop_follows_the_tasks_verdicts(near):
    near.categories.add("far off")
    reviewed = review(near, 100, lambda example: ["far off"] * (example < "e100"), run="rough")
    assert sorted(reviewed) == [f"e{i:03}" for i in range(0, 200, 4)]
    assert row(near.tally("rough"), "far off").share == 0.5
    assert len(near.browse.ids(Filter(run="fine"))) == 20
    assert len(near.tags.export("rough")) == 50


def test_a_card_shows_the_tasks_fields(near):
    (card,) = near.queue.next(Source(run="fine"), want=1).cards
    assert [(field.name, field.kind) for field in card.inputs] == [("text", "text")]
    label, output = card.targets
    assert int(output.value) - int(label.value) == 5 and output.wrong and output.owner == "run"


def test_models_are_scored_and_compared_by_the_task(near):
    figures = near.models.scores().figures()
    assert (figures["rough"]["error"], figures["fine"]["error"]) == (0.25, 0.1)
    assert "f1" not in figures["fine"]
    comparison = near.compare("rough", "fine")
    assert (comparison.fixed, comparison.broken) == (40, 10)
    assert "10.0%" in near.diagnose("fine", human=0.01, train=0.02).table().to_string()
    assert "fine" in mlstrat.html_report(near)


def test_a_corrected_label_is_judged_by_the_task(near):
    near.labels.propose({"e000": "24"})  # the output is 25
    near.labels.accept()
    assert near.models.scores().figures()["fine"]["error"] == 19 / 200


@pytest.mark.parametrize(
    "ability",
    [
        lambda p: p.browse.confusion(),
        lambda p: p.labels.suspects(),
        lambda p: p.labels.rename_class("20", "x"),
    ],
)
def test_what_needs_classes_is_refused(near, ability):
    with pytest.raises(MlstratError, match="classes"):
        ability(near)


def test_a_project_has_one_task(near, cli):
    with pytest.raises(MlstratError, match='the project is for "near"'):
        near.import_run(animals(), "other", task="class")
    with pytest.raises(MlstratError, match='"class", "graded" or "near", but not "boxes"'):
        near.import_run(animals(), "other", task="boxes")
    assert near.runs.names() == ["rough", "fine"]
