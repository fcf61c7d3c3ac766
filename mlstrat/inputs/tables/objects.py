"""Python objects that hold a table: data frames, records, and mappings of lists, arrays or tensors."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from mlstrat import limits
from mlstrat.errors import MlstratError


def to_array(values: Any) -> Any:
    """A tensor of any framework, or a list of them, in a form that pandas takes."""
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        return (values.float() if values.is_floating_point() else values).numpy()
    if isinstance(values, list | tuple | range):
        return [_as_cell(v) if hasattr(v, "shape") and not isinstance(v, str) else v for v in values]
    return values.array if isinstance(values, pd.Series) else np.asarray(values)


def _as_cell(value: Any) -> Any:
    """A list, unless it may be a picture or a clip, whose type of number matters and whose size is too great."""
    array = to_array(value)
    is_large = array.size > limits.CLASSES or array.dtype == np.int16
    return array if array.ndim and (is_large or sum(side > 1 for side in array.shape) > 1) else array.tolist()


def to_frame(data: Any) -> pd.DataFrame:
    """A frame with rows numbered from 0. An index that names the rows becomes a column."""
    if isinstance(data, Mapping):
        data = _from_columns(data)
    elif isinstance(data, list | tuple) and all(isinstance(record, Mapping) for record in data):
        data = _from_records(data)
    elif isinstance(data, np.ndarray) and data.dtype.names:
        data = pd.DataFrame(data)
    elif hasattr(data, "to_pandas"):
        data = data.to_pandas()
    elif isinstance(data, np.ndarray) and data.ndim == 2:
        data = pd.DataFrame(data, columns=[""] * data.shape[1])
    elif isinstance(data, list | tuple) and all(isinstance(row, list | tuple | np.ndarray) for row in data):
        data = _from_rows(data)
    if not isinstance(data, pd.DataFrame):
        raise MlstratError("not a table. Give a DataFrame, a list of records, or a column a key.")
    named = any(data.index.names) and not set(data.index.names) & set(data.columns)
    if named or pd.api.types.is_string_dtype(data.index):
        return data.reset_index(names=[name or "" for name in data.index.names], allow_duplicates=True)
    return data.reset_index(drop=True)


def _from_columns(data: Mapping[Any, Any]) -> pd.DataFrame:
    columns = {name: to_array(values) for name, values in data.items()}
    lengths = {name: len(values) if getattr(values, "ndim", 1) else 0 for name, values in columns.items()}
    if len(set(lengths.values())) > 1:
        short, long = (pick(lengths, key=lambda name: lengths[name]) for pick in (min, max))
        raise MlstratError(
            f'the columns differ in length: "{long}" has {lengths[long]:,} values and "{short}" has '
            f"{lengths[short]:,}. Give each one value a row."
        )
    _require_table(0, len(columns), 0)
    if not any(lengths.values()):
        return pd.DataFrame(columns=list(columns))
    return pd.DataFrame({k: list(v) if getattr(v, "ndim", 1) > 1 else v for k, v in columns.items()})


def _from_rows(rows: Sequence[Any]) -> pd.DataFrame:
    width = len(rows[0])
    for number, row in enumerate(rows, 1):
        if len(row) != width:
            raise MlstratError(
                f"row {number:,} has {len(row):,} values and row 1 has {width:,}. Give each the same number."
            )
    _require_table(0, width, 0)
    return pd.DataFrame(rows).rename(columns=lambda name: "" if isinstance(name, int) else name)


def _from_records(records: Sequence[Mapping[Any, Any]]) -> pd.DataFrame:
    kinds = set(map(type, chain.from_iterable(record.values() for record in records)))
    if any(issubclass(kind, Mapping) for kind in kinds):
        records = [dict(_flattened(record, "")) for record in records]
    names = dict.fromkeys(chain.from_iterable(records))
    _require_table(len(records), len(names), sum(map(len, records)))
    return pd.DataFrame(list(records), columns=list(names))


def _flattened(record: Mapping[Any, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    """
    >>> dict(_flattened({"id": 1, "p": {"cat": 0.2, "dog": 0.8}}, ""))
    {'id': 1, 'p.cat': 0.2, 'p.dog': 0.8}
    """
    for name, value in record.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _require_table(rows: int, columns: int, values: int) -> None:
    """Before a frame is made, with a cell for every row and column."""
    if columns > limits.COLUMNS:
        raise MlstratError(f"more than {limits.COLUMNS:,} columns. Give a row for each example.")
    if limits.too_sparse(rows * columns, values):
        raise MlstratError(
            f"the {rows:,} records have {columns:,} different fields, and most are in few of them. "
            "Give every record the same fields."
        )
