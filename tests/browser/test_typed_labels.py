"""Editing, reviewing and browsing labels that are sets, texts and numbers."""

import pandas as pd
from playwright.sync_api import expect

from tests.browser.driving import FACE, answer, on_show, press, saved, settled
from tests.browser.test_media import has_heard, listening
from tests.helpers import answers, sheet
from tests.sounds import with_clips

WORDS = [f"word{i}" for i in range(1, 91)]
LONG = " ".join(WORDS)


def long_transcripts(project, folder):
    """Each lacks its 71st word, and has the 86th wrong."""
    heard = LONG.replace("word71 ", "").replace("word86", "mistake")
    frame = pd.DataFrame({"id": list("abc"), "reference": LONG, "hypothesis": heard})
    project.import_run(with_clips(frame, folder, seconds=2, endings=["wav"]))
    return project


def prices(**columns):
    """Only the first four miss by more than 5."""
    frame = pd.DataFrame({"id": [f"h{i}" for i in range(20)], "rooms": [i * 7 % 5 + 1 for i in range(20)]})
    frame["price"] = [100.5 + 10 * i for i in range(20)]
    frame["predicted_price"] = frame["price"] + [20 + i if i < 4 else 1 for i in range(20)]
    return frame.assign(**columns)


def test_a_label_with_digits_is_found_by_typing_it(empty, serve, visit):
    names = [f"AU{i}" for i in range(1, 31)]
    labels = [names[11:25], names[11:25], names]
    frame = pd.DataFrame(
        {"id": list("abc"), "text": "t", "labels": labels, "predicted": [["AU1"]] * 2 + [names]}
    )
    empty.import_run(frame, task="multilabel")
    page = visit(serve(empty).url)
    on_show(page)
    press(page, "Digit1")
    expect(page.locator(".set-editor .category")).to_have_count(30)
    expect(page.locator(".set-editor .ticked")).to_contain_text("14 of 30 ticked")
    for name in ("AU13", "AU2"):  # the second is also how ticked ones begin
        page.keyboard.type(name)
        press(page, "Enter")
    expect(page.locator(".editor .primary")).to_be_in_viewport(ratio=1)
    press(page, "Digit1", "Enter")
    answer(page, "Enter")
    saved(page)
    (new,) = empty.labels.log()["new_label"]
    assert set(new.split("; ")) == {"AU2", *names[13:25]}


def test_a_text_survives_stray_clicks_and_its_clip_can_be_heard(empty, tmp_path, serve, visit):
    page = listening(visit, serve(long_transcripts(empty, tmp_path)).url)
    expect(page.locator(".clip .why")).to_contain_text("Press V")
    on_show(page)
    press(page, "Digit1")
    page.keyboard.type(" and")
    editor, output = (page.locator(each).bounding_box() for each in (".editor", ".verdict .wrong"))
    assert editor["y"] >= output["y"] + output["height"]
    press(page, "Control+Enter")
    has_heard(page, 1)
    wave = page.locator(".wave").bounding_box()
    page.mouse.click(wave["x"] + 50, wave["y"] + 20)
    has_heard(page, 2)
    page.mouse.click(60, 100)
    page.keyboard.type(" more")
    press(page, "Enter")
    expect(page.locator(".proposal")).to_contain_text("Proposes")
    expect(page.locator(".row.back")).to_be_in_viewport(ratio=1)
    answer(page, "Enter")
    saved(page)
    assert empty.labels.log()["new_label"].tolist() == [f"{LONG} and more"]


def test_a_review_shows_what_a_proposal_changes(empty, tmp_path, serve, visit):
    long_transcripts(empty, tmp_path).labels.propose({"a": LONG.replace("word80", "Word80")})
    page = visit(serve(empty).url + "/labels?section=Review")
    on_show(page)
    expect(page.locator(".differs")).to_have_text("word80Word80")
    for shown in (".differs", ".option", ".buttons"):
        expect(page.locator(shown)).to_be_in_viewport(ratio=1)
    press(page, "l")
    page.keyboard.type(" A")  # which the page has as a shortcut
    expect(page.get_by_label("Label", exact=True)).to_have_value(f"{LONG} A")
    press(page, "Control+a", "Delete", "Enter")
    saved(page)
    assert "" in empty.labels.log()["new_label"].tolist()


def test_an_empty_proposal_is_not_called_an_exclusion(empty, tmp_path, serve, visit):
    url = serve(long_transcripts(empty, tmp_path)).url
    page = visit(url)
    on_show(page)
    answer(page, "Shift+Digit1", "Control+a", "Delete", "Enter")
    saved(page)
    page.goto(url + "/labels?section=Review")
    expect(page.locator(".option .name")).to_have_text("→ (nothing)")
    answer(page, "x")
    saved(page)
    page.reload()
    expect(page.locator(".panel")).to_contain_text("the change to (nothing) was turned down")


def test_long_transcripts_show_their_differences(empty, tmp_path, serve, visit):
    url = serve(long_transcripts(empty, tmp_path)).url
    page = visit(url)
    on_show(page)
    expect(page.locator(".differs")).to_have_count(2)
    expect(page.locator(".differs").last).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="67 equal words").click()
    expect(page.locator(".aligned")).to_contain_text("word30")
    page.goto(url + "/browse")
    expect(page.locator(".tile").first.locator("del, ins")).to_have_text(["word71", "word86", "mistake"])
    expect(page.locator(".chip").first).to_have_text("2 edits in 90 words")


def test_a_missing_clip_with_a_transcript_is_recorded(empty, tmp_path, serve, visit):
    long_transcripts(empty, tmp_path)
    (tmp_path / "clips/1.wav").unlink()
    page = visit(serve(empty).url)
    for _ in range(3):
        answer(page, "Enter")
    saved(page)
    assert sheet(empty)["image missing"].to_dict() == {"a": False, "b": True, "c": False}


def test_a_missing_clip_beside_a_graded_output_is_recorded(empty, tmp_path, serve, visit):
    empty.import_run(with_clips(answers(2, fails=lambda i: True), tmp_path), task="graded")
    (tmp_path / "clips/1.flac").unlink()
    page = visit(serve(empty).url)
    for _ in range(2):
        answer(page, "Enter")
    saved(page)
    assert sheet(empty).sort_index()["image missing"].tolist() == [False, True]


def test_browse_shows_an_output_that_is_right_but_not_exact(empty, serve, visit):
    empty.import_run(prices(), "old", task="regression", tolerance=5)
    empty.import_run(prices(predicted_price=lambda frame: frame["price"] + 2), "new")
    url = serve(empty).url
    page = visit(url + "/browse?show=all&search=h19")
    expect(page.locator(".chip")).to_have_text("290.5→ 292.5")
    expect(page.locator(".guess")).to_have_count(0)
    page.goto(url + "/browse?show=fixed&versus=old&search=h3")
    expect(page.locator(".chip")).to_have_text("130.5→ 153.5then132.5")
    page.goto(url + "/?versus=old")
    expect(page.locator(".comparison.is-right")).to_contain_text("new · 2 too high")
    expect(page.locator(".comparison.is-right")).to_have_count(1)


def test_a_row_is_audited_and_reviewed_with_its_features_only(empty, serve, visit):
    frame = prices(gap=lambda frame: frame["predicted_price"] - frame["price"], uncertainty=0.5)
    empty.import_run(frame, task="regression", tolerance=5)
    empty.labels.propose({"h1": "5"})
    empty.audit.start()
    url = serve(empty).url
    page = visit("about:blank")
    for section in ("Audit", "Review"):
        page.goto(f"{url}/labels?section={section}")
        settled(page)
        expect(page.locator(f"{FACE} dt")).to_have_text(["rooms"])
