import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mlstrat import MlstratError, Project, Source
from mlstrat.analysis.intervals import Estimate
from mlstrat.analysis.labels import AuditedGroup, LabelCost, still_wrong, true_error
from mlstrat.analysis.sample import Marks
from tests.helpers import animals, decision, review, row, with_pictures

CLASSES = ("cat", "dog", "fox")


def current(project):
    return project.labels.export().set_index("id")["label"].astype(object).fillna("exclude")


@pytest.mark.parametrize("error, verdict", [(0.10, "other causes matter more"), (0.02, "fix the labels")])
def test_is_it_worth_it(error, verdict):
    cost = LabelCost(error, Estimate(*[0.006 / error] * 3))
    assert (cost.verdict, cost.from_other_causes) == (verdict, pytest.approx(error - 0.006))


def test_only_accepted_corrections_count_and_the_tally_holds_still(project):
    wrong = review(project, 20, lambda _: ["mislabeled"])
    project.labels.propose(animals().set_index("id").loc[wrong, "prediction"].to_dict())
    assert project.summary().splits["dev"].corrected_errors == 100
    before = project.tally()
    project.labels.accept()
    summary = project.summary()
    assert (summary.splits["dev"].errors, summary.splits["dev"].corrected_errors) == (100, 80)
    assert summary.corrected_is_optimistic and "optimistic" in summary.headline
    assert project.tally() == before
    project.runs.rebase()
    assert project.tally().errors == 80 and "20 corrections" in project.tally().labels


def test_conflicting_proposals_need_a_choice(empty, cli):
    empty.import_run(animals(12, classes=CLASSES))
    empty.labels.propose({"e0000": "dog"})
    empty.signed("other").labels.propose({"e0000": "fox"})
    assert len(empty.queue.next(Source("pending")).cards[0].proposals) == 2
    assert empty.labels.accept().conflicts == ["e0000"]
    assert "--label" in cli("labels", "accept", "e0000", code=2)
    cli("labels", "accept", "e0000", "--label", "fox")
    assert (
        empty.labels.log()["state"].tolist() == ["rejected", "accepted"] and current(empty)["e0000"] == "fox"
    )


def test_an_excluded_example_leaves_the_denominator(project):
    project.labels.propose({"e0000": None})
    project.labels.accept()
    assert project.summary().splits["dev"].corrected_error_rate == 99 / 299


@pytest.mark.parametrize(
    "line, message", [("e9999,dog", '"e9999" is no example'), ("e0001,lion", '"lion" is not a class')]
)
def test_a_bad_proposals_file_applies_nothing(project, cli, line, message):
    Path("fix.csv").write_text(f"id,label\ne0000,dog\n{line}\n")
    assert f"line 3: {message}" in cli("labels", "propose", "fix.csv", code=2)
    assert project.labels.log().empty


def test_check_demands_the_same_procedure_for_both_splits(project, cli):
    truth = animals().rename(columns={"label": "true_label"})
    review(project, 50)
    project.labels.propose({"e0000": "dog"})
    cli("labels", "check")
    project.labels.accept()
    assert "Start an audit" in cli("labels", "check", code=1)
    assert "treated differently" in cli("labels", "export", "-o", "labels.csv")
    truth.loc[0, "true_label"] = "dog"
    for wrong, right, complaint in [
        (1, 0, "none of the examples that the model got right"),
        (0.2, 0.1, "start a larger one"),
    ]:
        project.audit.start(wrong=wrong, right=right)
        project.audit.answer(truth)
        assert complaint in cli("labels", "check", code=1)
    project.audit.start(wrong=0.6, right=0.2)
    assert "Finish the audit" in cli("labels", "check", code=1)
    project.audit.answer(truth)
    assert [cell["drawn"] for cell in cli("labels", "check", "--json")["cells"]] == [60, 40, 21, 14]
    project.labels.propose({"e0001": "dog"})
    assert "pending" in cli("labels", "check", code=1)


def test_an_audit_is_blind_mixed_and_frozen(project):
    cells = project.audit.start(wrong=0.5, right=0.25).cells
    cards = project.queue.next(Source("audit"), want=30).cards
    assert all(card.prediction is None and not card.likely and not card.details for card in cards)
    assert len({(int(card.id[1:]) % 3 == 0, card.id < "e0300") for card in cards}) == 4
    project.labels.propose({"e0000": "dog"})
    project.labels.accept()
    project.runs.rebase()
    assert [(c.size, c.drawn) for c in project.labels.check().cells] == [(c.size, c.drawn) for c in cells]


def test_a_correction_is_offered_for_an_identical_picture(empty, tmp_path):
    file = with_pictures(animals(8), tmp_path)
    shutil.copy(tmp_path / "images/4.png", tmp_path / "images/6.png")
    empty.import_run(file)
    empty.labels.propose({"e0006": "cat", "e0004": "dog"})
    empty.labels.reject("e0004")
    empty.labels.propose({"e0006": None})
    assert empty.labels.accept("e0006", label="exclude").twins_offered == 1
    assert empty.labels.log().iloc[-1][["id", "new_label", "state"]].tolist() == [
        "e0004",
        "(exclude)",
        "pending",
    ]


def test_merging_a_class_applies_to_all_runs_and_splits(empty):
    frame = animals(60, classes=CLASSES)
    empty.import_run(frame, "a")
    empty.labels.rename_class("fox", "dog")
    empty.import_run(frame, "b")
    merged = frame.replace("fox", "dog")
    expected = merged[merged.label != merged.prediction].groupby("split").size().to_dict()
    for run in "ab":
        assert {name: split.errors for name, split in empty.summary(run).splits.items()} == expected
    assert empty.labels.classes() == ["cat", "dog"]


def test_a_later_run_with_other_labels(project):
    project.labels.propose({"e0000": "dog"})
    project.labels.accept()
    later = animals()
    later.loc[[0, 1], "label"] = "dog"
    assert "e0001: cat -> dog" in project.import_run(later, "later").notes[-1]
    assert project.labels.counts()["pending"] == 1 and project.summary("later").splits["dev"].errors == 99


def test_cifar(empty, shared, cli):
    empty.import_run(shared / "data/cifar10/predictions.csv")
    votes = pd.read_csv(shared / "data/cifar10/votes.csv", dtype={"id": str})
    confirmed = votes[votes.votes_label < 3]
    suspects = cli("labels", "suspects", "--split", "all", "--limit", 200, "--json")["suspects"]
    assert confirmed.id.isin([suspect["id"] for suspect in suspects]).sum() == 42
    review(empty, 100, lambda e: ["mislabeled"] * (e in set(confirmed.id)))
    share = row(empty.tally(), "mislabeled")
    empty.labels.propose(confirmed[confirmed.votes_suggested >= 3].set_index("id")["suggested"].to_dict())
    for verb, expected in (("accept", [348, 340]), ("revert", [360, 346])):
        assert cli("labels", verb, "--all", "--json")["count"] == 18
        assert [
            split["corrected_errors"] for split in cli("summary", "--json")["splits"].values()
        ] == expected
        assert row(empty.tally(), "mislabeled") == share


def test_a_full_audit_of_pets(pets, shared):
    pets.audit.start(right=1)
    pets.audit.answer(shared / "data/pets/truth.csv")
    assert pets.labels.accept().count == 23
    assert pets.summary().splits["dev"].corrected_errors == 150
    assert pets.audit.worth().splits[0].audited_errors == Estimate(150, 150, 150)
    assert pets.labels.check().consistent


def test_partial_audits_of_pets_weigh_random_draws_by_their_groups(shared, tmp_path):
    frame, truth = (pd.read_csv(shared / f"data/pets/{name}.csv") for name in ("small", "truth"))
    dev = frame.assign(
        looks_wrong=frame.label != frame.prediction, wrong=truth.true_label != frame.prediction
    )
    dev = dev[dev.split == "dev"]
    times_drawn = pd.Series(0, dev.index)
    for seed in range(10):
        project = Project(tmp_path / str(seed), seed=seed)
        project.import_run(frame[["id", "split", "label", "prediction"]])
        project.audit.start(wrong=0.5, right=0.3)
        drawn = dev.id.isin(project.audit.sheet().id)
        project.audit.answer(truth[["id", "true_label"]])
        found = project.audit.worth().splits[0].audited_errors
        expected = dev[drawn].groupby("looks_wrong").wrong.mean() @ dev.looks_wrong.value_counts()
        assert found.value == pytest.approx(expected) and found.low <= found.value <= found.high
        times_drawn += drawn
        project.close()
    assert (times_drawn > 0).mean() > 0.95 and times_drawn[dev.looks_wrong].mean() == 5
    errors_alone = Project(tmp_path / "errors alone")
    errors_alone.import_run(frame.drop(columns="image"))
    errors_alone.labels.propose(truth[frame.label != frame.prediction][["id", "true_label"]])
    errors_alone.labels.accept()
    assert errors_alone.summary().splits["dev"].corrected_errors == 143


def test_suspects_stay_out_of_an_unfinished_audits_estimate(project):
    project.audit.start(wrong=1, right=1)
    order = [card.id for card in project.queue.next(Source("audit"), want=400).cards]
    frame, ids = animals().set_index("id"), {"cat": 0, "dog": 1}
    for example in order[:150]:
        project.record(decision("check", id=example, answer=ids[frame.label[example]], source="audit"))
    before = project.audit.worth().splits
    for example in order[200:300]:
        project.record(
            decision("check", id=example, answer=ids[frame.prediction[example]], source="suspects")
        )
    assert project.audit.worth().splits == before and before[0].audited


def test_a_small_audit_does_not_excuse_a_lopsided_earlier_one(project):
    frame = animals()
    project.audit.start(wrong=1, right=1)
    project.audit.answer(
        frame.query("split == 'dev' and label != prediction")[["id"]].assign(true_label="exclude")
    )
    project.labels.accept()
    project.audit.start(wrong=0.01, right=0.01)
    project.audit.answer(project.audit.sheet().assign(true_label=lambda rows: rows.label))
    assert "start a larger one" in project.labels.check().headline


def test_a_few_or_picked_audit_answers_give_no_estimate(project):
    project.audit.start(wrong=1, right=1)
    with pytest.raises(MlstratError, match="true_label"):
        project.audit.answer(animals())
    rows = project.audit.sheet()
    project.audit.answer(rows.iloc[[0, 1, 2, *range(50, 400, 4)]].assign(true_label="cat"))
    assert [split.audited for split in project.audit.worth().splits] == [None, None]


def full_audit(project, wrong=(), **fractions):
    """Answers an audit: the given label, except that these examples are what the model said."""
    frame = animals().set_index("id")
    project.audit.start(**fractions)
    truth = frame.label.mask(frame.index.isin(wrong), frame.prediction)
    project.audit.answer(truth.rename("true_label").reset_index())
    project.labels.accept()


def test_what_an_audit_found_outlasts_rebases_and_imports(project):
    review(project, 30)
    full_audit(project, wrong=[f"e{i:04}" for i in range(0, 45, 3)])
    status, true_errors = project.labels.check(), project.audit.worth().splits
    assert [cell.wrong_labels for cell in status.cells] == [15, 0, 0, 0]
    project.runs.rebase()
    assert project.labels.check() == status and project.audit.worth().splits == true_errors
    project.import_run(animals(wrong=lambda i: i % 5 == 0), "second")
    assert project.labels.check().cells == status.cells


def test_examples_that_came_after_the_audit_are_named(project):
    full_audit(project)
    project.import_run(animals(500).assign(split=["dev"] * 300 + ["test"] * 100 + ["dev"] * 100), "more")
    assert "100 dev examples were not there for the audit" in project.audit.worth().notes[0]


def test_the_verdict_counts_the_labels_that_are_still_wrong(project):
    frame = animals().set_index("id")

    def fix(ids):
        project.labels.propose(frame.prediction[ids].to_dict())
        project.labels.accept()
        return project.audit.worth().cost

    def tags(example):
        return ["mislabeled"] * (int(example[1:]) < 210)

    first = [example for example in review(project, 25, tags) if tags(example)]
    assert project.audit.worth().cost.verdict == "fix the labels"
    partly = fix(first)
    assert partly.verdict == "fix the labels" and f"{len(first)} wrong labels" in partly.headline
    assert partly.remaining.low <= (70 - len(first)) / (100 - len(first)) <= partly.remaining.high
    # A rebase leaves no wrong label in the tally's sample, but the unreviewed errors still have theirs.
    project.runs.rebase()
    assert project.audit.worth().headline == partly.headline
    done = fix([example for example in review(project, 75, tags) if tags(example)])
    assert (
        done.headline
        == "70 wrong labels among the errors are fixed and none is left, so other causes matter more."
    )
    project.labels.revert()
    assert project.audit.worth().cost.remaining == Estimate(0.7, 0.7, 0.7)


def test_an_audit_of_all_errors_settles_the_verdict(project):
    full_audit(project, wrong=["e0000", "e0003"])
    assert "2 wrong labels among the errors are fixed and none is left" in project.audit.worth().headline


@pytest.mark.parametrize(
    "errors, wrong, false_verdict", [(400, 79, "fix the labels"), (400, 80, "other causes matter more")]
)
def test_the_verdict_can_be_read_after_every_review(errors, wrong, false_verdict):
    rng, misled = np.random.default_rng(0), 0
    for _ in range(100):
        truth = rng.permutation(errors) < wrong
        for reviews in range(10, 200, 5):
            seen = np.arange(errors) < reviews
            left = still_wrong(
                Marks(truth & seen, ~truth & seen, seen), fixed=0, wrong_again=0, errors_now=errors
            )
            if LabelCost(0.1, left.share, is_settled=left.is_settled).verdict == false_verdict:
                misled += 1
                break
    assert misled <= 5


@pytest.mark.parametrize("excluded", [0, 0.05, 0.2, 0.6])
@pytest.mark.parametrize("wrong_drawn, hidden", [(150, 0), (40, 0), (150, 0.03)])
def test_the_true_error_allows_for_uncertain_exclusions(excluded, wrong_drawn, hidden):
    rng = np.random.default_rng(0)
    groups = [(150, wrong_drawn, round(140 * (1 - excluded))), (1000, 100, round(1000 * hidden))]
    truth = sum(errors for *_, errors in groups) / (1150 - round(150 * excluded) - round(1000 * excluded))
    covered = 0
    for _ in range(200):
        strata = []
        for size, drawn, errors in groups:
            out = round(size * excluded)
            found = rng.multivariate_hypergeometric([errors, out, size - errors - out], drawn)
            strata.append(AuditedGroup(size, drawn, int(found[0]), int(found[1])))
        rate = true_error(strata).rate
        covered += rate.low <= truth <= rate.high
    assert covered >= 188


def test_check_says_what_changes_outside_the_audit_did(project, cli):
    full_audit(project, wrong=["e0300"])
    assert project.labels.check().headline == (
        'Dev and test had the same blind audit: 100.0% of the examples that "first" got wrong, '
        "and 10.0% of those that it got right."
    )
    project.labels.propose({"e0000": None})
    project.labels.accept()
    assert "1 dev example was excluded outside the audit" in cli("labels", "check")
    project.labels.propose({f"e{i:04}": None for i in range(0, 60, 3)})
    project.labels.accept()
    said = cli("labels", "check", code=1)
    assert (
        "20 dev examples were excluded outside the audit, which moved dev error from 33.3% to 28.6%" in said
    )
    assert "No test label was changed outside the audit" in said and "the same blind audit" in said
    dev, test = project.labels.check().outside
    assert (dev.error_without, dev.error, test.error_without) == (100 / 300, 80 / 280, test.error)
    project.labels.revert([f"e{i:04}" for i in range(0, 60, 3)])
    cli("labels", "check")


def test_a_tiny_move_is_not_said_to_go_from_one_figure_to_the_same(empty):
    empty.import_run(animals(8000))
    empty.labels.propose({"e0001": None})
    empty.labels.accept()
    assert "which left dev error at about 33.3% (+0.0056 points)" in empty.labels.check().headline


def test_changes_that_the_audit_confirms_pass_and_are_still_named(project):
    tagged = [f"e{i:04}" for i in range(0, 60, 3)]
    project.labels.propose(animals().set_index("id").prediction[tagged].to_dict())
    project.labels.accept()
    full_audit(project, wrong=tagged)
    status = project.labels.check()
    assert (
        status.consistent
        and "20 dev labels were corrected outside the audit (it confirmed all)" in status.headline
    )


def test_the_audits_sheet_shows_each_examples_text(empty):
    empty.import_run(animals(20).assign(text=lambda rows: "about " + rows.id))
    empty.audit.start()
    rows = empty.audit.sheet()
    assert len(rows) and (rows.text == "about " + rows.id).all()
    assert empty.audit.answer(rows.assign(true_label=rows.label)).audit_left == 0
