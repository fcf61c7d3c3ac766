"""Near-duplicates across splits: planted copies are found, and strangers are not listed."""

import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from benchmarks.duplicates import COPIES, plant, search
from mlstrat import Filter, MlstratError
from mlstrat.analysis import duplicates
from mlstrat.analysis.similar import directions
from mlstrat.api.browse import duplicates as searching
from mlstrat.api.browse.suggestions import in_pairs
from mlstrat.examples.drawings.demo_project import FILES
from tests.helpers import animals, with_pictures

DRAWINGS = sorted((FILES / "images").iterdir())
PAIRS = Filter(near_duplicates=True)


def check(found, each):
    assert all(found[kind] >= 0.95 * each for kind in COPIES) and found["false"] < found.total() / 10, found


def test_copies_of_photographs(shared, tmp_path):
    table = plant(sorted((shared / "data/pets/images").iterdir()), tmp_path, 20)
    check(search(table, tmp_path), 20)


def test_copies_of_drawings_that_all_look_alike(tmp_path):
    table = plant(DRAWINGS[:300], tmp_path, 20)
    check(search(table, tmp_path), 20)
    assert not search(table[table["copy"] == ""], tmp_path, np.load(FILES / "embeddings.npy")[:300])


def test_copies_of_pages_of_text(tmp_path):
    rng = np.random.default_rng(0)
    for number in range(90):
        page = Image.new("L", (160, 200), "white")
        lines = ["".join(rng.choice(list("abdeghilmo  "), rng.integers(12, 24))) for _ in range(12)]
        ImageDraw.Draw(page).multiline_text((16, 16), "\n".join(lines))
        page.save(f"{number:02}.png")
    check(search(plant(sorted(tmp_path.glob("*.png")), tmp_path, 10), tmp_path), 10)


@pytest.mark.parametrize("dimension", [4, 16, 256])
def test_the_cut_follows_the_data(dimension):
    """The nearest stranger has a cosine near 0.99 in the first case, and a copy has one near 0.8 in the last."""
    rng, noise = np.random.default_rng(0), {4: 0.001, 16: 0.2, 256: 0.7}[dimension]
    alarms = 0
    for _ in range(40):
        few, many = np.split(directions(rng.normal(size=(700, dimension))), [200])
        alarms += duplicates.by_embedding(few, many).likely().any()
    assert alarms <= 3
    vectors = rng.normal(size=(700, dimension))
    vectors[:20] = vectors[200:220] + noise * rng.normal(size=(20, dimension))
    found = duplicates.by_embedding(*np.split(directions(vectors), [200]))
    assert (found.nearest[:20, 0] == np.arange(20)).all()
    assert found.likely()[:20].all() and found.likely()[20:].sum() <= 2


@pytest.mark.parametrize(
    "originals, copies, strangers",
    [(1, 1, 300), (50, 1, 0), (2, 1, 3), (100, 3, 0), (10, 7, 300), (10, 15, 300)],
)
def test_few_examples_no_strangers_or_many_copies_of_each(originals, copies, strangers):
    rng = np.random.default_rng(0)
    few = rng.normal(size=(originals, 64))
    vectors = np.concatenate([few, rng.normal(size=(strangers, 64)), few.repeat(copies, axis=0)])
    vectors = directions(vectors + rng.normal(0, 0.1, vectors.shape))
    found = duplicates.by_embedding(*np.split(vectors, [originals]))
    assert (
        found.likely().all() and ((found.nearest[:, 0] - strangers) // copies == np.arange(originals)).all()
    )


def test_pairs_span_splits_and_start_in_the_one_on_show(project):
    with pytest.raises(MlstratError, match="needs pictures or embeddings"):
        project.browse.ids(PAIRS)
    vectors = np.random.default_rng(0).normal(size=(400, 64))
    vectors[350] = vectors[7] + 0.05
    vectors[6] = vectors[7] + 0.2
    vectors[9] = vectors[8]
    project.embeddings.add(vectors)
    assert project.browse.ids(PAIRS) == ["e0007", "e0350"]
    assert project.browse.ids(Filter(split="test", near_duplicates=True)) == ["e0350", "e0007"]
    assert "no other split" in in_pairs(project.view(split="all")).remark


@pytest.fixture
def drawings(tmp_path):
    file = with_pictures(animals(60), tmp_path)
    for number in range(60):
        Image.open(DRAWINGS[number]).save(tmp_path / f"images/{number}.png", compress_level=0)
    return file


def test_a_picture_replaced_on_disk_is_compared_anew(empty, drawings):
    shutil.copy("images/3.png", "images/50.png")
    vectors = np.random.default_rng(0).normal(size=(60, 32))
    vectors[50] = vectors[3]
    empty.import_run(drawings, embeddings=vectors)
    assert empty.browse.ids(PAIRS) == ["e0003", "e0050"]
    ImageOps.mirror(Image.open("images/9.png")).save("images/50.png")
    assert empty.browse.ids(PAIRS) == ["e0009", "e0050"]
    with open("images/50.png", "w") as file:
        file.write("no picture")
    assert not empty.browse.ids(PAIRS) and "1 example could not be compared" in in_pairs(empty.view()).remark


def test_past_the_limit_embeddings_choose_the_pictures(empty, drawings, monkeypatch):
    monkeypatch.setattr(searching, "MOST_OVERLAID", 44)
    ImageOps.mirror(Image.open("images/9.png")).save("images/50.png")
    empty.import_run(drawings)
    with pytest.raises(MlstratError, match="more than 44 pictures needs embeddings"):
        empty.browse.ids(PAIRS)
    vectors = np.random.default_rng(0).normal(size=(60, 32))
    vectors[50] = vectors[50] * 0.8 + vectors[9]
    assert not duplicates.by_embedding(*np.split(directions(vectors.copy()), [45])[::-1]).certain().any()
    empty.embeddings.add(vectors)
    assert empty.browse.ids(PAIRS) == ["e0009", "e0050"]
    assert "pixel by pixel" in in_pairs(empty.view()).remark
