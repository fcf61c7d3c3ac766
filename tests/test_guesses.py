"""Rules and imported verdicts guess. They order the grid and narrow the assisted tally, and are never answers."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from mlstrat import Filter, MlstratError
from mlstrat.analysis.assisted import assisted_after, assisted_share
from mlstrat.analysis.sample import Marks
from tests.helpers import answers, number_of, review, row


def is_made_up(i):
    return i % 6 == 0


def judge_says(i):
    return is_made_up(i) != (i % 50 == 2 or i % 60 == 0)


@pytest.fixture
def judged(empty):
    frame = answers(2000, output=lambda i: "Sorry, no. " * (i % 10 == 0) + f"It may well be number {i}")
    empty.import_run(
        frame.assign(invented=map_all(judge_says), seconds=np.arange(2000) % 10), "first", task="graded"
    )
    empty.categories.add("made up")
    return empty


def map_all(function):
    return [function(i) for i in range(2000)]


def review_made_up(project, count):
    return [
        number_of(id) for id in review(project, count, lambda id: ["made up"] * is_made_up(number_of(id)))
    ]


@pytest.mark.parametrize(
    ("field", "test", "expected"),
    [
        ("output", {"contains": "SORRY"}, 200),
        ("output", {"matches": r"^sorry.*number \d{2}$"}, 9),
        ("output", {"at_least": 8}, 200),
        ("seconds", {"at_least": 6}, 400),
        ("seconds", {"at_most": 2}, 400),
        ("seconds", {"equals": 4}, 200),
        ("invented", {}, sum(map(judge_says, range(0, 2000, 2)))),
    ],
)
def test_a_rule_guesses_every_error_and_answers_none(judged, field, test, expected):
    judged.guesses.add("made up", field, **test)
    (found,) = judged.guesses.agreement().categories
    assert (found.guessed, found.guessed_yes, found.on_yeses) == (1000, expected, None)
    assert row(judged.tally(), "made up").all_count == 0 and judged.tags.export()["made up"].isna().all()


@pytest.mark.parametrize(
    ("field", "test", "cause"),
    [
        ("output", {"matches": "(a"}, "Cannot look for"),
        ("nowhere", {"contains": "a"}, "no text or column"),
        ("output", {}, "needs yes and no"),
        ("output", {"contains": "a", "at_most": 3}, "one test"),
        ("output", {"contains": ""}, "1 to"),
        ("seconds", {"at_most": float("nan")}, "finite"),
    ],
)
def test_a_bad_rule_changes_nothing(judged, field, test, cause):
    position = judged.position
    with pytest.raises(MlstratError, match=cause):
        judged.guesses.add("new one", field, **test)
    assert judged.position == position


def test_agreement_is_counted_on_the_random_sample_alone(judged):
    reviewed = review_made_up(judged, 120)
    judged.guesses.add("made up", "invented")
    likely = judged.browse.ids(Filter(probably="made up"), limit=200)
    assert all(judge_says(number_of(id)) for id in likely)
    judged.tags.add(likely, "made up")
    (found,) = judged.guesses.agreement().categories
    yeses = [judge_says(i) for i in reviewed if is_made_up(i)]
    noes = [not judge_says(i) for i in reviewed if not is_made_up(i)]
    assert (found.yeses_agreed, found.yeses, found.noes_agreed, found.noes) == (
        sum(yeses),
        len(yeses),
        sum(noes),
        len(noes),
    )
    assert (found.on_noes.low, found.on_noes.high) == pytest.approx(
        binomtest(sum(noes), len(noes)).proportion_ci()
    )


def width(project):
    share = row(project.tally(assisted=True), "made up")
    assert share.share_low <= 0.334 <= share.share_high
    return share.share_high - share.share_low


def test_good_guesses_narrow_the_assisted_tally_and_not_the_plain_one(judged):
    review_made_up(judged, 100)
    plain = row(judged.tally(), "made up")
    judged.guesses.import_table(pd.DataFrame({"id": answers(2000)["id"], "made up": map_all(is_made_up)}))
    assert width(judged) < 0.5 * (plain.share_high - plain.share_low)
    assert row(judged.tally(), "made up") == plain


def test_a_pattern_that_lists_the_reviewed_examples_gains_nothing(judged):
    reviewed = review_made_up(judged, 60)
    before = width(judged)
    judged.guesses.add(
        "made up", "output", matches="|".join(f"number {i}$" for i in reviewed if is_made_up(i))
    )
    assert width(judged) == before and "written after 60 reviews" in judged.guesses.agreement().headline
    review_made_up(judged, 60)
    assert width(judged) > 0.1
    assert judged.guesses.agreement().categories[0].yeses_agreed == 0


def test_a_pattern_written_after_reviews_with_only_notes_gains_nothing(judged):
    reviewed = list(map(number_of, review(judged, 60)))
    yeses = [i for i in reviewed if is_made_up(i)]
    judged.guesses.add("late", "output", matches="|".join(f"number {i}$" for i in yeses))
    judged.tags.add([f"q{i:04}" for i in yeses], "late")
    judged.categories.rest_are_no("late")
    share = row(judged.tally(assisted=True), "late")
    assert share.share_low < 0.334 < share.share_high and judged.guesses.agreement().categories[0].yeses == 0


def test_guesses_for_the_reviewed_errors_alone_gain_nothing(judged):
    reviewed = review_made_up(judged, 60)
    before = width(judged)
    judged.guesses.import_table(
        {"id": [f"q{i:04}" for i in reviewed], "made up": list(map(is_made_up, reviewed))}
    )
    assert width(judged) == before


def test_a_merge_keeps_the_only_rule(judged):
    judged.guesses.add("invention", "invented", equals=1)
    judged.categories.merge("invention", "made up")
    assert judged.guesses.agreement().categories[0].guessed_yes == sum(map(judge_says, range(0, 2000, 2)))


def test_imported_guesses_hold_while_the_output_does(judged, cli):
    pd.DataFrame({"id": answers(2000)["id"], "made up": np.linspace(0, 1, 2000), "why": "since"}).to_csv(
        "judge.csv", index=False
    )
    assert cli("guesses", "import", "judge.csv", "--json")["categories"][0]["guessed_yes"] == 500
    judged.import_run(
        answers(2000, output=lambda i: f"It may well be number {i}" if i < 100 else "Dunno, really"), "second"
    )
    assert judged.guesses.agreement("second").categories[0].guessed == 40
    cli("guesses", "add", "made up", "--field", "invented", "--run", "first")
    assert (
        judged.guesses.agreement("second").categories[0].guessed == 0
    )  # that column is about the other run's outputs
    judged.categories.edit("made up", name="invention")
    cli("guesses", "remove", "invention")
    assert "No category has guesses" in cli("guesses", "list")
    judged.undo()
    assert judged.guesses.agreement("first").categories[0].source == "the column invented"


@pytest.mark.parametrize("kind", ["judge", "best of many words", "pattern"])
def test_intervals_cover_even_where_the_rule_was_fitted_to_the_sample(kind):
    random, covered = np.random.default_rng(1), 0
    truth = np.arange(1000) < 300
    for _ in range(200):
        yes = random.permutation(truth)
        marks = Marks(yes & (np.arange(1000) < 80), ~yes & (np.arange(1000) < 80), np.arange(1000) < 80)
        guesses = yes ^ (random.random((40, 1000)) < (0.1 if kind == "judge" else 0.3))
        guess = guesses[0] if kind == "judge" else guesses[(guesses[:, :80] == yes[:80]).sum(axis=1).argmax()]
        if kind == "pattern":
            guess = np.r_[yes[:40], (yes & (random.random(1000) < 0.5))[40:]]
        sets = [guess[:, None].astype(float)]
        estimate, _ = assisted_after(40, marks, sets) if kind == "pattern" else assisted_share(marks, sets)
        covered += estimate.low <= 0.3 <= estimate.high
    assert covered >= 186
