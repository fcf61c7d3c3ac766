"""What is on screen is what is used, kept, linked and reported: after a reload, Back, a rename and an undo."""

import json
from datetime import datetime
from html import unescape
from pathlib import Path
from zoneinfo import ZoneInfo

import pandas as pd
from playwright.sync_api import expect

from mlstrat import Project
from tests.browser.driving import (
    answer,
    choose,
    click,
    download,
    go,
    on_show,
    press,
    reload,
    saved,
    settled,
    shown_in,
    type_in,
)
from tests.helpers import animals, review, with_pictures


def headline(page):
    return page.locator("h2.mlstrat").first


def report(page):
    return unescape(Path(download(page, "Report")).read_text("utf-8"))


def test_spill_downloads_keeps_and_reports_the_budget_that_was_typed(demo, serve, visit):
    page, spill = visit(serve(demo).url + "/spill"), demo.spills.get("OCR characters")
    type_in(page, "Most that an example may cost", "1000", "spinbutton")
    page.get_by_role("spinbutton").fill("30")
    assert json.loads(Path(download(page, "Thresholds JSON")).read_text()) == spill.setting(
        spill.pick(budget=30)
    )
    reload(page)
    expect(page.get_by_role("spinbutton")).to_have_value("30")
    expect(headline(page)).to_have_text(spill.choose(budget=30).headline)
    page.get_by_role("spinbutton").fill("50")
    assert spill.choose(budget=50).headline in report(page)
    settled(page)
    click(page, "Undo")
    expect(page.get_by_role("spinbutton")).to_have_value("30")
    type_in(page, "Most that an example may cost", "0.001", "spinbutton")
    expect(page.get_by_text("No setting costs")).to_be_visible()
    expect(page.get_by_role("button", name="Thresholds JSON")).to_have_count(0)


def test_split_downloads_the_sizes_that_were_typed_and_the_cells_as_they_came(empty, serve, visit):
    animals(200).drop(columns="split").assign(said="@name").to_csv("all.csv", index=False)
    page = visit(serve(empty).url + "/data?section=Split+a+table")
    page.locator("input[type=file]").set_input_files("all.csv")
    page.get_by_role("spinbutton", name="Test examples").fill("14")
    table = pd.read_csv(download(page, "The table with its splits"))
    assert (table["split"] == "test").sum() == 14 and set(table["said"]) == {"@name"}
    animals(100).drop(columns="split").to_csv("fewer.csv", index=False)
    page.locator("input[type=file]").set_input_files("fewer.csv")
    expect(page.get_by_text("60 train, 20 dev, 20 test")).to_be_visible()
    settled(page)
    expect(page.get_by_role("spinbutton", name="Test examples")).to_have_value("")
    assert pd.read_csv(download(page, "The table with its splits"))["split"].value_counts()["test"] == 20


def test_typed_error_rates_are_kept_reported_and_not_mixed(demo, serve, visit):
    page = visit(serve(demo).url + "/diagnose")
    page.get_by_role("textbox", name="Human error").fill("0")
    for split, error in {"Train": "1", "Train-dev": "1.5", "Dev": "10"}.items():
        page.get_by_role("spinbutton", name=f"{split} error, %", exact=True).fill(error)
    assert "Work on data mismatch" in report(page)
    reload(page)
    expect(headline(page)).to_contain_text("Work on data mismatch")
    assert demo.diagnose().gaps["dev_overfit"] is None
    choose(page, "Run", "large")
    expect(page.get_by_role("spinbutton", name="Dev error, %", exact=True)).to_have_value("")
    page.get_by_text("Use the run's").last.click()
    settled(page)
    assert set(demo.diagnose("large").ladder) == {"human", "train", "train-dev", "dev"}


def test_a_project_with_no_run_reports_what_was_typed(empty, serve, visit):
    page = visit(serve(empty).url + "/diagnose")
    click(page, "Report")
    expect(page.get_by_text("nothing to report yet")).to_be_visible()
    type_in(page, "Train error", "1", "spinbutton")
    page.get_by_role("spinbutton", name="Dev error, %", exact=True).fill("11")
    text = report(page)
    assert empty.diagnose().headline in text and "10.0 points" in text


def test_the_sidebar_names_the_run_that_the_pages_act_on(project, serve, visit):
    for name in ("second", "third"):
        project.import_run(animals(wrong=lambda i, name=name: i % len(name) == 0), name)
    url = serve(project).url
    page, other = visit(url + "/data?section=Runs"), visit(url + "/tally?run=first")
    choose(page, "Run", "first")
    click(page, "Rename this run")
    type_in(page, "New name", "oldest")
    for _ in range(2):
        expect(shown_in(page, "Run")).to_have_value("oldest")
        expect(page.get_by_text('"oldest", against')).to_be_visible()
        reload(page)
    go(other, "Models")
    expect(shown_in(other, "Run")).to_have_value("oldest")
    other.goto(url + "/data?section=Runs&run=first")
    expect(shown_in(other, "Run")).to_have_value("oldest")
    settled(other)
    click(page, "Remove this run")
    expect(shown_in(page, "Run")).to_have_value("third")
    expect(page.get_by_text('"third", against')).to_be_visible()
    click(other, "Remove this run")  # it still showed the run that is gone
    expect(other.get_by_text('There is no run "oldest" now')).to_be_visible()
    assert project.runs.names() == ["second", "third"]
    project.import_run(animals(), "fourth")
    go(page, "Tally")
    reload(page)
    expect(shown_in(page, "Run")).to_have_value("third")
    choose(page, "Run", "fourth")
    go(page, "Models")
    expect(shown_in(page, "Run")).to_have_value("fourth")
    choose(page, "Run", "second")
    go(page, "Labels")
    page.go_back()
    settled(page)
    expect(shown_in(page, "Run")).to_have_value("second")


def test_a_slice_or_a_cell_replaces_the_filters_and_back_returns(empty, serve, visit):
    frame = animals(400, wrong=lambda i: i % 10 == 0 or i % 8 == 1).assign(
        camera=lambda f: ["old" if i % 8 == 1 else "new" for i in f.index]
    )
    empty.import_run(frame)
    page = visit(serve(empty).url + "/browse?show=correct&label=dog&section=Slices")
    settled(page)
    page.get_by_test_id("stDataFrame").click(position={"x": 150, "y": 52})
    expect(page.get_by_text("38 examples")).to_be_visible()
    expect(page.get_by_text("camera: old")).to_be_visible()
    page.go_back()
    settled(page)
    page.get_by_role("radio", name="Confusion").click()
    page.locator('path[aria-label*="Predicted: dog; Label: cat"]').click(position={"x": 20, "y": 20})
    count = len(frame.query("split == 'dev' and label == 'cat' and prediction == 'dog'"))
    expect(page.get_by_text(f"{count} examples")).to_be_visible()
    expect(shown_in(page, "Label")).to_have_value("Label: cat")
    page.go_back()
    settled(page)
    expect(headline(page)).to_contain_text("commonest mistake")


def test_the_grids_page_is_in_the_address_and_an_unknown_class_shows_nothing(pictured, serve, visit):
    url = serve(pictured).url
    page, first = visit(url + "/browse"), ".tile [data-example-id] >> nth=0"
    expect(page.locator(first)).to_be_visible()
    press(page, "PageDown")
    page.wait_for_url("**start=*")
    second_page = pictured.browse.ids()[page.locator(".tile").count()]
    reload(page)
    expect(page.locator(first)).to_have_attribute("data-example-id", second_page)
    choose(page, "Label", "fox")
    expect(page.locator(".foot")).to_contain_text("1–")
    assert "start" not in page.url
    pictured.labels.rename_class("fox", "vixen")
    reload(page)
    expect(page.get_by_text('no "fox" to choose')).to_be_visible()
    expect(page.locator(".tile")).to_have_count(0)
    page.get_by_role("link", name="Clear the filters").click()
    expect(page.get_by_text("260 examples")).to_be_visible()


def test_browse_shows_both_labels_of_a_corrected_example(pictured, serve, visit):
    first, second = pictured.browse.ids(limit=2)
    new = next(name for name in ("cat", "dog") if name != pictured.tags.export().loc[0, "label"])
    pictured.labels.propose({first: new, second: None})
    pictured.labels.accept([first, second])
    page = visit(serve(pictured).url + "/browse")
    expect(page.locator(".tile .corrected")).to_have_text([f"Label now: {new}", "Label now: excluded"])
    expect(page.locator(".tile s")).to_have_count(2)


def test_the_assisted_totals_are_those_on_the_page(demo, serve, visit):
    page = visit(serve(demo).url + "/tally")
    page.get_by_text("Assisted", exact=True).click()
    settled(page)
    reload(page)
    assisted = demo.tally(assisted=True)
    assert assisted.headline != demo.tally().headline
    expect(headline(page)).to_have_text(assisted.headline)
    totals = pd.read_excel(download(page, "Spreadsheet xlsx"), engine="calamine").iloc[-1]
    assert [totals[row.name] for row in assisted.categories] == [
        f"{row.share:.1%}" for row in assisted.categories
    ]
    assert assisted.headline in report(page)


def test_a_measurement_can_be_emptied_and_never_lands_under_another_name(demo, serve, visit):
    page = visit(serve(demo).url + "/models")
    before = demo.runs.figures()
    click(page, "Add a measurement")
    choose(page, "Measurement", "train_size")
    page.get_by_role("textbox", name="Value").first.fill("77")
    choose(page, "Measurement", "latency_ms")
    page.get_by_role("textbox", name="Value").last.fill("")
    click(page, "Save")
    assert demo.runs.figures() == before | {"small": {"train_size": before["small"]["train_size"]}}
    demo.undo()
    assert demo.runs.figures() == before


def test_ceiling_takes_the_direction_that_is_shown(empty, serve, visit):
    Path("stages.csv").write_text("stage,error\nas it is,30%\nfirst,20%\nsecond,10%\n")
    page = visit(serve(empty).url + "/ceiling")
    page.locator("input[type=file]").set_input_files("stages.csv")
    expect(page.get_by_role("radio", name="lower")).to_be_checked()
    settled(page)
    page.get_by_text("higher", exact=True).click()
    click(page, "Analyse")
    assert not empty.ceilings.get("my pipeline").lower_is_better


def test_the_labels_page_beside_the_straight_path(pictured, serve, visit):
    pictured.labels.propose({"e0002": "fox", "e0003": "fox"})
    pictured.audit.start(wrong=0.02, right=0.1)
    page = visit(serve(pictured).url + "/labels?section=Classes", timezone_id="Asia/Tokyo")
    choose(page, "Class", "fox")
    page.get_by_role("textbox", name="New name").fill("vixen")
    click(page, "Rename")
    expect(page.get_by_role("button", name="Rename")).to_be_disabled()
    expect(page.get_by_role("textbox", name="New name")).to_have_value("")
    assert set(pictured.labels.classes()) == {"cat", "dog", "vixen"}

    page.get_by_role("radio", name="Audit").click()
    click(page, "Start another audit")
    expect(page.get_by_role("button", name="Start the audit")).to_be_visible()
    page.get_by_role("radio", name="Overview").click()
    click(page, "Continue the audit")
    expect(page.get_by_text("audit examples")).to_be_visible()

    page.get_by_role("radio", name="Review").click()
    expect(page.get_by_text("2 waiting")).to_be_visible()
    answer(page, "s"), answer(page, "s")
    expect(page.get_by_text("2 left for later")).to_be_visible()

    page.get_by_role("radio", name="Log").click()
    stored = datetime.fromisoformat(pictured.labels.log()["when"][0])
    local = stored.astimezone(ZoneInfo("Asia/Tokyo")).strftime("%Y-%m-%d %H:%M JST")
    expect(page.locator("canvas td", has_text=local).first).to_be_attached()


def test_importing_elsewhere_moves_only_this_tab_and_there_is_a_way_back(pictured, serve, visit):
    animals(40).assign(id=lambda f: "x" + f.id).to_csv("other.csv", index=False)
    url = serve(pictured).url
    page, other = visit(url + "/data"), visit(url + "/tally")
    type_in(page, "Or give its path", "other.csv")
    type_in(page, "Project folder", "elsewhere")
    click(page, "Import")
    for _ in range(2):
        expect(page.get_by_text("10 dev errors")).to_be_visible()
        go(page, "Tally")
        go(page, "Tag")
        reload(page)
    review(Project("elsewhere"), 1)
    go(other, "Tag")
    expect(other.get_by_text("260 dev errors")).to_be_visible()
    choose(page, "Project", "mlstrat-project")
    expect(page.get_by_text("260 dev errors")).to_be_visible()
    choose(other, "Project", "elsewhere")
    expect(other.get_by_text("10 dev errors")).to_be_visible()


def test_the_importer_shows_what_it_will_do(empty, serve, visit, tmp_path):
    empty.import_run(with_pictures(animals(40), tmp_path / "first"))
    pd.read_csv("first/run.csv").to_csv("second.csv", index=False)
    odd = animals(80).assign(
        id=lambda f: "x" + f.id, fold=lambda f: f.pop("split").replace({"dev": "day", "test": "night"})
    )
    odd.to_csv("odd.csv", index=False)
    page = visit(serve(empty).url + "/data")
    type_in(page, "Or give its path", "~data/x.csv")
    expect(page.get_by_text("cannot be read")).to_be_visible()
    type_in(page, "Or give its path", "")
    page.locator("input[type=file]").set_input_files("second.csv")
    expect(page.get_by_text("Splits: 30 dev, 10 test")).to_be_visible()
    assert "missing" not in page.get_by_test_id("stMain").inner_text()
    type_in(page, "Or give its path", "odd.csv")
    expect(page.get_by_text("80 examples,")).to_be_visible()
    choose(page, "Split column", "fold")
    expect(page.get_by_text("Splits: 60 day, 20 night")).to_be_visible()
    page.get_by_text("The upload").click()
    click(page, "Import")
    on_show(page)
    assert empty.runs.names() == ["run", "second"]


def test_a_tab_that_shows_a_backup_tags_the_backup(pictured, serve, visit):
    pictured.backup("copy")
    page = visit(serve(pictured).url + "/?project=copy")
    answer(page, "Enter")
    saved(page)
    assert (Project("copy").tally().reviewed, pictured.tally().reviewed) == (1, 0)


def test_a_typed_value_survives_a_click_on_the_menu_and_the_report_compares_the_runs_on_show(
    demo, serve, visit
):
    url = serve(demo).url
    page = visit(url + "/spill")
    settled(page)
    page.get_by_role("spinbutton").fill("40")
    go(page, "Models")
    expect(page.get_by_text("Did my fix work?")).to_be_visible()
    assert demo.spills.aim("OCR characters").budget == 40
    choose(page, "From", "large")
    assert demo.compare("large", "small").headline in report(page)


def test_the_tag_page_follows_a_name_that_was_just_typed_and_a_run_that_changes_elsewhere(
    pictured, serve, visit
):
    pictured.import_run(animals(400, classes=("cat", "dog", "fox")), "second")
    page = visit(serve(pictured).url + "/tag?run=run")
    example = on_show(page)
    settled(page)
    page.get_by_role("textbox", name="Reviewer").fill("carl")
    page.get_by_role("button", name="Save and next").click()
    on_show(page, after=example)
    saved(page)
    assert pictured.history.of(example)["who"].tolist() == ["carl"]
    pictured.runs.rename("run", "renamed")
    expect(shown_in(page, "Run")).to_have_value("renamed")
    pictured.runs.remove("renamed")
    expect(page.get_by_text('There is no run "renamed" now')).to_be_visible()


def test_the_importer_offers_the_order_of_classes_that_fits(empty, serve, visit):
    numbered = animals(60, wrong=lambda i: i % 10 == 0).replace({"prediction": {"dog": "0", "cat": "1"}})
    numbered.to_csv("numbered.csv", index=False)
    page = visit(serve(empty).url + "/data")
    type_in(page, "Or give its path", "numbered.csv")
    click(page, "Use this order")
    expect(page.get_by_text("60 examples, 6 errors")).to_be_visible()


def test_a_rejected_correction_is_not_offered_again_as_if_it_were_new(project, serve, visit):
    (example,) = review(project, 1, lambda _: ["mislabeled"])
    project.labels.propose({example: project.tags.export().loc[0, "prediction"]})
    project.labels.reject([example])
    page = visit(serve(project).url + "/labels?section=Review")
    expect(page.get_by_text("was turned down")).to_be_visible()
    answer(page, "x")
    saved(page)
    assert project.labels.waiting().empty and project.labels.counts()["accepted"] == 0


def test_the_categories_dialog_keeps_typing_when_the_category_changes_elsewhere(demo, serve, visit):
    page = visit(serve(demo).url + "/tally")
    click(page, "Categories")
    page.get_by_role("textbox", name="What counts as this").fill("any canine")
    demo.categories.edit("dog", name="hound", description="theirs")
    click(page, "Save")
    assert (demo.categories.all()[0].name, demo.categories.all()[0].description) == ("hound", "any canine")
