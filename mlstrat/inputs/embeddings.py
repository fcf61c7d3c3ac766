"""Embeddings that users bring, as a .npy file or an array."""

from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile

import numpy as np

from mlstrat.arrays import Floats
from mlstrat.errors import MlstratError
from mlstrat.inputs.tables.objects import to_array
from mlstrat.paths import user_path


def read_embeddings(source: Any, rows: int) -> Floats:
    name = str(source) if isinstance(source, str | Path) else "embeddings"
    try:
        loaded = (
            np.load(user_path(source), mmap_mode="r") if isinstance(source, str | Path) else to_array(source)
        )
        matrix = np.asarray(loaded, dtype=np.float32)
    except (OSError, ValueError, TypeError, EOFError, SyntaxError, TokenError, BadZipFile) as error:
        cause = getattr(error, "strerror", None) or "not an array of numbers"
        raise MlstratError(f"{name}: cannot be read ({cause}). Save one matrix with numpy.save.") from error
    if matrix.ndim != 2 or len(matrix) != rows or not matrix.shape[1]:
        raise MlstratError(
            f"{name}: has shape {matrix.shape}, but {rows:,} rows are needed, one an example in row order."
        )
    if len(bad := np.flatnonzero(~np.isfinite(matrix).all(axis=1))):
        raise MlstratError(
            f"{name}: {len(bad):,} of {rows:,} rows hold NaN or infinity, first row {bad[0] + 1}. Compute them again."
        )
    return matrix
