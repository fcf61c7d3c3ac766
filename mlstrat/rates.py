"""Reading a rate that someone typed, in a command, a limit or a page."""

from mlstrat.errors import MlstratError


def parse_rate(typed: str, *, largest_bare: float = 1, bare_is_percent: bool = False) -> float:
    """A fraction, from "1.5%", "1,5%" or "0.015".

    A number without a percent sign is a fraction, unless the box that it was typed in says `bare_is_percent`.
    One above `largest_bare` could be either, and is refused.

    >>> parse_rate("1,5%"), parse_rate("0.015"), parse_rate("1.5", bare_is_percent=True)
    (0.015, 0.015, 0.015)
    """
    text = typed.strip().replace(",", ".")
    is_percent = bare_is_percent or text.endswith("%")
    try:
        rate = float(text.removesuffix("%")) / (100 if is_percent else 1)
    except ValueError:
        rate = float("nan")
    if not is_percent and largest_bare < rate <= 100:
        raise MlstratError(
            f"{typed} could be a fraction or a percentage. Write it with its sign, as {typed}%."
        )
    if not 0 <= rate <= 1:
        raise MlstratError(
            f"{typed} is not a rate. Write it as 1.5%" + ("." if bare_is_percent else " or 0.015.")
        )
    return rate
