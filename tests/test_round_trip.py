"""Importing an edited export applies what was edited since that export, and nothing else."""

import shutil
from functools import partial

import pandas as pd
import pytest

from mlstrat import Filter, MlstratError, Project
from tests.helpers import ROOT, animals, decision, review, row, sheet


@pytest.fixture
def ids(project):
    """Twenty reviews, of which the first ten are dogs and the first has a note."""
    project.categories.add("dog")
    order = project.browse.ids()
    review(project, 20, lambda e: ["dog"] * (order.index(e) < 10))
    project.tags.note(order[0], "two\nlines")
    return order


@pytest.fixture(params=["csv", "xlsx"])
def download(request, cli):
    """Exports to a file. Gives its table, and a function that saves the table there again and names the file."""
    name = f"sheet.{request.param}"

    def export(*options):
        cli("tags", "export", "-o", name, *options)
        table = (pd.read_csv if request.param == "csv" else partial(pd.read_excel, engine="calamine"))(
            name, dtype=object
        ).set_index("id")
        return table, lambda: (table.to_csv if request.param == "csv" else table.to_excel)(name) or name

    return export


def test_edits_are_applied_and_previewed(project, ids, download):
    table, save = download()
    table.loc[ids[0], ["dog", "note"]] = None
    table.loc[ids[15], ["dog", "note"]] = "x", "new"
    table["high confidence"] = (table.index == ids[2]).astype(int)
    position, preview = project.position, project.tags.preview_sheet(save())
    assert project.position == position and "would change" in preview.headline
    assert preview.changes.query("column != 'high confidence'").iloc[:, :4].to_numpy().tolist() == [
        [ids[0], "dog", "yes", "no"],
        [ids[15], "dog", "no", "yes"],
        [ids[0], "note", "two\nlines", ""],
        [ids[15], "note", "", "new"],
    ]
    project.tags.import_sheet(save(), previewed=preview)
    assert sheet(project).loc[[ids[0], ids[15]], ["dog", "note"]].to_numpy().tolist() == [[0, ""], [1, "new"]]
    assert row(project.tally(), "high confidence").share == 0.01 and row(project.tally(), "dog").checked == 20
    assert not project.tags.import_sheet(save()).has_effect


@pytest.mark.parametrize("dropped", [[], ["export_id"]])
def test_untouched_cells_leave_later_work_alone(project, ids, download, dropped):
    table, save = download()
    for column in dropped:
        del table[column]
    (
        project.tags.add(ids[15], "dog"),
        project.tags.add(ids[0], "dog", False),
        project.tags.note(ids[1], "later"),
    )
    project.categories.edit("dog", name="hound")
    table.loc[ids[16], "dog"] = 1
    assert project.tags.import_sheet(save()).answers_changed == 1
    assert project.categories.names() == ["mislabeled", "hound"]
    assert sheet(project).loc[[ids[0], ids[15], ids[16]], "hound"].tolist() == [0, 1, 1]
    assert sheet(project).note[ids[1]] == "later"


def test_an_edit_that_meets_a_later_answer_is_a_disagreement(project, ids, download):
    table, save = download()
    table.loc[ids[20], "dog"], table.loc[ids[0], "note"] = 0, "from the sheet"
    preview = project.tags.preview_sheet(save())
    project.queue.review(ids[20], ["dog"]), project.signed("bob").tags.note(ids[0], "from bob")
    with pytest.raises(MlstratError, match="changed since the preview"):
        project.tags.import_sheet(save(), previewed=preview)
    assert project.tags.import_sheet(save()).disagreements == 1
    assert (
        sheet(project).dog[ids[20]] == 1
        and sheet(project).note[ids[0]] == "bob: from bob\ntester: from the sheet"
    )


def test_merged_and_removed_categories_do_not_come_back(project, ids, download):
    project.tags.add(ids[12], "hound"), project.tags.add(ids[13], "junk")
    table, save = download()
    project.categories.merge("hound", "dog"), project.categories.remove("junk")
    table.loc[ids[14], ["hound", "junk"]] = 1
    assert '"junk" was removed' in project.tags.import_sheet(save()).headline
    assert project.categories.names() == ["mislabeled", "dog"] and row(project.tally(), "dog").all_count == 12


def test_an_export_remembers_its_run(project, ids, download):
    table, save = download()
    project.import_run(animals(wrong=lambda i: i % 3 == 1), "second")
    table.loc[ids[15], "dog"] = 1
    assert project.tags.import_sheet(save()).run == "first" and row(project.tally("first"), "dog").count == 11


def test_filling_in_every_error_completes_the_sample(project, ids, download):
    project.tags.add(ids[50], "dog")
    table, save = download()
    table["dog"] = table["dog"].fillna(0)
    project.tags.import_sheet(save())
    assert (row(project.tally(), "dog").count, row(project.tally(), "dog").checked) == (11, 100)


def test_cant_tell_survives_and_can_be_edited(project, ids, download):
    answers = {category.id: False for category in project.categories.all()}
    project.record(decision("review", id=ids[20], answers=answers | {":cant-tell": True}))
    table, save = download()
    assert not project.tags.import_sheet(save()).has_effect
    table.loc[[ids[20], ids[15]], "can't tell"] = [None, 1]
    project.tags.import_sheet(save())
    assert sheet(project).dog[ids[20]] == 0 and pd.isna(sheet(project).dog[ids[15]])


def test_an_export_of_another_project_is_read_whole(project, ids, download):
    _, save = download()
    other = Project("other")
    other.import_run(animals(), "first")
    review(other, 25)
    other.undo()
    assert other.tags.import_sheet(save()).notes_changed == 1 and sheet(other).dog.sum() == 10


def test_ones_own_sheet_follows_a_rename(project):
    own = {"id": ["e0000", "e0003"], "dog": ["x", ""], "high confidence": ["", "x"]}
    project.tags.import_sheet(own)
    project.categories.edit("dog", name="hound")
    assert not project.tags.import_sheet(own).has_effect
    assert project.categories.names() == ["mislabeled", "hound", "high confidence"]


def test_a_file_can_be_edited_and_imported_again(project, ids, download):
    table, save = download()
    table["new"], table.loc[ids[1], "note"], table.loc[ids[15], "dog"] = 0, "frist", 1
    project.tags.import_sheet(save())
    table.loc[ids[2], "new"], table.loc[ids[1], "note"], table.loc[ids[15], "dog"] = 1, "first", 0
    imported = project.tags.import_sheet(save())
    assert (imported.answers_changed, imported.disagreements, sheet(project).note[ids[1]]) == (1, 0, "first")
    assert "1 cell that an earlier import of this export changed" in imported.headline
    project.tags.note(ids[1], ""), project.tags.add(ids[2], "new", False)
    assert not project.tags.import_sheet(save()).has_effect


def test_an_edit_settles_a_disagreement_and_leaves_other_peoples_lines_alone(project, ids, download):
    project.signed("bob").queue.review(ids[30], [], note="a husky")
    project.queue.review(ids[30], ["dog"], note="a wolf")
    table, save = download()
    table.loc[ids[30], ["dog", "note"]] = 1, "bob: a husky\ntester: a grey wolf"
    project.tags.import_sheet(save())
    card = project.browse.card(Filter(), ids[30])
    assert (card.note, card.other_notes, len(card.tags)) == ("a grey wolf", [("bob", "a husky")], 1)
    assert project.tally().disagreements == 0


def test_an_export_of_the_last_release_changes_nothing_unedited(project, ids, download):
    """It had no export ids, and a 0 for what could not be judged."""
    answers = {category.id: False for category in project.categories.all()}
    project.record(decision("review", id=ids[20], answers=answers | {":cant-tell": True}))
    table, save = download()
    del table["export_id"]
    table.loc[ids[20], ["dog", "mislabeled"]] = 0
    assert not project.tags.import_sheet(save()).has_effect


@pytest.mark.parametrize("name", ["libreoffice.xlsx", "libreoffice.ods"])
def test_an_export_that_libreoffice_saved(name):
    """Its edits are a TRUE, a deleted tick, a formula, a note of two lines, and a stray space in XFD5000."""
    project = Project(shutil.copytree(ROOT / "tests/projects/format-1", "old"))
    imported = project.tags.import_sheet(ROOT / "tests/workbooks" / name)
    assert imported.changes[["id", "column", "in the sheet"]].to_numpy().tolist() == [
        ["e0030", "big cat", "yes"],
        ["e0000", "big cat", "no"],
        ["e0012", "big cat", "yes"],
        ["e0006", "note", "Größe, piña\nsecond line"],
    ]
    assert (
        imported.ignored == [] and not project.tags.import_sheet(ROOT / "tests/workbooks" / name).has_effect
    )


def test_a_tick_that_was_moved_between_categories_that_are_merged_since(project):
    for name in ("dog", "fox"):
        project.categories.add(name)
    review(project, 3, lambda _: ["dog"])
    exported = project.tags.export()
    exported.loc[0, ["dog", "fox"]] = [0, 1]
    project.categories.merge("dog", "fox")
    assert not project.tags.preview_sheet(exported).changes["outcome"].str.contains("has changed").any()
