"""Pictures and clips that are inside a table: as bytes, arrays, tensors or PIL images.

They go into a spool one at a time, and the column keeps only a name for each.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from mlstrat import limits
from mlstrat.errors import MlstratError
from mlstrat.inputs.tables.objects import to_array
from mlstrat.inputs.tables.table import Embedded, Table, tidy
from mlstrat.media.encoding import clip_file, ending_of, is_picture_shape, picture_file
from mlstrat.media.fields import FileKind, kind_of_name
from mlstrat.media.packs import Spool

_PARTS = ("bytes", "array", "path", "sampling_rate")
"""The keys of a picture or a clip in a Hugging Face data set."""
_RATES = ("sampling_rate", "sample_rate", "sr")
_SMALLEST_SIDE = 8


def kind_of_cell(cell: Any, expected: FileKind | None) -> FileKind | None:
    """What a cell holds, if it is a picture or a clip. Only a column's name can say so of a plain matrix or vector."""
    if isinstance(cell, Mapping):
        if cell.get("array") is not None and "sampling_rate" in cell:
            return "audio"
        cell = cell.get("bytes")
    if isinstance(cell, bytes | bytearray):
        return kind_of_name(ending_of(bytes(cell[:16])) or "")
    if isinstance(cell, Image.Image):
        return "picture"
    if expected and isinstance(cell, list | np.ndarray):
        try:
            cell = _numbers(cell)
        except ValueError:
            return None
        if cell.dtype.kind not in "biuf":
            return None
    shape = tuple(getattr(cell, "shape", ()))
    if expected == "audio":
        return "audio" if max(shape, default=0) > _SMALLEST_SIDE else None
    if len(shape) < 2 or sorted(shape)[-2] < (2 if expected else _SMALLEST_SIDE):
        return None
    return "picture" if expected or (len(shape) == 3 and is_picture_shape(shape)) else None


def _numbers(cell: Any) -> Any:
    """As one array. Arrow gives a matrix as an array of arrays."""
    if isinstance(cell, np.ndarray) and cell.dtype == object and cell.ndim == 1:
        return np.array([_numbers(part) for part in cell])
    return np.asarray(cell if isinstance(cell, list) else to_array(cell))


def is_empty(cell: Any) -> bool:
    if isinstance(cell, Mapping):
        return is_empty(cell.get("bytes")) and is_empty(cell.get("array"))
    return (
        cell is None or cell is pd.NA or isinstance(cell, str) or (isinstance(cell, float) and cell != cell)
    )


def _path(cell: Any) -> str:
    path = cell.get("path") if isinstance(cell, Mapping) else cell
    return path.strip() if isinstance(path, str) else ""


def _content(cell: Any, kind: FileKind) -> bytes | None:
    if is_empty(cell):
        return None
    rate = None
    if isinstance(cell, Mapping):
        rate, cell = cell.get("sampling_rate"), cell["array" if is_empty(cell.get("bytes")) else "bytes"]
    if isinstance(cell, bytes | bytearray):
        content = bytes(cell)
    elif kind == "audio":
        content = clip_file(_numbers(cell), rate)
    else:
        content = picture_file(cell if isinstance(cell, Image.Image) else _numbers(cell))
    if len(content) > limits.MEDIA_BYTES:
        raise ValueError(f"it is larger than {limits.MEDIA_BYTES >> 20} MB")
    return content


def spooled(cells: Iterable[Any], kind: FileKind, place: str) -> tuple[list[str], Embedded]:
    """The cells to put in their stead, and the spool. `place` starts the message about a bad one."""
    paths: list[str] = []

    def contents() -> Iterator[bytes | None]:
        for number, cell in enumerate(cells, 1):
            paths.append(_path(cell))
            try:
                yield _content(cell, kind)
            except (ValueError, TypeError, OSError) as error:
                what = "clip" if kind == "audio" else kind
                raise MlstratError(
                    f"{place}, row {number:,}: cannot be taken as a {what}: {error}."
                ) from error

    spool = Spool(contents())
    # Hugging Face keeps a path beside the bytes. It is of use only if it names each one.
    are_named = all(paths) and len(set(paths)) == len(paths)
    names = (
        paths if are_named else [member or path for member, path in zip(spool.members, paths, strict=True)]
    )
    return names, Embedded(kind, spool, are_named)


def with_embedded(table: Table, expects: Callable[[str], FileKind | None]) -> Table:
    """With names in place of the pictures and clips in its cells."""
    frame, embedded = _with_parts_joined(table.frame), dict(table.embedded)
    for position, (header, dtype) in enumerate(frame.dtypes.items()):
        if dtype != np.dtype(object):
            continue
        name, cells = tidy(header), frame.iloc[:, position]
        first = next((cell for cell in cells if not is_empty(cell)), None)
        if kind := kind_of_cell(first, expects(name)):
            rates = next((frame[rate] for rate in _RATES if rate in frame), None)
            if kind == "audio" and rates is not None and not isinstance(first, Mapping | bytes | bytearray):
                cells = [
                    {"array": cell, "sampling_rate": rate} for cell, rate in zip(cells, rates, strict=True)
                ]
            names, embedded[name] = spooled(cells, kind, f'{table.name}, "{name}"')
        elif first is None and any(isinstance(cell, Mapping) and "bytes" in cell for cell in cells[:50]):
            names = [_path(cell) for cell in cells]
        else:
            continue
        frame.isetitem(position, pd.Series(names, frame.index, dtype="str"))
    return replace(table, frame=frame, embedded=embedded)


def _with_parts_joined(frame: pd.DataFrame) -> pd.DataFrame:
    """Records are read with a column for each nested key. `image.bytes` and `image.path` become one again."""
    frame = frame.copy(deep=False)
    for header in list(frame.columns) if frame.columns.is_unique else ():
        name, _, part = str(header).rpartition(".")
        if not name or part not in _PARTS[:2] or name in frame or header not in frame:
            continue
        parts = {f"{name}.{each}": each for each in _PARTS if f"{name}.{each}" in frame}
        cells = frame[list(parts)].rename(columns=parts).to_dict("records")
        if kind_of_cell(next((cell for cell in cells if not is_empty(cell)), None), None):
            frame[header] = pd.Series(cells, frame.index, dtype=object)
            frame = frame.rename(columns={header: name}).drop(columns=list(parts), errors="ignore")
    return frame
