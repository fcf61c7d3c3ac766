"""The sizes past which input is refused. docs/inputs.md lists them."""

ROWS = 20_000_000
CLASSES = 50_000
FILE_BYTES = 4 * 1024**3
PIXELS = 170_000_000
CATEGORIES = 200
NAME_LENGTH = 80
NOTE_LENGTH = 10_000
SELECTION = 50_000
