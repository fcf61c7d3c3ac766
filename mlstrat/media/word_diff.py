"""Marking the words in which two texts differ, where they are close enough for that to help."""

import re
from collections.abc import Iterator

from mlstrat.letters import letter
from mlstrat.media.rich_text import Element, Node, texts_in

_WORD = re.compile(rf"{letter()}+|\S")
"""A sign counts as a word, and so does each character of a script that is written without spaces."""
_CLOSE = 0.6
"""The part of their words that two texts must share, in order."""
_MOST_WORDS = 20_000


def with_differences(first: list[Node], second: list[Node]) -> tuple[list[Node], list[Node]] | None:
    """Both trees, with the words that the other lacks marked. None if they are far apart, or have the same words.

    >>> with_differences(["It is 4 now"], ["It is 5 now"])[0]
    ['It is ', Element(tag='mark', children=['4']), ' now']
    """
    from rapidfuzz.distance import Indel

    ours, theirs = _words(first), _words(second)
    if ours == theirs or max(len(ours), len(theirs)) > _MOST_WORDS:
        return None
    if not Indel.normalized_similarity(ours, theirs, score_cutoff=_CLOSE):
        return None
    only_ours, only_theirs = [False] * len(ours), [False] * len(theirs)
    for edit in Indel.editops(ours, theirs):
        if edit.tag == "delete":
            only_ours[edit.src_pos] = True
        else:
            only_theirs[edit.dest_pos] = True
    return _marked(first, iter(only_ours)), _marked(second, iter(only_theirs))


def have_same_words(first: list[Node], second: list[Node]) -> bool:
    return _words(first) == _words(second)


def _words(nodes: list[Node]) -> list[str]:
    return _WORD.findall(" ".join(texts_in(nodes)))


def _marked(nodes: list[Node], differs: Iterator[bool]) -> list[Node]:
    found: list[Node] = []
    for node in nodes:
        if isinstance(node, str):
            found += _marked_text(node, differs)
        else:
            found.append(Element(node.tag, _marked(node.children, differs)))
    return found


def _marked_text(text: str, differs: Iterator[bool]) -> list[Node]:
    """Neighbouring words that differ get one mark."""
    spans: list[list[int]] = []
    is_open = False
    for word in _WORD.finditer(text):
        was_open, is_open = is_open, next(differs)
        if is_open and was_open:
            spans[-1][1] = word.end()
        elif is_open:
            spans.append([word.start(), word.end()])
    parts: list[Node] = []
    done = 0
    for start, end in spans:
        parts += [text[done:start], Element("mark", [text[start:end]])]
        done = end
    return [part for part in (*parts, text[done:]) if part]
