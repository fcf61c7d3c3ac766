"""The Data page offers the tools that fit the project's inputs."""

import pytest
from playwright.sync_api import expect

from tests.browser.driving import click, settled
from tests.helpers import animals
from tests.sentence_models import save_bert


def offered(page):
    settled(page)
    return [name for name in ("Pictures", "Embeddings") if page.get_by_role("radio", name=name).count()]


@pytest.mark.parametrize(
    "inputs, sections",
    [({}, ["Pictures"]), ({"image": "lost.png", "text": "words"}, ["Pictures", "Embeddings"])],
)
def test_a_project_that_may_have_pictures_can_say_where_they_are(empty, serve, visit, inputs, sections):
    empty.import_run(animals(12).assign(**inputs))
    page = visit(serve(empty).url + "/data?section=Pictures")
    assert offered(page) == sections
    expect(page.get_by_role("button", name="Look there")).to_be_visible()


def test_a_project_of_texts_embeds_them_and_has_no_word_of_pictures(
    empty, serve, visit, unavailable, tmp_path
):
    try:
        model = save_bert(tmp_path / "bert")
    except ImportError:
        unavailable("the vision extra is not installed")
    empty.import_run(animals(12).assign(text=list("abcdefghijkl")))
    page = visit(serve(empty).url + "/data?section=Embeddings")
    assert offered(page) == ["Embeddings"]
    page.get_by_role("textbox", name="Model").fill(model)
    click(page, "Compute")
    expect(page.get_by_text("Embedded 12 texts")).to_be_visible()
    expect(page.get_by_test_id("stMain")).not_to_contain_text("picture", ignore_case=True)
    assert empty.embed(model).already_there == 12
