"""Which examples each browser tab holds, so that two people do not review the same one."""

import threading
import time
from typing import NamedTuple

import numpy as np

from mlstrat.arrays import Ints

_SECONDS = 90


class _Lease(NamedTuple):
    until: float
    rows: Ints


class Leases:
    """A tab that goes quiet loses its examples. They live in memory: after a restart, tabs say what they hold."""

    def __init__(self) -> None:
        self._held: dict[str, _Lease] = {}
        self._lock = threading.Lock()

    def take(self, tab: str, waiting: Ints, in_hand: Ints, want: int) -> tuple[Ints, int]:
        """Positions in `waiting` of the first `want` examples that no other tab holds, and how many others hold."""
        with self._lock:
            now = time.monotonic()
            self._held = {
                other: lease for other, lease in self._held.items() if other != tab and lease.until > now
            }
            others = np.concatenate([np.zeros(0, int), *(lease.rows for lease in self._held.values())])
            front = waiting[: 2 * (want + len(others) + len(in_hand))]  # an example may wait under two runs
            taken = np.isin(front, others)
            is_first = np.zeros(len(front), bool)
            is_first[np.unique(front, return_index=True)[1]] = True
            positions = np.flatnonzero(is_first & ~taken & ~np.isin(front, in_hand))[:want]
            self._held[tab] = _Lease(now + _SECONDS, np.concatenate([in_hand, front[positions]]))
            return positions, int((is_first & taken).sum())

    def release(self, tab: str) -> None:
        with self._lock:
            self._held.pop(tab, None)
