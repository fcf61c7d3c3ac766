"""Matrices on disk: NumPy's format, followed by a CRC-32 of its shape and type, and one of each block of rows.

A reader checks only the blocks that it takes rows from, so showing one example of a million stays quick.
NumPy ignores what follows the data, and files from before there were checksums simply end there.
"""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import numpy as np

from mlstrat.arrays import Bools, Floats, Ints

_BLOCK_BYTES = 2**14
_CHECKSUM = np.dtype("<u4")


def _rows_in_block(matrix: Floats) -> int:
    return max(1, _BLOCK_BYTES // max(1, matrix[:1].nbytes))


def _block_count(matrix: Floats) -> int:
    return -(-len(matrix) // _rows_in_block(matrix))


def _checksums(matrix: Floats, blocks: Ints) -> list[int]:
    step = _rows_in_block(matrix)
    return [zlib.crc32(matrix[block * step : (block + 1) * step].data) for block in blocks.tolist()]


def _layout_checksum(matrix: Floats) -> int:
    return zlib.crc32(f"{matrix.dtype.str} {matrix.shape} {matrix.flags.c_contiguous}".encode())


def write_matrix(file: BinaryIO, matrix: Floats) -> None:
    matrix = np.ascontiguousarray(matrix)
    np.save(file, matrix)
    checksums = [_layout_checksum(matrix), *_checksums(matrix, np.arange(_block_count(matrix)))]
    file.write(np.array(checksums, _CHECKSUM).tobytes())


class Matrix:
    """A stored matrix. `matrix[rows]` reads those rows, or raises what `damaged` gives."""

    def __init__(self, path: Path, damaged: Callable[[], Exception]) -> None:
        mapped = np.load(path, mmap_mode="r")
        self._values: Floats = np.asarray(mapped)
        self._damaged = damaged
        self._stored = np.fromfile(path, np.uint8, offset=mapped.offset + mapped.nbytes).view(_CHECKSUM)
        if len(self._stored) and (
            self._stored[0] != _layout_checksum(self._values)
            or len(self._stored) != 1 + _block_count(self._values)
        ):
            raise damaged()

    @property
    def shape(self) -> tuple[int, ...]:
        return self._values.shape

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, rows: Ints | Bools | slice) -> Floats:
        positions: np.ndarray
        if isinstance(rows, slice):
            positions = np.arange(*rows.indices(len(self)))
        else:
            positions = np.flatnonzero(rows) if rows.dtype == bool else rows
        wanted = np.zeros(_block_count(self._values), bool)
        wanted[positions // _rows_in_block(self._values)] = True
        self._check(np.flatnonzero(wanted))
        return self._values[rows]

    def verify(self) -> None:
        """Check every row."""
        self._check(np.arange(_block_count(self._values)))

    def _check(self, blocks: Ints) -> None:
        if len(self._stored) and _checksums(self._values, blocks) != self._stored[1 + blocks].tolist():
            raise self._damaged()
