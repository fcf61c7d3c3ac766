"""Files of errors only, corrections, weights and tolerances, where labels are sets, texts or numbers."""

import pytest

from mlstrat import Filter, Goal, MlstratError, Weights
from tests.test_other_tasks import imported, table

RUNS = {
    "multilabel": ([["joy", "fear"]] * 40, [["joy"]] * 10 + [["fear"]] * 10 + [["joy", "fear"]] * 20, {}),
    "transcript": (["one two three"] * 40, ["one too tree"] * 20 + ["one two three"] * 20, {"tolerance": 1}),
    "regression": ([10.0] * 40, [15.0] * 20 + [10.5] * 20, {"tolerance": 2}),
}


@pytest.mark.parametrize("task", RUNS)
@pytest.mark.parametrize("errors_first", [False, True])
def test_a_file_of_errors_beside_a_complete_one_has_no_rate_until_it_has_a_total(task, errors_first):
    labels, outputs, options = RUNS[task]
    sizes = [20, 40] if errors_first else [40, 20]
    project = imported(task, labels[: sizes[0]], outputs[: sizes[0]], **options)
    project.import_run(table(labels[: sizes[1]], outputs[: sizes[1]]), "second")
    part, whole = ["first", "second"][:: 1 if errors_first else -1]
    assert project.view(part).error_rate is None
    assert {run: each.error.value for run, each in project.models.scores().metrics.items()} == {whole: 0.5}
    with pytest.raises(MlstratError, match="errors only"):
        project.compare("first", "second")
    project.runs.set_total(part, 40)
    assert project.view(part).error_rate == 0.5


def test_transcripts_that_are_all_a_little_off_have_their_scores():
    project = imported("transcript", ["one two"] * 5, ["one too"] * 5)
    assert project.models.scores().metrics["first"].wer.value == 0.5
    project.runs.set_total("first", 50)
    assert project.view().error_rate == 0.1


def test_a_total_is_checked_by_the_projects_rule_which_then_cannot_get_stricter():
    labels, outputs, options = RUNS["regression"]
    project = imported("regression", labels, outputs, **options)
    project.import_run(table(labels[:20], [13 + i for i in range(20)]), "errors", total=40)
    with pytest.raises(MlstratError, match="lists only its errors"):
        project.judging.set(tolerance=0.1)
    for tolerance, rate in ((12, 0.25), (2, 0.5)):
        project.judging.set(tolerance=tolerance)
        assert project.view("errors").error_rate == rate


def test_a_total_holds_in_a_narrowed_project():
    labels, outputs, _ = RUNS["multilabel"]
    project = imported("multilabel", labels, outputs)
    project.judging.set(only_label="joy")
    project.import_run(table(labels[:20], outputs[:20]), "errors", total=40)
    assert project.view("errors").error_rate == project.view("first").error_rate == 0.25


@pytest.mark.parametrize(
    ("label", "share"), [("One two three.", 0), ("one two four", 0), ("one too tree", 1)]
)
def test_a_label_causes_an_error_only_if_its_edit_mends_it(label, share):
    labels, outputs, _ = RUNS["transcript"]
    project = imported("transcript", labels, outputs)
    project.audit.start(wrong=1, right=1)
    ids = table(labels, outputs)[["id"]]
    project.audit.answer(ids.assign(true_label=[label] * 20 + labels[20:]))
    assert project.audit.worth().cost.share.value == share


def test_a_weight_and_a_filter_find_a_label_within_a_set():
    project = imported(
        "multilabel", [["joy", "love"]] * 10 + [["fear"]] * 9 + [["joy"]], [["fear"]] * 19 + [["joy"]]
    )
    weighted = project.models.scores(weights=Weights(classes={"joy": 10})).weighted["first"]
    assert weighted.value == pytest.approx(100 / 119)
    assert len(project.browse.ids(Filter(label="love"))) == 10
    with pytest.raises(MlstratError, match="This task has none"):
        imported("regression", [1, 2], [1, 5]).models.scores(weights=Weights(classes={"1": 2}))


def test_large_labels_that_differ_by_more_than_the_tolerance_are_not_the_same():
    labels = [1.7e9 + 5000 * i for i in range(20)]
    project = imported("regression", labels, labels, tolerance=50)
    with pytest.raises(MlstratError, match="another label"):
        project.import_run(table([label + 1000 for label in labels], labels), "shifted")


@pytest.mark.parametrize(
    ("base", "misses", "rule", "errors"),
    [
        (5, [0] * 30 + [1] * 70, "0.5", 70),
        (2e7 + 0.1, [0] * 50 + [5.9] * 45 + [9] * 5, "5.9", 5),
        (5, [0] * 9, "0", 0),
    ],
)
def test_the_first_tolerance_is_round_and_leaves_the_largest_misses_as_errors(base, misses, rule, errors):
    project = imported("regression", [base] * len(misses), [base + miss for miss in misses])
    assert project.judging.rule() == f"An error is a miss of more than {rule}."
    assert len(project.view().errors) == errors


def test_a_part_of_a_word_is_no_tolerance():
    with pytest.raises(MlstratError, match="30%"):
        imported("transcript", ["a b"], ["a c"], tolerance=0.3)


def test_a_stray_label_does_not_lower_macro_f1_below_a_worse_runs():
    labels = [["a"], ["b"]] * 20
    project = imported("multilabel", labels, [["a", "c"], *labels[1:]])
    project.import_run(table(labels, [[]] * 4 + labels[4:]), "worse")
    assert project.choose(Goal("macro_f1")).headline == '"first" wins, with the best macro F1: 100.0%.'


def test_the_winner_and_the_comparison_agree_on_a_loss():
    labels = [0.0] * 100
    project = imported("regression", labels, [1.0 + i for i in range(100)], tolerance=50.5)
    project.import_run(table(labels, [0.9 * (1 + i) for i in range(100)]), "second")
    comparison = project.compare("first", "second")
    assert "is more than chance" in comparison.headline
    assert "chance" not in project.choose(Goal("mae")).caveat
    assert comparison.frame().set_index("category").loc["(MAE)", "change"] == pytest.approx(-5.05)
