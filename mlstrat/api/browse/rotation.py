"""Pictures that are stored sideways or mirrored, with an EXIF tag that tells a viewer to put them right.

They are shown upright here, but most training code ignores the tag, so the model may have seen them as stored.
Nothing is kept in the project: headers are read when they are needed.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mlstrat.api.browse.per_picture import per_picture
from mlstrat.arrays import Bools, Ints
from mlstrat.media.pictures import exif_turn
from mlstrat.store.dataset import Dataset

COLUMN = "EXIF rotation"
VALUES = ["rotated", "not rotated"]
"""Of the slice. "rotated" takes in the rare tags that mirror."""

_ALWAYS_READ = 10_000
_SAMPLE = 2000
_MOST_READ = 100_000


class RotationSlice(NamedTuple):
    levels: pd.Categorical | None
    """For every example of the project. None if there is nothing to slice by."""
    remark: str = ""


def turns(dataset: Dataset, rows: Ints, *, waits: bool = False) -> list[str | None]:
    """How each picture is changed to show it upright, such as "turned 90° right", or None.

    Cards do not wait for a store, so theirs is known once the picture has been fetched.
    """
    return per_picture(dataset, rows, exif_turn, "Reading EXIF tags", waits=waits)


def rotation_levels(dataset: Dataset, chosen: Bools) -> pd.Categorical:
    """One of VALUES for each chosen example. The files of the others are not read, and they have no value."""
    codes = np.full(dataset.size, -1)
    codes[chosen] = [turn is None for turn in turns(dataset, np.flatnonzero(chosen), waits=True)]
    return pd.Categorical.from_codes(codes, VALUES)


def rotation_slice(dataset: Dataset, chosen: Bools) -> RotationSlice:
    """The levels, where some picture is rotated. A large split is read in full only if a random sample has one."""
    count = int(chosen.sum())
    if not dataset.has_pictures:
        return RotationSlice(None)
    if dataset.stores:
        return RotationSlice(
            None, f'Pictures in a store are not fetched for a slice, but you can filter by "{COLUMN}".'
        )
    if count > _ALWAYS_READ:
        found = sum(turn is not None for turn in turns(dataset, dataset.shuffled(chosen)[:_SAMPLE]))
        if not found:
            return RotationSlice(None, f"None of {_SAMPLE:,} random pictures has an EXIF rotation.")
        if count > _MOST_READ:
            return RotationSlice(
                None,
                f"{found:,} of {_SAMPLE:,} random pictures have an EXIF rotation. It is tested as a slice only up to "
                f'{_MOST_READ:,} pictures, but you can filter by the column "{COLUMN}".',
            )
    levels = rotation_levels(dataset, chosen)
    return RotationSlice(levels if (levels == VALUES[0]).any() else None)
