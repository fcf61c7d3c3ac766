from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import mlstrat
from mlstrat import Filter, MlstratError, Stage
from mlstrat.analysis.distort import DISTORTIONS
from mlstrat.examples.ocr import MEASURED
from tests.helpers import animals, with_pictures


@pytest.mark.parametrize(
    "header, values",
    [
        ("metric", "72 89 90 100"),
        ("accuracy", "72% 89% 90% 100%"),
        ("metric", ".72 .89 .9 1"),
        ("error", "28 11 10 0"),
        ("metric", "28 11 10 0"),
    ],
)
def test_photo_ocr_table(cli, header, values):
    pd.DataFrame(
        {"stage": ["as it is", "detection", "segmentation", "classification"], header: values.split()}
    ).to_csv("t.csv", index=False)
    result = cli("ceiling", "t.csv", "--json")
    assert ([stage["gain"] for stage in result["stages"]], result["focus"]) == (
        [None, 0.17, 0.01, 0.1],
        "detection",
    )
    assert not Path("mlstrat-project").exists()


def test_negative_gains_effort_and_an_end_to_end_model():
    result = mlstrat.ceiling(
        {"stage": list("abcd"), "accuracy": [72, 89, 85, 95]}, efforts={"b": 17, "d": 2}, end_to_end=0.9
    )
    notes = " ".join(result.notes)
    assert result.stages[2].gain == -0.04 and 'A perfect "c" makes the system worse' in notes
    assert (
        '"d" pays best: 5.0 points' in notes
        and 'perfect up to "d"' in notes
        and "order of the stages" in notes
    )


@pytest.mark.parametrize(
    "text, message",
    [
        ("stage,metric\na,72\nb,high\nc,90\n", 'line 3: "metric" needs a number'),
        ("stage,metric\na,72\nb,\n", "line 3"),
        ("stage,metric\na,72\nb,172\n", "line 3"),
        ("stage,metric\na,72\na,80\n", "line 3"),
        ("stage,metric\na,72\n", "needs a row"),
        ("id,base,one\na,1,1\nb,0,2\n", 'line 3: "one" needs 1 or 0'),
    ],
)
def test_malformed_tables(cli, text, message):
    Path("t.csv").write_text(text)
    assert message in cli("ceiling", "t.csv", code=2)


def test_planted_faults_are_recovered_and_nothing_runs_twice():
    calls = Counter()

    def faulty(step, spoils):
        def run(value):
            calls[step, value] += 1
            number, good = value if step else (value, True)
            if step == 1 and number == 101:
                raise ValueError("odd one")
            return number, good and not spoils(number)

        return Stage(f"stage {step}", run, lambda number: (number, True))

    stages = [faulty(0, lambda n: n < 10), faulty(1, lambda n: 5 <= n < 60), faulty(2, lambda n: n >= 180)]
    result = mlstrat.ceiling(mlstrat.substitute(stages, range(200)))
    assert [step.blamed for step in result.stages[1:]] == [5, 56, 20]
    assert (result.focus, result.rivals) == ("stage 1", [])
    assert result.stages[2].gain_low < 0.28 == result.stages[2].gain < result.stages[2].gain_high
    assert max(calls.values()) == 1
    assert '"stage 1" raised on 1 example' in result.failures[0] and "odd one" in result.failures[0]


def test_equal_stages_rarely_get_a_clear_leader():
    from mlstrat.analysis.ceiling import from_results

    rng = np.random.default_rng(0)
    clear = [
        not from_results(
            list("abcd"), rng.choice(4, 150, p=[0.55, 0.15, 0.15, 0.15])[:, None] <= np.arange(4)
        ).rivals
        for _ in range(400)
    ]
    assert np.mean(clear) <= 0.05


def test_a_saved_analysis_opens_its_errors(project):
    result = project.ceilings.add(
        "mine", {"id": ["e0000", "e0001", "e0002"], "base": [0, 0, 1], "crop": [1, 0, 1], "read": [1, 1, 1]}
    )
    assert mlstrat.Project().ceilings.get("mine") == result
    assert project.browse.ids(Filter(show="all", ceiling="mine", stage="read")) == ["e0001"]


def test_the_ocr_example_reads_words_and_the_demo_shows_its_result(cli):
    fresh, shipped = cli("ocr", "--json"), mlstrat.ceiling(MEASURED / "results.csv")
    assert fresh["stages"][0]["metric"] >= 0.6 and fresh["focus"] == shipped.focus
    assert [stage["metric"] for stage in fresh["stages"]] == pytest.approx(
        [step.metric for step in shipped.stages], abs=0.06
    )


@pytest.mark.parametrize("name", DISTORTIONS)
def test_distortions_grow_with_strength(name):
    image = Image.effect_mandelbrot((120, 90), (-2, -1, 1, 1), 30).convert("RGB")
    change = [
        np.abs(
            np.asarray(DISTORTIONS[name](image, s, np.random.default_rng(0)), float) - np.asarray(image)
        ).mean()
        for s in (0, 0.3, 1)
    ]
    assert change[0] < 0.01 < change[1] < change[2]


def test_synthesize_is_seeded_and_refuses_held_out_pictures(empty, tmp_path, cli):
    empty.import_run(with_pictures(animals(8).assign(split=["train"] * 5 + ["dev"] * 3), tmp_path))
    for folder in "ab":
        cli("synthesize", "-o", folder, "--copies", 2, "--distortion", "noise")
    made = pd.read_csv("a/labels.csv")
    assert made.label.tolist() == animals(5).label.repeat(2).tolist() and Path("a/preview.jpg").exists()
    assert all(Path("a", name).read_bytes() == Path("b", name).read_bytes() for name in made.image)
    assert "leak" in cli("synthesize", "-o", "c", "--split", "dev", code=2)
    assert "3 of these pictures" in cli("synthesize", "images", "-o", "c", code=2)
    Path("images").rename("val")
    with pytest.raises(MlstratError, match="leak"):
        mlstrat.Project("none").synthesize("c", "val")
    assert not Path("c").exists()


def test_a_gain_or_a_loss_of_one_example_is_not_taken_for_real():
    rows = {"base": [0, 1] + [1] * 48, "crop": [1, 1] + [1] * 48, "read": [1, 0] + [1] * 48}
    notes = " ".join(mlstrat.ceiling({"id": list(map(str, range(50))), **rows}).notes)
    assert "that gain could be chance" in notes and "worse" not in notes
