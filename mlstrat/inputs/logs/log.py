"""What each reader of a tool's log gives: flat records, and what their columns are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Record = dict[str, Any]

RUN = "run"
"""The column that tells apart the runs of a log that has several."""


@dataclass(frozen=True)
class Log:
    """Besides these columns there are "id" and "output", and perhaps "reference", "prompt" and "system prompt"."""

    inputs: Sequence[str]
    grades: Sequence[str]
    """The columns that could each be the grade."""
    verdict: str | None = None
    """The one of them that is plainly the overall one."""
    reasons: Mapping[str, str] = field(default_factory=dict)
    """For a grade, the column that explains it."""
    outputs: Mapping[str, str] = field(default_factory=dict)
    """For a grade that is not about "output", the column that it is about."""
    remarks: Sequence[str] = ()
