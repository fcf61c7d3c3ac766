"""Reading, grading, searching and grouping generated text."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from mlstrat import Filter
from mlstrat.media.chats import ToolCall, Turn, as_cell
from tests.browser.driving import FACE, answer, back, click, go, on_show, press, saved, settled, type_in
from tests.helpers import animals, answers, review, row

HOSTILE = (
    "# Title\n\n<img src=x onerror=alert(1)> <script>alert(2)</script>\n\n"
    "![a](http://127.0.0.1:1/a.png) [b](javascript:alert(3)) **bold**"
)


def test_an_output_is_legible_and_runs_and_fetches_nothing(empty, serve, visit):
    empty.import_run(answers(10, output=lambda i: f"{HOSTILE} {i}"), task="graded")
    page = visit(serve(empty).url)
    on_show(page)
    output = page.locator(".is-output")
    expect(output.locator("h4")).to_have_text("Title")
    expect(output.locator(".formatted")).to_contain_text("<script>alert(2)</script>")
    expect(page.locator(FACE).locator("img, a, script")).to_have_count(0)
    press(page, "r")
    answer(page, "Enter")
    expect(output.locator("pre.raw")).to_be_visible()
    expect(output.locator("pre.raw")).to_contain_text("**bold**")


def test_a_long_context_folds_and_scrolls_and_close_answers_are_marked(empty, serve, visit):
    chat = as_cell(
        [
            Turn("user", "Rain?"),
            Turn("assistant", tool_calls=(ToolCall("weather", "{}"),)),
            Turn("user", "Well?"),
        ]
    )
    frame = answers(
        10, output=lambda i: f"If you look at the label of the parcel, you can see that its number is {i}7."
    )
    empty.import_run(frame.assign(question=chat, context="A line of the manual.\n" * 200), task="graded")
    page = visit(serve(empty).url)
    number = int(on_show(page)[1:])
    expect(page.locator(FACE).locator(".is-output mark")).to_have_text(f"{number}7")
    expect(page.locator(FACE).locator(".is-reference mark")).to_have_text(f"{number}")
    expect(page.locator(FACE).locator(".passage .role")).to_have_text(["user", "assistant", "user"])
    expect(page.locator(FACE).locator(".is-output")).to_be_in_viewport()
    press(page, "e")
    expect(page.locator(FACE).locator(".is-output")).not_to_be_in_viewport()
    press(page, "End")
    expect(page.locator(FACE).locator(".is-output")).to_be_in_viewport()


def test_a_key_is_for_the_long_text_on_show_and_not_the_one_made_ready(empty, serve, visit):
    empty.import_run(
        answers(20, output=lambda i: f"This is q{i:04}. " + "It goes on.\n" * 500), task="graded"
    )
    empty.categories.add("vague")
    page = visit(serve(empty).url)
    tagged = []
    for _ in range(4):
        expect(page.locator(".stage .upcoming")).to_have_count(1)
        expect(page.locator(FACE)).to_contain_text(f"This is {on_show(page)}.")
        expect(page.locator(FACE)).to_be_in_viewport(ratio=0.99)
        tagged.append(answer(page, "Shift+Digit2"))
    assert back(page) == tagged[-1]
    press(page, "End")
    assert page.locator(FACE).evaluate("text => text.scrollTop") > 1000
    saved(page)
    assert empty.browse.ids(Filter(tag="vague")) == tagged


def test_grading_by_key_gives_a_failure_rate(empty, serve, visit):
    empty.import_run(answers(300, graded=False), task="graded")
    empty.categories.add("vague")
    page = visit(serve(empty).url)
    first = on_show(page)
    press(page, "Enter")
    expect(page.locator(".toast")).to_contain_text("Press P")
    assert answer(page, "p") == first
    for key in ["f"] * 6 + ["Shift+Digit1"] * 5 + ["p"] * 7 + ["f"]:
        answer(page, key)
    saved(page)
    page.reload()
    back(page)
    expect(page.locator(".verdict")).to_contain_text("fail")
    answer(page, "p")
    back(page)
    answer(page, "Enter")  # which only moves on
    saved(page)
    tally = empty.tally()
    assert (tally.errors, tally.error_rate, row(tally, "vague").count) == (11, 11 / 20, 5)
    go(page, "Tally")
    expect(page.get_by_text("a random 20 of 300 dev outputs. The failure rate is 55.0%")).to_be_visible()
    for name in ("Browse", "Grades", "Models", "Diagnose"):
        go(page, name)


def test_from_a_wrong_grade_through_an_audit(empty, serve, visit):
    empty.import_run(answers(40), "old", task="graded")
    empty.import_run(answers(40, output=lambda i: f"Perhaps it is {i}, who knows"), "new")
    url = serve(empty).url
    page = visit(url + "/?run=old")
    example = answer(page, "Shift+Digit1")
    saved(page)
    page.goto(url + "/labels?section=Review&run=old")
    assert answer(page, "Enter") == example
    saved(page)
    assert [empty.summary(run).splits["dev"].corrected_errors for run in ("old", "new")] == [19, 20]
    page.goto(url + "/labels?section=Audit&run=old")
    click(page, "Start the audit")
    for _ in range(40):
        expect(page.locator(".is-output")).to_contain_text("I think")
        expect(page.locator(".verdict")).to_have_count(0)
        answer(page, "p")
    saved(page)
    go(page, "Grades")
    expect(page.get_by_text("100.0% (exact) of what the grader failed should have passed")).to_be_visible()


def test_what_changed_has_both_outputs_side_by_side(empty, serve, visit):
    empty.import_run(answers(20), "old", task="graded")
    empty.import_run(answers(20, fails=lambda i: False, output=lambda i: f"Surely, {i} it is!"), "new")
    page = visit(serve(empty).url + "/?versus=old")
    on_show(page)
    old, new = page.locator(".is-output").all()
    expect(old).to_contain_text("your tags are about this one")
    expect(new).to_contain_text("Surely")
    assert old.bounding_box()["y"] == new.bounding_box()["y"]


@pytest.fixture
def texts(empty):
    empty.import_run(
        animals(120).assign(
            text=[f"My card number {i} was {'lost' if i == 6 else 'late'}" for i in range(120)]
        )
    )
    return empty


def test_texts_are_rows_that_can_be_searched(texts, serve, visit):
    page = visit(serve(texts).url + "/browse")
    expect(page.locator(".tile.line").first).to_contain_text("My card number")
    type_in(page, "Search", "LOST")
    expect(page.locator(".tile.line mark")).to_have_text("lost")
    page.reload()
    page.locator(".tile.line").click()
    press(page, "1")
    words, tags = page.locator(".tile.line .column"), page.locator(".tile.line .marks span")
    expect(tags).to_have_text("mislabeled")
    assert words.bounding_box()["y"] + words.bounding_box()["height"] <= tags.bounding_box()["y"]


def test_notes_become_a_tally(texts, serve, visit):
    for number, example in enumerate(review(texts, 20)):
        texts.tags.note(example, ["missed the negation", "a typo", "negation again", "typos"][number % 4])
    page = visit(serve(texts).url + "/tally")
    page.get_by_role("link", name="Group the notes").click()
    for group, name in enumerate(["negation", "typo"]):
        page.locator(".heading", has_text=name).get_by_role("button", name="Make a category").click()
        page.keyboard.type(name)
        press(page, "Enter")
        expect(page.locator(".marks span")).to_have_count(10 * (group + 1))
    page.get_by_role("link", name="Check them").click()
    expect(page.locator(".category .name")).to_have_text(["negation", "typo"])
    page.go_back()
    page.get_by_role("button", name="The rest have none of them").click()
    expect(page.locator(".late-categories")).to_be_hidden()
    assert [(each.count, each.checked) for each in texts.tally().categories[:2]] == [(10, 20), (10, 20)]


def test_a_rule_guesses_and_orders_the_grid(texts, serve, visit):
    texts.categories.add("loss")
    review(texts, 10)  # so that the page has a chart beside the table of guesses
    url = serve(texts).url
    page = visit(url + "/tally")
    click(page, "Add a rule")
    page.get_by_role("combobox", name="Category").click()
    page.get_by_role("option", name="loss").click()
    settled(page)
    type_in(page, "Text", "lost")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_text('"loss" is now guessed by a rule.')).to_be_visible()
    settled(page)
    page.goto(url + "/browse?suggest=probably+loss")
    expect(page.locator(".tile.line").first).to_contain_text("number 6 was lost")


def test_a_row_of_a_table_leads_with_its_unusual_features(empty, serve, visit):
    frame = animals(200, wrong=lambda i: i == 7)
    features = pd.DataFrame({str(n): frame.index % (n + 2) for n in range(20)}).assign(
        income=frame.index % 50
    )
    features.loc[7, "income"] = 9000
    empty.import_run(pd.concat([frame, features.add_prefix("f")], axis=1))
    page = visit(serve(empty).url)
    expect(page.locator(FACE).locator("dt")).to_have_count(21)
    expect(page.locator(FACE).locator("dd").first).to_have_text("9000 highest 1%")
