"""A folder of pictures as a table: class folders give the labels, and split folders the splits."""

from pathlib import Path

import pandas as pd

from mlstrat.errors import MlstratError
from mlstrat.media.locate import walk_pictures
from mlstrat.split_names import SPLITS, split_name


def read_folder(folder: Path) -> pd.DataFrame:
    """`image` (relative to the folder), `split` and `label`; "" where the folders do not say."""
    if not folder.is_dir():
        raise MlstratError(f"{folder}: no such folder.")
    rows = []
    for file in walk_pictures(folder):
        parts = file.split("/")[:-1]
        split = next((part for part in parts[:2] if split_name(part) in SPLITS), "")
        rows.append((file, split and split_name(split), next((part for part in parts if part != split), "")))
    if not rows:
        raise MlstratError(f"{folder}: holds no pictures.")
    return pd.DataFrame(rows, columns=["image", "split", "label"])
