"""Any audio file, as a waveform and as something that a browser plays."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np

from mlstrat import limits
from mlstrat.errors import MlstratError, TooLargeError
from mlstrat.media import blobs

_BLOCK = 2**16
_WAV = {"PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT"}
_PLAYED_AS_THEY_ARE = {
    "WAV": ("audio/wav", _WAV),
    "WAVEX": ("audio/wav", _WAV),
    "FLAC": ("audio/flac", {"PCM_16", "PCM_24"}),
    "MP3": ("audio/mpeg", {"MPEG_LAYER_III"}),
    "OGG": ("audio/ogg", {"VORBIS", "OPUS"}),
}


@dataclass(frozen=True)
class Waveform:
    peaks: list[int]
    """The loudest sample of each stretch of time, as a percentage of the clip's loudest."""
    loudest: float
    """As a fraction of full scale."""
    seconds: float
    rate: int
    channels: int
    size: int
    """Of the file, in bytes."""


@contextmanager
def _opened(reference: str) -> Iterator[tuple[Any, BinaryIO, int]]:
    """The sound, its file and that file's size. Raises MlstratError, naming the reference, if it cannot be read."""
    import soundfile

    try:
        with blobs.open_blob(reference) as file:
            if (size := file.seek(0, os.SEEK_END)) > limits.MEDIA_BYTES:
                raise TooLargeError(reference, limits.MEDIA_BYTES)
            file.seek(0)
            with soundfile.SoundFile(_nameless(file)) as sound:
                if sound.frames * sound.channels > limits.SAMPLES:
                    raise MlstratError(
                        f"More than {limits.SAMPLES:,} samples, so cut it shorter: {reference}"
                    )
                yield sound, file, size
    except FileNotFoundError as error:
        raise MlstratError(f"No clip at {reference}") from error
    except OSError as error:
        raise MlstratError(f"Cannot be read ({error.strerror or error}): {reference}") from error
    except (soundfile.SoundFileError, ValueError) as error:
        raise MlstratError(f"Not a readable WAV, FLAC, MP3 or Ogg clip: {reference}") from error


def _nameless(file: BinaryIO) -> BinaryIO:
    """So that the content tells the format. `soundfile` would take a name that ends in .raw at its word."""
    return io.BytesIO(file.read())


def _blocks(sound: Any) -> Iterator[Any]:
    while len(block := sound.read(_BLOCK, "float32", always_2d=True)):
        yield np.nan_to_num(block, posinf=1, neginf=-1)


def waveform(reference: str, bars: int) -> Waveform:
    peaks, frames = np.zeros(bars, np.float32), 0
    with _opened(reference) as (sound, _, size):
        for block in _blocks(sound):
            bar = np.minimum((frames + np.arange(len(block))) * bars // max(1, sound.frames), bars - 1)
            np.maximum.at(peaks, bar, np.abs(block).max(axis=1))
            frames += len(block)
        if not frames:
            raise MlstratError(f"The clip is empty: {reference}")
        loudest = float(peaks.max())
        heights = np.round(100 * (peaks / (loudest or 1))).astype(int).tolist()
        return Waveform(heights, loudest, frames / sound.samplerate, sound.samplerate, sound.channels, size)


def for_browser(reference: str) -> tuple[bytes, str]:
    """The file itself where browsers play it, else as a plain WAV; with its media type."""
    import soundfile

    with _opened(reference) as (sound, file, _):
        media_type, encodings = _PLAYED_AS_THEY_ARE.get(sound.format, ("", set()))
        if sound.subtype in encodings:
            file.seek(0)
            return file.read(), media_type
        plain = io.BytesIO()
        with soundfile.SoundFile(
            plain, "w", sound.samplerate, sound.channels, "PCM_16", format="WAV"
        ) as copy:
            for block in _blocks(sound):
                copy.write(block.clip(-1, 1))
        return plain.getvalue(), "audio/wav"
