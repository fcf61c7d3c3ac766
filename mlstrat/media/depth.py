"""Pictures with more than 8 bits a value, brought down to the 8 that a screen shows.

Such a file does not say which values are black and white: a 16-bit PNG may hold 12-bit data, and a float TIFF
anything at all. So the range comes from the values.
"""

import sys
from collections.abc import Callable
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageFile, ImageOps
from PIL.ExifTags import Base as Tag

from mlstrat import limits
from mlstrat.arrays import Floats

_MOST_SAMPLED = 250_000
_BULK = (0.01, 0.99)
_NATIVE_ORDER = "L" if sys.byteorder == "little" else "B"
_OTHER_ORDER = {"B": "L", "L": "B"}


def display_range(values: Floats) -> tuple[float, float]:
    """The values to show as black and as white.

    A picture that fills a usual range (to 1, to 255, or of 10 to 16 bits) keeps its brightness. Any other is stretched.

    >>> display_range(np.arange(100, 3000)), display_range(np.linspace(-2, 3, 50))
    ((0.0, 4095.0), (-2.0, 3.0))
    """
    finite = values[np.isfinite(values)]
    if not len(finite):
        return 0.0, 1.0
    low, high = _without_outliers(finite)
    usual_white = _usual_white(finite, high)
    if low == high:  # nothing to stretch, so it is mid-grey unless it has a place in a usual range
        return (0.0, usual_white) if 0 <= low <= 1 or low >= 128 else (low - abs(low), low + abs(low))
    fills_it = low >= 0 and high >= usual_white / 4 and high - low >= usual_white / 10
    return (0.0, usual_white) if fills_it else (low, high)


def _usual_white(values: Floats, high: float) -> float:
    if high <= 1:
        return 1.0
    whole = high < 2**16 and not (_sample(values) % 1).any()
    return 2.0 ** max(8, int(high).bit_length()) - 1 if whole else max(255.0, high)


def _sample(values: Floats) -> Floats:
    return values[:: 1 + len(values) // _MOST_SAMPLED].astype(float)


def _without_outliers(values: Floats) -> tuple[float, float]:
    """The least and the greatest value, leaving out hot pixels and marks for "no data", such as -9999."""
    least, greatest = values.min(), values.max()
    # A mark can cover most of the picture, but it is one value, at one end.
    between = values[(values > least) & (values < greatest)]
    if len(between):
        low, high = np.quantile(_sample(between), _BULK)
        if low < high:
            values = values[(values >= low - (high - low)) & (values <= high + (high - low))]
    return float(values.min()), float(values.max())


def _scaled(values: Floats) -> Image.Image:
    black, white = display_range(values)
    # Halved, so that the distance between the ends of the floats' range does not overflow.
    shares = (np.nan_to_num(values, nan=black).clip(black, white) / 2 - black / 2) / (white / 2 - black / 2)
    return Image.fromarray((shares * 255).round().astype(np.uint8))


def from_values(values: Floats) -> Image.Image:
    """Grey values, or three to a pixel. NaN becomes transparent, to tell it from black."""
    shown, unknown = _scaled(values).convert("RGB"), np.isnan(np.atleast_3d(values)).any(axis=2)
    if unknown.any():
        shown.putalpha(Image.fromarray(~unknown))
    return shown


def from_tiff(source: BinaryIO) -> Image.Image:
    """The first page of a TIFF of a kind that Pillow lacks, such as float64 or float RGB. Raises ValueError if it is none."""
    import tifffile

    try:
        source.seek(0)
        with tifffile.TiffFile(source, name="picture") as file:
            page = file.pages.first
            if page.size > 4 * limits.PIXELS or page.imagewidth * page.imagelength > limits.PIXELS:
                raise Image.DecompressionBombError
            planes = page.asarray(squeeze=False)[:, 0]  # either the first axis or the last has the channels
    except Image.DecompressionBombError:
        raise
    except Exception as error:  # a damaged file fails wherever its numbers lead the reader
        raise ValueError(error) from error
    channels = np.concatenate(list(planes), axis=2)
    values = np.abs(channels) if np.iscomplexobj(channels) else channels
    return from_values((values[..., :3] if values.shape[2] >= 3 else values[..., 0]).astype(float))


def _layout(file: ImageFile.ImageFile) -> str:
    """How Pillow means to unpack the file's bytes, such as "RGB;16B"."""
    arguments = file.tile[0].args if file.tile else ""
    return str(arguments[0] if isinstance(arguments, tuple) else arguments)


def is_deep_planar(file: ImageFile.ImageFile) -> bool:
    """Whether it is a 16-bit TIFF with a plane for each channel, which Pillow cannot read in full and `from_tiff` can."""
    tags = getattr(file, "tag_v2", {})
    return (
        tags.get(Tag.PlanarConfiguration) == 2
        and tags.get(Tag.BitsPerSample, ())[:3] == (16, 16, 16)
        and file.info.get("compression") != "tiff_lzw"
    )


def is_deep_ppm(file: ImageFile.ImageFile) -> bool:
    """Whether it is a binary colour PPM with two bytes a value, which Pillow would cut down to one."""
    tile = file.tile[0] if file.format == "PPM" and file.mode == "RGB" else None
    return bool(tile and tile.codec_name == "ppm" and isinstance(tile.args, tuple) and tile.args[-1] > 255)


def from_ppm(source: BinaryIO, file: ImageFile.ImageFile) -> Image.Image:
    source.seek(file.tile[0].offset)
    values = np.frombuffer(source.read(6 * file.width * file.height), ">u2")
    return from_values(values.reshape(file.height, file.width, 3).astype(np.float32))


def is_deep_colour(file: ImageFile.ImageFile) -> bool:
    """Whether a file that is not decoded yet has 16 bits for each of several channels."""
    return file.format in ("PNG", "TIFF") and _layout(file).startswith(
        ("RGB;16", "RGBA;16", "RGBX;16", "LA;16")
    )


def from_deep_colour(reopen: Callable[[], ImageFile.ImageFile]) -> Image.Image:
    """Pillow keeps only the high byte of each value. Told that the bytes are in the other order, it keeps the low one."""

    def decoded(layout: str) -> Floats:
        with reopen() as file:
            file.tile = [
                tile._replace(args=(layout, *tile.args[1:]) if isinstance(tile.args, tuple) else layout)
                for tile in file.tile
            ]
            return np.asarray(ImageOps.exif_transpose(file))

    with reopen() as file:
        channels, order = _layout(file).replace(";16N", f";16{_NATIVE_ORDER}").split(";16")
    if channels == "LA":  # grey and alpha have four bytes in all, as plain RGBA has
        both = decoded("RGBA")
        high, low = both[..., [0, 0, 0, 2]], both[..., [1, 1, 1, 3]]
    else:
        high, low = decoded(f"{channels};16{order}"), decoded(f"{channels};16{_OTHER_ORDER[order]}")
    values = high.astype(np.float32) * 256 + low
    shown = _scaled(values[..., :3])
    if values.shape[2] == 4:
        opaque = 2 ** max(8, int(values[..., 3].max()).bit_length()) - 1
        shown.putalpha(Image.fromarray((values[..., 3] * (255 / opaque)).round().astype(np.uint8)))
    return shown
