"""Pictures with an EXIF rotation are marked on their cards, and form a slice."""

import pytest
from PIL import Image
from scipy.stats import fisher_exact

from mlstrat import Filter, Source
from mlstrat.api.browse import rotation
from tests.helpers import animals, with_pictures

TURNED = [*range(0, 30, 3), 1]
ROTATED = Filter(show="all", column="EXIF rotation", value="rotated")


def turn(number, orientation=6):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.new("RGB", (40, 30)).save(f"images/{number}.png", exif=exif)


@pytest.fixture
def stored(empty, tmp_path):
    """The pictures are turned after the import, as the project keeps nothing about it."""
    empty.import_run(with_pictures(animals(80), tmp_path))
    assert not empty.browse.slices().tested and not empty.browse.ids(ROTATED)
    for number in TURNED:
        turn(number)
    return empty


def test_cards_are_marked(stored):
    for card in stored.queue.next(Source(), want=20).cards:
        assert card.exif_turn == ("turned 90° right" if int(card.id[1:]) in TURNED else None)
    turn(0, 1)
    assert stored.browse.card(Filter(), "e0000").exif_turn is None


def test_the_slice_and_its_filter(stored):
    slices = stored.browse.slices()
    (found,) = slices.findings
    assert (found.column, found.value, found.examples, found.errors) == ("EXIF rotation", "rotated", 11, 10)
    assert found.p_value == pytest.approx(2 * fisher_exact([[10, 1], [10, 39]], "greater").pvalue)
    assert sorted(stored.browse.ids(ROTATED)) == [f"e{number:04}" for number in sorted(TURNED)]
    assert found.column in stored.browse.columns() and found.value in stored.browse.values(found.column)


def test_a_large_split_is_sampled_first(stored, monkeypatch, cli):
    monkeypatch.setattr(rotation, "_ALWAYS_READ", 50)
    monkeypatch.setattr(rotation, "_SAMPLE", 40)
    assert stored.browse.slices().findings[0].examples == 11 and not stored.browse.slices_remark()
    monkeypatch.setattr(rotation, "_MOST_READ", 55)
    assert not stored.browse.slices().tested and "only up to 55" in cli("slices")
    assert len(stored.browse.ids(ROTATED)) == 11


def test_a_column_of_that_name_stays_the_users(empty, tmp_path):
    empty.import_run(with_pictures(animals(8).assign(**{"EXIF rotation": ["rotated", "no"] * 4}), tmp_path))
    assert empty.browse.columns() == ["EXIF rotation"] and len(empty.browse.ids(ROTATED)) == 3


def test_the_remark_of_a_suggestion_reaches_the_page(stored):
    stored.embeddings.add([[1, 0], [0, 1]], ["e0000", "e0003"])
    assert stored.browse.remark(Filter(like="e0000")).startswith("18 examples come last")
    assert stored.browse.remark(Filter()) == ""
