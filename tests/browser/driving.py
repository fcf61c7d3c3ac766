from playwright.sync_api import expect

MENU = ".st-key-menu"
FACE = ".stage [data-example-id]"


def on_show(page, after=None):
    """The id of the example on show, once it is painted."""
    face = page.locator(FACE)
    expect(face).to_be_visible()
    if after:
        expect(face).not_to_have_attribute("data-example-id", after)
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    return face.get_attribute("data-example-id")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def answer(page, *keys):
    """Presses keys that end in an advance, and gives the id that they were for."""
    example = on_show(page)
    press(page, *keys)
    expect(page.locator(f'.stage [data-example-id="{example}"]')).to_have_count(0)
    return example


def back(page):
    """Goes back one example, and gives its id. The one before stays on show until its picture has loaded."""
    example = on_show(page)
    press(page, "ArrowLeft")
    return on_show(page, after=example)


def saved(page):
    expect(page.locator(".tagger .saved, .browser .saved")).to_have_attribute("data-state", "saved")


def settled(page):
    """Waits until Streamlit has run the page, loaded its widgets' code, and stopped changing it."""
    app, main = page.get_by_test_id("stApp"), page.get_by_test_id("stMain")
    expect(page.locator(MENU).get_by_role("link").last).to_be_visible()
    before = None
    for _ in range(400):
        page.wait_for_timeout(200)
        busy = app.get_attribute("data-test-script-state") != "notRunning"
        busy = busy or main.locator("[data-testid=stSkeleton], [data-stale=true]").count()
        text = main.inner_text()
        if not busy and text == before and (text or main.locator(".tagger").count()):
            break
        before = None if busy else text
    expect(page.get_by_test_id("stException")).to_have_count(0)


def go(page, name):
    page.locator(MENU).get_by_role("link", name=name).click()
    settled(page)


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    return started.value.path()


def sign(page, name):
    """Types a name under Reviewer, and waits until the tagger works under it."""
    settled(page)
    page.get_by_role("textbox", name="Reviewer").fill(name)
    press(page, "Enter")
    page.wait_for_function("name => document.cookie.includes(`mlstrat-reviewer=${name}`)", arg=name)
    settled(page)
    return page


def choose(page, box, option):
    shown_in(page, box).scroll_into_view_if_needed()  # first, since scrolling closes an open list
    settled(page)
    shown_in(page, box).click()
    page.get_by_role("option", name=option).first.click()
    settled(page)


def type_in(page, box, text, role="textbox"):
    page.get_by_role(role, name=box).first.fill(text)
    press(page, "Enter")
    settled(page)


def click(page, label):
    page.get_by_role("button", name=label).last.click()
    settled(page)


def reload(page):
    page.reload()
    settled(page)


def shown_in(page, box):
    """For `expect`: the value in a select box."""
    return page.get_by_role("combobox", name=box).first
