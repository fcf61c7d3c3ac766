"""The sizes past which input is refused. docs/inputs.md lists them."""

ROWS = 20_000_000
CLASSES = 50_000
FILE_BYTES = 4 * 1024**3
PIXELS = 170_000_000
MEDIA_BYTES = 256 * 1024**2
"""Of a clip, and of a picture that is not a loose file."""
SAMPLES = 200_000_000
"""In a clip, over all its channels."""
CATEGORIES = 200
NAME_LENGTH = 80
NOTE_LENGTH = 10_000
SELECTION = 50_000
COLUMNS = CLASSES + 10_000
NESTING = 50
WORKBOOK_BYTES = 50 * 1024**2
"""Unpacked. A workbook may have more only in proportion to the size of its file."""
EMPTY_CELLS = 5_000_000


def too_sparse(cells: int, values: int) -> bool:
    """Whether a table of this many cells would be nearly all gaps, and so far larger than the file that it came in."""
    return cells > EMPTY_CELLS + 50 * values
