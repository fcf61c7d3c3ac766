import io
import os
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis.extra.numpy import arrays
from PIL import Image, ImageOps

from mlstrat import MlstratError, limits
from mlstrat.media import depth
from mlstrat.media.pictures import exif_turn, for_browser, load
from mlstrat.media.stamps import ABSENT, file_stamp

RAMP = np.tile(np.linspace(0, 1, 200), (120, 1))


def shown(path, side=1280):
    return np.asarray(Image.open(io.BytesIO(for_browser(path, side)[0])).convert("RGB"), float)


@pytest.mark.parametrize(
    "name, image",
    [
        ("grey.jpg", Image.fromarray((RAMP * 255).astype(np.uint8))),
        ("palette.gif", Image.fromarray((RAMP * 255).astype(np.uint8)).convert("P")),
        ("cmyk.jpg", Image.fromarray((RAMP * 255).astype(np.uint8)).convert("CMYK")),
        ("web.webp", Image.fromarray((RAMP * 255).astype(np.uint8)).convert("RGB")),
        ("16.png", Image.fromarray((RAMP * 65535).astype(np.uint16))),
        ("12.tiff", Image.fromarray((RAMP * 4095).astype(np.uint16))),
        ("float.tiff", Image.fromarray(RAMP.astype(np.float32))),
    ],
)
def test_every_mode_shows_the_same_ramp(name, image):
    image.save(name)
    assert np.abs(shown(name)[..., 1] - RAMP * 255).mean() < 3


def spoiled(values, value, where=np.s_[:3, :3]):
    values = values.copy()
    values[where] = value
    return values


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    "values",
    [
        RAMP * 1.02,
        RAMP * 1.04 - 0.02,
        (RAMP - RAMP.mean()) / RAMP.std(),
        RAMP * 255,
        RAMP * 260,
        RAMP * 40,
        RAMP * 1e-6,
        RAMP - 5,
        RAMP * 20 + 280,
        RAMP * 3e38,
        spoiled(RAMP, 1e6),
        spoiled(RAMP, np.linspace(50, 900, 9).reshape(3, 3)),
        spoiled(RAMP, -np.inf),
        spoiled(RAMP, np.nan, np.s_[:40]),
        spoiled(RAMP, -9999, np.s_[:40]),
        spoiled(RAMP, np.finfo(np.float32).min, np.s_[:40]),
    ],
)
def test_floats_in_any_range_show_the_same_ramp(values, dtype):
    tifffile.imwrite("float.tif", values.astype(dtype))
    assert np.abs(shown("float.tif")[48:, :, 1] - RAMP[48:] * 255).mean() < 2


def write_png(name, values):
    """16 bits a channel, which Pillow does not write."""
    height, width, channels = values.shape
    header = struct.pack(">IIBBBBB", width, height, 16, {1: 0, 2: 4, 3: 2, 4: 6}[channels], 0, 0, 0)
    lines = zlib.compress(b"".join(b"\0" + line.astype(">u2").tobytes() for line in values))
    chunks = (b"IHDR" + header, b"IDAT" + lines, b"IEND")
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    Path(name).write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))


COLOURS = np.dstack([RAMP, RAMP[:, ::-1], RAMP / 2])


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_a_16_bit_png_with_data_of_any_depth(bits, channels):
    colours = COLOURS[..., : 3 if channels > 2 else 1]
    values = (colours * (2**bits - 1)).round()
    write_png("deep.png", values if channels % 2 else np.dstack([values, np.full(RAMP.shape, 65535)]))
    assert np.abs(np.asarray(load("deep.png")) - colours * 255).max() <= 1


@pytest.mark.parametrize(
    "values, options",
    [
        ((COLOURS * 4095).astype("u2"), {}),
        ((COLOURS * 4095).astype("u2"), {"byteorder": ">"}),
        ((COLOURS * 1023).astype("u2"), {"compression": "zlib"}),
        ((COLOURS * 1023).astype("u2"), {"compression": "zlib", "byteorder": ">"}),
        ((COLOURS * 4095).astype("u2"), {"tile": (32, 32)}),
        ((COLOURS * 4095).astype("u2").transpose(2, 0, 1), {"planarconfig": "separate"}),
        (
            (COLOURS * 4095).astype("u2").transpose(2, 0, 1),
            {"planarconfig": "separate", "compression": "zlib"},
        ),
        ((COLOURS * 4 - 2).astype("f4"), {}),
        (COLOURS.astype("f2").transpose(2, 0, 1), {"planarconfig": "separate"}),
    ],
)
def test_deep_colour_tiffs(values, options):
    tifffile.imwrite("deep.tif", values, photometric="rgb", **options)
    assert np.abs(np.asarray(load("deep.tif")) - COLOURS * 255).max() <= 1


def test_a_16_bit_ppm_with_12_bit_data():
    content = b"P6 200 120 65535\n" + (COLOURS * 4095).round().astype(">u2").tobytes()
    Path("deep.ppm").write_bytes(content)
    assert np.abs(np.asarray(load("deep.ppm")) - COLOURS * 255).max() <= 1
    Path("deep.ppm").write_bytes(content[:-10])
    with pytest.raises(MlstratError, match="Not a readable picture"):
        load("deep.ppm")


def test_dim_pictures_stay_dim():
    Image.fromarray((COLOURS * 15).astype(np.uint8)).save("night.png")
    assert np.array_equal(load("night.png"), Image.open("night.png"))
    Image.fromarray((0.1 + RAMP * 0.3).astype(np.float32)).save("dusk.tiff")
    assert load("dusk.tiff").getextrema()[0] == (26, 102)


@pytest.mark.parametrize("value, grey", [(0, 0), (0.25, 64), (1, 255), (-3, 128), (7, 128), (4095, 255)])
def test_a_constant_picture(value, grey):
    Image.fromarray(np.full((8, 8), value, np.float32)).save("flat.tiff")
    assert load("flat.tiff").getextrema()[0] == (grey, grey)


def test_a_mask_and_no_data_are_visible():
    Image.fromarray(spoiled(np.zeros((99, 99), np.uint16), 1)).save("mask.png")
    assert load("mask.png").getextrema()[0] == (0, 255)
    Image.fromarray(np.full((30, 30), np.nan, np.float32)).save("nothing.tiff")
    assert load("nothing.tiff").getextrema()[0] == (204, 230)


@given(arrays(np.float32, (1, 6)) | arrays(np.float64, (1, 6)))
def test_any_values_keep_their_order(values):
    grey = np.asarray(depth.from_values(values))[..., 0]
    known = ~np.isnan(values)
    assert (np.diff(grey[known][np.argsort(values[known])].astype(int)) >= 0).all()


@pytest.mark.parametrize("ending", ["jpg", "png", "webp", "tiff"])
def test_the_exif_turn_is_what_is_done_to_show_the_picture(ending):
    steps = {
        "turned 90° right": lambda image: image.rotate(-90, expand=True),
        "turned 90° left": lambda image: image.rotate(90, expand=True),
        "turned 180°": lambda image: image.rotate(180),
        "mirrored": ImageOps.mirror,
        "flipped top to bottom": ImageOps.flip,
    }
    for orientation in range(10):
        exif, image = (
            Image.Exif(),
            Image.fromarray((RAMP * np.linspace(0, 255, 120)[:, None]).astype(np.uint8)),
        )
        exif[0x0112] = orientation
        image.convert("RGB").save(f"turned.{ending}", exif=exif)
        turn = exif_turn(f"turned.{ending}")
        assert (turn is not None) == (2 <= orientation <= 8)
        for step in turn.split(" and ") if turn else []:
            image = steps[step](image)
        assert np.abs(shown(f"turned.{ending}")[..., 0] - np.asarray(image)).mean() < 3


def test_a_stamp_notices_a_replacement_of_the_same_size_and_time():
    Path("a").write_bytes(b"old")
    before, status = file_stamp("a"), os.stat("a")
    Path("b").write_bytes(b"new")
    os.utime("b", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert file_stamp("a") == before
    os.replace("b", "a")
    assert file_stamp("a") not in (before, ABSENT) and file_stamp("b") == file_stamp(None) == ABSENT


def test_exif_rotation():
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray((RAMP * 255).astype(np.uint8)).save("turned.jpg", exif=exif)
    upright = shown("turned.jpg")
    assert upright.shape[:2] == (200, 120) and upright[0].mean() < 10 < 245 < upright[-1].mean()


def test_transparency_is_light_not_black():
    Image.new("RGBA", (28, 28)).save("clear.png")
    assert shown("clear.png").shape[:2] == (28, 28) and shown("clear.png").min() > 200


def test_fifty_megapixels_are_shrunk():
    Image.new("L", (8660, 5774), 99).save("big.jpg")
    assert shown("big.jpg").shape[1] == 1280


def test_bad_files_name_their_path(monkeypatch):
    Image.effect_noise((200, 200), 50).save("whole.jpg")
    Path("cut.jpg").write_bytes(Path("whole.jpg").read_bytes()[:3000])
    Path("text.jpg").write_text("hello")
    tifffile.imwrite("whole.tif", RAMP)
    Path("cut.tif").write_bytes(Path("whole.tif").read_bytes()[:3000])
    for name in ("cut.jpg", "cut.tif", "text.jpg", "gone.jpg"):
        assert exif_turn(name) is None
        with pytest.raises(MlstratError, match=name):
            shown(name)
    monkeypatch.setattr(limits, "PIXELS", 100)
    for name in ("whole.jpg", "whole.tif"):
        with pytest.raises(MlstratError, match="megapixels"):
            shown(name)
