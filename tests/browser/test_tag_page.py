"""The Tag page with a mouse, an input method, a small window, long text and a server that is away."""

from playwright.sync_api import expect

from tests.browser.driving import FACE, answer, on_show, press, saved, settled
from tests.helpers import animals, sheet


def test_a_double_click_saves_one_example(pictured, serve, visit):
    page = visit(serve(pictured).url)
    first = on_show(page)
    page.get_by_role("button", name="Save and next").dblclick(delay=60)
    on_show(page, after=first)
    saved(page)
    assert pictured.tally().reviewed == 1


def test_long_text_scrolls_by_key(empty, serve, visit):
    empty.import_run(animals(9).assign(text=lambda f: f.id + " word" * 3000))
    page = visit(serve(empty).url)
    on_show(page)
    tops = []
    for key in ("ArrowDown", "PageDown", "End", "Home"):
        press(page, key)
        tops.append(page.locator(FACE).evaluate("text => text.scrollTop"))
    assert 0 < tops[0] < tops[1] < tops[2] and tops[3] == 0


def test_fifteen_categories_and_long_class_names_fit_a_small_laptop(empty, serve, visit):
    empty.import_run(animals(30, classes=("card payment not recognised by the merchant " * 2, "x" * 70)))
    for number in range(14):
        empty.categories.add(f"cause number {number}")
    page = visit(serve(empty).url, 1366, 680)
    on_show(page)
    press(page, "2", "a")
    page.keyboard.type("cause number 13")
    press(page, "Enter")
    ticked = page.locator("[aria-pressed=true]")
    expect(ticked).to_have_count(2)
    for part in (*ticked.all(), page.locator(".verdict .hint"), page.locator(".answers")):
        expect(part).to_be_in_viewport(ratio=1)


def test_the_note_gives_the_keys_back_and_an_input_method_does_not_submit(pictured, serve, visit):
    page = visit(serve(pictured).url)
    example, note = on_show(page), page.get_by_role("textbox", name="Note")
    confirming = """box => box.dispatchEvent(
        new KeyboardEvent('keydown', {key: 'Enter', keyCode: 229, bubbles: true, composed: true}))"""
    press(page, "a")
    page.keyboard.type("neko")
    page.locator(".picker input").evaluate(confirming)
    expect(page.locator(".picker")).to_be_visible()
    press(page, "Escape", "n")
    page.keyboard.type("dark")
    note.evaluate(confirming)
    expect(note).to_be_focused()
    page.locator(".category").nth(1).click()
    answer(page, "3", "Enter")
    saved(page)
    assert sheet(pictured).loc[example, ["a", "b", "note"]].tolist() == [1, 1, "dark"]
    assert "neko" not in pictured.categories.names()


def test_enter_adds_the_category_that_was_typed(pictured, serve, visit):
    pictured.categories.add("great cat")
    page = visit(serve(pictured).url)
    on_show(page)
    for typed in ("cat", "text", "gre"):
        press(page, "a")
        page.keyboard.type(typed)
        press(page, "Enter")
    expect(page.locator("[aria-pressed=true] .name")).to_have_text(["great cat", "cat", "text (cause)"])
    answer(page, "Enter")
    saved(page)
    assert sheet(pictured)[["great cat", "cat", "text (cause)"]].sum().tolist() == [1, 1, 1]


def test_keys_work_while_the_server_is_away(pictured, serve, visit):
    server = serve(pictured)
    page = visit(server.url)
    on_show(page)
    settled(page)
    page.evaluate(
        """() => new MutationObserver(() => (window.warned ||= document.body.innerText.includes('Connection error')))
            .observe(document.body, {childList: true, subtree: true})"""
    )
    server.kill()
    page.wait_for_function("window.warned")
    answer(page, "Shift+Digit2")
    expect(page.get_by_text("Connection error")).to_have_count(0)
    expect(page.locator(".tagger .saved")).to_contain_text("1 unsaved")


def test_the_picture_shows_on_a_phone(pictured, serve, visit):
    page = visit(serve(pictured).url, 390, 760)
    on_show(page)
    assert page.locator(FACE).bounding_box()["width"] > 300
    for part in (FACE, ".answers"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def test_a_component_that_fails_to_load_says_so(pictured, serve, visit):
    page = visit(serve(pictured).url)
    for route in ("**/queue", "**/static/tagging.js"):
        page.route(route, lambda request: request.fulfill(status=404, body="Not found"))
        page.reload()
        expect(page.get_by_test_id("stMain").get_by_role("alert")).to_contain_text("load")
        expect(page.get_by_test_id("stMain").get_by_text("Saved")).to_be_hidden()
