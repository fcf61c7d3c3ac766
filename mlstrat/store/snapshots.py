"""Immutable files that events point to: Parquet for tables, NumPy's format for matrices, zip for pictures and clips."""

import os
import secrets
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from mlstrat.arrays import Floats
from mlstrat.errors import StoreError
from mlstrat.media.archives import DAMAGED
from mlstrat.store.log import gone, is_gone
from mlstrat.store.matrices import Matrix, write_matrix

FOLDER = "snapshots"


def _damaged(path: Path) -> StoreError:
    return StoreError(
        f"{path}: this snapshot is missing or damaged. Restore it from a backup. "
        "Nothing was changed, and the tags in the log are intact."
    )


class Snapshots:
    def __init__(self, project: Path) -> None:
        self.folder = project / FOLDER
        self.drafts: list[Path] = []
        """Written for an action that is not stored yet."""

    def write_table(self, frame: pd.DataFrame) -> str:
        table = pa.Table.from_pandas(frame, preserve_index=False)
        repetitive = [field.name for field in table.schema if pa.types.is_dictionary(field.type)]
        with self._new(".parquet") as file:
            pq.write_table(table, file, use_dictionary=repetitive, write_page_checksum=True)
        return self.drafts[-1].name

    def write_matrix(self, matrix: Floats) -> str:
        with self._new(".npy") as file:
            write_matrix(file, matrix)
        return self.drafts[-1].name

    def write_pack(self, write: Callable[[BinaryIO], None]) -> str:
        with self._new(".zip") as file:
            write(file)
        return self.drafts[-1].name

    def table(self, name: str, columns: list[str] | None = None) -> pd.DataFrame:
        with self._reading(name) as path, pq.ParquetFile(path, page_checksum_verification=True) as file:
            return file.read(columns, use_threads=False).to_pandas(use_threads=False)

    def matrix(self, name: str) -> Matrix:
        with self._reading(name) as path:
            return Matrix(path, lambda: _damaged(path))

    def verify(self, name: str) -> None:
        """Read a snapshot from end to end, and refuse it if it is damaged."""
        if name.endswith(".npy"):
            self.matrix(name).verify()
            return
        if name.endswith(".zip"):
            with self._reading(name) as path:
                try:
                    with zipfile.ZipFile(path) as pack:
                        is_whole = pack.testzip() is None
                except DAMAGED:
                    is_whole = False
            if not is_whole:
                raise _damaged(path)
            return
        with self._reading(name) as path, pq.ParquetFile(path, page_checksum_verification=True) as file:
            if sum(len(batch) for batch in file.iter_batches(use_threads=False)) != file.metadata.num_rows:
                raise _damaged(path)

    @contextmanager
    def _new(self, suffix: str) -> Iterator[BinaryIO]:
        self.folder.mkdir(exist_ok=True)
        self.drafts.append(self.folder / (secrets.token_hex(8) + suffix))
        with self.drafts[-1].open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if os.name == "posix":  # the name, too, must be on disk before the log points to it
            folder = os.open(self.folder, os.O_RDONLY)
            os.fsync(folder)
            os.close(folder)

    @contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        path = self.folder / name
        try:
            yield path
        except PermissionError as error:
            raise StoreError(
                f"{path}: you may not read this file. Ask the project's owner for access."
            ) from error
        # NumPy reads a matrix's header as Python code, hence the last two.
        except (OSError, ValueError, EOFError, pa.ArrowException, SyntaxError, TokenError) as error:
            raise (gone(self.folder.parent) if is_gone(self.folder.parent) else _damaged(path)) from error
