"""Parquet files and folders, with the class names that Hugging Face keeps in them."""

import json
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa

from mlstrat import limits
from mlstrat.errors import MlstratError
from mlstrat.inputs.tables.layout import Layout
from mlstrat.inputs.tables.objects import to_frame
from mlstrat.inputs.tables.table import Table, tidy
from mlstrat.messages import DoFirst
from mlstrat.paths import is_confined, user_path


def read_parquet(source: bytes | Path, name: str, layout: Layout) -> Table:
    import pyarrow.parquet as pq

    try:
        dataset = pq.ParquetDataset(pa.BufferReader(source) if isinstance(source, bytes) else source)
        if isinstance(source, Path) and is_confined():
            for file in dataset.files:  # one may be a link that leads elsewhere
                user_path(file)
        if sum(fragment.count_rows() for fragment in dataset.fragments) > limits.ROWS:
            raise MlstratError(f"{name}: more than {limits.ROWS:,} rows. Import a random part of it.")
        table = dataset.read(use_pandas_metadata=True)
        table.validate(full=True)
        frame = _to_pandas(table.flatten().replace_schema_metadata(table.schema.metadata))
        original = _to_pandas(table) if layout.keeps_original else None
    # All but the first two come from pandas, which trusts the description of itself that the file carries.
    except (
        pa.ArrowException,
        OSError,
        ValueError,
        LookupError,
        TypeError,
        OverflowError,
        SyntaxError,
    ) as error:
        raise MlstratError(f"{name}: not readable as Parquet ({error}). Write it again.") from error
    return Table(frame, name, class_names=_class_names(table.schema.metadata or {}), original=original)


def read_parquet_folder(path: Path, name: str, layout: Layout) -> Table:
    if not any(path.rglob("*.parquet")):
        raise MlstratError(
            f"{name}: a folder with no Parquet files.",
            DoFirst("For a folder of pictures, train a first model", "baseline"),
        )
    return read_parquet(path, name, layout)


def _to_pandas(table: pa.Table) -> pd.DataFrame:
    # Whole numbers stay whole beside a missing one: as floats, long ids would lose digits.
    return to_frame(table.to_pandas(integer_object_nulls=True))


def _class_names(metadata: Mapping[bytes, bytes]) -> dict[str, list[str]]:
    """The names of each ClassLabel feature. A description that cannot be understood only costs the names."""
    try:
        features = json.loads(metadata[b"huggingface"])["info"]["features"]
        return {
            tidy(column): list(map(str, feature["names"]))
            for column, feature in features.items()
            if isinstance(feature, dict) and feature.get("_type") == "ClassLabel" and feature.get("names")
        }
    except (KeyError, ValueError, TypeError, AttributeError, RecursionError):
        return {}
