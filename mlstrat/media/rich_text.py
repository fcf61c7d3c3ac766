"""Markdown, code, JSON and conversations, as a tree that the browser turns into elements.

The tree holds only text and the few tags named here. It has no links, pictures or attributes, so nothing in a model's
output can run or fetch anything: such markup stays as it was typed.
"""

import functools
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, Union

import msgspec

from mlstrat.media.chats import Turn, turns_in

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

_LONGEST_MARKDOWN = 100_000
_BLOCK = 1500
"""Characters. A browser lays out only the blocks in view, so a long text is cut into some at its line ends."""
_MARKDOWN = re.compile(r"^\s{0,3}(```|~~~|#{1,6} |[-*+] |\d+[.)] |> |\|.*\|)|\*\*\S|`[^`\n]+`", re.MULTILINE)
_CODE_LINE = re.compile(
    r"^(\s*((async )?def \w+\(|class \w+.*[:{]\s*$|import [\w.]+|from [\w.]+ import |#include\b|return\b"
    r"|print\(|[a-z_][\w.]* = \S)"
    r"|.*[;{}]\s*$|( {4}|\t)+[^\s*+-])",
    re.MULTILINE,
)
_LAYOUT = re.compile(r"[\s#*_`~|>:-]+")
"""The characters that Markdown may turn into layout."""
_TANGLED = re.compile(r"[*_>]{20}|(\|[^|\n]*){60}")
_MOST_MARKS = 5000
"""A model that loops can write Markdown that takes seconds to parse."""
_TAGS = {"paragraph": "p", "heading": "h4", "blockquote": "blockquote", "hr": "hr"}
_TAGS |= {tag: tag for tag in ("table", "thead", "tbody", "tr", "th", "td")}


class Element(NamedTuple):
    tag: str
    """With classes, as in "div.turn"."""
    children: list[Union["Element", str]]


Node = Element | str


def plain(text: str, tag: str = "p") -> list[Node]:
    blocks, start = [], 0
    while (end := text.find("\n", start + _BLOCK)) >= 0:
        blocks.append(text[start : end + 1])
        start = end + 1
    return [Element(tag, [Element("span.block", [block]) for block in (*blocks, text[start:])])]


def rich(text: str) -> list[Node]:
    """
    >>> rich("**2*3*4** is <b>24</b>")
    [Element(tag='p', children=[Element(tag='strong', children=['2', '*', '3', '*', '4']), ' is <b>24</b>'])]
    """
    if (turns := turns_in(text)) is not None:
        return [_turn(turn) for turn in turns]
    return _body(text)


def _body(text: str) -> list[Node]:
    if (formatted := _as_json(text)) is not None:
        return plain(formatted, "pre")
    if "```" not in text and _is_code(text):
        return plain(text, "pre")
    if len(text) > _LONGEST_MARKDOWN or not _MARKDOWN.search(text) or _is_tangled(text):
        return plain(text)
    from markdown_it.tree import SyntaxTreeNode

    lines = re.split(r"\r\n?|\n", text)
    try:
        return [
            node for block in SyntaxTreeNode(_parser().parse(text)).children for node in _block(block, lines)
        ]
    except RecursionError:
        return plain(text)


def _is_tangled(text: str) -> bool:
    return sum(map(text.count, "*_`|")) > _MOST_MARKS or bool(_TANGLED.search(text))


def _block(block: "SyntaxTreeNode", lines: list[str]) -> list[Node]:
    """As typed, if Markdown would drop something, such as the cells of a row that is wider than its table's header."""
    nodes, typed = _nodes(block), "\n".join(lines[slice(*block.map or (0, 0))])
    return nodes if _LAYOUT.sub("", "".join(texts_in(nodes))) == _LAYOUT.sub("", typed) else plain(typed)


def texts_in(nodes: list[Node]) -> Iterator[str]:
    for node in nodes:
        yield from [node] if isinstance(node, str) else texts_in(node.children)


def _turn(turn: Turn) -> Element:
    parts: list[Node] = [Element("div.role", [" ".join(filter(None, [turn.role, turn.name]))])]
    if turn.reasoning:
        parts.append(Element("div.reasoning", _body(turn.reasoning)))
    if turn.content:
        parts += _body(turn.content)
    for call in turn.tool_calls:
        parts.append(Element("div.call", ["Calls ", Element("code", [call.name])]))
        parts += _body(call.arguments) if call.arguments else []
    return Element("div.turn.by-model" if turn.role == "assistant" else "div.turn", parts)


def _as_json(text: str) -> str | None:
    """Indented, with its numbers and keys as they were written."""
    if not text.startswith(("{", "[")):
        return None
    try:
        formatted = msgspec.json.format(text, indent=2)
    except (msgspec.DecodeError, RecursionError):
        return None
    return (
        formatted if len(formatted) < 5 * len(text) + 200 else text
    )  # deep nesting is nearly all indentation


def _is_code(text: str) -> bool:
    lines = [line[:300] for line in text[:5000].splitlines() if line.strip() and not line.startswith("# ")]
    return len(lines) > 1 and sum(bool(_CODE_LINE.match(line)) for line in lines) > len(lines) / 2


@functools.cache
def _parser() -> "MarkdownIt":
    """Without the rules that would drop characters, such as the backslashes of LaTeX."""
    from markdown_it import MarkdownIt

    rules = ["fence", "heading", "list", "blockquote", "hr", "table", "backticks", "emphasis"]
    return MarkdownIt("zero", {"maxNesting": 100}).enable(rules)


def _children(node: "SyntaxTreeNode") -> list[Node]:
    parts: list[Node] = []
    for child in node.children:
        before = parts[-1][-1:] if parts and isinstance(parts[-1], str) else ""
        parts += filter(None, _nodes(child, before))
    return parts


def _nodes(node: "SyntaxTreeNode", before: str = "") -> list[Node]:
    """`before` is the character that it follows."""
    match node.type:
        case "text":
            return [node.content]
        case "code_inline":
            return [Element("code", [node.content])]
        case "fence":
            code = node.content.removesuffix("\n")
            language: list[Node] = [Element("div.role", [node.info])] if node.info else []
            return language + plain(_as_json(code) or code, "pre")
        case "list_item":  # with the number that the model wrote, right or wrong
            marker = Element("span.marker", [node.info + node.markup])
            return [Element("div.item", [marker, Element("div", _children(node))])]
        case "strong" | "em" if _is_emphasis(node, before):
            return [Element(node.type, _children(node))]
        case "strong" | "em":
            return [node.markup, *_children(node), node.markup]
    return [Element(_TAGS[node.type], _children(node))] if node.type in _TAGS else _children(node)


def _is_emphasis(node: "SyntaxTreeNode", before: str) -> bool:
    """Markdown would also take the signs in 2*3*4, in *.py and in __init__ for emphasis, and hide them."""
    starts_a_word = node.type == "strong" or node.children[0].content[:1].isalpha()
    return "*" in node.markup and starts_a_word and (not before or before.isspace() or before in "(\"'")
