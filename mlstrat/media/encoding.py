"""Pictures and clips that exist only in memory, as the bytes of a file."""

import io
import re
from typing import Any

import numpy as np
from PIL import Image

from mlstrat import limits
from mlstrat.media import depth

_SIGNATURES = {
    ".png": rb"\x89PNG",
    ".jpg": rb"\xff\xd8\xff",
    ".gif": rb"GIF8[79]a",
    ".bmp": rb"BM....\0\0\0\0",
    ".tif": rb"II[*+]\0|MM\0[*+]",
    ".webp": rb"RIFF....WEBP",
    ".avif": rb"....ftypavi[fs]",
    ".heic": rb"....ftyp(?:he[iv][cxms]|m[is]f1)",
    ".wav": rb"(?:RIFF|RF64)....WAVE",
    ".flac": rb"fLaC",
    ".ogg": rb"OggS\0",
    ".mp3": rb"ID3[\x02-\x04]|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]",
}
_CHANNELS = (1, 3, 4)


def ending_of(content: bytes) -> str | None:
    """The ending that a file with this content should have, if it is a picture or a clip.

    >>> ending_of(b"fLaC..."), ending_of(b"some text")
    ('.flac', None)
    """
    return next(
        (ending for ending, start in _SIGNATURES.items() if re.match(start, content, re.DOTALL)), None
    )


def is_picture_shape(shape: tuple[int, ...]) -> bool:
    """Grey, or with its channels last or first."""
    return 0 not in shape and (
        len(shape) == 2 or (len(shape) == 3 and (shape[2] in _CHANNELS or shape[0] in _CHANNELS))
    )


def picture_file(picture: Any) -> bytes:
    """A PIL image or an array, as a PNG. Raises ValueError, with the cause, for anything else."""
    image = picture if isinstance(picture, Image.Image) else _from_array(np.asarray(picture))
    if image.mode.startswith(("I", "F")):
        image = depth.from_values(np.asarray(image, np.float32))
    elif image.mode not in ("L", "RGB", "RGBA"):
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=1, exif=image.info.get("exif"))
    return file.getvalue()


def _from_array(values: Any) -> Image.Image:
    if values.dtype.kind not in "biuf":
        raise ValueError("it is not an array of numbers")
    if not is_picture_shape(values.shape):
        raise ValueError(
            f"its shape is {values.shape}, not height × width with 1, 3 or 4 channels first or last"
        )
    if values.ndim == 3 and values.shape[2] not in _CHANNELS:
        values = np.moveaxis(values, 0, 2)
    if values.shape[0] * values.shape[1] > limits.PIXELS:
        raise ValueError(f"it is larger than {limits.PIXELS // 10**6} megapixels")
    if values.ndim == 3 and values.shape[2] == 1:
        values = values[..., 0]
    if values.dtype == np.uint8:
        return Image.fromarray(np.ascontiguousarray(values))
    return depth.from_values((values if values.ndim == 2 else values[..., :3]).astype(np.float32))


def clip_file(samples: Any, rate: Any) -> bytes:
    """Samples, with any channels first or last, as a FLAC. Raises ValueError, with the cause, for anything else."""
    import soundfile

    values = np.asarray(samples)
    if values.dtype.kind not in "iuf" or values.ndim not in (1, 2) or not values.size:
        raise ValueError("it is not an array of samples")
    if values.size > limits.SAMPLES:
        raise ValueError(f"it has more than {limits.SAMPLES:,} samples")
    if not isinstance(rate, int | float | np.number) or not 1000 <= float(rate) <= 384_000:
        raise ValueError('it needs its rate in Hz, in a column or a key "sampling_rate"')
    if values.ndim == 2 and values.shape[0] < values.shape[1]:
        values = values.T
    if values.ndim == 2 and values.shape[1] > 8:
        raise ValueError(f"its shape is {values.shape}, which is more than 8 channels")
    if values.dtype != np.int16:
        values = np.nan_to_num(values.astype(np.float32) - (128 if values.dtype == np.uint8 else 0))
        values /= max(1.0, np.abs(values).max())  # which would be clipped
    file = io.BytesIO()
    try:
        soundfile.write(file, values, int(rate), "PCM_16", format="FLAC")
    except soundfile.SoundFileError as error:
        raise ValueError(f"a rate of {rate} Hz cannot be stored") from error
    return file.getvalue()
