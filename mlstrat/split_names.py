"""The usual splits: their order, and how people spell them."""

import re
import unicodedata
from collections.abc import Iterable

_SPELLINGS = {
    "train": ["train", "training"],
    "train-dev": ["traindev", "trainingdev"],
    "dev": ["dev", "val", "valid", "validation", "development"],
    "test": ["test", "testing"],
}
SPLITS = tuple(_SPELLINGS)
"""From the data that a model has seen most of, to the data that it has seen least of."""


def split_name(name: str) -> str:
    """
    >>> split_name("Validation"), split_name("train_dev"), split_name(" night shift")
    ('dev', 'train-dev', 'night shift')
    """
    plain = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())
    return next(
        (split for split, spelled in _SPELLINGS.items() if plain in spelled),
        " ".join(unicodedata.normalize("NFC", name).split()),
    )


def in_order(splits: Iterable[str]) -> list[str]:
    """The usual splits in their order, then any others."""
    return sorted(splits, key=lambda split: SPLITS.index(split) if split in SPLITS else len(SPLITS))


def serving_as_dev(splits: Iterable[str]) -> str:
    """Dev; failing that, a split of the user's own; failing that, the one that the model has seen least of."""
    return min(
        splits,
        key=lambda split: (split != "dev", split in SPLITS, -SPLITS.index(split) if split in SPLITS else 0),
    )
