"""The parts that an example is shown as."""

import re
from dataclasses import dataclass
from typing import Literal

FieldKind = Literal["picture", "audio", "text", "value"]
"""Each has a renderer of the same name in ui/static/fields.js."""

PICTURE_ENDING = r"\.(?:jpe?g|jfif|png|webp|gif|bmp|tiff?|avif|hei[cf]|p[pgb]m)$"
CLIP_ENDING = r"\.(?:wav|flac|mp3|og[ga]|opus)$"
MEDIA_ENDING = f"(?:{PICTURE_ENDING}|{CLIP_ENDING})"

FileKind = Literal["picture", "audio"]
"""The kinds of input that are files. A project has at most one of them."""
NOUNS: dict[FileKind, str] = {"picture": "picture", "audio": "clip"}

PICTURE_FIELD = "image"
"""The one input whose cells are paths, of pictures or of clips. The cells of every other input are the input itself."""

REFERENCE = "reference"
"""The field of an example that holds a good output. It is shown beside the run's, and the model was not given it."""
SYSTEM_PROMPT = "system prompt"
OUTPUT = "output"
REASON = "grader's reason"
"""Fields of a run whose outputs are graded. Any others, such as its system prompt, are shown among the inputs."""


def kind_of_input(name: str, file_kind: FileKind | None) -> FieldKind:
    return (file_kind or "picture") if name == PICTURE_FIELD else "text"


def kind_of_name(name: str) -> FileKind | None:
    """What a path or an address leads to, by its ending.

    >>> kind_of_name("a.JPG"), kind_of_name("https://example.org/a.wav?signature=1"), kind_of_name("a.txt")
    ('picture', 'audio', None)
    """
    name = name.partition("?")[0] if "://" in name else name
    if re.search(PICTURE_ENDING, name, re.IGNORECASE):
        return "picture"
    return "audio" if re.search(CLIP_ENDING, name, re.IGNORECASE) else None


@dataclass(frozen=True)
class Field:
    name: str
    kind: FieldKind
    value: str | None
    """None for a picture or a clip, which the browser fetches by the example's id."""
    owner: Literal["example", "run"] = "example"
    """A run's field is never shown in a blind check of labels."""
    wrong: bool = False
    """Whether it is an output that the task judges wrong."""
    confidence: float | None = None
    is_cut: bool = False
    """Whether `value` is only a preview of it."""
