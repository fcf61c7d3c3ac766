from playwright.sync_api import expect

from tests.browser.driving import go, press, saved
from tests.helpers import row, sheet


def tagged(project, name):
    return set(sheet(project).query(f"`{name}` == 1").index)


def test_select_tag_and_undo(pictured, serve, visit):
    page = visit(serve(pictured).url + "/browse")
    tiles, order = page.locator(".tile"), pictured.browse.ids()
    expect(tiles.locator("img").nth(9)).to_be_visible()
    press(page, "2")
    expect(page.get_by_text("Select some examples first")).to_be_visible()
    tiles.nth(1).click()
    tiles.nth(4).click(modifiers=["Shift"])
    press(page, "ArrowRight", "ArrowRight", "ArrowRight", "Space")
    expect(page.get_by_text("5 selected")).to_be_visible()
    press(page, "2")
    saved(page)
    assert tagged(pictured, "a") == {*order[1:5], order[6]} and pictured.tally().reviewed == 0

    press(page, "Control+a")
    expect(page.get_by_text("260 selected")).to_be_visible()
    press(page, "3")
    saved(page)
    assert len(tagged(pictured, "b")) == 260
    press(page, "u")
    expect(page.get_by_text("Undid the").first).to_be_visible()
    saved(page)
    assert not tagged(pictured, "b") and len(tagged(pictured, "a")) == 5

    expect(tiles.first.locator(".marks")).to_be_empty()
    shown = tiles.count()
    press(page, "Shift+Enter")
    saved(page)
    assert (row(pictured.tally(), "a").count, row(pictured.tally(), "a").checked) == (5, shown)


def test_keys_go_to_the_grid_after_a_filter_is_chosen(pictured, serve, visit):
    page = visit(serve(pictured).url + "/browse")
    page.get_by_role("combobox", name="Label").click()
    page.get_by_role("option", name="fox").click()
    foxes = set(sheet(pictured).query("label == 'fox'").index)
    expect(page.get_by_text(f"{len(foxes)} examples")).to_be_visible()
    press(page, "Control+a")
    expect(page.get_by_text(f"{len(foxes)} selected")).to_be_visible()
    press(page, "2")
    saved(page)
    assert tagged(pictured, "a") == foxes


def test_notes_become_a_category_and_the_address_holds_the_view(pictured, serve, visit):
    for example in ("e0002", "e0003"):
        pictured.tags.note(example, "glare")
    page = visit(serve(pictured).url + "/browse?note=*&example=e0003")
    expect(page.locator("dialog [data-example-id=e0003]")).to_be_visible()
    press(page, "Escape")
    page.wait_for_url(lambda url: "example" not in url)
    expect(page.locator(".tile")).to_have_count(2)
    press(page, "Shift+Enter", "Control+a")
    expect(page.get_by_text("2 selected")).to_be_visible()
    press(page, "a", "Enter")
    saved(page)
    assert tagged(pictured, "glare") == {"e0002", "e0003"} and pictured.tally().reviewed == 0


def test_charts_and_comparisons_lead_to_the_grid(demo, serve, visit):
    page = visit(serve(demo).url + "/browse?section=Confusion")
    page.locator('path[aria-label*="Predicted: cat; Label: non-cat"]').click(position={"x": 20, "y": 20})
    count = demo.browse.confusion().query("label == 'non-cat' and prediction == 'cat'")["count"].item()
    expect(page.get_by_text(f"{count} examples")).to_be_visible()
    go(page, "Tally")
    page.locator('path[aria-label*="dog"]').first.click(position={"x": 10, "y": 3})
    expect(page.get_by_text(f"{row(demo.tally(), 'dog').all_count} examples")).to_be_visible()
    go(page, "Models")
    broken = demo.compare("small", "large").broken
    page.get_by_role("link", name=f"{broken} broken").click()
    expect(page.get_by_text(f"{broken} examples")).to_be_visible()
