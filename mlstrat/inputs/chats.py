"""Conversations as OpenAI, Anthropic, ShareGPT, LangChain and Inspect spell them, read into turns."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from mlstrat.media.chats import ToolCall, Turn, as_cell

_ROLES = {
    **dict.fromkeys(["system", "developer"], "system"),
    **dict.fromkeys(["user", "human"], "user"),
    **dict.fromkeys(["assistant", "gpt", "ai", "model", "bot", "chatgpt", "function_call"], "assistant"),
    **dict.fromkeys(["tool", "function", "observation", "ipython", "function_call_output"], "tool"),
}
_CONTENT = ("content", "value", "text", "parts", "output", "refusal")
_DATA_URL = re.compile(r"data:(\w+)/[\w.+-]+;base64,[\w+/=-]*")

Message = Mapping[str, Any]


class Exchange(NamedTuple):
    """A conversation, cut after the last thing that the user said."""

    system: str
    asked: list[Turn]
    answered: list[Turn]


def read_turns(value: object) -> list[Turn] | None:
    """None for a value that is no list of messages.

    >>> read_turns([{"from": "human", "value": "Hi"}]) == [Turn("user", "Hi")], read_turns(["Hi"])
    (True, None)
    """
    if not isinstance(value, list) or not all(isinstance(message, Mapping) for message in value):
        return None
    # An API's "choices" each wrap one.
    value = [choice["message"] if isinstance(choice.get("message"), Mapping) else choice for choice in value]
    if not any(
        _speaker(message) in _ROLES and message.keys() & {*_CONTENT, "tool_calls"} for message in value
    ):
        return None
    tools: dict[str, str] = {}
    return [turn for message in value for turn in _turns(message, tools)]


def exchange(turns: Sequence[Turn]) -> Exchange:
    system = "\n\n".join(turn.content for turn in turns if turn.role == "system")
    rest = [turn for turn in turns if turn.role != "system"]
    # Where nobody is called the user, whoever is not the model stands for them, such as a "customer".
    roles = {turn.role for turn in rest}
    users = {"user"} & roles or roles - {"assistant", "tool"}
    cut = max((position for position, turn in enumerate(rest, 1) if turn.role in users), default=0)
    return Exchange(system, rest[:cut], rest[cut:])


def chat_text(turns: Sequence[Turn]) -> str:
    """The cell to keep. A lone turn that only says something is plain text."""
    if len(turns) == 1 and not turns[0].tool_calls and not turns[0].reasoning:
        return turns[0].content
    return as_cell(turns) if turns else ""


def written(value: object) -> str:
    """Text as it is, and anything else as JSON. Embedded pictures and sounds are only named."""
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return _DATA_URL.sub(r"[\1]", text) if "data:" in text else text


def _first(record: Message, *names: str) -> Any:
    for name in names:
        if (value := record.get(name)) is not None:
            return value
    return None


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _speaker(message: Message) -> str:
    return str(_first(message, "role", "from", "speaker", "type") or "").strip(" .:").lower()


def _turns(message: Message, tools: dict[str, str]) -> list[Turn]:
    """Mostly one, but Anthropic puts the results of tools into the user's turn. `tools` names the calls so far."""
    speaker = _speaker(message)
    content = _first(message, *_CONTENT)
    if len(message) == 2 and isinstance(content, str) and speaker != "function_call":  # as most are
        return [Turn(_ROLES.get(speaker, speaker), written(content).strip())]
    if speaker == "function_call":
        return [Turn("assistant", tool_calls=(_call(message if content is None else content, tools),))]
    calls = [_call(call, tools) for call in _listed(_first(message, "tool_calls", "function_call"))]
    texts, thoughts, results = [], [written(_first(message, "reasoning_content", "reasoning"))], []
    for part in _listed(content):
        kind = part.get("type") if isinstance(part, Mapping) else None
        if kind == "tool_use":
            calls.append(_call(part, tools))
        elif kind == "tool_result":
            said = "\n\n".join(map(_part_text, _listed(part.get("content"))))
            results.append(Turn("tool", said, name=tools.get(str(part.get("tool_use_id")), "")))
        elif kind in ("thinking", "reasoning"):
            thoughts.append(written(part.get("summary") if part.get("redacted") else part.get(kind)))
        else:
            texts.append(_part_text(part))
    role, name = _ROLES.get(speaker, speaker), ""
    if role == "tool":
        called = tools.get(str(_first(message, "tool_call_id", "call_id")))
        name = written(_first(message, "name", "function") or called)
        if isinstance(error := message.get("error"), Mapping):
            texts.append(written(error.get("message")))
    text, reasoning = ("\n\n".join(filter(None, pieces)).strip() for pieces in (texts, thoughts))
    if results and not text:
        return results
    return [*results, Turn(role, text, tuple(calls), name, reasoning)]


def _part_text(part: object) -> str:
    if not isinstance(part, Mapping):
        return written(part)
    if (text := _first(part, "text", "refusal")) is not None:
        return written(text)
    kind = str(part.get("type"))
    medium = re.search("image|audio|video|document|file", kind)
    return f"[{medium[0]}]" if medium else written(part)


def _call(call: object, tools: dict[str, str]) -> ToolCall:
    if isinstance(call, str):
        try:
            call = json.loads(call)
        except (ValueError, RecursionError):
            return ToolCall("", written(call))
    if not isinstance(call, Mapping):
        return ToolCall("", written(call))
    function = call["function"] if isinstance(call.get("function"), Mapping) else call
    name = written(_first(function, "name", "function"))
    tools[str(_first(call, "call_id", "id"))] = name
    return ToolCall(name, written(_first(function, "arguments", "input", "args")))
