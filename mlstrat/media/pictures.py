"""Any picture file, as an upright RGB image that looks as it should."""

import io
import warnings
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from mlstrat import limits
from mlstrat.errors import MlstratError

_FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "PPM"]
_CHECKER = 12


def _open(path: str | Path) -> Image.Image:
    if not Path(path).is_file():
        raise MlstratError(f"No picture at {path}")
    with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
        image = Image.open(path, formats=_FORMATS)
    if image.width * image.height > limits.PIXELS:
        image.close()
        raise Image.DecompressionBombError
    return image


def load(path: str | Path, side: int | None = None) -> Image.Image:
    """The picture, shrunk to fit a square of that side. Raises MlstratError, naming the path, if it cannot be."""
    try:
        with _open(path) as file:
            if side:
                scale = min(1, side / max(file.size))
                file.draft(None, (max(1, round(file.width * scale)), max(1, round(file.height * scale))))
            image = _eight_bit(ImageOps.exif_transpose(file))
    except Image.DecompressionBombError as error:
        raise MlstratError(f"Larger than {limits.PIXELS // 10**6} megapixels: {path}") from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise MlstratError(f"Not a readable picture: {path}") from error
    if side:
        image.thumbnail((side, side), Image.Resampling.BICUBIC)
    return _opaque(image)


def _eight_bit(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        values = np.asarray(image, dtype=np.float32)
        finite = values[np.isfinite(values)]
        low, high = min(0.0, float(finite.min(initial=0))), float(finite.max(initial=0))
        # Sensors fill 10, 12 or 16 bits and floats mostly 0 to 1, so scale by the range that the values fit.
        top = 1.0 if high <= 1 else 2.0 ** max(8, np.ceil(np.log2(high + 1))) - 1
        scaled = (np.nan_to_num(values, nan=0, posinf=high, neginf=low) - low) * (255 / (top - low))
        return Image.fromarray(scaled.round().astype(np.uint8))
    return image.convert("RGBA" if image.has_transparency_data else "RGB")


def _opaque(image: Image.Image) -> Image.Image:
    """Transparency over a checkerboard, on which both black and white drawings show."""
    if image.mode != "RGBA":
        return image.convert("RGB")
    squares = np.add.outer(np.arange(image.height) // _CHECKER, np.arange(image.width) // _CHECKER) % 2
    board = Image.fromarray(np.where(squares, 204, 230).astype(np.uint8)).convert("RGBA")
    return Image.alpha_composite(board, image).convert("RGB")


def encode(image: Image.Image) -> tuple[bytes, str]:
    """The image for a browser, with its media type. A tiny one is shown enlarged, so it is kept exact."""
    buffer, tiny = io.BytesIO(), max(image.size) <= 96
    image.save(buffer, "PNG" if tiny else "JPEG", quality=88)
    return buffer.getvalue(), "image/png" if tiny else "image/jpeg"


def for_browser(path: str | Path, side: int) -> tuple[bytes, str]:
    """The file itself where a browser shows it rightly and it is not much too large, else a rendering."""
    try:
        with _open(path) as image:
            plain = image.format in ("JPEG", "WEBP") and image.mode in ("RGB", "L")
            if (
                plain
                and max(image.size) <= 1.5 * side
                and image.getexif().get(ExifTags.Base.Orientation, 1) == 1
            ):
                content = Path(path).read_bytes()
                if image.format == "WEBP" or content.endswith(b"\xff\xd9"):  # not cut short
                    return content, f"image/{str(image.format).lower()}"
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        pass  # `load` names the cause
    return encode(load(path, side))
