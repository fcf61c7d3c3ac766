"""How runs join a project."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from mlstrat import MlstratError, Project
from mlstrat.media.folders import read_folder
from mlstrat.media.locate import walk_pictures
from mlstrat.paths import confined_to
from tests.helpers import animals, with_pictures
from tests.layouts import read_run


def errors(project, run=None):
    return {name: split.errors for name, split in project.summary(run).splits.items()}


def test_the_same_file_twice_is_harmless(empty, tmp_path):
    file = with_pictures(animals(20), tmp_path)
    empty.import_run(file)
    before = sorted(empty.path.glob("snapshots/*")), empty.view().state.seq
    assert empty.import_run(file).unchanged
    assert (sorted(empty.path.glob("snapshots/*")), empty.view().state.seq) == before


def test_a_changed_file_never_silently_replaces_a_run(project):
    better = animals(wrong=lambda i: i % 6 == 0)
    with pytest.raises(MlstratError, match="replace=True"):
        project.import_run(better, "first")
    assert errors(project)["dev"] == 100
    project.import_run(better, "first", replace=True)
    assert (project.runs.names(), errors(project)["dev"]) == (["first"], 50)


def test_runs_join_by_id_then_picture_then_row(empty):
    frame = animals().assign(image=lambda f: "img/" + f.id + ".jpg")
    empty.import_run(frame, "a")
    empty.import_run(frame[::-1], "by id")
    empty.import_run(
        frame[::-1].drop(columns="id").assign(image=lambda f: "C:\\data\\" + f.image), "by picture"
    )
    empty.import_run(frame[["label", "prediction"]], "by row")
    assert empty.view().state.dataset.size == 400
    assert all(errors(empty, run) == {"dev": 100, "test": 34} for run in empty.runs.names())


def test_splits_can_come_in_separate_files(empty):
    frame = animals()
    for split in ("dev", "test"):
        empty.import_run(frame.loc[frame.split == split, ["label", "prediction"]], "model", split=split)
    assert (empty.runs.names(), errors(empty)) == (["model"], {"dev": 100, "test": 34})


@pytest.mark.parametrize(
    "other",
    [
        animals(classes=("car", "bus")),
        animals().assign(id=lambda f: "z" + f.id),
        animals()[["label", "prediction"]][::-1],
        animals(100)[["label", "prediction"]],
        animals().assign(split="dev"),
    ],
)
def test_another_data_set_is_refused(project, other):
    before = sorted(project.path.glob("snapshots/*"))
    with pytest.raises(MlstratError, match=r"Project\(folder\)"):
        project.import_run(other, "other")
    assert project.runs.names() == ["first"] and sorted(project.path.glob("snapshots/*")) == before


def test_split_names(empty):
    empty.import_run(animals(4).assign(split=["Validation", "VAL", "train_dev", "night shift"]))
    assert list(empty.summary().splits) == ["train-dev", "dev", "night shift"]


def test_runs_are_renamed_and_removed_undoably(project, cli):
    cli("runs", "rename", "first", "base")
    cli("runs", "remove", "base")
    assert project.runs.names() == []
    cli("undo")
    assert cli("runs", "list", "--json")["runs"][0]["run"] == "base"


def test_own_data_stays_out_of_the_demo(demo):
    with pytest.raises(MlstratError, match="this is the demo"):
        demo.import_run(animals())


@pytest.mark.parametrize(
    "written",
    [
        "images/{}.png",
        "{}.png",
        "{}",
        "C:\\Users\\me\\images\\{}.PNG",
        "/mnt/old/images/{}.png",
        "/mnt/old/photos/{}.png",
    ],
)
def test_pictures_are_found(empty, tmp_path, written):
    with_pictures(animals(6), tmp_path)
    animals(6).assign(image=[written.format(i) for i in range(6)]).to_csv("mine.csv", index=False)
    assert empty.import_run("mine.csv").missing_images == 0
    assert Path(empty.picture_file("e0004")) == tmp_path / "images/4.png"


def test_pictures_are_found_by_id(empty, tmp_path):
    with_pictures(animals(6), tmp_path)
    empty.import_run(animals(6).assign(id=range(6)), images=tmp_path)
    assert Path(empty.picture_file("4")) == tmp_path / "images/4.png"


def test_two_candidates_are_never_picked_between(empty, tmp_path):
    with_pictures(animals(6), tmp_path)
    shutil.copytree("images", "crops")
    frame = animals(6).assign(image=[f"{i}.png" for i in range(6)])
    imported = empty.import_run(frame, images=tmp_path)
    assert imported.missing_images == 6 and "fit several pictures" in " ".join(imported.notes)
    assert empty.runs.point_at("crops").missing == 0
    assert Path(empty.picture_file("e0001")) == tmp_path / "crops/1.png"


def test_a_namesake_in_another_folder_is_not_taken(empty, tmp_path):
    file = with_pictures(animals(6), tmp_path)
    Path("train").mkdir()
    Path("images/3.png").rename("train/3.png")
    imported = empty.import_run(file)
    assert imported.missing_images == 1 and str(tmp_path / "images/3.png") in imported.notes[-1]


def test_a_moved_project_keeps_its_pictures(tmp_path):
    project = Project("work/project")
    project.import_run(with_pictures(animals(4), tmp_path / "work"))
    project.close()
    shutil.copytree("work/project", "alone")
    assert Path(Project("alone").picture_file("e0001")).exists()
    Path("work").rename("moved")
    assert Path(Project("moved/project").picture_file("e0001")).exists()


def test_an_imported_file_is_never_written_to(empty, cli):
    animals().to_csv("mine.csv", index=False)
    cli("import", "mine.csv")
    assert "never writes" in cli("labels", "export", "-o", "mine.csv", code=2)


def test_new_probabilities_or_metadata_are_a_change(empty):
    frame = animals().assign(camera="a", width=1.5)
    scored = frame.assign(
        p_cat=frame.confidence.where(frame.prediction == "cat", 0.25),
        p_dog=frame.confidence.where(frame.prediction == "dog", 0.25),
    )
    empty.import_run(frame)
    for changed in (frame.assign(camera="b"), scored):
        assert not empty.import_run(changed, replace=True).unchanged
        assert empty.import_run(changed).unchanged


def test_texts_without_ids_join_by_their_words(empty):
    frame = animals(12).drop(columns=["id", "split"]).assign(text=list("abcdefghijkl"))
    empty.import_run(frame, "a")
    empty.import_run(frame.iloc[[1, 0, *range(2, 12)]], "b")
    assert (empty.compare("a", "b").fixed, empty.compare("a", "b").broken) == (0, 0)
    with pytest.raises(MlstratError, match="other texts"):
        empty.import_run(frame.assign(text=frame.text.str.upper()), "c")


def test_a_split_column_is_found_by_its_cells_or_chosen(empty):
    frame = animals().rename(columns={"split": "Bucket"})
    assert read_run(frame).columns["split_column"] == "Bucket"
    empty.import_run(frame.replace({"dev": "day", "test": "night"}), split_column="bucket")
    assert errors(empty) == {"day": 100, "night": 34}


def test_a_second_run_misses_no_picture_that_the_project_has(empty, tmp_path):
    first = with_pictures(animals(8), tmp_path / "data")
    second = read_run(pd.read_csv(first).drop(columns="split"))
    Path("data/images").rename("data/.images")
    assert empty.preview_import(second).pictures.missing == 8
    Path("data/.images").rename("data/images")
    empty.import_run(first)
    Path("elsewhere").mkdir()
    shown = empty.preview_import(second, images="elsewhere")
    assert (shown.splits, shown.known, shown.pictures.found.sum()) == ({"dev": 6, "test": 2}, 8, 8)
    imported = empty.import_run(second, "two", images="elsewhere")
    assert imported.missing_images == 0 and "missing" not in " ".join([*shown.notes, *imported.notes])


def test_a_guest_names_no_picture_outside_their_folder(empty, tmp_path):
    private = with_pictures(animals(4), tmp_path / "private").parent / "images"
    with_pictures(animals(1), tmp_path / "open")
    Path("open/link.png").symlink_to(private / "3.png")
    frame = animals(4).assign(
        image=["images/0.png", private / "1.png", "../private/images/2.png", "link.png"]
    )
    frame.to_csv("open/run.csv", index=False)
    with confined_to(tmp_path / "open"):
        notes = " ".join(empty.import_run("open/run.csv").notes)
    assert [bool(empty.picture_file(example)) for example in frame.id] == [True, False, False, False]
    assert "guests may use: 3 pictures" in notes and "private" not in notes
    empty.import_run("open/run.csv", "owner")
    with confined_to(tmp_path / "open"):
        empty.import_run("open/run.csv", "guest again")
    assert all(empty.picture_file(example) for example in frame.id)


def test_a_walk_keeps_a_guest_out_of_linked_folders(tmp_path):
    for name in ("open/cat/a.png", "closed/dog/b.png"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    (tmp_path / "open/dog").symlink_to(tmp_path / "closed/dog")
    (tmp_path / "open/cat/c.png").symlink_to(tmp_path / "closed/dog/b.png")
    (tmp_path / "closed/dog/back").symlink_to(tmp_path / "open/.hidden")
    (tmp_path / "open/.hidden").mkdir()
    (tmp_path / "open/.hidden/d.png").touch()
    everything = ["cat/a.png", "cat/c.png", "dog/b.png", "dog/back/d.png"]
    assert list(walk_pictures(tmp_path / "open")) == everything
    with confined_to(tmp_path / "open"):
        assert list(walk_pictures(tmp_path / "open")) == ["cat/a.png"]
        assert read_folder(tmp_path / "open")["label"].tolist() == ["cat"]
        assert not list(walk_pictures(tmp_path / "closed"))


def test_a_refused_second_model_leaves_nothing_of_the_first(empty):
    rows = [
        (model, f"e{i}", f"text {i}", "ab"[i % 2], "ab"[i % 3 > 0])
        for model in ("m1", "m2")
        for i in range(8)
    ]
    frame = pd.DataFrame(rows, columns=["model", "id", "text", "label", "prediction"])
    empty.import_run(frame.head(4), "earlier")
    before = empty.position, sorted(empty.path.rglob("*.parquet"))
    with pytest.raises(MlstratError, match="other texts"):
        empty.import_run(frame.assign(text=[*frame["text"][:-1], "another"]), run_column="model")
    assert (empty.position, sorted(empty.path.rglob("*.parquet"))) == before
    empty.import_run(frame, run_column="model")
    assert Project(empty.path).runs.names() == ["earlier", "m1", "m2"]


def test_terminal_colours_in_a_tiny_file(empty):
    Path("log.csv").write_text("label,pred\ncat,\x1b[32mcat\x1b[0m\ndog,\x1b[31mcat\x1b[0m\n")
    assert empty.import_run("log.csv").errors == 1
