"""A suggestion orders examples. It drops none, and uses nothing that a file no longer holds."""

import os
import shutil

import numpy as np
import pytest
from PIL import Image

from mlstrat import Filter, Project
from mlstrat.api.browse import suggestions, vectors
from tests.helpers import animals, with_pictures

VECTORS = np.random.default_rng(0).normal(size=(60, 16))


@pytest.fixture
def pictured(empty, tmp_path):
    empty.import_run(with_pictures(animals(60, wrong=lambda i: i % 4 > 0), tmp_path))
    return empty


def like(project, example):
    return suggestions.by_likeness(project.view(), project.view().errors, example)


@pytest.mark.parametrize("embedded", [0, 20, 60])
def test_no_suggestion_drops_an_example(pictured, monkeypatch, embedded):
    monkeypatch.setattr("mlstrat.api.browse.features._MOST_MEASURED", 10)
    if embedded:
        pictured.embeddings.add(VECTORS[:embedded], animals(60).id[:embedded])
    errors, tagged = pictured.browse.ids(), ["e0001", "e0002", "e0003"]
    for example in [*errors, "e0000", "e0059"]:  # the last two do not match the filter
        alike = pictured.browse.ids(Filter(like=example))
        assert alike[0] == example and sorted(alike) == sorted({example, *errors})
    pictured.tags.add(tagged, "dark")
    rest = sorted(set(errors) - set(tagged))
    assert sorted(pictured.browse.ids(Filter(probably="dark"))) == rest
    groups = [pictured.browse.ids(Filter(group=n + 1)) for n in range(len(pictured.browse.groups()))]
    assert sorted(example for group in groups for example in group) == rest

    view = pictured.view()
    remarks = [
        like(pictured, "e0001").remark,
        suggestions.by_likelihood(view, view.errors, "dark").remark,
        suggestions.in_groups(view).remark,
    ]
    expected = {
        0: ["22 examples come last", "20 examples", "20 errors"],
        20: ["18 examples"] * 2 + ["18 errors"],
    }
    assert all(map(str.__contains__, remarks, expected[embedded])) if embedded < 60 else not any(remarks)


def test_the_chosen_example_comes_before_its_twins(project):
    project.embeddings.add(np.eye(2)[np.arange(400) % 2])
    assert all(project.browse.ids(Filter(like=id))[0] == id for id in project.browse.ids(limit=10))


def test_a_picture_name_too_long_for_the_system_is_only_missing(empty):
    empty.import_run(animals(8).assign(image=[f"{'x' * 400}{number}.png" for number in range(8)]))
    empty.embeddings.add(VECTORS[:8])
    assert empty.browse.page(Filter(like="e0003")).cards[0].id == "e0003"


def test_measures_follow_a_replaced_picture(pictured):
    Image.effect_noise((90, 160), 60).save("images/1.png")
    assert pictured.browse.ids(Filter(like="e0001"))[1] != "e0042"
    shutil.copy("images/1.png", "images/42.png")
    assert pictured.browse.ids(Filter(like="e0001"))[1] == "e0042"


def test_an_imported_embedding_lapses_when_its_picture_is_replaced(pictured):
    twins = VECTORS.copy()
    twins[42] = twins[1]
    pictured.embeddings.add(twins)
    assert pictured.browse.ids(Filter(like="e0001"))[1] == "e0042" and not like(pictured, "e0001").remark
    Image.effect_noise((90, 160), 60).save("images/42.png")
    assert pictured.browse.ids(Filter(like="e0001"))[-1] == "e0042"
    assert like(pictured, "e0001").remark.startswith("1 example comes last")
    pictured.backup("backup")
    assert like(Project("backup"), "e0001").remark.startswith("1 example comes last")
    assert "rough likeness" in like(pictured, "e0042").remark
    pictured.embeddings.add(twins[[42]], ["e0042"])
    assert pictured.browse.ids(Filter(like="e0001"))[1] == "e0042"


def test_imported_embeddings_outlast_a_copy_of_all_the_pictures(pictured, monkeypatch):
    pictured.embeddings.add(VECTORS)
    before = pictured.browse.ids(Filter(like="e0001"))
    shutil.copytree(shutil.move("images", "old"), "images")
    assert Project(pictured.path).browse.ids(Filter(like="e0001")) == before
    # An hour after the copy, one of them is replaced.
    monkeypatch.setattr(
        vectors.blobs, "last_change", lambda file: os.stat(file).st_ctime_ns + 3600 * 10**9 * ("/42." in file)
    )
    assert like(pictured, "e0001").remark.startswith("1 example comes last")
