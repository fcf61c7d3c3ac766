"""An answer holds while what it describes is unchanged: under a second run, after a correction, with a new input."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mlstrat import Filter, MlstratError, Source
from tests.helpers import animals, decision, review, row, sheet, with_pictures


def cats(mistake, wrong=40, count=100):
    """Cats, of which the first few are taken for something else, and one dog and one fox."""
    labels = ["cat"] * (count - 2) + ["dog", "fox"]
    guesses = [mistake] * wrong + labels[wrong:]
    return pd.DataFrame({"id": [f"e{i:04}" for i in range(count)], "label": labels, "prediction": guesses})


def test_a_corrected_label_is_not_mislabeled(empty):
    frame = animals(400, wrong=lambda i: i < 60).assign(split="dev")
    empty.import_run(frame, "one")
    for card in empty.queue.next(want=60).cards:
        empty.queue.review(card.id, ["mislabeled"], label=card.prediction)
    empty.labels.accept()
    corrected = frame.assign(label=frame.prediction)
    corrected.loc[:29, "prediction"] = frame.label
    empty.import_run(corrected, "two")
    share = row(empty.tally("two"), "mislabeled")
    assert (share.count, share.checked, share.share_high) == (0, 30, 0)
    assert empty.audit.worth("two").cost.verdict == "other causes matter more"
    assert row(empty.tally("one"), "mislabeled").count == 60
    empty.queue.review("e0000", ["mislabeled"], run="two")  # the new label can be wrong too
    assert [row(empty.tally(run), "mislabeled").count for run in ("one", "two")] == [60, 1]


def test_another_mistake_is_asked_again_with_the_earlier_one_in_view(empty):
    empty.import_run(cats("dog"), "one")
    empty.categories.add("taken for a dog"), empty.categories.add("blurry", about="input")
    review(empty, 40, lambda _: ["taken for a dog", "blurry"])
    empty.import_run(cats("fox"), "two")
    batch, tally = empty.queue.next(want=99), empty.tally()
    assert (len(batch.cards), batch.done, tally.reviewed) == (40, 0, 0)
    assert (row(tally, "taken for a dog").all_count, row(tally, "blurry").count) == (0, 40)
    card = batch.cards[0]
    assert card.tags == [empty.categories.all()[-1].id]
    assert vars(card.earlier) == {
        "reason": "mistake",
        "run": "one",
        "label": "cat",
        "prediction": "dog",
        "tags": ["taken for a dog"],
    }
    review(empty, 40, lambda _: ["blurry"])
    assert [row(empty.tally(run), "taken for a dog").count for run in ("one", "two")] == [40, 0]
    assert empty.compare("one", "two").categories[1].change.value == pytest.approx(-0.4)
    assert empty.tally("one").disagreements == 0


def test_the_same_mistake_keeps_its_answer_and_can_be_asked_again(empty):
    empty.import_run(cats("dog"), "one")
    empty.categories.add("taken for a dog")
    review(empty, 40, lambda _: ["taken for a dog"])
    empty.import_run(cats("dog", wrong=25), "two")
    tally = empty.tally()
    assert (row(tally, "taken for a dog").count, tally.from_other_runs, empty.queue.next().cards) == (
        25,
        25,
        [],
    )
    assert "25 reviews were made under another run" in tally.answer_notes()
    assert len(review(empty, 10, pool="again")) == 10
    assert (empty.tally().from_other_runs, row(empty.tally(), "taken for a dog").count) == (15, 15)


def test_a_review_is_about_the_run_that_served_it(empty):
    empty.import_run(cats("dog"), "one"), empty.import_run(cats("fox"), "two")
    empty.categories.add("taken for a dog")
    review(empty, 40, lambda _: ["taken for a dog"], run="one")
    assert [empty.tally(run).reviewed for run in ("one", "two")] == [40, 0]
    empty.categories.edit("taken for a dog", about="input")
    assert empty.tally("two").reviewed == 40
    with pytest.raises(MlstratError, match='"input" or "output"'):
        empty.categories.edit("taken for a dog", about="inptu")


def test_what_changed_is_reviewed_under_the_run_that_errs(empty):
    empty.import_run(cats("dog"), "one")
    empty.import_run(cats("fox", wrong=20), "two")
    empty.categories.add("taken for a dog")
    while cards := empty.queue.next(Source("changed", versus="one"), want=7).cards:
        for card in cards:
            empty.queue.review(card.id, ["taken for a dog"] * (card.prediction == "dog"))
    comparison = empty.compare("one", "two")
    change = comparison.categories[1]
    assert (comparison.unreviewed, change.errors_before, change.errors_after) == (0, 40, 0)


@pytest.mark.parametrize(
    "rows, options, about",
    [(slice(40), [], "output"), (slice(100), [], "input"), (slice(40), ["--about", "input"], "input")],
)
def test_what_a_sheets_categories_are_about(empty, cli, rows, options, about):
    empty.import_run(cats("dog"), "one"), empty.import_run(cats("fox", wrong=10), "two")
    cats("dog")[rows][["id"]].assign(cause=1).to_csv("tags.csv", index=False)
    assert cli("tags", "import", "tags.csv", "--run", "one", *options, "--json")["new_categories"] == {
        "cause": about
    }
    assert [row(empty.tally(run), "cause").count for run in ("one", "two")] == [40, 10 * (about == "input")]


def swapped(file, name, first=0, second=3):
    """The table of that file, with two examples' pictures exchanged."""
    frame = pd.read_csv(file)
    frame.loc[[first, second], "image"] = frame.image[[second, first]].to_numpy()
    frame.to_csv(file.with_name(name), index=False)
    return file.with_name(name)


def test_other_pictures_stop_an_import_until_replace_takes_them(empty, tmp_path):
    file = with_pictures(animals(40), tmp_path)
    empty.import_run(file, "one", embeddings=np.eye(40))
    empty.categories.add("blurry", about="input")
    review(empty, 10, lambda _: ["blurry"])
    other, position = swapped(file, "other.csv"), empty.position
    for run in ("one", "two"):
        with pytest.raises(
            MlstratError, match=r"line 2: .* other pictures .* for 2 examples(?s:.*)replace=True"
        ):
            empty.import_run(other, run)
    assert (empty.position, Path(empty.picture_file("e0000")).name) == (position, "0.png")
    imported = empty.import_run(other, "one", replace=True)
    assert not imported.unchanged and Path(empty.picture_file("e0000")).name == "3.png"
    assert {card.id: card.tags for card in empty.queue.next(want=9).cards} == {"e0000": [], "e0003": []}
    assert sheet(empty).image["e0000"] == "images/3.png" and empty.import_run(other, "one").unchanged
    empty.import_run(file, "one", replace=True)  # with its picture back, the answer holds again
    assert row(empty.tally(), "blurry").count == 10


def test_the_same_pictures_elsewhere_are_no_other_input(empty, tmp_path):
    file = with_pictures(animals(40), tmp_path / "here")
    empty.import_run(file, "one")
    review(empty, 10)
    shutil.copytree(tmp_path / "here", tmp_path / "there")
    for path in Path("there/images").iterdir():
        path.rename(path.with_name(f"copy of {path.name}"))
    pd.read_csv(file).replace("images/", "images/copy of ", regex=True).to_csv("there/run.csv", index=False)
    empty.import_run("there/run.csv", "two")
    assert empty.tally().reviewed == 10


@pytest.mark.parametrize("columns", [slice(None), ["id", "split", "label", "prediction"]])
def test_other_pictures_under_the_same_names_never_slip_in(empty, tmp_path, columns):
    frame = animals(40).assign(id=range(40))
    empty.import_run(with_pictures(frame, tmp_path / "here"), "one")
    file = with_pictures(frame, tmp_path / "there")
    shutil.copy("there/images/1.png", "there/images/0.png")
    pd.read_csv(file).loc[:, columns].to_csv(file, index=False)
    with pytest.raises(MlstratError, match="for 1 example"):
        empty.import_run(file, "two", images="there")
    if "image" not in pd.read_csv(file):  # a file that names no pictures keeps the project's
        empty.import_run(file, "two")
    assert Path(empty.picture_file("0")).parts[-3] == "here"


def test_a_changed_text_is_another_input(empty):
    frame = animals(40).assign(text=lambda rows: "about " + rows.id)
    empty.import_run(frame, "one")
    review(empty, 10)
    late = decision("review", id="e0000", answers={"mislabeled": True}, shown=empty.position)
    empty.import_run(frame.assign(text=frame.text.str.replace(" ", "  ")), "respaced")
    frame.loc[0, "text"] = "something else"
    with pytest.raises(MlstratError, match='"something else" here, and "about e0000" in the project'):
        empty.import_run(frame, "one")
    assert not empty.import_run(frame, "one", replace=True).unchanged
    assert "replaced the input" in empty.record(late)
    assert [(card.id, card.text, card.tags) for card in empty.queue.next(want=9).cards] == [
        ("e0000", "something else", [])
    ]


def test_another_runs_column_says_whose_it_is(empty):
    empty.import_run(animals().assign(latency=3.0, camera="a"), "one")
    empty.import_run(animals().assign(camera="b"), "two")
    assert empty.queue.next().cards[0].details == {"camera": "b", "latency (from one)": "3"}
    assert empty.browse.ids(Filter(column="camera", value="a")) == []


def review_in_a_browser(project, pool, tags, missing):
    for card in project.queue.next(Source(pool), want=999).cards:
        answers = {c.id: c.name in tags(card.id) and not missing(card.id) for c in project.categories.all()}
        project.record(decision("review", id=card.id, answers=answers | {":image-missing": missing(card.id)}))


def number(example):
    return int(example[1:])


def test_missing_pictures_are_unknown_and_not_no(project):
    review_in_a_browser(
        project, "errors", lambda e: ["mislabeled"] * (number(e) < 90), lambda e: number(e) % 2 == 1
    )
    share, cost = row(project.tally(), "mislabeled"), project.audit.worth().cost
    assert (share.count, share.checked, share.unknown) == (15, 50, 50)
    assert (share.share, share.share_low, share.share_high) == (0.3, 0.15, 0.65)
    assert cost.verdict == "too close to call" and "30.0%" in cost.headline
    assert sheet(project).mislabeled.isna().sum() == 50


def test_pictures_for_the_errors_only_make_no_cause(project):
    project.categories.add("indoors", about="input")
    for pool in ("errors", "correct"):
        review_in_a_browser(
            project, pool, lambda e: ["indoors"] * (number(e) % 2), lambda e: number(e) % 3 != 0
        )
    assert project.causes().categories[1].verdict == "could not be judged"
    project.record(decision("review", id="e0002", answers={project.categories.all()[1].id: False}))
    found = project.causes().categories[1]
    assert found.verdict == "too close to call" and found.error_with.low <= 1 / 3 <= found.error_with.high


def test_a_picture_that_is_found_is_asked_about_again(empty, tmp_path):
    file = with_pictures(animals(40), tmp_path / "data")
    Path("data/images").rename("elsewhere")
    empty.import_run(file)
    review_in_a_browser(empty, "errors", lambda _: [], lambda _: True)
    assert empty.tally().headline == "None of the errors reviewed so far could be judged."
    empty.runs.point_at("elsewhere")
    assert len(empty.queue.next(want=99).cards) == 10


def test_cant_tell_in_a_catch_up_is_unknown_for_that_category_alone(project):
    example, *_ = review(project, 12, lambda _: ["mislabeled"])
    project.categories.add("dark")
    dark = project.categories.all()[-1].id
    project.record(decision("review", id=example, answers={dark: False, ":cant-tell": True}, catch_up=True))
    assert project.categories.rest_are_no("dark") == 11
    assert [(s.name, s.checked, s.unknown) for s in project.tally().categories] == [
        ("mislabeled", 12, 0),
        ("dark", 11, 1),
    ]


def test_no_leader_is_ahead_of_a_category_without_a_sample(empty):
    empty.import_run(animals(4000))
    empty.categories.add("dog")
    order = empty.browse.ids()
    review(empty, 30, lambda e: ["dog"] * (order.index(e) % 10 < 6))
    assert empty.tally().leader_is_ahead
    empty.categories.add("late")
    review(empty, 30, lambda e: ["dog"] * (order.index(e) % 10 < 6) + ["late"] * (order.index(e) % 10 < 3))
    tally = empty.tally()
    assert (tally.leader, tally.leader_is_ahead, tally.rivals) == ("dog", False, ["late"])
    assert [(late.name, late.tagged, late.reviews) for late in tally.unchecked] == [("late", 9, 30)]


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_merge_keeps_its_sample_on_the_users_word(project, cli, when):
    project.categories.add("dog")
    order = project.browse.ids()
    ids = review(project, 62, lambda e: ["dog"] * (order.index(e) < 17))
    project.tags.add(ids[30:32], "hound")
    assert project.categories.lost_by_merging("hound", "dog") == 62
    if when == "before":
        cli("categories", "merge", "hound", "dog", "--rest-are-no")
    else:
        assert "mlstrat categories rest-are-no dog" in cli("categories", "merge", "hound", "dog")
        assert "19 tagged" in cli("tally")
        cli("categories", "rest-are-no", "dog")
    dog = row(project.tally(), "dog")
    assert (dog.count, dog.checked, dog.share) == (19, 62, 19 / 62)


def test_merging_into_a_fresh_category_keeps_the_sample(project):
    project.categories.add("lion")
    review(project, 20, lambda _: ["lion"])
    project.categories.add("great cat")
    assert project.categories.lost_by_merging("lion", "great cat") == 0
    project.categories.merge("lion", "great cat")
    assert row(project.tally(), "great cat").share == 1


def test_the_tag_page_counts_as_the_tally_does(demo):
    for run in demo.runs.names():
        on_page = {category.name: category.count for category in demo.queue.next(Source(run=run)).categories}
        assert on_page == {share.name: share.count for share in demo.tally(run).categories}
    assert {category.about for category in demo.categories.all()} == {"input", "label"}


def test_mislabeled_examples_wait_for_a_label(project, cli):
    ids = review(project, 45)
    project.tags.add(ids[:6], "mislabeled")
    assert row(project.tally(), "mislabeled").count == 6
    assert [card.id for card in project.queue.next(Source("pending"), want=9).cards] == ids[:6]
    assert "6 mislabeled examples wait for a new label" in cli("labels", "check")
    waiting = project.labels.waiting()
    project.labels.propose(waiting.assign(new_label=["exclude"] * 2 + [""] * 4))
    project.labels.accept(ids[0])
    card = project.queue.next(Source("pending"), want=9).cards[1]
    project.record(decision("relabel", id=ids[2], answer=1 - card.label_id, shown=card.shown))
    assert project.labels.waiting().id.tolist() == ids[3:6] and project.labels.counts()["accepted"] == 2
    assert row(project.tally(), "mislabeled").count == 6
    project.labels.reject()
    assert project.labels.waiting().id.tolist() == [ids[1], *ids[3:6]]


def test_a_late_category_under_one_run_leaves_the_others_reviews_alone(empty):
    empty.import_run(cats("dog"), "one"), empty.import_run(cats("fox"), "two")
    review(empty, 40, run="one"), review(empty, 40, run="two")
    empty.categories.add("taken for a fox"), empty.categories.rest_are_no("taken for a fox", "two")
    tally = empty.tally("one")
    assert (tally.reviewed, [late.reviews for late in tally.unchecked]) == (40, [40])


@pytest.mark.parametrize("run", ["one", "two"])
def test_corrections_do_not_pass_to_a_new_input(empty, run):
    frame = animals(40).assign(text=lambda rows: "about " + rows.id)
    empty.import_run(frame, "one")
    empty.labels.propose({"e0001": "dog", "e0002": None, "e0004": "dog"}), empty.labels.accept()
    empty.runs.rebase(), empty.labels.propose({"e0005": "dog"})
    frame.loc[[1, 2, 5], "text"] = "new"
    empty.import_run(frame, run, replace=True)
    assert empty.labels.log().state.tolist() == ["reverted", "reverted", "accepted", "rejected"]
    assert (empty.summary(run).splits["dev"].examples, empty.tally(run).errors) == (30, 11)


def test_pointing_at_other_pictures_says_so(empty, tmp_path, cli):
    empty.import_run(with_pictures(animals(6), tmp_path / "here"))
    shutil.copytree("here", "there")
    assert "differ" not in cli("images", "there")
    shutil.copy("here/images/1.png", "here/images/0.png")
    assert "differ from the pictures that they take the place of" in cli("images", "here")
