"""Pictures that users bring beside a table, one a row: a .npy file, an array, a tensor or a list."""

import os
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from mlstrat.errors import MlstratError
from mlstrat.inputs.tables.embedded import spooled
from mlstrat.inputs.tables.objects import to_array
from mlstrat.media.packs import Spool
from mlstrat.paths import user_path
from mlstrat.progress import track


def holds_arrays(images: Any) -> bool:
    """Whether the option `images` has the pictures themselves, and not a folder."""
    if isinstance(images, str | Path):
        return str(images).lower().endswith(".npy") and not os.path.isdir(images)
    return images is not None


def read_picture_arrays(source: Any, rows: int) -> Spool:
    is_file = isinstance(source, str | Path)
    name = str(source) if is_file else "images"
    try:
        pictures = np.load(user_path(source), mmap_mode="r") if is_file else to_array(source)
        count = len(pictures)
    except (OSError, ValueError, TypeError, EOFError, SyntaxError, TokenError) as error:
        cause = getattr(error, "strerror", None) or "not an array of numbers"
        raise MlstratError(f"{name}: cannot be read ({cause}). Save one array with numpy.save.") from error
    if count != rows:
        raise MlstratError(
            f"{name}: has {count:,} pictures, but {rows:,} are needed, one a row in row order."
        )
    if any(isinstance(picture, str | Path) for picture in pictures[:1]):
        raise MlstratError(f"{name}: holds paths. Give those as a column of the table.")
    return spooled(track(pictures, "Reading pictures"), "picture", name)[1].spool
