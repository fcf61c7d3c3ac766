"""Fetching from stores in the background, for a server that must never wait for one."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

from mlstrat.media import blobs
from mlstrat.media.allowance import allowed_stores, not_allowed, store_of

_AT_ONCE = 16
_KEPT = 3
"""Seconds for which a failure is the answer, before the store is asked again."""

_lock = threading.Lock()
_pool = ThreadPoolExecutor(_AT_ONCE, "store")
_under_way: set[str] = set()
_failures: dict[str, tuple[float, Exception]] = {}


def has_arrived(reference: str) -> bool:
    """Whether it can be opened at once. If not, it is sent for: ask again soon. Raises what its fetch raised.

    Nothing is queued, so what nobody asks for any more holds up nothing else.
    """
    if blobs.is_at_hand(reference):
        return True
    if (store := store_of(reference)) not in allowed_stores():
        raise not_allowed(store)
    with _lock:
        for old in [each for each, (until, _) in _failures.items() if until < time.monotonic()]:
            del _failures[old]
        if reference in _failures:
            raise _failures[reference][1].with_traceback(None)
        if reference not in _under_way and len(_under_way) < _AT_ONCE:
            _under_way.add(reference)
            _pool.submit(_fetch, reference)
    return False


def _fetch(reference: str) -> None:
    try:
        blobs.open_blob(reference).close()
    except Exception as error:  # it is raised again, in the thread that asks
        with _lock:
            _failures[reference] = time.monotonic() + _KEPT, error
    finally:
        with _lock:
            _under_way.remove(reference)
