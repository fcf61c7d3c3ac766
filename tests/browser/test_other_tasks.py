"""Tagging, correcting and comparing in multi-label data, transcripts and regression."""

import pytest
from playwright.sync_api import expect

from mlstrat import Project
from mlstrat.examples.demo import ensure_demo
from tests.browser.driving import MENU, answer, click, go, on_show, press, saved, settled, type_in


def demo_of(task, folder):
    ensure_demo(folder / task, task)
    return Project(folder / task)


@pytest.mark.parametrize(
    ("task", "drawn"), [("multilabel", ".sets"), ("transcript", ".aligned"), ("regression", ".misses")]
)
def test_tag_correct_and_compare(task, drawn, tmp_path, serve, visit):
    project = demo_of(task, tmp_path)
    url = serve(project).url
    page = visit(url)
    example = on_show(page)
    expect(page.locator(drawn)).to_be_in_viewport()
    press(page, "Shift+Digit3")
    if task == "multilabel":
        page.keyboard.type("nig")
        press(page, "Enter")
    else:
        press(page, "Control+a")
        page.keyboard.type("1234")
    press(page, "Enter")
    on_show(page, after=example)
    saved(page)
    (proposal,) = project.labels.log().itertuples()
    if task == "multilabel":
        assert ("night" in proposal.new_label) != ("night" in proposal.old_label)
    else:
        assert proposal.new_label == "1234"
    page.goto(url + "/labels?section=Review")
    assert answer(page, "Enter") == example
    saved(page)
    assert project.labels.export().set_index("id").loc[example, "label"] == proposal.new_label
    page.goto(url + "/?versus=large")
    on_show(page)
    expect(page.locator(drawn)).to_have_count(2)
    for name in ("Browse", "Tally", "Labels", "Models", "Diagnose", "Data"):
        go(page, name)
    assert page.locator(MENU).is_visible()


def test_the_tolerance_is_changed_on_the_tally_and_a_kind_leads_to_its_examples(tmp_path, serve, visit):
    project = demo_of("regression", tmp_path)
    url = serve(project).url
    page = visit(url + "/tally")
    click(page, "Change")
    type_in(page, "How far an output may miss", "20%")
    expect(page.get_by_text("An error is a miss of more than 20% of the label.").first).to_be_visible()
    too_low = project.tally().kinds[1].examples
    page.goto(url + "/browse?kind=too+low")
    expect(page.locator(".browser .count")).to_contain_text(f"{too_low} example")
    page.goto(url + "/browse?section=Plot")
    settled(page)
    page.locator(".mark-rect path").first.click()
    expect(page.get_by_text("one cell of the plot")).to_be_visible()
    expect(page.locator(".tile").first).to_be_visible()
