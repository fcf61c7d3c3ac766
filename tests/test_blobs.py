"""Pictures and clips that are not loose files: in tables, in arrays and in zips."""

import io
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from mlstrat import Filter, MlstratError, Project, html_report, limits
from mlstrat.inputs.tables.formats import Upload
from mlstrat.media import clips, pictures
from mlstrat.paths import confined_to
from tests.helpers import ROOT, animals, review, with_pictures
from tests.sounds import tone

COUNT = 12
PIXELS = np.random.default_rng(0).integers(0, 256, (COUNT, 20, 30, 3), np.uint8)


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


def cells(pixels=PIXELS, path=lambda i: None):
    return [{"bytes": png(each), "path": path(i)} for i, each in enumerate(pixels)]


def shown(project, example):
    return np.asarray(pictures.load(project.picture_file(example)))


def packs(project):
    return list(project.path.glob("snapshots/*.zip"))


def test_pictures_in_parquet_outlive_the_file_and_are_in_a_backup(empty):
    animals(COUNT).assign(image=cells()).to_parquet("run.parquet", row_group_size=5)
    before = Path("run.parquet").read_bytes()
    assert empty.import_run("run.parquet").missing_images == 0
    assert Path("run.parquet").read_bytes() == before
    Path("run.parquet").write_text("rewritten")
    empty.backup("copy")
    assert Project("copy").picture_file("e0007").startswith(Path("copy").resolve().as_posix())
    shutil.rmtree(empty.path)
    assert (shown(Project("copy"), "e0007") == PIXELS[7]).all()


def test_a_damaged_pack_is_not_backed_up(empty):
    empty.import_run(animals(COUNT).assign(image=cells()))
    (pack,) = packs(empty)
    content = bytearray(pack.read_bytes())
    content[200] ^= 1
    pack.write_bytes(content)
    with pytest.raises(MlstratError, match="No backup was made"):
        empty.backup("copy")


def in_shards(frame):
    Path("shards").mkdir()
    frame[:5].to_parquet("shards/a.parquet", index=False)
    frame[5:].to_parquet("shards/b.parquet", index=False)
    return "shards"


def columns(image):
    return {**animals(COUNT).to_dict("list"), "image": image}


LAYOUTS = {
    "shards": lambda: in_shards(animals(COUNT).assign(image=cells())),
    "upload": lambda: Upload("a.parquet", animals(COUNT).assign(image=cells()).to_parquet()),
    "plain bytes": lambda: Upload("a.parquet", animals(COUNT).assign(x=list(map(png, PIXELS))).to_parquet()),
    "records": lambda: animals(COUNT).assign(image=cells(path="{}.png".format)).to_dict("records"),
    "array": lambda: columns(PIXELS),
    "list of arrays": lambda: columns(list(PIXELS)),
    "floats, channels first": lambda: columns(PIXELS.transpose(0, 3, 1, 2) / 255),
    "PIL": lambda: columns([Image.fromarray(each) for each in PIXELS]),
    "frame of arrays": lambda: animals(COUNT).assign(x=list(PIXELS)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_example_gets_its_own_pixels(empty, layout):
    assert empty.import_run(LAYOUTS[layout]()).errors == 4
    assert all((shown(empty, f"e{i:04}") == PIXELS[i]).all() for i in range(COUNT))


def test_tensors_are_pictures(empty, unavailable):
    try:
        import torch
    except ImportError:
        unavailable("the vision extra is not installed")
    batch = torch.tensor(PIXELS).permute(0, 3, 1, 2) / 255
    empty.import_run(columns(batch), "whole")
    empty.import_run(columns(list(batch)), "listed")
    empty.import_run(animals(COUNT), "beside", images=batch)
    assert (shown(empty, "e0003") == PIXELS[3]).all() and len(packs(empty)) == 1


def test_a_npy_file_has_a_picture_for_each_row_also_where_rows_are_left_out(empty, cli):
    np.save("x.npy", PIXELS[..., 0])
    np.save("short.npy", PIXELS[:5])
    np.save("flat.npy", PIXELS.reshape(COUNT, -1))
    animals(COUNT).to_csv("run.csv", index=False)
    assert "has 5 pictures, but 12 are needed" in cli("import", "run.csv", "--images", "short.npy", code=2)
    assert "row 1: cannot be taken as a picture: its shape is (1800,)" in cli(
        "import", "run.csv", "--images", "flat.npy", code=2
    )
    assert not empty.exists
    cli("import", "run.csv", "--images", "x.npy", "--split", "test")
    assert (shown(empty, "e0010")[..., 0] == PIXELS[10, ..., 0]).all()


def test_a_later_run_is_joined_and_compared_by_content(empty):
    frame = animals(COUNT).drop(columns=["id", "split"]).assign(image=cells())
    empty.import_run(frame, "first")
    assert empty.import_run(frame, "first").unchanged
    assert empty.import_run(frame[::-1], "reversed").errors == 4
    assert empty.compare("first", "reversed").fixed == 0 and len(packs(empty)) == 1
    changed = frame.assign(image=cells([255 - PIXELS[0], *PIXELS[1:]]))
    with pytest.raises(MlstratError, match="other pictures than the project for 1 example"):
        empty.import_run(changed, "changed")
    assert len(packs(empty)) == 1
    empty.import_run(changed, "changed", replace=True)
    assert (shown(empty, "0") == 255 - PIXELS[0]).all() and (shown(empty, "1") == PIXELS[1]).all()


def test_a_row_without_bytes_goes_by_its_path(empty):
    Path("own.png").write_bytes(png(PIXELS[0]))
    image = [{"bytes": None, "path": "own.png"}, None, *cells()[2:]]
    animals(COUNT).assign(image=image).to_parquet("run.parquet")
    empty.import_run("run.parquet")
    assert (shown(empty, "e0000") == PIXELS[0]).all() and (shown(empty, "e0002") == PIXELS[2]).all()
    assert empty.picture_file("e0001") is None


@pytest.mark.parametrize("form", ["parquet", "records", "columns"])
def test_clips_in_a_table(empty, form):
    frame = animals(COUNT).assign(audio=[{"array": tone(i), "sampling_rate": 16_000} for i in range(COUNT)])
    bare = {**animals(COUNT).to_dict("list"), "audio": [tone(i) for i in range(COUNT)]}
    with pytest.raises(MlstratError, match="sampling_rate"):
        empty.import_run(bare)
    sources = {
        "parquet": Upload("a.parquet", frame.to_parquet()),
        "records": frame.to_dict("records"),
        "columns": bare | {"sampling_rate": [16_000] * COUNT},
    }
    empty.import_run(sources[form])
    wave = clips.waveform(empty.picture_file("e0001"), 40)
    assert empty.view().has_clips and (wave.seconds, wave.loudest) == pytest.approx((0.5, 0.5), abs=0.01)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_parquet_is_not_loaded_whole():
    random, start = np.random.default_rng(0), png(PIXELS[0])

    def peak(size):
        table = pa.Table.from_pandas(animals(600))
        image = pa.array([{"bytes": start + random.bytes(size), "path": None} for _ in range(600)])
        pq.write_table(
            table.append_column("image", image), "a.parquet", write_batch_size=8, use_dictionary=False
        )
        code = (
            "import mlstrat, sys; mlstrat.Project(sys.argv[1]).import_run(sys.argv[2]);"
            "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
        )
        paths = [Path(name).resolve() for name in (str(size), "a.parquet")]
        return int(subprocess.check_output([sys.executable, "-c", code, *paths], cwd=ROOT)) / 1000

    assert peak(250_000) - peak(10) < 75  # half of the file's 150 MB


@pytest.fixture
def zipped(tmp_path):
    with_pictures(animals(COUNT), tmp_path / "data")
    shutil.copy("data/images/0.png", "data/images/11.png")
    shutil.make_archive("data/images", "zip", "data", "images")
    shutil.rmtree("data/images")
    return "data/run.csv"


def test_a_zip_beside_the_file_serves_every_reader_and_can_move(empty, zipped):
    assert empty.import_run(zipped).missing_images == 0
    assert shown(empty, "e0005")[0, 0].tolist() == [5, 0, 120]
    assert empty.diagnostics.soundness().identical == [["e0000", "e0011"]]
    assert empty.browse.page(Filter(like="e0000")).cards
    empty.categories.add("dark")
    review(empty, 2, lambda example: ["dark"])
    assert "data:image/jpeg" in html_report(empty)
    Path("data/images.zip").rename("elsewhere.zip")
    with pytest.raises(MlstratError, match="No picture at"):
        shown(empty, "e0005")
    assert empty.runs.point_at("elsewhere.zip").found.all()
    assert shown(empty, "e0005")[0, 0].tolist() == [5, 0, 120] and not packs(empty)


def test_the_unpacked_copy_of_a_zip_is_the_same_input(empty, zipped):
    empty.import_run(zipped, "first")
    shutil.unpack_archive("data/images.zip", "loose")
    assert empty.import_run(zipped, "second", images="loose").effects == []


def test_a_guest_reads_no_zip_outside_the_folder(empty, zipped, tmp_path):
    Path("served").mkdir()
    Path("served/images.zip").symlink_to(tmp_path / "data/images.zip")
    shutil.copy(zipped, "served")
    outside = animals(COUNT).assign(
        image=[f"{tmp_path}/data/images.zip/images/{i}.png" for i in range(COUNT)]
    )
    with confined_to(tmp_path / "served"):
        assert empty.import_run("served/run.csv").missing_images == COUNT
        other = Project("served/other")
        other.import_run(outside)
    assert other.picture_file("e0000") is None


def test_a_bomb_or_a_damaged_zip_is_refused(empty, monkeypatch):
    monkeypatch.setattr(limits, "MEDIA_BYTES", 2**20)
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("bomb.png", bytes(2**21))
        file.writestr("lying.png", bytes(2**21))
        file.getinfo("lying.png").file_size = 100
        file.writestr("bzip.png", png(PIXELS[0]), zipfile.ZIP_BZIP2)
    for name, cause in {"bomb": "Larger than 1 MB", "lying": "damaged", "bzip": "Unpack it"}.items():
        with pytest.raises(MlstratError, match=cause):
            pictures.load(f"a.zip/{name}.png")
    Path("b.zip").write_text("no zip")
    with pytest.raises(MlstratError, match=r"b\.zip: not a readable zip"):
        empty.import_run(animals(COUNT), images="b.zip")


def test_heic_is_shown_upright():
    image = np.asarray(
        pictures.load(ROOT / "tests/pictures/turned.heic")
    )  # stored with red left and blue right
    assert image.shape == (128, 64, 3) and (image[10, 32].argmax(), image[-10, 32].argmax()) == (0, 2)
    Path("cut.heic").write_bytes((ROOT / "tests/pictures/turned.heic").read_bytes()[:-40])
    with pytest.raises(MlstratError, match="Not a readable picture"):
        pictures.load("cut.heic")


def test_the_real_files_need_no_flag(empty, shared):
    imported = empty.import_run(shared / "data/cifar10/predictions.csv")
    assert (imported.errors, imported.missing_images, shown(empty, "9999").shape) == (706, 0, (32, 32, 3))
    other = Project("other")
    assert other.import_run(shared / "inputs/tools/bytes.parquet").errors == 3
    assert shown(other, "11").shape == (8, 8, 3)


def test_pictures_from_a_table_can_be_distorted(empty):
    empty.import_run(animals(COUNT).assign(image=cells(), split=["train"] * 8 + ["dev"] * 4))
    assert empty.synthesize("more").written == 8
