import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact
from sklearn.metrics import confusion_matrix

from mlstrat.analysis.slices import find_slices, levels
from mlstrat.api.browse.filters import Filter
from tests.helpers import animals, review, with_pictures

FRAME = animals(classes=("cat", "dog", "fox")).assign(camera=["a", "b"] * 200, width=np.arange(400))


@pytest.mark.parametrize(
    "wanted, query",
    [
        ({}, "label != prediction"),
        ({"show": "correct", "label": "cat"}, "label == prediction == 'cat'"),
        ({"label": "dog", "prediction": "fox"}, "label == 'dog' and prediction == 'fox'"),
        ({"show": "all", "low": 0.901}, "confidence > 0.901"),
        ({"show": "all", "column": "camera", "value": "b"}, "camera == 'b'"),
        ({"show": "all", "column": "width", "value": "under 79.8"}, "width < 80"),
        ({"tag": "dark"}, "id == 'e0003'"),
        ({"tag": "dark", "answer": "not checked"}, "label != prediction and id != 'e0003'"),
        ({"note": "GLARE"}, "id == 'e0006'"),
    ],
)
def test_filters(empty, wanted, query):
    empty.import_run(FRAME)
    empty.tags.add(["e0003", "e0004"], "dark")
    empty.tags.note("e0006", "some glare")
    assert (
        sorted(empty.browse.ids(Filter(**wanted))) == FRAME.query(f"split == 'dev' and {query}").id.tolist()
    )


def test_order_and_what_can_be_confirmed(project):
    reviewed = review(project, 5)
    assert project.browse.ids()[:5] == project.browse.ids(Filter(reviewed=True)) == reviewed
    confidences = [card.confidence for card in project.browse.page(Filter(sort="most confident")).cards]
    assert confidences == sorted(confidences, reverse=True)
    assert Filter().is_queue and Filter(reviewed=False).is_queue
    assert not any(
        Filter(**f).is_queue
        for f in ({"label": "cat"}, {"sort": "most confident"}, {"show": "all"}, {"note": "*"})
    )


def test_confusion_agrees_with_scikit_learn(empty):
    empty.import_run(FRAME)
    ours = empty.browse.confusion().pivot_table("count", "label", "prediction", fill_value=0)
    assert (ours.to_numpy() == confusion_matrix(FRAME.label[:300], FRAME.prediction[:300])).all()


def test_random_columns_yield_no_findings():
    rng = np.random.default_rng(0)
    columns = {
        str(i): levels(pd.Series(rng.random(500) if i % 2 else rng.choice(list("abcdefgh"), 500)))
        for i in range(10)
    }
    assert np.mean([bool(find_slices(columns, rng.random(500) < 0.2).findings) for _ in range(200)]) <= 0.05


def test_a_planted_slice_comes_first():
    rng = np.random.default_rng(1)
    night = rng.random(600) < 0.2
    wrong = rng.random(600) < np.where(night, 0.3, 0.1)
    columns = {
        "time": np.where(night, "night", "day"),
        "noise": rng.random(600),
        "status": np.where(wrong, "bad", "ok"),
    }
    slices = find_slices({name: levels(pd.Series(values)) for name, values in columns.items()}, wrong)
    assert [(found.column, found.value) for found in slices.findings] == [("time", "night")]
    exact = fisher_exact(pd.crosstab(night, wrong), alternative="greater").pvalue
    assert slices.findings[0].p_value == pytest.approx(exact * slices.tested)


@pytest.mark.skipif(sys.platform == "win32", reason="there it names a drive")
def test_a_picture_name_that_looks_like_a_drive_stays_under_its_folder(empty, tmp_path):
    frame = animals(4)
    with_pictures(frame, tmp_path / "data")
    (tmp_path / "data/images").rename(tmp_path / "data/a:")
    frame.assign(image=[f"a:/{number}.png" for number in range(4)]).to_csv("data/run.csv", index=False)
    empty.import_run("data/run.csv")
    assert Path(empty.picture_file("e0000")).samefile(tmp_path / "data/a:/0.png")
