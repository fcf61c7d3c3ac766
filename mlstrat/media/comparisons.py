"""How an output differs from its label, for a card to draw. Each kind has a renderer in ui/static/comparisons.js."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Aligned:
    said: str
    pairs: list[tuple[str, str]]
    """The reference's word or character above the output's, with "" for one that is lacking."""
    by_word: bool
    kind: str = "aligned"


@dataclass(frozen=True)
class LabelSets:
    said: str
    groups: dict[str, list[tuple[str, float | None]]]
    """The missed, extra, right and unknown labels, each with the model's score."""
    kind: str = "sets"


@dataclass(frozen=True)
class Miss:
    said: str
    counts: list[int]
    """A histogram of all the run's misses, with 0 in the middle."""
    at: int
    """The bar that this one is in."""
    ends: tuple[str, str]
    kind: str = "miss"


Comparison = Aligned | LabelSets | Miss
