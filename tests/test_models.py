import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support, zero_one_loss

from benchmarks.macro import outcomes, population
from mlstrat import MlstratError, Project
from mlstrat.analysis.cause import cause
from mlstrat.analysis.choose import Limit, choose
from mlstrat.analysis.compare import Groups, category_change
from mlstrat.analysis.intervals import rate, weighted_error
from mlstrat.analysis.sample import Marks
from mlstrat.analysis.slices import find_slices
from mlstrat.api.models.goals import Goal, Weights
from mlstrat.tasks.classification.metrics import SCORES, class_metrics
from tests.helpers import animals, review


@pytest.mark.parametrize("precision, recall, f1", [(95, 90, 0.924), (98, 85, 0.910)])
def test_f1(precision, recall, f1):
    counts = [precision * recall, precision * (100 - recall), recall * (100 - precision)]
    scored = class_metrics(np.repeat([0, 0, 1], counts), np.repeat([0, 1, 0], counts), ["cat", "other"])
    assert scored.per_class.f1[0] == pytest.approx(f1, abs=5e-4)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4), st.floats(0.1, 9)), min_size=1, max_size=60))
def test_metrics_agree_with_scikit_learn(rows):
    labels, guesses, weights = map(np.array, zip(*rows, strict=True))
    scored = class_metrics(labels, guesses, list("abcde"))
    each = precision_recall_fscore_support(labels, guesses, zero_division=np.nan)
    macro = precision_recall_fscore_support(labels, guesses, zero_division=np.nan, average="macro")
    for name, by_class, average in zip(SCORES, each, macro, strict=False):
        assert scored.per_class[name].to_numpy() == pytest.approx(by_class, nan_ok=True)
        estimate = getattr(scored, name)
        assert estimate.value == pytest.approx(average) and estimate.low <= estimate.value <= estimate.high
    assert scored.error.value == pytest.approx(zero_one_loss(labels, guesses))
    assert weighted_error(labels != guesses, weights).value == pytest.approx(
        zero_one_loss(labels, guesses, sample_weight=weights)
    )


def test_macro_intervals_cover():
    rng, cells = np.random.default_rng(0), np.array([50, 6, 2, 5, 20, 3, 1, 3, 10])
    truth = class_metrics(*np.divmod(np.repeat(np.arange(9), cells), 3), list("abc"))
    draws = [class_metrics(*np.divmod(rng.choice(9, 200, p=cells / 100), 3), list("abc")) for _ in range(400)]
    for name in SCORES:
        assert (
            np.mean(
                [getattr(d, name).low <= getattr(truth, name).value <= getattr(d, name).high for d in draws]
            )
            >= 0.94
        )


@pytest.mark.parametrize(
    "classes, examples, zipf, worst_recall, shown",
    [
        (100, 500, 0, 0.6, True),
        (1000, 5000, 0, 0.6, True),
        (1000, 50_000, 0, 0.6, True),
        (1000, 10_000, 1, 0.2, None),
        (30, 600, 1.3, 0.2, True),
        (1000, 3000, 1.2, 0.6, False),
    ],
)
def test_macro_intervals_cover_with_many_small_classes(classes, examples, zipf, worst_recall, shown):
    cells = population(classes, zipf, np.linspace(0.9, worst_recall, classes), favour_common=True)
    found = outcomes(cells, examples, 60)
    assert (found == 0).sum(axis=0).max() <= 4
    assert shown is None or (np.isfinite(found) == shown).all()


def test_scores_say_why_an_interval_is_wide_or_missing(empty, cli):
    frame = animals(60, classes=("cat", "dog", "fox")).assign(split="dev")
    empty.import_run(frame, "all")
    empty.import_run(frame.replace({"prediction": {"fox": "dog"}}), "no foxes")
    assert 'For "no foxes": Precision is undefined for what is never predicted ("fox")' in cli("scores")
    rare = Project("rare")
    rare.import_run(
        {"label": [f"c{i // 3 if i < 30 else i}" for i in range(90)], "prediction": ["c0", "c1"] * 45}
    )
    assert "(no interval)" in cli("scores", "--project", "rare")
    assert cli("scores", "--project", "rare", "--json")["metrics"].popitem()[1]["f1"]["low"] is None


@pytest.mark.parametrize("heavy, wrong_if_heavy", [(10, 0.1), (100, 0.4)])
def test_weighted_intervals_cover_where_few_examples_are_heavy(heavy, wrong_if_heavy):
    rng, truth = (
        np.random.default_rng(0),
        (0.03 * heavy * wrong_if_heavy + 0.97 * 0.01) / (0.03 * heavy + 0.97),
    )
    covered = 0
    for _ in range(400):
        is_heavy = rng.random(300) < 0.03
        wrong = rng.random(300) < np.where(is_heavy, wrong_if_heavy, 0.01)
        found = weighted_error(wrong, np.where(is_heavy, heavy, 1.0))
        covered += found.low <= truth <= found.high
    assert covered >= 380


@pytest.mark.parametrize("errors", [0, 1, 7, 20])
def test_equal_weights_give_the_plain_interval(errors):
    found, plain = weighted_error(np.arange(20) < errors, np.full(20, 3.0)), rate(errors, 20)
    assert (found.low, found.high) == pytest.approx((plain.low, plain.high))


def test_a_winner_on_any_score_gets_its_doubts(project):
    project.import_run(animals(wrong=lambda i: i % 3 == 0 and i > 9), "second")
    for metric in ("f1", "recall:cat"):
        assert "could be chance" in project.choose(Goal(metric)).caveat
    assert "may miss the limit" in project.choose(Goal("error", ["accuracy >= 67%"])).caveat
    project.import_run(animals(wrong=lambda i: i % 30 == 0), "third")
    caveat = project.choose(Goal("f1", ["accuracy >= 67%"])).caveat
    assert "chance" not in caveat and "may miss" not in caveat


def drawn(rng, size, yeses, reviewed):
    truth, sampled = rng.permutation(size) < yeses, np.arange(size) < reviewed
    return Marks(truth & sampled, ~truth & sampled, sampled)


def test_intervals_from_nearly_complete_samples_cover():
    rng, nothing = np.random.default_rng(0), Marks(*np.zeros((3, 0), bool))
    rates = [cause("x", drawn(rng, 50, 2, 40), drawn(rng, 200, 80, 100)).error_with for _ in range(300)]
    changes = [
        category_change(
            "x", Groups(drawn(rng, 30, 1, 10), drawn(rng, 12, 11, 10), *[nothing] * 3), 100
        ).change
        for _ in range(300)
    ]
    for estimates, truth in ((rates, 2 / 82), (changes, 0.1)):
        assert np.mean([e.low <= truth <= e.high for e in estimates]) >= 0.94


def test_a_real_cause_is_rarely_waved_off():
    rng, waved_off = np.random.default_rng(0), 0
    for _ in range(100):
        groups = rng.permutation(500) < 200, rng.permutation(3000) < 600
        waved_off += any(
            cause("x", *(Marks(yes, ~yes, np.arange(len(yes)) < n) for yes in groups)).verdict
            == "no sign of it"
            for n in range(10, 60, 3)
        )
    assert waved_off <= 5


def test_the_intervals_of_slices_that_stand_out_cover():
    rng, covered = np.random.default_rng(0), []
    for _ in range(200):
        groups = rng.integers(10, size=500)
        found = find_slices({"c": pd.Categorical(groups)}, rng.random(500) < np.where(groups < 3, 0.2, 0.1))
        covered += [s.error_rate.low <= 0.2 <= s.error_rate.high for s in found.findings if s.value < 3]
    assert len(covered) > 40 and np.mean(covered) >= 0.95


def test_a_column_that_restates_the_outcome_is_named():
    wrong = np.arange(50) < 10
    assert 'is an error: "ok"' in find_slices({"ok": pd.Categorical(~wrong)}, wrong).headline


def test_optimizing_and_satisficing():
    figures = {
        name: {"accuracy": a, "ms": ms}
        for name, a, ms in [("A", 0.9, 80), ("B", 0.92, 95), ("C", 0.95, 1500)]
    }
    choice = choose(figures, "accuracy", [Limit.parse("ms<=100")])
    assert choice.winner == "B"
    assert choice.reasons == {
        "C": "ms 1,500 is over the limit of 100",
        "A": 'accuracy 90.0% is worse than the 92.0% of "B"',
    }
    assert choose(figures, "accuracy", [Limit.parse("ms<=1")]).winner is None


def test_weights_flip_the_ranking_and_the_goal_is_saved(empty, cli):
    empty.import_run(animals(100, wrong=lambda i: i < 3).assign(split="dev", w=[10] * 3 + [1] * 97), "rude")
    empty.import_run(animals(100, wrong=lambda i: i >= 95).assign(split="dev"), "polite")
    assert empty.choose().winner == "rude" and "could be chance" in empty.choose().caveat
    empty.tags.add(["e0000", "e0001", "e0002"], "offensive")
    choice = cli("choose", "--weight-tag", "offensive=10", "--json")
    assert choice["figures"] == {"rude": {"weighted_error": 30 / 127}, "polite": {"weighted_error": 5 / 127}}
    assert '97 examples were never checked for "offensive"' in choice["caveat"]
    assert Project().choose().winner == "polite"
    assert empty.models.scores(weights=Weights("w")).weighted["rude"].value == 30 / 127
    with pytest.raises(MlstratError, match='No run has "speed"'):
        empty.choose(Goal(limits=["speed<=1"]))
    assert empty.models.goal().optimize == "weighted_error"


def test_only_fixed_and_broken_need_a_look(project):
    project.import_run(animals(wrong=lambda i: i % 6 == 0 or i % 30 == 1), "second")
    project.categories.add("dog")
    assert project.compare("first", "second").categories[1].reviews_needed == 20
    review(project, 99, lambda e: ["dog"] * (int(e[1:]) % 12 == 3), pool="changed", versus="first")
    comparison = project.compare("first", "second")
    assert (comparison.fixed, comparison.broken, comparison.still_wrong, comparison.unreviewed) == (
        50,
        10,
        50,
        0,
    )
    assert comparison.categories[1].change.high == pytest.approx(-25 / 300)


def test_runs_on_other_examples(project):
    project.import_run(animals().head(120), "part")
    assert "180 that one run lacks" in project.compare("first", "part").detail
    project.import_run(animals().iloc[150:], "rest")
    with pytest.raises(MlstratError, match="share no dev example"):
        project.compare("part", "rest")
    project.import_run(animals().query("label != prediction"), "wrong only")
    with pytest.raises(MlstratError, match="lists errors only"):
        project.compare("first", "wrong only")


def test_cause_intervals_cover_and_a_coincidence_is_no_cause():
    rng, covered, named = np.random.default_rng(0), [], []
    for _ in range(300):
        wrong, right = rng.permutation(np.arange(200) < 60), rng.permutation(np.arange(1000) < 300)
        found = [
            cause("x", *(Marks(yes, ~yes, np.arange(len(yes)) < n) for yes in (wrong, right)))
            for n in range(10, 70, 5)
        ]
        covered.append(found[-1].error_with.low <= 1 / 6 <= found[-1].error_with.high)
        named.append(any(step.verdict == "a cause" for step in found))
    assert np.mean(covered) >= 0.95 and np.mean(named) <= 0.05


def test_pets(pets, shared, cli):
    pets.tags.import_sheet(shared / "data/pets/truth.csv")
    result = cli("compare", "small", "large", "--json")
    assert (result["fixed"], result["broken"], result["p_value"]) == (
        132,
        30,
        pytest.approx(1.825e-16, rel=1e-3, abs=0),
    )
    dog = pd.DataFrame(result["categories"]).set_index("name").loc["dog"]
    assert (dog.errors_before, dog.errors_after) == pytest.approx((48, 16))
    small, large = (
        next(c for c in pets.causes(run).categories if c.name == "blurry") for run in ("small", "large")
    )
    assert (small.verdict, round(small.among_correct.value, 3)) == ("no sign of it", 0.231)
    assert (large.verdict, large.among_errors.value) == ("a cause", 0.48)


def test_a_run_without_errors_is_not_sent_to_review_them(empty, cli):
    empty.import_run(animals(40, wrong=lambda _: False).assign(kind=["a", "b"] * 20))
    for command in (["tally"], ["causes"], ["slices"], ["labels", "worth"]):
        assert "makes no errors" in cli(*command)
