import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support, zero_one_loss

from mlstrat import MlstratError, Project
from mlstrat.analysis.cause import cause
from mlstrat.analysis.choose import Limit, choose
from mlstrat.analysis.intervals import weighted_error
from mlstrat.analysis.sample import Marks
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
