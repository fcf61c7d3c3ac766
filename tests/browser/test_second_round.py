"""The main job with two people, a restart, undo and a second run."""

import shutil
from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

from mlstrat import Project
from tests.browser.driving import FACE, answer, back, download, go, on_show, press, saved, settled, sign
from tests.helpers import animals, review, row, sheet

CAUSES = ["mislabeled", "dog", "great cat", "blurry"]


def work_through(pages, truth, most=1000):
    """The pages take turns at the queue, with keys scripted from the truth. Gives the examples in order."""
    seen = []
    while len(seen) < most and (pages := [page for page in pages if has_more(page)]):
        for page in pages:
            example = on_show(page)
            ticked = page.locator(".category[aria-pressed=true] .name").all_inner_texts()
            toggles = [
                str(key) for key, name in enumerate(CAUSES, 1) if truth[name][example] != (name in ticked)
            ]
            seen.append(answer(page, *toggles, "Enter"))
    return seen


def has_more(page):
    page.locator(f"{FACE}, .stage .end strong").wait_for()
    return page.locator(FACE).count() > 0


def counted(truth, predictions, labels):
    errors = predictions[(predictions.split == "dev") & (predictions.prediction != labels)].index
    return truth.loc[errors, CAUSES].sum().to_dict(), set(errors)


def exported_tally(page):
    go(page, "Tally")
    tally = pd.read_csv(download(page, "Tally CSV"), index_col="category").loc[CAUSES]
    assert (tally.checked == tally.errors).all()
    return tally["count"].to_dict()


def test_two_rounds_on_pets(empty, shared, serve, visit):
    pets = shared / "data/pets"
    truth, small, large = (
        pd.read_csv(pets / f"{name}.csv", index_col="id") for name in ("truth", "small", "large")
    )
    empty.import_run(pets / "small.csv")
    (
        empty.categories.add("dog"),
        empty.categories.add("great cat"),
        empty.categories.add("blurry", about="input"),
    )
    server = serve(empty)
    pages = [sign(visit(server.url), name) for name in ("ann", "bob")]
    first_round = work_through(pages, truth, 40)
    server.kill()
    first_round += [
        answer(pages[0], *(str(k) for k, c in enumerate(CAUSES, 1) if truth[c][on_show(pages[0])]), "Enter")
    ]
    server.start()
    for page in pages:
        saved(page)
        settled(page)
    first_round += work_through(pages, truth)
    for page in pages:
        saved(page)
    expected, errors = counted(truth, small, small.label)
    assert set(first_round) == errors and exported_tally(pages[0]) == expected
    assert set(sheet(empty).reviewer) == {"ann", "bob"} and empty.tally().disagreements == 0

    go(pages[1], "Labels")
    pages[1].get_by_role("radio", name="Review").click()
    corrected = [answer(pages[1], "Enter") for _ in range(expected["mislabeled"])]
    saved(pages[1])
    assert truth.mislabeled[corrected].all()

    page = pages[0]
    go(page, "Data")
    page.get_by_role("textbox", name="Or give its path").fill(str(pets / "large.csv"))
    press(page, "Enter")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text('Imported "large"')).to_be_visible()
    truth.loc[corrected, "mislabeled"] = 0
    expected, new_errors = counted(
        truth, large, large.label.mask(large.index.isin(corrected), truth.true_label)
    )
    second_round = work_through([page], truth)
    saved(page)
    assert (
        set(second_round) >= new_errors - errors and set(second_round) - set(corrected) <= new_errors - errors
    )
    assert exported_tally(page) == expected and set(sheet(empty).reviewer[second_round]) == {"ann"}
    expect(page.get_by_text("made under another run")).to_be_visible()


def test_two_tabs_on_one_example(pictured, serve, visit):
    def review(page, note, key):
        press(page, "n")
        page.keyboard.type(note)
        answer(page, "Enter", key)

    server = serve(pictured)
    ann = sign(visit(server.url), "ann")
    example = on_show(ann)
    assert "ann" not in ann.url
    pictures = "performance.getEntriesByType('resource').filter(({name}) => name.includes('/picture?'))"
    ann.wait_for_function(f"{pictures}.length > 8")  # the next ones, which she needs once offline
    ann.context.set_offline(True)
    review(ann, "a wolf", "Shift+Digit3")
    server.kill(), server.start()  # which forgets that she holds it
    bob = visit(ann.url + "?reviewer=ann")
    expect(bob.get_by_role("textbox", name="Reviewer")).to_have_value("")
    assert on_show(sign(bob, "bob")) == example
    review(bob, "a husky", "Shift+Digit2")
    saved(bob)
    ann.context.set_offline(False)
    expect(ann.get_by_text(f"bob answered {example} differently")).to_be_visible()
    assert sheet(pictured).loc[example, ["a", "b", "note"]].tolist() == [1, 0, "bob: a husky\nann: a wolf"]
    ann.reload()
    expect(ann.get_by_role("textbox", name="Reviewer")).to_have_value("ann")
    go(ann, "Tally")
    ann.get_by_role("link", name="Settle them").click()
    expect(ann.get_by_text("bob says yes, ann says no")).to_be_visible()
    answer(ann, "3", "Enter")
    saved(ann)
    assert pictured.tally().disagreements == 0 and sheet(pictured).loc[example, ["a", "b"]].tolist() == [1, 1]


def test_one_history_for_every_page(pictured, serve, visit):
    ids = review(pictured, 3)
    pictured.categories.add("late")
    page = visit(serve(pictured).url)
    front = on_show(page)
    press(page, "g")
    on_show(page, after=front)
    assert [answer(page, "Shift+Digit5"), answer(page, "x"), answer(page, "Shift+Digit5")] == ids
    expect(page.get_by_text("Caught up")).to_be_visible()
    press(page, "Enter")
    expect(page.get_by_role("button", name=f"Undo review of {ids[2]}")).to_be_visible()
    press(page, "u")
    expect(page.get_by_text(f"Undid the review of {ids[2]}")).to_be_visible()
    assert sheet(pictured).late[ids].fillna(-1).tolist() == [1, -1, -1]
    go(page, "Tally")
    page.get_by_role("button", name=f"Redo review of {ids[2]}").click()
    expect(page.get_by_role("button", name=f"Undo review of {ids[2]}")).to_be_visible()
    go(page, "Browse")
    for said in ("Tagged", "Untagged"):  # a selection that spans pages
        expect(page.locator(".tile img").first).to_be_visible()
        press(page, "Control+a")
        expect(page.get_by_text("260 selected")).to_be_visible()
        press(page, "2")
        expect(page.get_by_text(f"{said} 260 examples")).to_be_visible()
        saved(page)
    page.reload()
    expect(page.get_by_role("button", name='Undo untagging of 260 examples as "a"')).to_be_visible()
    press(page, "u")
    expect(page.get_by_text("Undid the untagging")).to_be_visible()
    assert sheet(pictured).a.sum() == 260


def test_a_stale_decision_is_not_reported_as_saved(pictured, serve, visit):
    bob = pictured.signed("bob")
    bob.labels.propose({"e0000": "dog"})
    page = visit(serve(pictured).url + "/labels?section=Review")
    on_show(page)
    bob.labels.accept()
    press(page, "x")
    expect(page.locator(".tagger .saved")).to_contain_text("bob has accepted the proposal")
    assert pictured.labels.log().state.tolist() == ["accepted"]


def test_the_log_acts_on_the_selected_rows_alone(pictured, serve, visit):
    for who in ("ann", "bob"):
        pictured.signed(who).labels.propose({"e0000": "dog"})
    page = visit(serve(pictured).url + "/labels?section=Log")
    for verb, y, states in (
        ("Reject", 60, ["pending", "rejected"]),
        ("Accept", 108, ["accepted", "rejected"]),
    ):
        settled(page)
        box = page.get_by_test_id("stDataFrame").first.bounding_box()
        page.mouse.click(box["x"] + 16, box["y"] + y, delay=50)
        expect(page.get_by_role("button", name=f"{verb} 1")).to_be_enabled()
        review(pictured.signed("cy"), 1)
        page.get_by_role("button", name=f"{verb} 1").click()
        expect(page.get_by_text(f"{verb}ed 1 correction")).to_be_visible()
        assert pictured.labels.log().state.tolist() == states


def test_a_tag_from_the_grid_waits_for_its_label(pictured, serve, visit):
    ids = review(pictured, 12)
    pictured.tags.add(ids[:2], "mislabeled")
    page = visit(serve(pictured).url + "/labels")
    page.get_by_role("button", name="Give 2 examples a new label").click()
    assert [answer(page, "1"), answer(page, "x")] == ids[:2]
    saved(page)
    assert list(pictured.labels.export().query("change == 'corrected'").id) == ids[:1]
    assert pictured.labels.waiting().empty and row(pictured.tally(), "mislabeled").count == 1


def test_looking_back_keeps_notes_whole_and_stores_changes_at_once(pictured, serve, visit):
    first, second = review(pictured, 2)
    pictured.tags.note(second, "one line\nand another")
    page = visit(serve(pictured).url)
    assert [back(page), back(page)] == [second, first]
    press(page, "2")
    go(page, "Tally")
    assert (sheet(pictured).a[first], sheet(pictured).note[second]) == (1, "one line\nand another")


def test_a_sheet_is_previewed_and_its_outcome_is_in_sight(demo, serve, visit):
    page = visit(serve(demo).url + "/tally")
    table = pd.read_csv(download(page, "Spreadsheet CSV"))
    before = row(demo.tally(), "dog").count
    table.loc[table.dog.idxmax(), "dog"] = None
    table.to_csv("edited.csv", index=False)
    page.get_by_role("button", name="Import").click()
    page.locator("input[type=file]").set_input_files("edited.csv")
    expect(page.get_by_text("It would change 1 answer")).to_be_visible()
    assert row(demo.tally(), "dog").count == before
    page.get_by_role("button", name="Import tags").click()
    settled(page)
    expect(page.get_by_text("It changed 1 answer")).to_be_in_viewport()
    for top in (0, 10_000):
        page.get_by_test_id("stMain").evaluate("(main, top) => main.scrollTo(0, top)", top)
        expect(page.get_by_text("It changed 1 answer")).to_be_in_viewport()
    assert row(demo.tally(), "dog").count == before - 1


def test_a_merge_offers_to_keep_the_sample(pictured, serve, visit):
    ids = review(pictured, 20, lambda _: ["a"])
    pictured.tags.add(ids[:2], "late")
    page = visit(serve(pictured).url + "/tally")
    page.get_by_role("button", name="Categories").click()
    for box, option in (("Category", "late"), ("Merge into", "b")):
        page.get_by_role("dialog").get_by_role("combobox", name=box).click()
        page.get_by_role("option", name=option, exact=True).click()
        settled(page)
    page.get_by_role("button", name="The rest don't have it: merge").click()
    expect(page.get_by_text('Merged "late" into "b"')).to_be_visible()
    assert row(pictured.tally(), "b").share == 0.1


def test_tags_wait_while_the_folder_is_gone_and_go_into_its_backup(pictured, serve, visit):
    pictured.backup("backup")
    page = visit(serve(pictured).url)
    answer(page, "Enter")
    saved(page)
    page.wait_for_timeout(500)
    shutil.rmtree(pictured.path)
    examples = [answer(page, "Shift+Digit2") for _ in range(3)]
    expect(page.locator(".tagger .saved")).to_contain_text("3 unsaved")
    Path("backup").rename(pictured.path)
    saved(page)
    assert sheet(Project(pictured.path)).a.dropna().index.tolist() == examples


def test_the_data_page_can_take_new_inputs(empty, serve, visit):
    frame = animals(12).assign(text=list("abcdefghijkl"))
    empty.import_run(frame, "one")
    frame.replace("a", "changed").to_csv("two.csv", index=False)
    page = visit(serve(empty).url + "/data")
    page.locator("input[type=file]").set_input_files("two.csv")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("other texts than the project for 1 example")).to_be_visible()
    page.get_by_role("button", name="Replace").click()
    expect(page.get_by_text("Took the new input of 1 example")).to_be_visible()


def test_cant_tell_for_a_late_category_stays_with_it(pictured, serve, visit):
    first, second = review(pictured, 2, lambda _: ["a"])
    pictured.categories.add("late")
    late = pictured.categories.all()[-1].id
    page = visit(f"{serve(pictured).url}/?catch_up={late}")
    assert [answer(page, "x"), answer(page, "Enter")] == [first, second]
    press(page, "u")
    assert on_show(page) == second
    assert back(page) == answer(page, "Enter") == first
    press(page, "Escape")
    page.wait_for_url(lambda url: "catch_up" not in url)
    expect(page.get_by_text("of 100")).to_be_visible()
    while on_show(page) != first:
        back(page)
    press(page, "3")
    saved(page)
    assert sheet(pictured).loc[first, ["mislabeled", "a", "b", "late"]].fillna(-1).tolist() == [0, 1, 1, -1]


def test_a_catch_up_ends_when_its_category_is_undone(pictured, serve, visit):
    review(pictured, 2)
    pictured.categories.add("late")
    page = visit(serve(pictured).url + "/tally")
    page.get_by_role("button", name="Check them").click()
    expect(page.get_by_text("earlier reviews")).to_be_visible()
    press(page, "u")
    expect(page.get_by_text("2 of 100")).to_be_visible()
