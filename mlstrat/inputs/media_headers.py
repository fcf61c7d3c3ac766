"""The headers that announce pictures or clips."""

from mlstrat.inputs.tables.table import tokens
from mlstrat.media.fields import FileKind

_WORDS: dict[FileKind, set[str]] = {
    "audio": {"audio", "clip", "clips", "recording", "wav", "waveform"},
    "picture": {"image", "images", "img", "photo", "picture", "pictures", "pixel", "pixels"},
}
_FILLER = {"array", "data", "file", "filename", "filepath", "name", "path", "uri", "url", "values"}


def announced_media(header: str) -> FileKind | None:
    """
    >>> announced_media("audio_filepath"), announced_media("pixel_values"), announced_media("audio quality")
    ('audio', 'picture', None)
    """
    words = set(tokens(header)) - _FILLER
    return next((kind for kind, own in _WORDS.items() if words and words <= own), None)
