"""A table at an address in a store."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mlstrat import limits
from mlstrat.errors import MlstratError
from mlstrat.media import stores
from mlstrat.media.allowance import allowed_stores, store_of
from mlstrat.paths import is_confined


@contextmanager
def downloaded(address: str) -> Iterator[Path]:
    """A copy that lasts for the block. It is never cached, as predictions are often written again under one name.

    Typing the address allows its store for this one file.
    """
    if is_confined():
        raise MlstratError(f"{address}: a guest can use only what is in the server's folder.")
    with tempfile.TemporaryDirectory(prefix="mlstrat-") as folder:
        path = Path(folder, "table")
        try:
            with path.open("wb") as file:
                allowed = [*allowed_stores(), store_of(address)]
                stores.download(address, file, allowed=allowed, most=limits.FILE_BYTES)
        except FileNotFoundError as error:
            raise MlstratError(f"{address}: no such file. Check the address.") from error
        except OSError as error:
            raise MlstratError(f"{folder}: cannot take a copy of {address} ({error.strerror}).") from error
        yield path
