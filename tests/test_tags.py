import io
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlstrat import Filter, MlstratError, Project, Source, export
from mlstrat.api.review.leases import Leases
from tests.helpers import animals, decision, review, row, sheet


def test_categories_rename_merge_and_remove_undoably(project):
    project.categories.add("lion"), project.categories.add("tiger")
    ids = review(project, 12, lambda e: [["lion"], ["tiger"], []][int(e[1:]) // 3 % 3])
    before = project.tally()
    project.categories.merge("tiger", "lion")
    project.categories.edit("lion", name="great cat")
    merged = row(project.tally(), "great cat")
    assert (merged.count, merged.checked) == (row(before, "lion").count + row(before, "tiger").count, 12)
    tiger = next(e for e in ids if int(e[1:]) // 3 % 3 == 1)
    project.queue.review(tiger, [])
    assert row(project.tally(), "great cat").count == merged.count - 1
    project.categories.remove("great cat")
    assert project.categories.names() == ["mislabeled"]
    for _ in range(4):
        project.undo()
    assert project.tally() == before


def test_two_people_adding_one_name_share_a_category(project):
    project.categories.add("Dark")
    review(project, 12)
    project.record(decision("category", id="abc", name="dark"))
    project.record(decision("review", id="e0000", answers={"abc": True}))
    assert project.categories.names() == ["mislabeled", "Dark"] and sheet(project).loc["e0000", "Dark"] == 1
    assert row(project.tally(), "Dark").checked >= 12


def test_a_decision_sent_twice_is_stored_once(project):
    yes = decision("review", id="e0000", answers={"mislabeled": True})
    project.record(yes)
    project.signed("other").tags.add("e0000", "mislabeled", False)
    project.record(yes)
    assert sheet(project).loc["e0000", ["mislabeled", "reviewer"]].tolist() == [0, "other"]
    assert project.history.of("e0000")["who"].tolist() == ["tester", "other"]


def test_two_tabs_get_different_examples_and_an_abandoned_one_returns(project, monkeypatch):
    leases = Leases()

    def take(tab):
        return [card.id for card in project.queue.for_tab(Source(), want=5, leases=leases, tab=tab).cards]

    first, second = take("a"), take("b")
    assert not set(first) & set(second)
    monkeypatch.setattr("mlstrat.api.review.leases.time.monotonic", lambda: 1e12)
    assert take("c") == first


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_the_spreadsheet_survives_a_round_trip(project, cli, name):
    project.categories.add("=SUM(A1)")
    ids = review(project, 100, lambda e: ["=SUM(A1)"] * (e < "e0100"))
    notes = ["=1+1", "'=x", "-5", '@é,"q"\nline', "+ fine"]
    for example, note in zip(ids, notes, strict=False):
        project.tags.note(example, note)
    cli("tags", "export", "-o", name)
    other = Project("other", seed=0)
    other.import_run(animals(), "first")
    other.tags.import_sheet(name)
    assert other.tally() == project.tally()
    assert sheet(other).loc[ids[:5], "note"].tolist() == notes
    assert project.tags.import_sheet(name).answers_changed == 0


@given(st.lists(st.text("'=+-@\ta1", min_size=1, max_size=4), min_size=1, max_size=5))
def test_csv_cells_never_start_a_formula(cells):
    written = pd.read_csv(io.BytesIO(export.to_csv(pd.DataFrame({"a": cells, "b": 1}))), dtype="str")["a"]
    assert all(cell[0] not in "=+-@\t" or cell[1:].isdecimal() for cell in written)
    assert export.unguard(written).tolist() == cells


def test_a_blank_in_our_export_means_not_checked(project, cli):
    review(project, 12, lambda _: ["mislabeled"])
    cli("tags", "export", "-o", "sheet.csv")
    cli("tags", "import", "sheet.csv")
    assert row(project.tally(), "mislabeled").all_checked == 12


@pytest.mark.parametrize("tick", ["x", "X", "✓", "yes", "TRUE", "1", "✔️"])
def test_someones_own_sheet(project, tick):
    rows = "".join(
        f"e{i:04};{tick * (i < 30)};{tick * (i == 0)};{'hm' * (i == 3)}\r\n" for i in range(0, 300, 3)
    )
    Path("own.csv").write_text(
        f"Error analysis;;;\r\n\r\nImage;Dog;Great Cat;Comments\r\n{rows}% of total;10%;1%;\r\n", "utf-8"
    )
    project.tags.import_sheet("own.csv")
    assert (row(project.tally(), "Dog").share, row(project.tally(), "Great Cat").share) == (0.1, 0.01)
    assert sheet(project).loc["e0003", "note"] == "hm"


def test_a_partial_sheet_extends_no_sample(project):
    front = [card.id for card in project.queue.next(Source(), want=20).cards]
    imported = project.tags.import_sheet({"id": front, "dog": [1, 0, None, 1] * 5, "source": ["web"] * 20})
    assert (imported.not_sampled, imported.ignored) == (["dog"], ["source"])
    dog = row(project.tally(), "dog")
    assert (dog.share, dog.count, dog.checked) == (None, 10, 15)


def test_ids_that_excel_turned_into_numbers(empty):
    empty.import_run({"id": ["007", "008", "1", "01"], "label": list("aabb"), "prediction": list("baab")})
    empty.tags.import_sheet({"id": [7], "dog": [1]})
    assert sheet(empty).loc["007", "dog"] == 1
    with pytest.raises(MlstratError, match="could be"):
        empty.tags.import_sheet({"id": ["001"], "dog": [1]})


@pytest.mark.parametrize(
    "text, message",
    [
        ("id,dog\ne0000,1\nnope,1\n", 'line 3: "nope" is no example'),
        ("id,dog\ne0000,1\ne0003,0\ne0006,maybe\n", 'line 4: "dog" needs'),
        ("id,dog\ne0000,1\ne0000,0\n", "line 3: this example is also on line 2"),
        ("dog,cat\n1,0\n", 'no "id" column'),
    ],
)
def test_a_bad_sheet_changes_nothing(project, cli, text, message):
    Path("bad.csv").write_text(text)
    assert message in cli("tags", "import", "bad.csv", code=2)
    assert project.categories.names() == ["mislabeled"]


def test_a_sheet_goes_by_pictures_not_by_a_row_count(empty):
    frame = (
        animals(4).drop(columns="id").assign(image=["x/0003.jpg", "x/0002.jpg", "x/0001.jpg", "x/0000.jpg"])
    )
    empty.import_run(frame.reset_index())
    empty.tags.import_sheet(frame.reset_index().assign(dog=[1, 0, 0, 0], todo=""))
    assert sheet(empty, split="all").query("dog == 1").index.tolist() == ["x/0003.jpg"]
    assert empty.categories.names() == ["mislabeled", "dog"]
    with pytest.raises(MlstratError, match="no example"):
        empty.tags.import_sheet({"image": ["y/0003.jpg"], "dog": [1]})


def test_a_picked_tag_changes_the_sample_at_once_and_never_extends_it(project):
    ids = review(project, 20)
    project.tags.add([*ids[:6], *project.browse.ids()[20:]], "mislabeled")
    share = row(project.tally(), "mislabeled")
    assert (share.count, share.checked, share.all_count) == (6, 20, 86)


def test_editing_a_reviewed_row_of_the_sheet_counts(project):
    ids = review(project, 20)
    edited = project.tags.export()
    edited.loc[edited.id == ids[4], "mislabeled"] = 1
    assert project.tags.import_sheet(edited).overruled == 1
    assert row(project.tally(), "mislabeled").share == 1 / 20


def test_confirming_a_stale_page_keeps_newer_answers(project):
    page = project.browse.page(Filter(), 0, 10)
    project.queue.review(page.cards[2].id, ["mislabeled"])
    project.record(
        decision(
            "confirm", shown=page.shown, tags={card.id: [] for card in page.cards}, categories=["mislabeled"]
        )
    )
    assert row(project.tally(), "mislabeled").share == 0.1
