"""The parts that an example is shown as."""

from dataclasses import dataclass
from typing import Literal

FieldKind = Literal["picture", "text", "value"]
"""Each has a renderer of the same name in ui/static/fields.js."""

PICTURE_ENDING = r"\.(?:jpe?g|jfif|png|webp|gif|bmp|tiff?|avif|p[pgb]m)$"

PICTURE_FIELD = "image"
"""The one input whose cells are paths. The cells of every other input are the input itself."""

REFERENCE = "reference"
"""The field of an example that holds a good output. It is shown beside the run's, and the model was not given it."""
SYSTEM_PROMPT = "system prompt"
OUTPUT = "output"
REASON = "grader's reason"
"""Fields of a run whose outputs are graded. Any others, such as its system prompt, are shown among the inputs."""


def kind_of_input(name: str) -> FieldKind:
    return "picture" if name == PICTURE_FIELD else "text"


@dataclass(frozen=True)
class Field:
    name: str
    kind: FieldKind
    value: str | None
    """None for a picture, which the browser fetches by the example's id."""
    owner: Literal["example", "run"] = "example"
    """A run's field is never shown in a blind check of labels."""
    wrong: bool = False
    """Whether it is an output that the task judges wrong."""
    confidence: float | None = None
    is_cut: bool = False
    """Whether `value` is only a preview of it."""
