"""Any picture file, as an upright RGB image that looks as it should."""

import io
import struct
import warnings
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, ImageFile, ImageOps, UnidentifiedImageError

from mlstrat import limits
from mlstrat.errors import MlstratError, TooLargeError
from mlstrat.media import blobs, depth
from mlstrat.media.blobs import Reference
from mlstrat.media.encoding import ending_of

_FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "PPM"]
_CHECKER = 12
_UNREADABLE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error)
_TURNS = {
    2: "mirrored",
    3: "turned 180°",
    4: "flipped top to bottom",
    5: "turned 90° right and mirrored",
    6: "turned 90° right",
    7: "turned 90° left and mirrored",
    8: "turned 90° left",
}


def _open(source: BinaryIO) -> ImageFile.ImageFile:
    source.seek(0)
    formats = _FORMATS
    if ending_of(source.read(16)) == ".heic":
        from pi_heif import register_heif_opener

        register_heif_opener()
        formats = ["HEIF", "AVIF"]
    with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
        image = Image.open(source, formats=formats)
    if image.width * image.height > limits.PIXELS:
        raise Image.DecompressionBombError
    return image


def _source(path: Reference) -> BinaryIO:
    try:
        return blobs.open_blob(path)
    except FileNotFoundError as error:
        raise MlstratError(f"No picture at {path}") from error
    except OSError as error:
        raise MlstratError(f"Cannot be read ({error.strerror or error}): {path}") from error


def load(path: Reference, side: int | None = None) -> Image.Image:
    """The picture, shrunk to fit a square of that side. Raises MlstratError, naming the path, if it cannot be."""
    try:
        with _source(path) as source:
            image = _decoded(source, side)
    except Image.DecompressionBombError as error:
        raise MlstratError(f"Larger than {limits.PIXELS // 10**6} megapixels: {path}") from error
    except _UNREADABLE as error:
        raise MlstratError(f"Not a readable picture: {path}") from error
    if side:
        image.thumbnail((side, side), Image.Resampling.BICUBIC)
    return _opaque(image)


def _decoded(source: BinaryIO, side: int | None) -> Image.Image:
    """Upright, as RGB or RGBA, and no smaller than the side."""
    try:
        file = _open(source)
    except UnidentifiedImageError:
        return depth.from_tiff(source)
    with file:
        if depth.is_deep_planar(file):
            return depth.from_tiff(source)
        if depth.is_deep_ppm(file):
            return depth.from_ppm(source, file)
        if depth.is_deep_colour(file):
            return depth.from_deep_colour(lambda: _open(source))
        if side:
            scale = min(1, side / max(file.size))
            file.draft(None, (max(1, round(file.width * scale)), max(1, round(file.height * scale))))
        image = ImageOps.exif_transpose(file)
    if image.mode.startswith(("I", "F")):
        return depth.from_values(np.asarray(image, np.float32))
    return image.convert("RGBA" if image.has_transparency_data else "RGB")


def exif_turn(path: Reference) -> str | None:
    """What the file's EXIF tag tells a viewer to do with its pixels, or None. Reads only the header."""
    try:
        with blobs.open_blob(path) as source, _open(source) as file:
            # A PNG's own `getexif` would decode the whole picture.
            return _TURNS.get(Image.Image.getexif(file).get(ExifTags.Base.Orientation, 1))
    except (TooLargeError, Image.DecompressionBombError, *_UNREADABLE):
        return None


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


def for_browser(path: Reference, side: int) -> tuple[bytes, str]:
    """The file itself where a browser shows it rightly and it is not much too large, else a rendering."""
    try:
        with _source(path) as source, _open(source) as image:
            plain = image.format in ("JPEG", "WEBP") and image.mode in ("RGB", "L")
            if (
                plain
                and max(image.size) <= 1.5 * side
                and image.getexif().get(ExifTags.Base.Orientation, 1) == 1
            ):
                source.seek(0)
                content = source.read()
                if image.format == "WEBP" or content.endswith(b"\xff\xd9"):  # not cut short
                    return content, f"image/{str(image.format).lower()}"
    except (Image.DecompressionBombError, *_UNREADABLE):
        pass  # `load` names the cause
    return encode(load(path, side))
