import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from mlstrat import MlstratError, limits
from mlstrat.media.pictures import for_browser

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
    for name in ("cut.jpg", "text.jpg", "gone.jpg"):
        with pytest.raises(MlstratError, match=name):
            shown(name)
    monkeypatch.setattr(limits, "PIXELS", 100)
    with pytest.raises(MlstratError, match="megapixels"):
        shown("whole.jpg")
