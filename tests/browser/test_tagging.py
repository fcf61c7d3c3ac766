import threading
import time
from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

from tests.browser.driving import (
    FACE,
    answer,
    back,
    choose,
    download,
    go,
    on_show,
    press,
    saved,
    settled,
    sign,
    type_in,
)
from tests.helpers import row, sheet

# Notes, apart from the product, which picture was last painted when a key queued a decision.
WITNESS = """stage => {
  let painted;
  const watch = () => {
    painted = stage.querySelector('[data-example-id]')?.dataset.exampleId;
    requestAnimationFrame(watch);
  };
  watch();
  window.met = [];
  const store = Storage.prototype.setItem;
  Storage.prototype.setItem = function (key, value) {
    if (key.startsWith('mlstrat:waiting')) met.push([painted, window.event.code]);
    return store.call(this, key, value);
  };
}"""


def test_200_fast_keys_and_a_kill(pictured, serve, visit):
    server = serve(pictured)
    page = visit(server.url)
    on_show(page)
    page.locator(".stage").evaluate(WITNESS)
    restart = threading.Thread(target=server.start)
    sent, deadline = 0, time.monotonic() + 90
    # Keys keep coming while the server is down. Those that find no picture must do nothing.
    while page.evaluate("met.length") < 200 and time.monotonic() < deadline:
        page.keyboard.press(f"Shift+Digit{2 + sent % 3}")
        sent += 1
        if sent == 100:
            server.kill()
            restart.start()
        time.sleep(0.03)
    restart.join()
    saved(page)
    met = page.evaluate("met")
    tags = sheet(pictured)[["a", "b", "c"]].dropna()
    assert len(met) == len(tags) == 200 and (tags.sum(axis=1) == 1).all()
    assert tags.idxmax(axis=1).to_dict() == {example: "abc"[int(code[-1]) - 2] for example, code in met}
    assert row(pictured.tally(), "a").checked == 200


def test_the_whole_loop_by_keyboard(pictured, serve, visit):
    page = visit(serve(pictured).url)
    first = answer(page, "2", "3", "3", "4", "Enter")
    second = answer(page, "x")
    third = on_show(page)
    press(page, "n")
    page.keyboard.type("r c 1 =odd")
    press(page, "Enter", "a")
    page.keyboard.type("Dark room")
    answer(page, "Enter", "Space")
    fourth = answer(page, "Shift+Digit2")
    press(page, "u")
    assert on_show(page) == fourth
    for expected in (third, second, first):
        assert back(page) == expected
    expect(page.locator("[aria-pressed=true] .name")).to_have_text(["a", "c"])
    answer(page, "4", "Enter")
    saved(page)
    tags = sheet(pictured)
    assert tags.loc[first, ["a", "b", "c"]].tolist() == [1, 0, 0]
    assert tags.loc[second, "can't tell"] == 1 and pd.isna(tags.loc[fourth, "a"])
    assert tags.loc[third, ["Dark room", "note"]].tolist() == [1, "r c 1 =odd"]

    page.reload()
    assert on_show(page) == fourth
    press(page, "?")
    expect(page.get_by_text("Tag and go on, in one stroke")).to_be_visible()
    press(page, "Escape", "z")
    expect(page.locator(".stage.zoomed")).to_be_visible()
    press(page, "z", "g")
    assert on_show(page, after=fourth) == second
    answer(page, "Shift+Digit5")
    saved(page)
    assert sheet(pictured).loc[second, ["Dark room", "can't tell"]].tolist() == [1, 1]


def test_changes_made_while_looking_back_are_kept(pictured, serve, visit):
    page = visit(serve(pictured).url)
    first, second, third = answer(page, "x"), answer(page, "Enter"), on_show(page)
    page.get_by_role("textbox", name="Note").fill("half a thought")
    page.get_by_role("button", name="Back").click()
    assert on_show(page) == second
    press(page, "Escape", "3", "ArrowLeft")
    assert answer(page, "Enter") == first
    saved(page)
    tags = sheet(pictured)
    assert (tags.loc[first, "can't tell"], tags.loc[second, "b"], tags.loc[third, "note"]) == (
        1,
        1,
        "half a thought",
    )


def test_keys_on_other_layouts(pictured, serve, visit):
    page = visit(serve(pictured).url)
    example = on_show(page)
    for key, code in (("é", "Digit2"), ("ч", "KeyX")):
        page.evaluate(
            "([key, code]) => document.body.dispatchEvent(new KeyboardEvent('keydown', {key, code, bubbles: true}))",
            [key, code],
        )
    on_show(page, after=example)
    saved(page)
    assert sheet(pictured).loc[example, ["a", "can't tell"]].tolist() == [1, 1]


def test_unsent_tags_survive_a_reload_and_a_refused_one_blocks_nothing(pictured, serve, visit):
    server = serve(pictured)
    page = visit(server.url)
    on_show(page)
    page.wait_for_timeout(500)
    server.kill()
    page.evaluate(
        'id => localStorage.setItem(`mlstrat:waiting:/api/${id}:0:x`, \'{"kind": "review"}\')', pictured.id
    )
    examples = [answer(page, "Shift+Digit3") for _ in range(3)]
    expect(page.locator(".tagger .saved")).to_contain_text("4 unsaved")
    page.goto("about:blank")
    server.start()
    page.goto(server.url + "/tally")
    expect(page.get_by_text("1 change refused")).to_be_visible()
    assert sheet(pictured)["b"].dropna().index.tolist() == examples


def test_four_browsers_and_a_command_line_writer(pictured, serve, visit, cli):
    url = serve(pictured).url
    pages = [visit(url) for _ in range(4)]
    pages.append(pages[0].context.new_page())
    pages[-1].goto(url)
    for number, page in enumerate(pages):
        sign(page, f"r{number}")
    seen = {}
    for turn in range(4):
        for number, page in enumerate(pages):
            seen[answer(page, "Shift+Digit2")] = f"r{number}"
        Path("more.csv").write_text(f"id,other\ne039{turn},1\n")
        cli("tags", "import", "more.csv")
    for page in pages:
        saved(page)
    tags = sheet(pictured, split="all")
    assert len(seen) == 20 and tags.loc[tags["a"].fillna(0) == 1, "reviewer"].to_dict() == seen
    assert tags["other"].sum() == 4


def test_a_tab_without_a_name_leaves_the_remembered_one(pictured, serve, visit):
    url = serve(pictured).url
    named = visit(url + "/models")
    nameless = named.context.new_page()
    nameless.goto(url + "/models")
    settled(nameless)
    sign(named, "r0")
    go(nameless, "Tally")
    assert "mlstrat-reviewer=r0" in nameless.evaluate("document.cookie")
    type_in(named, "Reviewer", "")
    named.wait_for_function("!document.cookie.includes('mlstrat-reviewer')")


def test_a_missing_picture_names_its_path_and_is_an_answer(pictured, serve, visit, tmp_path):
    first = sheet(pictured).iloc[0]
    (tmp_path / first.image).unlink()
    page = visit(serve(pictured).url)
    expect(page.locator(FACE)).to_contain_text(str(tmp_path / first.image))
    answer(page, "Enter")
    saved(page)
    assert row(pictured.tally(), "image missing").count == 1


def test_from_mislabeled_through_an_audit_to_the_exported_file(pictured, serve, visit):
    page = visit(serve(pictured).url)
    example = on_show(page)
    label = next(
        name
        for name in ("cat", "dog", "fox")
        if name not in sheet(pictured).loc[example, ["label", "prediction"]].tolist()
    )
    press(page, "Shift+Digit1")
    page.keyboard.type("zz")
    press(page, "Enter", "Backspace", "Backspace")
    page.keyboard.type(label[:2])
    answer(page, "Enter")
    saved(page)
    pictured.audit.start(wrong=0.005, right=0.02)
    go(page, "Labels")
    page.get_by_role("radio", name="Audit").click()
    expect(page.get_by_text("0 of 5 audit examples")).to_be_visible()
    expect(page.get_by_text("Predicted")).to_have_count(0)
    excluded = answer(page, "x")
    for _ in range(4):
        answer(page, "Enter")
    page.get_by_role("link", name="Review the proposals").last.click()
    assert [answer(page, "Enter"), answer(page, "x")] == [example, excluded]
    saved(page)
    page.get_by_role("radio", name="Overview").click()
    exported = pd.read_csv(download(page, "Corrected labels"), index_col="id")
    assert exported.loc[exported.change.notna(), "label"].to_dict() == {example: label}
    assert set(exported.procedure) == {"consistent"}


def test_from_the_demo_to_ones_own_text_data(demo, serve, visit, tmp_path):
    Path("mine.csv").write_text("text,label,a pred,b pred\nWhat a film,good,bad,good\nDull,bad,bad,good\n")
    page = visit(serve(demo).url)
    page.get_by_role("link", name="Use your own data").click()
    page.locator("input[type=file]").set_input_files("mine.csv")
    expect(page.get_by_text("The file holds 2 runs")).to_be_visible()
    choose(page, "Prediction", "a pred")
    press(page, "Escape")
    expect(page.get_by_role("textbox", name="Name of this run")).to_be_visible()
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator(FACE)).to_have_text("What a film")
    assert (tmp_path / "mlstrat-project/log.sqlite").exists() and demo.runs.names() == ["large", "small"]
