import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from benchmarks import assisted as study
from mlstrat import Filter, MlstratError, Source
from mlstrat.analysis import assisted
from mlstrat.examples.drawings.demo_project import FILES
from tests.helpers import animals, review, row, sheet, with_pictures

TRUTH = pd.read_csv(FILES / "truth.csv", index_col="id")


def test_left_out_predictions_agree_with_scikit_learn(monkeypatch):
    monkeypatch.setattr(assisted, "_PENALTIES", np.array([0.3]))
    rng = np.random.default_rng(0)
    features, answers = rng.normal(size=(30, 5)), rng.integers(2, size=20).astype(float)
    centred = features - features.mean(axis=0)
    kernel = centred @ centred[:20].T / (centred[:20] ** 2).sum(axis=1).mean() + 1
    model = KernelRidge(alpha=0.3, kernel="precomputed")
    expected = [
        *cross_val_predict(model, kernel[:20], answers, cv=LeaveOneOut()),
        *model.fit(kernel[:20], answers).predict(kernel[20:]),
    ]
    assert assisted.ridge(features, 20, answers)[0] == pytest.approx(expected)


@pytest.mark.parametrize("noise, most", [(0.3, 0.5), (1000, 1.1)])
def test_good_features_help_and_useless_ones_do_no_harm(noise, most):
    rng = np.random.default_rng(0)
    truth = rng.random(600) < 0.3
    features = np.column_stack(
        [3 * (truth + rng.normal(0, noise, 600)) / max(1, noise), rng.normal(size=(600, 12))]
    )
    result = study.simulate([features], truth, 60, 400)
    assert result["error ratio"] <= most and result["coverage"] >= 0.93


def test_pets(shared, tmp_path):
    features, truth = study.pets(shared / "data", tmp_path)
    for name in truth:
        result = study.simulate(features, truth[name].to_numpy(), 50, 500)
        assert result["error ratio"] <= (0.5 if name == "blurry" else 1.1) and result["coverage"] >= 0.93, (
            name
        )


@pytest.mark.parametrize("given", [FILES / "embeddings.npy", None])
def test_suggestions_and_the_assisted_tally(empty, cli, given):
    empty.import_run(FILES / "small.csv", embeddings=given)
    empty.categories.add("blurry")
    reviewed = review(empty, 50, lambda example: ["blurry"] * TRUTH.blurry[example])
    before = sheet(empty)
    suggested = empty.browse.ids(Filter(probably="blurry"))
    assert TRUTH.blurry[suggested[:20]].mean() >= 0.85 and not set(suggested) & set(reviewed)
    alike = empty.browse.ids(Filter(like=suggested[0]))
    assert alike[0] == suggested[0] and TRUTH.blurry[alike[:10]].mean() > 0.5
    sizes = empty.browse.groups()
    grouped = [
        example for group in range(len(sizes)) for example in empty.browse.ids(Filter(group=group + 1))
    ]
    assert sorted(grouped) == sorted(before.index[before.blurry.fillna(0) == 0]) and len(sizes) > 2
    pd.testing.assert_frame_equal(sheet(empty), before)
    assert not empty.queue.next(Source()).cards[0].tags and not Filter(probably="blurry").is_queue
    plain, helped = (
        row(empty.tally(), "blurry"),
        next(c for c in cli("tally", "--assisted", "--json")["categories"] if c["name"] == "blurry"),
    )
    assert (
        helped["equivalent_reviews"] > 60
        and helped["share_high"] - helped["share_low"] < plain.share_high - plain.share_low
    )
    assert helped["share_low"] <= TRUTH.blurry[before.index].mean() <= helped["share_high"]


@pytest.mark.parametrize(
    "vectors, message",
    [
        (np.ones((399, 4)), r"\(399, 4\), but 400 rows"),
        (np.where(np.eye(400, 4), np.nan, 1), "4 of 400 rows hold NaN"),
    ],
)
def test_bad_embeddings_are_refused(empty, vectors, message):
    np.save("vectors.npy", vectors)
    with pytest.raises(MlstratError, match=message):
        empty.import_run(animals(), embeddings="vectors.npy")
    assert not empty.exists


def test_a_missing_extra_names_the_command(empty, tmp_path, cli, monkeypatch):
    empty.import_run(with_pictures(animals(4), tmp_path))
    monkeypatch.setitem(sys.modules, "torch", None)
    assert 'pip install ".[vision]"' in cli("embed", code=2)
