"""Parquet files and folders, with the class names that Hugging Face keeps in them."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from mlstrat import limits
from mlstrat.errors import MlstratError
from mlstrat.inputs.tables.embedded import is_empty, kind_of_cell, spooled
from mlstrat.inputs.tables.layout import Layout
from mlstrat.inputs.tables.objects import to_frame
from mlstrat.inputs.tables.table import Table, tidy
from mlstrat.media.fields import FileKind
from mlstrat.messages import DoFirst
from mlstrat.paths import is_confined, user_path

_ROWS_AT_ONCE = 16
_PROBES = 10_000


def holds_media(path: Path) -> bool:
    """Whether it is a Parquet file with pictures or clips in its cells."""
    import pyarrow.parquet as pq

    with suppress(pa.ArrowException, OSError, ValueError):
        if path.is_file():
            return bool(_media_columns(pq.read_schema(path), [path]))
    return False


def _cells(files: list[Any], column: str) -> Iterator[Any]:
    """With no more than a page of the file in memory, however large its row groups are."""
    import pyarrow.parquet as pq

    for file in files:
        try:
            with pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False) as opened:
                for batch in opened.iter_batches(_ROWS_AT_ONCE, columns=[column], use_threads=False):
                    yield from batch.column(0).to_pylist()
        except (OSError, IndexError) as error:  # which the spool would take for a fault of its own disk
            raise ValueError(error) from error


def _media_columns(schema: pa.Schema, files: list[Any]) -> dict[str, FileKind]:
    found = {}
    for field in schema:
        parts = {part.name for part in field.type} if pa.types.is_struct(field.type) else set()
        if "bytes" in parts or {"array", "sampling_rate"} <= parts or "binary" in str(field.type).split("_"):
            filled = (cell for cell in islice(_cells(files, field.name), _PROBES) if not is_empty(cell))
            if kind := next(filter(None, (kind_of_cell(cell, None) for cell in islice(filled, 5))), None):
                found[field.name] = kind
    return found


def read_parquet(source: bytes | Path, name: str, layout: Layout) -> Table:
    import pyarrow.parquet as pq

    try:
        dataset = pq.ParquetDataset(pa.BufferReader(source) if isinstance(source, bytes) else source)
        if isinstance(source, Path) and is_confined():
            for file in dataset.files:  # one may be a link that leads elsewhere
                user_path(file)
        if sum(fragment.count_rows() for fragment in dataset.fragments) > limits.ROWS:
            raise MlstratError(f"{name}: more than {limits.ROWS:,} rows. Import a random part of it.")
        files = [pa.py_buffer(source)] if isinstance(source, bytes) else dataset.files
        headers, embedded = dataset.schema.names, {}
        media = _media_columns(dataset.schema, files) if layout.expects_media else {}
        others = [header for header in headers if header not in media] if media else None
        table = dataset.read(others, use_pandas_metadata=True)
        table.validate(full=True)
        for header, kind in media.items():
            cells, embedded[tidy(header)] = spooled(_cells(files, header), kind, f'{name}, "{header}"')
            table = table.add_column(headers.index(header), header, pa.array(cells, pa.string()))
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
    class_names = _class_names(table.schema.metadata or {})
    return Table(frame, name, class_names=class_names, original=original, embedded=embedded)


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
