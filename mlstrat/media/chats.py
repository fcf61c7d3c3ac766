"""A conversation as a project keeps it in a cell: JSON, in one spelling whichever tool it came from."""

from collections.abc import Sequence

import msgspec

START = '[{"role":'


class ToolCall(msgspec.Struct, frozen=True):
    name: str
    arguments: str = ""
    """As JSON, or as whatever else the model wrote."""


class Turn(msgspec.Struct, frozen=True, omit_defaults=True):
    role: str
    """Mostly "system", "user", "assistant" or "tool"."""
    content: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    name: str = ""
    """For a tool's result: the tool."""
    reasoning: str = ""


def as_cell(turns: Sequence[Turn]) -> str:
    return msgspec.json.encode(turns).decode()


def turns_in(cell: str) -> list[Turn] | None:
    """None for a cell that is no conversation.

    >>> turns_in(as_cell([Turn("user", "Hi")]))[0].content, turns_in("Hi")
    ('Hi', None)
    """
    try:
        return msgspec.json.decode(cell, type=list[Turn]) if cell.startswith(START) else None
    except (msgspec.DecodeError, RecursionError):
        return None


def in_words(cell: str) -> str:
    """A conversation as plain lines. Any other cell stays as it is.

    >>> in_words(as_cell([Turn("user", "Hi"), Turn("assistant", tool_calls=(ToolCall("wave", "{}"),))]))
    'user: Hi\\nassistant: wave({})'
    """
    if (turns := turns_in(cell)) is None:
        return cell
    said = ([turn.content, *(f"{call.name}({call.arguments})" for call in turn.tool_calls)] for turn in turns)
    return "\n".join(
        f"{turn.role}: {' '.join(filter(None, parts))}" for turn, parts in zip(turns, said, strict=True)
    )
