"""Clips, and pictures in a store that is slow or down."""

import re

from playwright.sync_api import expect

import mlstrat
from tests.browser.driving import FACE, answer, on_show, press, saved, settled
from tests.helpers import animals, sheet
from tests.sounds import with_clips

# A test cannot hear, and a short state can pass unseen. So it keeps a list of all that began to sound.
LISTENING = """
window.heard = [];
window.refusing = true;
addEventListener("keydown", () => (refusing = false), true);
addEventListener("pointerdown", () => (refusing = false), true);
const play = HTMLMediaElement.prototype.play;
HTMLMediaElement.prototype.play = function () {
  if (refusing) return Promise.reject(new DOMException("no gesture yet", "NotAllowedError"));
  window.player = this;
  this.onplaying = () => heard.push(this.src);
  this.loop = true;
  return play.call(this);
};
"""


def listening(visit, url):
    """Driving a page counts as a gesture, so the browser's rule on autoplay is imitated."""
    page = visit("about:blank")
    page.add_init_script(LISTENING)
    page.goto(url)
    return page


def has_heard(page, count):
    page.wait_for_function("count => new Set(heard).size === count && !player.paused", arg=count)


def test_clips_play_on_arrival_by_key_and_from_the_grid(empty, tmp_path, serve, visit):
    empty.import_run(with_clips(animals(8, wrong=lambda i: i != 7), tmp_path, seconds=2))
    empty.categories.add("noisy")
    order = [card.id for card in empty.queue.next(want=6).cards]
    next((tmp_path / "clips").glob(f"{int(order[5][1:])}.*")).unlink()
    server = serve(empty)
    page = listening(visit, server.url)
    expect(page.locator(".clip .why")).to_contain_text("Press V")
    on_show(page)
    press(page, "v")
    has_heard(page, 1)
    press(page, "w")
    expect(page.locator(FACE)).to_have_attribute("data-state", "paused")
    for count in range(2, 6):
        answer(page, "Enter")
        has_heard(page, count)
    answer(page, "Enter")
    expect(page.locator(FACE)).to_contain_text("Clip missing")
    page.wait_for_function("player.paused")
    answer(page, "Enter")
    saved(page)
    assert sheet(empty)["image missing"].to_dict() == {example: example == order[5] for example in order}

    page.goto(f"{server.url}/browse")
    settled(page)
    expect(page.locator(".tile .clip")).to_have_count(5)
    page.get_by_role("button", name="Play or stop").nth(1).click()
    has_heard(page, 1)
    expect(page.locator(".tile[aria-selected=true]")).to_have_count(0)
    page.get_by_role("button", name="Play or stop").nth(1).click()
    page.wait_for_function("player.paused")

    page.goto(f"{server.url}/data")
    expect(page.get_by_text("Clips", exact=True)).to_be_visible()
    expect(page.get_by_text("Pictures", exact=True)).to_have_count(0)


def test_a_store_that_is_silent_neither_blocks_nor_changes_a_tag(empty, web, serve, visit):
    frame = animals(12, wrong=lambda i: i < 9)
    empty.import_run(frame.assign(image=[f"{web.url}/images/{i}.png" for i in range(12)]))
    empty.categories.add("dark")
    page = visit(serve(empty).url)
    expect(page.locator(FACE)).to_contain_text("until you allow it")
    settled(page)
    assert web.asked == []

    web.answering.clear()
    page.get_by_role("button", name="Allow").click()
    expect(page.get_by_role("button", name="Allow")).to_have_count(0)
    settled(page)
    assert mlstrat.allowed_stores() == [web.url]
    expect(page.locator(FACE)).to_have_class(re.compile("waiting"))
    unseen = answer(page, "Enter")
    tagged = answer(page, "Shift+Digit2")
    saved(page)
    stored = sheet(empty)
    assert stored.loc[tagged, "dark"] == 1 and stored["dark"].isna()[unseen]
    assert not stored.get("image missing", stored["dark"] * 0).any()

    web.answering.set()
    expect(page.locator(".stage img")).to_be_visible()
    seen = answer(page, "Enter")
    saved(page)
    assert sheet(empty).loc[seen, "dark"] == 0
