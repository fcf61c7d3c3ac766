"""How figures and lists are written, in every page, command and report."""

from collections.abc import Iterable
from decimal import Decimal
from math import isnan

UNKNOWN = "unknown"


def percent(fraction: float | None) -> str:
    """
    >>> percent(0.3158), percent(0.00042), percent(None)
    ('31.6%', '0.042%', 'unknown')
    """
    if fraction is None or isnan(fraction):
        return UNKNOWN
    if 0 < abs(fraction) < 0.001:
        return f"{number(fraction * 100, 2)}%"
    return f"{fraction:.1%}"


def number(value: float, digits: int = 15, *, grouped: bool = False) -> str:
    """A number from a user's file, as they wrote it: no exponent, and never a rounded whole part.

    It takes NumPy's numbers too. For a computed figure, give the significant `digits` to show. `grouped` puts in
    commas, which suit an amount but not a year or an id.

    >>> number(12345678.0), number(0.1 + 0.2), number(0.00005), number(2 / 3, 3), number(123456.7, 3)
    ('12345678', '0.3', '0.00005', '0.667', '123457')
    """
    if isnan(value):
        return UNKNOWN
    # By its text, which is the shortest that its own type reads back: a float32's 0.1 stays 0.1.
    exact = Decimal(str(value + 0))
    if not exact.is_finite() or (exact and not -20 < exact.adjusted() < 30):
        return f"{value:.{digits}g}"
    text = f"{exact:{',' if grouped else ''}.{max(0, digits - 1 - exact.adjusted())}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def span(low: float | None, high: float | None) -> str:
    if low is None or high is None or isnan(low):
        return "none"
    return "exact" if low == high else f"{percent(low)} to {percent(high)}"


def points(fraction: float) -> str:
    """A difference between two rates."""
    return percent(fraction).removesuffix("%") + " points"


def count(how_many: int, noun: str, plural: str | None = None) -> str:
    return f"{how_many:,} {noun if how_many == 1 else plural or noun + 's'}"


def quoted(names: Iterable[object], most: int = 8, last: str = "and") -> str:
    listed = list(names)
    shown = [f'"{str(name)[:80]}"' for name in listed[:most]]
    if len(listed) > most:
        shown.append(f"{len(listed) - most:,} more")
    return f" {last} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def signed(fraction: float) -> str:
    """A change in a rate, in points."""
    return ("+" if fraction > 0 else "") + percent(fraction).removesuffix("%").replace("-", "−")


def signed_span(low: float, high: float) -> str:
    return f"{signed(low)} to {signed(high)}"


def p_value(p: float) -> str:
    return "under 0.0001" if p < 1e-4 else f"{p:.2g}"
