"""Folders that appear whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def draft_folder(target: Path) -> Iterator[Path]:
    """A hidden name beside `target`, to fill and then rename to it. What is left under it is removed."""
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)
