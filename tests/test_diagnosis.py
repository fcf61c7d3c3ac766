import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.stats import chi2_contingency
from sklearn.datasets import load_digits
from sklearn.svm import SVC

import mlstrat
from mlstrat import MlstratError
from mlstrat.analysis.curve import Curve
from mlstrat.analysis.diagnose import RUNGS, Rung, diagnose
from mlstrat.analysis.intervals import sign_test
from mlstrat.analysis.soundness import detectable, examples_needed, shifts
from mlstrat.examples.ocr.characters import character_set
from mlstrat.examples.ocr.scenes import training_scenes
from tests.helpers import animals, with_pictures


@pytest.mark.parametrize(
    "figures, focus, gaps, said",
    [
        ("--human 1% --train 8% --dev 10%", "avoidable_bias", [0.07, 0.02, None], "7.0 points"),
        ("--human 7.5% --train 8% --dev 10%", "variance", [0.005, 0.02, None], "could be data mismatch"),
        ("--human 0% --train 1% --train-dev 9% --dev 10%", "variance", [0.01, 0.08, 0.01], "more data"),
        (
            "--human 0% --train 1% --train-dev 1.5% --dev 10%",
            "data_mismatch",
            [0.01, 0.005, 0.085],
            "synthesize",
        ),
        (
            "--human 0% --train 10% --train-dev 11% --dev 20%",
            "avoidable_bias",
            [0.1, 0.01, 0.09],
            "mismatch close behind",
        ),
        ("--human 0.5% --train 0.3% --dev 0.4%", None, [None, 0.001, None], "unknown, not negative"),
        (
            "--human 3% --human 1% --human 0.7% --human 0.5% --train 5% --dev 6%",
            "avoidable_bias",
            [0.045, 0.01, None],
            "bigger",
        ),
    ],
)
def test_the_diagnosis_table(cli, figures, focus, gaps, said):
    result = cli("diagnose", *figures.split(), "--json")
    assert (result["focus"], list(result["gaps"].values())) == (focus, [*gaps, None])
    assert said in cli("diagnose", *figures.split())


@pytest.mark.parametrize(
    "error, sizes",
    [(0.1, (5000, 500, 500, 500)), (0.02, (1000, 100, 300, 100)), (0.3, (50_000, 5000, 5000, 5000))],
)
def test_equal_errors_rarely_name_a_gap(error, sizes):
    rng, names = np.random.default_rng(0), ("train", "train-dev", "dev", "test")
    ladders = [
        {"human": Rung(error)}
        | {name: Rung(rng.binomial(n, error) / n, n) for name, n in zip(names, sizes, strict=True)}
        for _ in range(800)
    ]
    assert np.mean([diagnose(ladder).focus is not None for ladder in ladders]) <= 0.055


def test_a_bare_human_figure_is_not_taken_for_a_fraction(cli):
    assert "as 0.5%" in cli("diagnose", "--human", "0.5", "--train", "8%", code=2)


def test_a_run_and_typed_figures_mix(demo):
    measured = demo.diagnose()
    assert (
        measured.focus == "data_mismatch"
        and 0 < measured.intervals["data_mismatch"].low < measured.gaps["data_mismatch"]
    )
    assert measured.headline == (
        "The largest known gap is data mismatch, 13.0 points from train-dev to dev, but avoidable bias is unknown "
        "and could be up to 15.9 points. Give the human error to tell which to work on."
    )
    assert demo.diagnose(human=0).focus == "avoidable_bias"
    assert demo.diagnose(test=0.9).focus == "dev_overfit"


def test_soundness(empty, tmp_path):
    rng = np.random.default_rng(0)
    frame = animals().assign(
        region=np.where(rng.random(400) < np.repeat([0.2, 0.7], [300, 100]), "north", "south"),
        noise=rng.random(400),
    )
    file = with_pictures(frame, tmp_path)
    shutil.copy("images/1.png", "images/399.png")
    empty.import_run(file)
    found = empty.diagnostics.soundness()
    assert [shift.column for shift in found.shifts if shift.matters] == ["region"] and found.identical == [
        ["e0001", "e0399"]
    ]
    exact = chi2_contingency(pd.crosstab(frame.split, frame.region), correction=False).pvalue
    assert found.shifts[0].p_value == pytest.approx(3 * exact, rel=1e-6, abs=0)


def test_the_detectable_difference_is_detected_four_times_in_five():
    gap = detectable(2000, 0.1)
    draws = np.random.default_rng(0).multinomial(2000, [(0.1 + gap) / 2, (0.1 - gap) / 2, 0.9], 1000)
    assert np.mean([sign_test(wins, losses) < 0.05 for wins, losses, _ in draws]) == pytest.approx(
        0.8, abs=0.05
    )
    assert examples_needed(gap, 0.1) == pytest.approx(2000, abs=1)


def test_web_and_app_photos():
    table = pd.DataFrame(
        {"label": np.arange(210_000) % 3, "source": np.repeat(["web", "app"], [200_000, 10_000])}
    )
    counts = mlstrat.split(table, source="source", target="app").table().set_index("split")
    assert counts.loc[["dev", "test"]].to_dict("list") == {"app": [2500, 2500], "web": [0, 0]}
    assert counts.loc[["train", "train-dev"]].sum().to_dict() == {"app": 5000, "web": 200_000}
    assert counts.loc["train-dev", "app"] == pytest.approx(2500 * 5 / 205, abs=3)


def test_small_data_is_60_20_20_stratified_and_seeded(cli):
    pd.DataFrame({"id": [f"{i:04}" for i in range(1000)], "class": ["rare"] * 50 + ["usual"] * 950}).to_csv(
        "all.csv", index=False
    )
    for name, seed in (("a.csv", 1), ("b.csv", 1), ("c.csv", 2)):
        cli("split", "all.csv", "-o", name, "--seed", seed)
    a, b, c = (pd.read_csv(f"{name}.csv", dtype=str) for name in "abc")
    assert a.equals(b) and not a.equals(c) and a.id[7] == "0007"
    assert pd.crosstab(a.split, a["class"]).loc[["train", "dev", "test"]].to_numpy().tolist() == [
        [30, 570],
        [10, 190],
        [10, 190],
    ]


@given(st.integers(0, 10**6), st.integers(40, 400), st.integers(30, 200))
def test_groups_stay_whole_and_held_out_rows_come_from_the_target(seed, rows, patients):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"label": rng.integers(3, size=rows), "patient": rng.integers(patients, size=rows)})
    table["site"] = np.where((table.patient % 4 > 0) & (rng.random(rows) < 0.98), "here", "there")
    result = mlstrat.split(table, group="patient", source="site", target="here", seed=seed).frame()
    assert (
        len(result) == rows
        and result.split.notna().all()
        and (result.groupby("patient").split.nunique() == 1).all()
    )
    assert set(result.site[result.split.isin(["dev", "test"])]) == {"here"}


@pytest.mark.parametrize(
    "options, message",
    [
        ({"dev": 80, "test": 80}, "cannot have 80 and 80: there are 100 examples"),
        ({"source": "site", "target": "a", "dev": 40, "test": 40}, "there are 50 examples from that source"),
        ({"group": "site"}, "there are 2 groups, of 50 to 50"),
        ({"source": "site", "target": "c"}, 'no row has "c"'),
    ],
)
def test_impossible_splits(options, message):
    with pytest.raises(MlstratError, match=message):
        mlstrat.split({"label": [0, 1] * 50, "site": ["a"] * 50 + ["b"] * 50}, **options)


def test_repeats_of_a_picture_stay_together_and_rows_without_one_do_not():
    result = mlstrat.split(
        {"image": [f"{i // 2}.jpg" for i in range(100)] + [""] * 100, "label": [0, 1] * 100}
    ).frame()
    spread = result.groupby("image").split.nunique()
    assert spread[""] == 3 and (spread.drop("") == 1).all()


def real_curve(name, seed):
    rng = np.random.default_rng(seed)
    features, labels = (
        load_digits(return_X_y=True) if name == "digits" else character_set(training_scenes(700, rng), 1, rng)
    )
    order, largest = rng.permutation(len(labels)), 1000 if name == "digits" else 2400
    sizes = [largest // part for part in (40, 25, 16, 10, 6, 1)]
    dev = order[largest:]
    return sizes, [
        1 - SVC(C=10).fit(features[order[:n]], labels[order[:n]]).score(features[dev], labels[dev])
        for n in sizes
    ]


@pytest.mark.parametrize("name, seed", [*(("digits", seed) for seed in range(5)), ("characters", 0)])
def test_the_range_covers_the_held_out_largest_size(name, seed):
    sizes, errors = real_curve(name, seed)
    ahead = mlstrat.curve({"size": sizes[:-1], "dev_error": errors[:-1]}).predict(sizes[-1])
    assert ahead.low <= errors[-1] <= ahead.high < 2 * errors[-2]


def test_curve_verdicts_and_costs(cli):
    sizes = np.array([100, 200, 400, 800, 1600])
    falling = mlstrat.curve({"size": sizes, "dev_error": 3 * sizes**-0.5}, seconds=10, price=0.05)
    assert falling.helps and falling.at_ten_times.low < 3 * 16_000**-0.5 < falling.at_ten_times.high
    assert falling.notes == [
        "Ten times the data is 14,400 more examples, which would take 40.0 hours and cost 720.00 at your rate."
    ]
    flat = mlstrat.curve(
        {"size": sizes, "train error": [15, 18, 19, 19.5, 19.8], "dev error": [26, 23, 21.5, 20.8, 20.4]}
    )
    assert flat.helps is False and "bias" in flat.notes[0]
    assert mlstrat.curve({"size": sizes[:3], "dev_error": [0.3, 0.2, 0.1]}).at_ten_times is None


@pytest.mark.parametrize("dev", [500, 5000])
def test_a_curves_verdict_is_seldom_wrong_and_not_timid(dev):
    rng, sizes = np.random.default_rng(0), 100 * 2 ** np.arange(6)

    def verdicts(floor, above, exponent):
        errors = floor + above * (sizes / sizes[-1]) ** -exponent
        measured = rng.binomial(dev, errors, (40, len(sizes))) / dev
        return [Curve(sizes.tolist(), each.tolist()).helps for each in measured]

    steep, slowing, flat = verdicts(0.01, 0.08, 0.5), verdicts(0.04, 0.06, 0.35), verdicts(0.1, 0.001, 1)
    assert steep.count(True) >= 38 and slowing.count(True) >= 20 and slowing.count(False) <= 2
    assert flat.count(True) <= 2 and flat.count(False) >= 10


def test_the_demos_curve_says_that_more_data_helps(demo):
    assert demo.diagnostics.curve().headline.startswith("More data will probably help")


@pytest.mark.parametrize("repeats", [1, 2])
def test_a_column_of_names_is_no_difference_between_dev_and_test(empty, repeats):
    frame = animals(1000).sort_values("split", ignore_index=True)
    empty.import_run(frame.assign(batch=[f"b{number // repeats:04}" for number in frame.index]))
    found = empty.diagnostics.soundness()
    assert found.untested == ["batch"] and not any(shift.matters for shift in found.shifts)


def test_a_curve_from_runs(empty, cli):
    for size, every in ((100, 2), (200, 3), (400, 5), (800, 6)):
        empty.import_run(animals(wrong=lambda i, every=every: i % every == 0), f"n{size}")
        cli("runs", "attach", f"n{size}", f"train_size={size}")
    assert cli("curve", "--json")["dev_errors"] == pytest.approx([1 / 2, 1 / 3, 1 / 5, 1 / 6])


def test_the_report_has_the_pages_findings_and_needs_no_network(demo):
    from html import escape

    page = mlstrat.html_report(demo).replace("&#34;", "&quot;")
    for result in (
        demo.tally(),
        demo.diagnose(),
        demo.compare("small", "large"),
        demo.labels.check(),
        demo.ceilings.get("photo OCR"),
        demo.spills.get("OCR characters"),
    ):
        assert escape(result.headline) in page
    assert (
        page.count("data:image/jpeg") >= 12
        and "http" not in page.replace("http-equiv", "").split("base64")[0]
    )
    assert page.count(" src=") == page.count(' src="data:') and "<script" not in page


@pytest.mark.parametrize(
    "errors, said",
    [
        ({"train": 0.02, "dev": 0.1}, "Work on variance"),
        (
            {"train": 0.08, "dev": 0.1},
            "avoidable bias is unknown and could be up to 8.0 points. Give the human error",
        ),
        (
            {"human": 0.01, "dev": 0.2, "test": 0.25},
            "bias and variance are unknown and could be up to 19.0 points",
        ),
        ({"dev": 0.1, "test": 0.1}, "Give the human and the train error."),
        (
            {"human": 0, "train": 0.01, "train_dev": 0.03, "test": 0.2},
            "up to 17.0 points. Give the dev error",
        ),
    ],
)
def test_the_headline_names_an_unknown_gap_that_could_be_larger(errors, said):
    assert said in mlstrat.diagnose(**errors).headline


def test_a_smaller_gap_is_rarely_named_without_a_doubt():
    rng, sure_and_wrong = np.random.default_rng(0), 0
    for _ in range(400):
        rungs = {name: Rung(rng.binomial(200, p) / 200, 200) for name, p in (("train", 0.11), ("dev", 0.21))}
        found = diagnose({"human": Rung(0), **rungs})
        sure_and_wrong += (
            found.focus == "variance" and not found.close_behind and "as large" not in found.notes[0]
        )
    assert sure_and_wrong <= 20


SPLITS = np.repeat(["train", "dev", "test"], 200)


def test_identical_texts_leak(empty):
    texts = [f"sentence {i % 200}" + " " * (i // 400) for i in range(600)]
    empty.import_run(animals(600).assign(split=SPLITS, text=texts))
    found = empty.diagnostics.soundness()
    assert len(found.identical) == 200 and found.identical[0] == ["e0000", "e0200", "e0400"]
    assert found.headline.startswith("200 inputs are each in more than one split (train, dev, test).")
    empty.labels.propose({f"e{i:04}": None for i in [*range(200), *range(400, 600)]})
    empty.labels.accept()
    assert "No input is in two splits, comparing 200 texts" in empty.diagnostics.soundness().notes[0]


def test_identical_paths_leak_though_their_files_are_missing(empty):
    paths = [f"gone/{i % 590}.png" for i in range(600)]
    empty.import_run(animals(600).assign(split=SPLITS, image=paths))
    found = empty.diagnostics.soundness()
    assert (
        len(found.identical) == 10
        and "600 pictures are missing, and were compared by path only." in found.notes
    )


def test_what_was_not_compared_is_no_pass(project):
    found = project.diagnostics.soundness()
    assert found.identical is None
    assert found.notes[:2] == [
        "Leaks between splits are not ruled out.",
        "400 examples have no picture or text, so copies among them cannot be found.",
    ]


def test_pictures_are_read_up_to_one_bound_and_as_they_are_now(empty, tmp_path, monkeypatch):
    empty.import_run(with_pictures(animals(8).assign(text="What is this?"), tmp_path))
    found = empty.diagnostics.soundness(pictures=None)
    assert found.identical == [] and "1 text is in several splits with different pictures" in " ".join(
        found.notes
    )
    Image.effect_noise((30, 30), 9).save("images/0.png")
    shutil.copy("images/0.png", "images/7.png")
    assert empty.diagnostics.soundness(pictures=None).identical == [["e0000", "e0007"]]
    monkeypatch.setattr("mlstrat.api.models.leakage.MOST_PICTURES", 7)
    found = empty.diagnostics.soundness(pictures=None)
    assert not found.identical and "compared by path only" in " ".join(found.notes)
    assert empty.diagnostics.soundness(pictures=True).identical


def test_one_path_under_two_folders_is_no_leak(empty, tmp_path):
    for split in ("dev", "test"):
        file = with_pictures(
            animals(4).assign(split=split, id=[f"{split}{i}" for i in range(4)]), tmp_path / split
        )
        empty.import_run(file, "model")
    assert empty.diagnostics.soundness(pictures=False).identical is None


def test_a_column_that_test_lacks_is_no_difference(project):
    project.import_run(animals().head(300).assign(source=["a", "b"] * 150), "dev only")
    found = project.diagnostics.soundness()
    assert found.untested == ["source"] and not any(shift.matters for shift in found.shifts)


@pytest.mark.parametrize("dev, test, classes", [(20, 20, 2), (500, 500, 100), (5000, 100, 10)])
def test_like_splits_are_rarely_said_to_differ(dev, test, classes):
    rng, is_dev = np.random.default_rng(0), np.arange(dev + test) < dev
    columns = [{"label": pd.Categorical(rng.integers(classes, size=dev + test))} for _ in range(300)]
    assert np.mean([any(s.matters for s in shifts(one, is_dev, ~is_dev)) for one in columns]) <= 0.06


def test_a_small_dev_set_detects_no_more_than_models_can_differ():
    gap = detectable(50, 0.02)
    assert (
        np.mean([sign_test(wins, 0) < 0.05 for wins in np.random.default_rng(0).binomial(50, gap, 1000)])
        >= 0.78
    )


def test_equal_errors_rarely_suggest_a_leak():
    rng = np.random.default_rng(0)
    ladders = [{name: Rung(rng.binomial(2000, 0.3) / 2000, 2000) for name in RUNGS[1:]} for _ in range(400)]
    assert np.mean(["leaked" in " ".join(diagnose(ladder).notes) for ladder in ladders]) <= 0.055


@pytest.mark.parametrize("dev, least", [(500, 0.93), (100, 0.8)])
def test_the_range_allows_for_a_small_dev_set(dev, least):
    rng, sizes = np.random.default_rng(0), 100 * 2 ** np.arange(7)

    def error(size):
        return 0.02 + 0.01 * (size / sizes[-1]) ** -0.7

    curves = [Curve(sizes.tolist(), (rng.binomial(dev, error(sizes)) / dev).tolist()) for _ in range(100)]
    ranges = [curve.at_ten_times for curve in curves]
    assert np.mean([found.low <= error(10 * sizes[-1]) <= found.high for found in ranges]) >= least


def test_typed_train_and_dev_errors_are_not_mixed_with_the_runs_other_splits(demo):
    found = demo.diagnose(human=0.075, train=0.08, dev=0.10)
    assert set(found.ladder) == {"human", "train", "dev"} and found.gaps["variance"] == pytest.approx(0.02)
    assert set(demo.diagnose(without=["test"]).ladder) == {"train", "train-dev", "dev"}


def test_typed_errors_are_kept_for_their_run_and_can_be_undone(demo):
    demo.diagnostics.save_typed("large", {"train": 0.01}, ["test"])
    demo.runs.rename("large", "big")
    assert demo.diagnose("big").ladder["train"].error == 0.01 and "test" not in demo.diagnose("big").ladder
    assert demo.diagnose("small").ladder["train"].error != 0.01
    demo.undo(), demo.undo()
    assert "test" in demo.diagnose("large").ladder
