"""How figures and lists are written, in every page, command and report."""

from collections.abc import Iterable
from math import isnan

UNKNOWN = "unknown"


def percent(fraction: float | None) -> str:
    """
    >>> percent(0.3158), percent(0.00042), percent(None)
    ('31.6%', '0.042%', 'unknown')
    """
    if fraction is None or isnan(fraction):
        return UNKNOWN
    return f"{fraction * 100:.2g}%" if 0 < abs(fraction) < 0.001 else f"{fraction:.1%}"


def span(low: float | None, high: float | None) -> str:
    if low is None or high is None or isnan(low):
        return "none"
    return "exact" if low == high else f"{percent(low)} to {percent(high)}"


def points(fraction: float) -> str:
    """A difference between two rates."""
    return percent(fraction).removesuffix("%") + " points"


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def quoted(names: Iterable[object], most: int = 8, last: str = "and") -> str:
    listed = list(names)
    shown = [f'"{str(name)[:80]}"' for name in listed[:most]]
    if len(listed) > most:
        shown.append(f"{len(listed) - most:,} more")
    return f" {last} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def signed(fraction: float) -> str:
    """A change in a rate, in points."""
    return ("+" if fraction > 0 else "") + percent(fraction).removesuffix("%").replace("-", "−")


def p_value(p: float) -> str:
    return "under 0.0001" if p < 1e-4 else f"{p:.2g}"
