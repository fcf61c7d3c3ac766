"""Keeping results that are slow to compute, with no keys to build and nothing to invalidate."""

import functools
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

import numpy as np

T = TypeVar("T", bound=Callable[..., Any])

_lock = threading.Lock()


def cached(*, most: int) -> Callable[[T], T]:
    """Remember a function's `most` latest results, on its first argument, so that they go when that does.

    The function must read nothing but its arguments, and those must never change. They are then the whole key:
    a hashable one counts by its value, and any other, such as an array, by being the very same object. An array
    that is returned becomes read-only, since its callers share it.
    """

    def decorate(function: T) -> T:
        @functools.wraps(function)
        def remembering(owner: Any, *args: Any) -> Any:
            key = tuple(map(_as_key, args))
            with _lock:
                results = vars(owner).setdefault("_cached", {}).setdefault(function, OrderedDict())
                if key in results:
                    results.move_to_end(key)
                    return results[key]
            result = function(owner, *args)
            for part in result if isinstance(result, tuple) else [result]:
                if isinstance(part, np.ndarray):
                    part.flags.writeable = False
            with _lock:
                result = results.setdefault(key, result)  # another thread may have been first
                while len(results) > most:
                    results.popitem(last=False)
            return result

        return cast(T, remembering)

    return decorate


class _Itself:
    """Stands for one object in a key, and keeps it alive so that no other can take its id."""

    def __init__(self, value: object) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Itself) and other.value is self.value


def _as_key(value: Any) -> Hashable:
    try:
        hash(value)
    except TypeError:
        return _Itself(value)
    return value
