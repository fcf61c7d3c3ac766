"""`embed` uses only weights that the checkpoint has, and keeps only embeddings that still hold."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from mlstrat import Filter, MlstratError, Project, allow_store
from mlstrat.api.browse import suggestions
from mlstrat.api.browse.vectors import embedding_pieces, embeddings
from mlstrat.examples.drawings.demo_project import FILES
from mlstrat.media.vision import Embedder
from mlstrat.store import log
from tests.helpers import ROOT, animals, with_pictures

DRAWINGS = [str(file) for file in sorted((FILES / "images").iterdir())[:4]]
TINY = {
    "hidden_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "image_size": 32,
    "patch_size": 8,
}
CHECKPOINTS = {
    "ViTForImageClassification": TINY,  # has no pooler
    "ViTModel": TINY,
    "DeiTForImageClassification": TINY,
    "ViTMAEModel": TINY,
    "Dinov2Model": TINY,
    "ResNetForImageClassification": {"embedding_size": 8, "hidden_sizes": [8, 32], "depths": [1, 1]},
}


@pytest.fixture
def checkpoint(unavailable, tmp_path):
    try:
        import torch
        import transformers
    except ImportError:
        unavailable("the vision extra is not installed")

    def save(kind="ViTForImageClassification", seed=0, without="no such weight"):
        torch.manual_seed(seed)
        architecture, folder = getattr(transformers, kind), tmp_path / kind
        network = architecture(architecture.config_class(**CHECKPOINTS[kind])).eval()
        kept = {name: weights for name, weights in network.state_dict().items() if without not in name}
        network.save_pretrained(folder, state_dict=kept)
        (folder / "preprocessor_config.json").write_text(
            '{"image_processor_type": "ViTImageProcessor", "size": 32}'
        )
        return str(folder), network

    return save


def embed(model, files=DRAWINGS):
    return np.concatenate([vectors for _, vectors in Embedder(model).batches(files)])


def in_use(project):
    state = project.view().state
    return embeddings(state.dataset, embedding_pieces(state), np.arange(state.dataset.size))


def files_of(project):
    dataset = project.view().state.dataset
    return dataset.picture_files(np.arange(dataset.size))


@pytest.mark.parametrize("kind", CHECKPOINTS)
def test_two_loads_give_the_same_embeddings(checkpoint, kind):
    model, _ = checkpoint(kind)
    first = embed(model)
    assert first.shape == (4, 32) and len(np.unique(first, axis=0)) == 4
    assert embed(model) == pytest.approx(first, abs=1e-5)


@pytest.mark.parametrize("kind", ["ViTForImageClassification", "ResNetForImageClassification"])
def test_the_embedding_is_what_the_checkpoints_classifier_reads(checkpoint, kind):
    import torch

    model, network = checkpoint(kind)
    expected = network(Embedder(model).prepare(DRAWINGS)[1]).logits
    assert torch.allclose(network.classifier(torch.from_numpy(embed(model))), expected, atol=1e-5)


@pytest.mark.parametrize(
    "kind, without",
    [("ViTModel", "cls_token"), ("Dinov2Model", "fc1"), ("ResNetForImageClassification", "running_mean")],
)
def test_a_checkpoint_that_lacks_needed_weights_is_refused(checkpoint, kind, without):
    with pytest.raises(MlstratError, match=f"lacks weights.*{without}"):
        Embedder(checkpoint(kind, without=without)[0])


def test_an_unused_weight_may_be_lacking_but_a_damaged_file_is_refused(checkpoint):
    model, _ = checkpoint("Dinov2Model", without="mask_token")
    assert np.isfinite(embed(model)).all()
    Path(model, "model.safetensors").write_text("cut short")
    for name in (model, "~no-such-user/model"):
        with pytest.raises(MlstratError, match="could not be loaded"):
            Embedder(name)


@pytest.fixture
def pictured(empty, tmp_path):
    empty.import_run(with_pictures(animals(20), tmp_path))
    return empty


def test_only_replaced_pictures_are_embedded_again(checkpoint, pictured):
    model, _ = checkpoint()
    pictured.embed(model)
    shutil.copytree(shutil.move("images", "old"), "images")  # new files, with the same content
    assert pictured.embed(model).computed == 0
    Image.open("images/3.png").save("images/12.png")
    assert pictured.browse.ids(Filter(like="e0003"))[-1] == "e0012"
    again = pictured.embed(model)
    assert (again.computed, again.changed, again.already_there) == (1, 1, 19)
    assert pictured.browse.ids(Filter(like="e0003"))[1] == "e0012"
    assert in_use(pictured) == pytest.approx(embed(model, files_of(pictured)), abs=1e-5)


def test_new_weights_under_an_old_name_are_not_mixed_in(checkpoint, pictured):
    model, _ = checkpoint()
    pictured.embed(model)
    checkpoint(seed=1)
    Path("images/3.png").unlink()
    again = pictured.embed(model)
    assert (again.computed, again.already_there, again.started_over) == (19, 0, True)
    assert "rough likeness" in suggestions.by_likeness(pictured.view(), np.arange(15), "e0003").remark


def format_1_project(model, vectors_of):
    """One whose pictures the first release embedded."""
    with_pictures(animals(60), Path())
    path = shutil.copytree(ROOT / "tests/projects/format-1", Path("old").resolve())
    vectors = vectors_of(files_of(Project(path)))
    np.save(path / "snapshots/old.npy", vectors)
    pd.DataFrame({"row": np.arange(len(vectors), dtype=np.int32)}).to_parquet(path / "snapshots/old.parquet")
    data = {"snapshot": "old.parquet", "matrix": "old.npy", "model": model, "width": vectors.shape[1]}
    with closing(sqlite3.connect(path / log.FILE, isolation_level=None)) as database:
        insert = (
            "INSERT INTO events VALUES (999, 'new', '2026-01-01T00:00:00+00:00', 'someone', 'features', ?)"
        )
        database.execute(insert, [msgspec.json.encode(data).decode()])
    return Project(path)


def test_embeddings_from_a_random_pooler_are_set_aside_and_replaced(checkpoint):
    import transformers

    model, _ = checkpoint()
    with_pooler = transformers.AutoModel.from_pretrained(model)
    project = format_1_project(
        model, lambda files: with_pooler(Embedder(model).prepare(files)[1]).pooler_output.detach().numpy()
    )
    assert not embedding_pieces(project.view().state)
    assert "random weights" in suggestions.in_groups(project.view()).remark
    again = project.embed(model)
    assert (again.already_there, again.started_over) == (0, True) and "replace" in again.headline
    assert in_use(project) == pytest.approx(embed(model, files_of(project)), abs=1e-5)
    assert not suggestions.in_groups(project.view()).remark


@pytest.mark.parametrize("kind", ["Dinov2Model", "ResNetForImageClassification"])
def test_sound_embeddings_of_format_1_are_kept(checkpoint, kind):
    model, _ = checkpoint(kind)
    project = format_1_project(model, lambda files: embed(model, files))
    assert embedding_pieces(project.view().state) and project.embed(model).computed == 0


def test_embedding_resumes(checkpoint, pictured, monkeypatch, cli):
    model, _ = checkpoint()
    Path("images/19.png").unlink()
    Path("no model").mkdir()
    assert "hf download" in cli("embed", "--model", Path("no model").resolve(), code=2)
    forward = Embedder.forward
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(
            Embedder, "forward", lambda self, pixels: forward(self, pixels) if len(pixels) > 3 else 1 / 0
        )
        pictured.embed(model)
    resumed = pictured.embed(model)
    assert (resumed.already_there, resumed.computed, resumed.unreadable) == (16, 3, 1)


def sort_cats_and_dogs(each, folders=("",)):
    truth = pd.read_csv(FILES / "truth.csv", index_col="id")
    sharp = truth[(truth.blurry == 0) & (truth.true_label.eq("cat") | truth.dog.eq(1))]
    for number, (example, label) in enumerate(sharp.groupby("true_label").head(each).true_label.items()):
        folder = Path("photos", folders[number % len(folders)], label)
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(FILES / f"images/{example}.webp", folder)


@pytest.mark.parametrize("folders", [[""], ["train", "val"], ["train", "train", "test"]])
def test_a_baseline_from_folders(checkpoint, cli, empty, folders):
    model, _ = checkpoint()
    sort_cats_and_dogs(18, folders)
    result = cli("baseline", "photos", "--model", model, "--json")
    assert (result["examples"], result["missing_images"]) == (36, 0)
    assert "dev" in empty.summary().splits and len(empty.diagnostics.curve().sizes) >= 3
    assert empty.embed(model).already_there == 36


@pytest.mark.usefixtures("checkpoint")
def test_a_baseline_with_the_real_model_tells_cats_from_dogs(cli):
    sort_cats_and_dogs(10)
    assert cli("baseline", "photos", "--json")["errors"] <= 4


def test_pictures_in_a_store_are_embedded_and_a_failure_is_not_unreadable(checkpoint, empty, web):
    model, _ = checkpoint()
    empty.import_run(f"{web.url}/run.csv")
    allow_store(web.url)
    web.status = 503
    with pytest.raises(MlstratError, match="is failing"):
        empty.embed(model)
    web.status = None
    assert empty.embed(model).computed == 12 and empty.embed(model).already_there == 12
    assert in_use(empty) == pytest.approx(
        embed(model, [f".site/images/{i}.png" for i in range(12)]), abs=1e-5
    )
