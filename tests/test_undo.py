"""One history a reviewer: undo names its step, takes back that step alone, and can be redone."""

import pytest

import mlstrat
from mlstrat import Goal, MlstratError, Project, Source, Weights
from tests.helpers import animals, decision, review, row

PLANES = ("airplane", "ship", "truck")


def label(project, example):
    return project.labels.export().set_index("id").label[example]


def test_undo_after_a_catch_up_takes_back_one_answer(project, cli):
    ids = review(project, 60)
    project.categories.add("dark")
    for example in ids:
        project.record(
            decision("review", id=example, answers={project.categories.all()[-1].id: True}, catch_up=True)
        )
    assert cli("history", "--json") == {"undo": f"review of {ids[-1]}", "redo": None}
    assert f"Undid the review of {ids[-1]}" in cli("undo") and row(project.tally(), "dark").count == 59
    assert f"Redid the review of {ids[-1]}" in cli("redo") and row(project.tally(), "dark").count == 60
    assert "nothing to redo" in cli("redo", code=2)


def test_each_kind_of_step_is_named_undone_and_redone_alone(project):
    def everything():
        opened = Project(project.path)
        tally = opened.tally() if opened.runs.names() else None
        return repr(
            [
                opened.categories.all(),
                opened.runs.frame(),
                opened.labels.classes(),
                tally,
                opened.labels.counts(),
            ]
        )

    steps = {
        'adding of the category "a"': lambda: project.categories.add("a"),
        "reordering of the categories": lambda: project.categories.reorder(["a"]),
        "import of a table of tags": lambda: project.tags.import_sheet({"id": ["e0000"], "b": [1], "c": [1]}),
        'merge of "b" into "c"': lambda: project.categories.merge("b", "c"),
        'renaming of "c" to "d"': lambda: project.categories.edit("c", name="d"),
        "review of e0003": lambda: project.queue.review("e0003", ["mislabeled"], label="cat"),
        "acceptance of 1 correction": project.labels.accept,
        'switch of "first" to the current labels': project.runs.rebase,
        'renaming of the class "cat" to "puss"': lambda: project.labels.rename_class("cat", "puss"),
        'removal of the run "first"': lambda: project.runs.remove("first"),
    }
    states = [everything()]
    for title, step in steps.items():
        step()
        states.append(everything())
        assert project.history.next_undo().title == title and states[-1] != states[-2]
    assert [(project.undo(), everything()) for _ in steps] == list(zip(steps, states, strict=False))[::-1]
    assert [(project.redo(), everything()) for _ in steps] == list(zip(steps, states[1:], strict=True))


def test_a_new_step_ends_what_can_be_redone_but_not_someone_elses(project):
    review(project, 1)
    project.undo()
    review(project.signed("other"), 1)
    assert project.history.next_redo()
    project.categories.add("a")
    assert project.history.next_redo() is None
    project.undo(), project.redo()
    assert project.history.next_redo() is None


def test_undo_takes_the_step_that_was_named(project):
    project.categories.add("a")
    named = project.history.next_undo()
    project.tags.note("e0000", "from another tab")
    assert project.history.undo(named.id).title == 'adding of the category "a"'
    with pytest.raises(MlstratError, match="other has nothing to undo"):
        project.signed("other").history.undo(project.history.next_undo().id)


@pytest.mark.parametrize(
    "mine, theirs",
    [
        (lambda p: p.categories.add("dark"), lambda p: review(p, 1)),
        (lambda p: p.queue.review("e0000", ["mislabeled"], label="dog"), lambda p: p.labels.accept()),
        (lambda p: p.runs.rename("first", "a"), lambda p: p.runs.rename("a", "b")),
        (
            lambda p: p.labels.rename_class("cat", "dog"),
            lambda p: p.import_run(animals().replace("cat", "dog")),
        ),
    ],
)
def test_undo_is_refused_where_later_work_rests_on_the_step(project, mine, theirs):
    mine(project), theirs(project.signed("bob"))
    position = project.position
    with pytest.raises(MlstratError, match=r"cannot be undone: bob's .* rests on it"):
        project.undo()
    assert project.position == position


def test_redo_is_refused_once_its_ground_is_gone(project):
    bob = project.signed("bob")
    bob.labels.propose({"e0000": "dog"})
    project.labels.accept(), project.undo(), bob.undo()
    with pytest.raises(MlstratError, match="bob has undone the proposing of 1 correction"):
        project.redo()


def test_undoing_a_class_rename_changes_only_the_name(project):
    bob = project.signed("bob")
    project.labels.rename_class("dog", "hound")
    renamed = animals().replace("dog", "hound")
    project.import_run(renamed, "second")
    bob.labels.propose({"e0001": "hound"}), bob.labels.accept()
    before = project.summary("second").splits
    project.undo()
    assert project.summary("second").splits == before and before["dev"].errors == 100
    assert (project.labels.classes(), label(project, "e0001")) == (["cat", "dog"], "dog")
    assert project.import_run(renamed, "second").unchanged


@pytest.mark.parametrize("what", ["categories", "runs"])
def test_a_removal_is_not_undone_onto_a_name_in_use(project, what):
    if what == "runs":
        project.runs.remove("first")
        project.import_run(animals(), "first")
    else:
        project.categories.remove("mislabeled")
        project.signed("bob").categories.add("Mislabeled")
    with pytest.raises(MlstratError, match=f"there would be two {what} named"):
        project.undo()


def test_revert_gives_the_label_that_the_page_names(empty):
    empty.import_run(animals(12, classes=PLANES))
    for new in PLANES[1:]:
        empty.labels.propose({"e0000": new}), empty.labels.accept()
    for was in ("ship", "airplane"):
        assert empty.queue.next(Source("accepted")).cards[0].reverts_to == was
        empty.labels.revert("e0000")
        assert label(empty, "e0000") == was
    empty.undo(), empty.undo(), empty.labels.revert()
    assert label(empty, "e0000") == "airplane"


def test_nothing_keeps_an_old_name(project):
    project.tags.add("e0000", "offensive")
    project.labels.propose({"e0000": "dog"})
    goal = Goal(
        "weighted_error", ["recall:dog >= 10%"], weights=Weights(classes={"dog": 2}, tags={"offensive": 10})
    )
    (before,) = project.choose(goal).figures.values()
    project.labels.rename_class("dog", "hound"), project.categories.edit("offensive", name="rude")
    assert project.labels.log().new_label.tolist() == ["hound"]
    assert project.queue.next(Source("pending")).cards[0].proposals[0].new_name == "hound"
    assert "proposed cat → hound" in project.history.of("e0000").what.tolist()
    renamed = Goal(
        "weighted_error", ["recall:hound >= 10%"], weights=Weights(classes={"hound": 2}, tags={"rude": 10})
    )
    assert project.models.goal() == renamed
    assert list(project.choose().figures["first"].values()) == list(before.values())
    assert "weighted_error" in mlstrat.html_report(project)
    project.categories.remove("rude")
    assert "has been removed" in project.choose().caveat


def test_redoing_several_steps_gives_back_what_was_there(project):
    example, *_ = review(project, 10)
    (
        project.tags.add(example, "mislabeled"),
        project.tags.note(example, "one"),
        project.tags.note(example, "two"),
    )
    before = project.tags.export().drop(columns="export_id")
    for turn in [project.undo] * 13 + [project.redo] * 13:
        turn()
    assert (
        project.tags.export().drop(columns="export_id").equals(before) and not project.tally().disagreements
    )


def test_an_answer_that_was_undone_was_in_nobodys_view(project):
    project.queue.review("e0000", ["mislabeled"]), project.undo()
    project.signed("bob").tags.add("e0000", "mislabeled", False)
    project.redo()
    assert project.tally().disagreements == 1


@pytest.mark.parametrize(
    "mine, theirs",
    [
        (
            lambda p: p.labels.rename_class("truck", "ship"),
            lambda p: p.labels.rename_class("truck", "airplane"),
        ),
        (lambda p: p.categories.merge("a", "b"), lambda p: p.categories.merge("a", "mislabeled")),
        (lambda p: p.categories.remove("b"), lambda p: p.categories.merge("a", "b")),
    ],
)
def test_redo_is_refused_after_someone_elses_merge(empty, mine, theirs):
    empty.import_run(animals(12, classes=PLANES))
    empty.categories.add("a"), empty.categories.add("b")
    mine(empty), empty.undo(), theirs(empty.signed("bob"))
    with pytest.raises(MlstratError, match="cannot be redone: bob's merge"):
        empty.redo()
