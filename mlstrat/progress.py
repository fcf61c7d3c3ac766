"""Progress of long work: a bar on the terminal, unless a page has asked to show it."""

from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

listener: ContextVar[Callable[[str, float], None] | None] = ContextVar("listener", default=None)


def track(items: Sequence[T], doing: str) -> Iterator[T]:
    report = listener.get()
    if report is None:
        from tqdm import tqdm

        yield from tqdm(items, desc=doing, delay=1, leave=False, disable=None)
        return
    every = max(1, len(items) // 100)
    for done, item in enumerate(items):
        if done % every == 0:
            report(doing, done / len(items))
        yield item
