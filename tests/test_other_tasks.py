"""Multi-label data, transcripts and regression, against scikit-learn and jiwer."""

import tempfile

import jiwer
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn import metrics

import mlstrat
from mlstrat import Filter, MlstratError, Project, Source
from mlstrat.examples.demo import ensure_demo
from tests.helpers import decision, review, row, sheet

LABELS = ["anger", "fear", "joy"]
PLAIN = jiwer.Compose(
    [jiwer.ToLowerCase(), jiwer.RemovePunctuation(), jiwer.RemoveMultipleSpaces(), jiwer.Strip()]
)


def table(labels, outputs):
    return pd.DataFrame(
        {"id": [f"e{i:03}" for i in range(len(labels))], "label": labels, "prediction": outputs}
    )


def imported(task, labels, outputs, **options):
    project = Project(tempfile.mkdtemp(dir="."), seed=0)
    project.import_run(table(labels, outputs), "first", task=task, **options)
    return project


def kinds(project, run=None):
    return {kind.name: kind.count for kind in project.tally(run).kinds}


sets = st.lists(st.sampled_from(LABELS), unique=True)


@settings(max_examples=15)
@given(st.lists(st.tuples(sets, sets), min_size=2, max_size=30))
def test_sets_are_scored_as_scikit_learn_scores_them(pairs):
    truth, guess = (np.array([[name in pair[side] for name in LABELS] for pair in pairs]) for side in (0, 1))
    assume(truth.any() and guess.any())
    project = imported("multilabel", *map(list, zip(*pairs, strict=True)))
    scored, seen = project.models.scores().metrics["first"], (truth | guess).any(axis=0)
    assert scored.error.value == pytest.approx(1 - metrics.accuracy_score(truth, guess))
    for average, counted in {"micro": seen, "macro": truth.any(axis=0)}.items():
        assert getattr(scored, f"{average}_f1").value == pytest.approx(
            metrics.f1_score(truth, guess, average=average, labels=np.flatnonzero(counted))
        )
    assert (kinds(project)["missed"], kinds(project)["extra"]) == (
        (truth & ~guess).sum(),
        (guess & ~truth).sum(),
    )
    for kind in project.tally().kinds:
        assert len(project.browse.ids(Filter(kind=kind.name))) == kind.examples


sentences = st.lists(st.sampled_from(["one", "Two", "two,", "don't", "é", "-"]), max_size=6).map(" ".join)


@settings(max_examples=15)
@given(st.lists(st.tuples(sentences.map("go ".__add__), sentences), min_size=2, max_size=20), st.booleans())
def test_transcripts_are_scored_as_jiwer_scores_them(pairs, strict):
    references, hypotheses = ([pair[side].strip() for pair in pairs] for side in (0, 1))
    assume(any(hypotheses))
    project = imported("transcript", references, hypotheses, strict=strict)
    if not strict:
        references, hypotheses = PLAIN(references), PLAIN(hypotheses)
    scored, words = project.models.scores().metrics["first"], jiwer.process_words(references, hypotheses)
    assert (scored.wer.value, scored.cer.value) == pytest.approx(
        (words.wer, jiwer.cer(references, hypotheses))
    )
    assert [kinds(project)[name] for name in ("substitutions", "deletions", "insertions")] == [
        words.substitutions,
        words.deletions,
        words.insertions,
    ]
    assert project.tally().errors == sum(a != b for a, b in zip(references, hypotheses, strict=True))


def test_a_transcripts_tolerance_counts_words():
    project = imported("transcript", ["a b c d"] * 3 + ["a"], ["a b c d", "a b c x", "a x y d", "b"])
    errors = []
    for tolerance in (0, 1, "25%", "50%"):
        project.judging.set(tolerance=tolerance)
        errors.append(project.tally().errors)
    assert errors == [3, 1, 2, 1]


@pytest.fixture
def prices():
    random = np.random.default_rng(0)
    truth = random.uniform(100, 900, 200).round(1)
    return truth, (truth + random.standard_t(4, 200) * 20).round(2)


def test_a_regression_keeps_the_tolerance_of_its_first_run(prices):
    truth, guess = prices
    project = imported("regression", truth, guess)
    scored = project.models.scores().metrics["first"]
    assert (scored.mae.value, scored.rmse.value) == pytest.approx(
        (metrics.mean_absolute_error(truth, guess), metrics.root_mean_squared_error(truth, guess))
    )
    worst = np.argsort(-abs(guess - truth))[:20]
    assert project.browse.ids(Filter(sort="largest error")) == [f"e{i:03}" for i in worst]
    assert kinds(project) == {
        "too high": (guess > truth)[worst].sum(),
        "too low": (guess < truth)[worst].sum(),
    }
    rule, better = project.judging.rule(), (truth + guess) / 2
    second = project.import_run(table(truth.astype(np.float32), better), "second")
    assert second.errors < 10 and project.judging.rule() == rule and project.labels.counts()["pending"] == 0
    assert project.compare("first", "second").loss.change.value == pytest.approx(-scored.mae.value / 2)
    assert project.import_run(table(truth, better), "second").unchanged
    cells = project.browse.plot("first")
    assert (cells["examples"].sum(), cells["errors"].sum()) == (200, 20)
    assert (
        len(project.browse.ids(Filter("first", show="all", cell=int(cells["cell"][5]))))
        == cells["examples"][5]
    )


def test_a_miss_of_just_the_tolerance_is_no_error():
    project = imported("regression", [1, 1, 10, -10], [1.1, 1.11, 11, -11.5], tolerance=0.1)
    assert project.tally().errors == 3
    project.judging.set(tolerance="10%")
    assert project.tally().errors == 2
    project.undo()
    assert Project(project.path).tally().errors == 3


@pytest.mark.parametrize(
    "settings",
    [
        {"tolerance": "-1"},
        {"tolerance": "1,500"},
        {"tolerance": float("nan")},
        {"strict": True},
        {"only_label": "a"},
    ],
)
def test_a_bad_setting_changes_nothing(prices, settings):
    project = imported("regression", *prices)
    position = project.position
    with pytest.raises(MlstratError):
        project.judging.set(**settings)
    assert project.position == position


def test_narrowing_to_one_label_keeps_the_tags():
    project = imported(
        "multilabel", [["joy"], ["joy", "fear"], ["anger"]] * 10, [["joy"], ["joy"], ["joy"]] * 10
    )
    project.categories.add("short")
    review(project, 20, lambda example: ["short"] * (int(example[1:]) % 3 == 1))
    project.judging.set(only_label="fear")
    assert (project.tally().errors, row(project.tally(), "short").share, kinds(project)) == (
        10,
        1,
        {"missed: fear": 10},
    )
    project.judging.set(only_label="")
    assert (project.tally().errors, row(project.tally(), "short").share) == (20, 0.5)


@pytest.mark.parametrize(
    ("task", "label", "output", "typed", "bad"),
    [
        ("multilabel", ["joy"], ["anger", "fear"], "Fear, anger", "sorrow"),
        ("transcript", "one two", "One, too", "one too", None),
        ("regression", 10.0, 20.25, "20.2", "many"),
    ],
)
def test_a_label_is_corrected_by_typing(task, label, output, typed, bad):
    tolerance = {"tolerance": 1} if task == "regression" else {}
    project = imported(task, [label] * 30, [output] * 20 + [label] * 10, **tolerance)
    first, second = project.queue.next(want=2).cards
    assert first.comparison is not None
    project.record(
        decision(
            "review", id=first.id, answers={"mislabeled": True}, fix=typed, shown=first.shown, run=first.run
        )
    )
    assert project.undo() == f"review of {first.id}"
    project.labels.propose({second.id: typed, "e029": None})
    project.queue.review(first.id, ["mislabeled"], label=typed)
    project.labels.accept()
    project = Project(project.path)
    assert project.summary().splits["dev"].corrected_errors == 18
    assert project.labels.propose(project.labels.export().dropna(subset="label")) == 0
    assert not project.tags.import_sheet(sheet(project).reset_index()).answers_changed
    if bad:
        position = project.position
        with pytest.raises(MlstratError, match=bad):
            project.labels.propose({"e000": bad})
        assert project.position == position
    project.audit.start()
    assert project.queue.next(Source("audit")).cards[0].comparison is None
    blank = project.audit.sheet()
    assert project.audit.answer(blank.assign(true_label=blank["label"].fillna("exclude"))).audit_left == 0


def test_the_emotions_give_their_published_figures(empty, shared):
    for file in ("few.jsonl", "all.csv"):
        empty.import_run(shared / "data/emotions" / file)
    scores = empty.models.scores().metrics
    found = {
        run: (
            empty.tally(run).errors,
            kinds(empty, run)["missed"],
            kinds(empty, run)["extra"],
            round(scored.micro_f1.value, 4),
            round(scored.macro_f1.value, 4),
            empty.tally(run, "test").errors,
        )
        for run, scored in scores.items()
    }
    assert found == {
        "few": (1211, 1303, 332, 0.5232, 0.2868, 1210),
        "all": (1033, 1070, 409, 0.6044, 0.4355, 1032),
    }
    assert (empty.compare("few", "all").fixed, empty.compare("few", "all").broken) == (269, 91)
    assert all(
        score is not None
        for group in empty.queue.next().cards[0].comparison.groups.values()
        for _, score in group
    )


def test_the_speech_gives_its_published_figures(empty, shared, cli):
    folder = shared / "data/speech"
    assert cli("import", folder / "transcripts.csv", "--json")["errors"] == 98
    cli("tags", "import", folder / "tags.csv")
    tally = cli("tally", "--json")
    assert [(kind["name"], kind["count"]) for kind in tally["kinds"][:3]] == [
        ("substitutions", 201),
        ("deletions", 17),
        ("insertions", 3),
    ]
    assert (
        tally["categories"][0]["count"],
        round(cli("scores", "--json")["metrics"]["transcripts"]["wer"]["value"], 4),
    ) == (36, 0.4989)
    said = pd.read_csv(folder / "transcripts.csv", keep_default_na=False).merge(
        pd.read_csv(folder / "tags.csv")
    )
    fixed = said["hypothesis"].mask(said["road noise"] == 1, said["reference"])
    best = tally["loss"]["categories"][0]["if_fixed"]
    assert list(best.values()) == pytest.approx(
        [jiwer.wer(PLAIN(said["reference"].tolist()), PLAIN(fixed.tolist()))] * 3
    )


@pytest.mark.parametrize("task", ["multilabel", "transcript", "regression"])
def test_each_demo_has_a_tally_a_comparison_and_a_report(task, tmp_path):
    for _ in range(2):
        ensure_demo(tmp_path / task, task)
    project = Project(tmp_path / task)
    assert project.task == task and project.queue.next().cards[0].has_picture
    assert project.tally(assisted=True).loss.categories and project.compare("small", "large").loss
    assert project.diagnose(human=0.01, train=0.02).ladder
    assert "Kinds of error" in mlstrat.html_report(project)
