import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from mlstrat.examples.drawings.breeds import BREEDS, GREAT_CATS, Species
from mlstrat.examples.drawings.dataset import SIZES, plan
from mlstrat.examples.drawings.features import sharpness, thumbnail
from mlstrat.examples.drawings.pen import Pen, ellipse
from mlstrat.examples.drawings.picture import draw
from mlstrat.examples.drawings.scenes import SCENES

DEMO = Path(__file__).parents[1] / "demo_images"
EXAMPLES = [example for split, size in SIZES.items() for example in plan(split, size)]
DEV = [example for example in EXAMPLES if example.split == "dev"]


def read(name: str) -> list[dict[str, str]]:
    with (DEMO / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def errors(run: str, split: str) -> set[str]:
    return {r["id"] for r in read(f"{run}.csv") if r["split"] == split and r["label"] != r["prediction"]}


def test_a_picture_depends_on_its_example_alone() -> None:
    first, other, again = (draw(example).tobytes() for example in (DEV[0], DEV[1], DEV[0]))
    assert first == again != other


def test_a_clipped_pen_stays_inside_its_outline() -> None:
    image = Image.new("RGB", (40, 40))
    with Pen(image, np.eye(3)).inside(ellipse(20, 20, 10, 10), "#ff0000") as pen:
        pen.box(20, 0, 40, 40, "#0000ff")
    assert [image.getpixel(p) for p in [(15, 20), (25, 20), (29, 29)]] == [
        (255, 0, 0),
        (0, 0, 255),
        (0, 0, 0),
    ]


@pytest.mark.parametrize(("scene", "species"), list(zip(SCENES, [*BREEDS, *BREEDS], strict=False)))
def test_blur_lowers_sharpness(scene: str, species: Species) -> None:
    example = replace(DEV[0], scene=scene, species=species)
    sharp, blurred = (sharpness(thumbnail(draw(replace(example, blurry=b)))) for b in (False, True))
    assert blurred < sharp - 0.5


def test_shipped_pictures_are_the_ones_the_code_draws() -> None:
    for example in DEV[:4]:
        with Image.open(DEMO / "images" / f"{example.id}.webp") as shipped:
            difference = np.asarray(shipped, dtype=float) - np.asarray(draw(example))
        assert np.abs(difference).mean() < 4


@pytest.mark.parametrize("run", ["small", "large"])
def test_runs_follow_the_plan(run: str) -> None:
    rows = read(f"{run}.csv")
    assert [(r["id"], r["split"], r["label"], r["scene"], r["source"]) for r in rows] == [
        (e.id, e.split, e.label, e.scene, e.source) for e in EXAMPLES
    ]
    assert {r["image"] for r in rows if r["split"] != "train"} == {
        f"images/{path.name}" for path in (DEMO / "images").iterdir()
    }
    for row in rows:
        p_cat = float(row["p_cat"])
        assert 0 < p_cat < 1
        assert abs(p_cat + float(row["p_non-cat"]) - 1) < 1e-9
        assert (row["prediction"] == "cat") == (p_cat >= 0.5)


def test_truth_follows_the_plan() -> None:
    assert [list(row.values()) for row in read("truth.csv")] == [
        [e.id, e.true_label]
        + [
            str(int(f))
            for f in (e.species == "dog", e.species in GREAT_CATS, e.blurry, e.label != e.true_label)
        ]
        for e in EXAMPLES
        if e.split in ("dev", "test")
    ]


def test_the_small_model_has_errors_of_every_cause_and_the_large_one_is_better() -> None:
    small = errors("small", "dev")
    assert 120 <= len(small) <= 170
    assert 40 <= len(errors("large", "dev")) <= 70
    causes = ["dog", "great cat", "blurry", "mislabeled"]
    tags = np.array([[row[c] == "1" for c in causes] for row in read("truth.csv") if row["id"] in small])
    assert tags.sum(axis=0).min() >= 8
    assert (~tags.any(axis=1)).sum() >= 8


def test_the_curve_ends_at_the_large_run() -> None:
    last = read("curve.csv")[-1]
    assert int(last["size"]) == SIZES["train"]
    for split in ("train", "dev"):
        assert round(float(last[f"{split}_error"]) * SIZES[split]) == len(errors("large", split))


def test_nearest_embeddings_share_look_and_sharpness() -> None:
    embeddings = np.load(DEMO / "embeddings.npy")
    assert (embeddings.dtype, len(embeddings)) == (np.float16, len(EXAMPLES))
    dev = embeddings[[e.split == "dev" for e in EXAMPLES]].astype(float)
    dev /= np.linalg.norm(dev, axis=1, keepdims=True)
    nearest = (dev @ dev.T - 2 * np.eye(len(dev))).argmax(axis=1)
    pairs = [(example, DEV[i]) for example, i in zip(DEV, nearest, strict=True)]
    assert np.mean([b.blurry for a, b in pairs if a.blurry]) > 0.9
    assert np.mean([a.species == b.species for a, b in pairs]) > 0.6


def test_the_demo_stays_under_six_megabytes() -> None:
    assert sum(path.stat().st_size for path in DEMO.rglob("*") if path.is_file()) < 6_000_000
