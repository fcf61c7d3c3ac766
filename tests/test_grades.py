"""A grade belongs to one output: correcting it, auditing the grader, and what carries over to another run."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import hypergeom

import mlstrat
from mlstrat import Filter, MlstratError, Source
from tests.helpers import answers, decision, number_of, review, row, sheet


def reworded(i):
    """The second run changes every third output."""
    return (
        f"It is {i}, or else I am much mistaken." if i % 3 == 0 else f"I think that the answer must be {i}."
    )


@pytest.fixture
def graded(empty):
    empty.import_run(answers(), "old", task="graded")
    empty.import_run(answers(output=reworded), "new")
    return empty


def errors_now(project, run):
    return project.summary(run).splits["dev"].corrected_errors


def test_the_math_data_gives_its_published_figures(empty, shared):
    folder = shared / "data/math"
    for run in ("plain", "verified"):
        empty.import_run(folder / f"{run}.jsonl")
        empty.tags.import_sheet(folder / f"{run}_tags.csv", run)
    empty.tags.import_sheet(folder / "problems.csv")
    counts = {
        run: [(tally := empty.tally(run)).errors]
        + [row(tally, name).count for name in ("long problem", "skipped steps", "arithmetic slip")]
        for run in ("plain", "verified")
    }
    assert counts == {"plain": [861, 280, 389, 6], "verified": [577, 236, 255, 7]}
    comparison = empty.compare("plain", "verified")
    assert (comparison.fixed, comparison.broken, comparison.still_wrong) == (360, 76, 501)
    changes = {c.name: (c.errors_before, c.errors_after) for c in comparison.categories}
    assert changes["skipped steps"] == pytest.approx((389, 255))
    assert changes["long problem"] == pytest.approx((280, 236))


def test_a_corrected_grade_holds_for_the_same_output_alone(graded):
    old = graded.labels.of("old")
    assert old.propose({"q0000": "pass", "q0002": "pass"}) == 2  # only q0002 is the same in both
    assert graded.labels.of("new").counts()["pending"] == 1
    old.accept()
    assert (errors_now(graded, "old"), errors_now(graded, "new")) == (98, 99)
    assert graded.tally("old").errors == 100  # until it is rebased
    graded.runs.rebase("old")
    assert graded.tally("old").errors == 98
    assert (graded.compare("old", "new").broken, graded.models.scores().metrics["new"].error.value) == (
        1,
        0.495,
    )
    old.revert("q0000")
    assert (errors_now(graded, "old"), errors_now(graded, "new")) == (99, 99)
    graded.undo()
    assert errors_now(mlstrat.Project(graded.path), "old") == 98


def test_two_outputs_of_one_example_are_corrected_apart(graded):
    graded.labels.of("old").propose({"q0000": "pass"})
    graded.labels.of("new").propose({"q0000": None})
    assert not graded.labels.of("old").accept().conflicts
    assert graded.labels.of("new").counts() == {"pending": 1, "accepted": 0, "rejected": 0, "reverted": 0}
    graded.labels.of("new").accept()
    grades = {run: graded.labels.of(run).export().set_index("id").loc["q0000"] for run in ("old", "new")}
    assert (grades["old"]["grade"], grades["new"]["change"]) == ("pass", "excluded")


def test_a_later_run_keeps_the_corrections_of_unchanged_outputs(graded):
    graded.labels.of("old").propose({"q0000": "pass", "q0002": "pass"})
    graded.labels.of("old").accept()
    imported = graded.import_run(answers(output=reworded), "third")
    assert "1 unchanged output" in imported.effects[0]
    assert graded.tally("third").errors == 99


def test_the_wrong_grade_tag_proposes_the_other_grade_and_stays_with_its_output(graded):
    tagged = review(graded, 100, lambda example: ["wrong grade"] * (number_of(example) < 20), run="old")
    assert len(tagged) == 100 and row(graded.tally("old"), "wrong grade").count == 10
    assert set(graded.labels.of("old").log()["new_grade"]) == {"pass"}
    same = {f"q{i:04}" for i in range(0, 20, 2) if i % 3}
    assert set(graded.browse.ids(Filter("new", tag="wrong grade"))) == same
    assert set(graded.labels.of("new").log()["id"]) == same
    assert graded.queue.next(Source(run="new"), want=0).done == 66  # the reworded ones are asked again


def test_the_same_output_with_another_grade_is_not_called_wrongly_graded(graded):
    graded.queue.review("q0002", ["wrong grade"], run="old")
    graded.import_run(answers(fails=lambda i: i % 2 == 0 and i != 2), "regraded")
    assert graded.browse.ids(Filter("regraded", show="all", tag="wrong grade")) == []


def test_an_audit_hides_the_grade_and_measures_both_mistakes(graded):
    def truth(i):  # the grader fails 20 of 100 wrongly, and passes 10 of 100 wrongly
        return "pass" if i % 10 == 0 or (i % 2 and i % 20 != 1) else "fail"

    graded.audit.start("old")
    card = graded.queue.next(Source("audit", "old")).cards[0]
    assert (card.label, card.targets) == (None, []) and "answer must be" in card.outputs[0].value
    assert graded.labels.of("new").check().audit_left is None
    blank = graded.audit.of("old").sheet()
    assert len(blank) == 100 and "grade" not in blank and "output" in blank
    graded.audit.of("old").answer(blank.assign(true_grade=[truth(number_of(id)) for id in blank["id"]]))
    found = graded.audit.worth("old")
    grader, numbers = found.splits[0].grader, blank["id"].map(number_of)
    for estimate, count in (
        (grader.false_fails, sum(numbers % 10 == 0)),
        (grader.false_passes, sum(numbers % 20 == 1)),
    ):
        fitting = [
            m
            for m in range(101)
            if min(hypergeom.cdf(count, 100, m, 50), hypergeom.sf(count - 1, 100, m, 50)) > 0.025
        ]
        assert (estimate.value, estimate.low, estimate.high) == pytest.approx(
            (count / 50, fitting[0] / 100, fitting[-1] / 100)
        )
    assert "of what the grader failed should have passed" in found.headline


def test_a_check_from_the_browser_is_about_the_run_on_show(graded):
    graded.audit.start("old", wrong=1)
    passing = {name: id for id, name in graded.labels.choices().items()}["pass"]
    graded.record(decision("check", id="q0000", answer=passing, source="audit", run=graded.runs.ids()["old"]))
    assert [graded.labels.of(run).counts()["pending"] for run in ("old", "new")] == [1, 0]


def test_the_spreadsheet_has_the_texts_and_comes_back_unchanged(empty, tmp_path):
    frame = answers().assign(reference=[str(i % 2) for i in range(200)])  # which look like ticks
    empty.import_run(frame, "only", task="graded")
    empty.categories.add("output")
    review(empty, 12, lambda example: ["output"])
    exported = sheet(empty)
    assert exported.iloc[0]["output (text)"].startswith("I think") and set(exported["grade"]) == {"fail"}
    exported.to_csv(tmp_path / "sheet.csv")
    outcome = empty.tags.import_sheet(tmp_path / "sheet.csv")
    assert (outcome.answers_changed, outcome.new_categories, outcome.ignored) == (0, {}, [])


def test_commands_and_the_report_take_the_run(graded, cli, tmp_path):
    pd.DataFrame({"id": ["q0000"], "grade": ["pass"]}).to_csv("fix.csv", index=False)
    cli("labels", "propose", "fix.csv", "--run", "old")
    assert cli("labels", "accept", "--all", "--json")["count"] == 0
    assert cli("labels", "accept", "--all", "--run", "old", "--json")["count"] == 1
    review(graded, 12, run="old")
    report = mlstrat.html_report(graded, "old")
    assert "Grades" in report and "wrong label" not in report
    with pytest.raises(MlstratError, match="classes"):
        graded.browse.confusion()


def test_runs_that_were_graded_differently_say_so(graded):
    graded.import_run(answers().rename(columns={"correct": "is_correct"}), "other")
    assert "not graded alike" in graded.compare("old", "other").detail
    assert "not graded alike" not in graded.compare("old", "new").detail
    assert np.isfinite(graded.diagnose("old", human=0.01, train=0.02).ladder["dev"].error)


def test_grades_that_people_gave_under_another_run_count_in_an_audit(empty):
    empty.import_run(answers(100, graded=False), "by hand", task="graded")
    for card in empty.queue.next(Source("ungraded"), want=100).cards:
        empty.queue.grade(card.id, "fail" if number_of(card.id) % 4 == 0 else "pass")
    empty.import_run(answers(100), "by a judge")
    assert empty.audit.start().audit_left == 0 and empty.labels.counts()["pending"] == 25
    grader = empty.audit.worth().splits[0].grader
    assert (grader.false_fails.value, grader.false_passes.value) == (0.5, 0)


def test_a_sheet_about_other_outputs_is_refused(graded):
    graded.audit.start("old")
    filled = graded.audit.of("old").sheet().assign(true_grade="pass")
    graded.audit.start("new")
    for taking, table in (
        (graded.audit.answer, filled),
        (graded.labels.propose, graded.labels.of("old").export().assign(grade="pass")),
        (graded.guesses.import_table, filled[["id", "output"]].assign(vague=1)),
    ):
        with pytest.raises(MlstratError, match="about another run"):
            taking(table)
    assert graded.labels.counts()["pending"] == 0


def test_a_note_stays_with_its_output(graded):
    for example in ("q0000", "q0002"):  # only q0002 is the same in both
        graded.tags.note(example, "about the old one", run="old")
    assert graded.browse.ids(Filter("new", by_notes=True)) == ["q0002"]
    graded.record(decision("note", id="q0000", note="about the new one", run=graded.runs.ids()["new"]))
    assert [sheet(graded, run=run).loc["q0000", "note"] for run in ("old", "new")] == [
        "about the old one",
        "about the new one",
    ]
    edited = sheet(graded, run="old").assign(note="edited", grade="pass").reset_index()
    assert "100 edited labels" in graded.tags.import_sheet(edited).headline
    assert sheet(graded, run="new").loc["q0000", "note"] == "about the new one"


def test_a_runs_own_sheet_is_a_review_of_that_run(graded):
    graded.tags.import_sheet(pd.DataFrame({"id": answers()["id"], "long": 1}), "old")
    assert graded.tally("new").from_other_runs == 100
    own = pd.DataFrame({"id": graded.browse.ids(), "vague": 1})
    graded.tags.import_sheet(own, "new")
    assert graded.tally("new").from_other_runs == 0 and not graded.tags.import_sheet(own, "new").has_effect
