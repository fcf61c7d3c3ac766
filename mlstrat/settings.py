"""What a project says about judging its outputs, beyond the name of its task."""

import re
from dataclasses import dataclass
from math import isfinite
from typing import Any

from mlstrat import formatting
from mlstrat.arrays import Floats
from mlstrat.errors import MlstratError


@dataclass(frozen=True)
class Tolerance:
    """How far an output may be off and still be right."""

    amount: float
    is_relative: bool = False
    """Whether `amount` is a part of the label's own size."""

    @classmethod
    def parse(cls, given: str | float) -> "Tolerance":
        """
        >>> Tolerance.parse("2,5 %"), str(Tolerance.parse(0.5))
        (Tolerance(amount=0.025, is_relative=True), '0.5')
        """
        found = re.fullmatch(r"\s*(\d*[.,]?\d+(?:e[+-]?\d+)?)\s*(%?)\s*", str(given))
        if (
            not found
            or re.fullmatch(r"[1-9]\d*,\d{3}", found[1])
            or not isfinite(amount := float(found[1].replace(",", ".")))
        ):
            raise MlstratError(
                f'A tolerance is a number of 0 or more, such as 1500, 0.5 or 10%, and not "{str(given)[:40]}".'
            )
        return cls(amount / 100, True) if found[2] else cls(amount)

    def __str__(self) -> str:
        return (
            f"{formatting.number(100 * self.amount, 12)}%"
            if self.is_relative
            else formatting.number(self.amount)
        )

    def allowed(self, sizes: Floats) -> Floats | float:
        return self.amount * abs(sizes) if self.is_relative else self.amount


@dataclass(frozen=True)
class Settings:
    """None leaves a choice to the project, or to the task. A task has a use for those in its `takes`."""

    tolerance: Tolerance | None = None
    strict: bool | None = None
    """Whether case and punctuation count."""
    only_label: str | None = None
    """Judge by this one of the labels. "" judges by all."""

    @classmethod
    def parse(
        cls, tolerance: str | float | None, strict: bool | None, only_label: str | None = None
    ) -> "Settings":
        """From options as a user gives them."""
        return cls(None if tolerance is None else Tolerance.parse(tolerance), strict, only_label)

    def over(self, earlier: "Settings") -> "Settings":
        return Settings(**vars(earlier) | self.given())

    def is_stricter_than(self, earlier: "Settings") -> bool:
        """Whether an output that was right may be an error now. Narrowing to one label never makes it one."""
        now, before = (each.tolerance or Tolerance(0) for each in (self, earlier))
        allows_less = now.amount < before.amount or (
            before.amount > 0 and now.is_relative != before.is_relative
        )
        return allows_less or (bool(self.strict) and not earlier.strict)

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}
