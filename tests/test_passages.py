"""Texts laid out for reading: nothing is lost, and nothing can run or fetch."""

import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlstrat import Filter, Source
from mlstrat.api.review.previews import shortened
from mlstrat.media.chats import ToolCall, Turn, as_cell
from mlstrat.media.rich_text import plain, rich
from mlstrat.media.word_diff import with_differences
from tests.helpers import animals, answers

SAFE = {
    "p",
    "pre",
    "span",
    "div",
    "h4",
    "blockquote",
    "hr",
    "table",
    "thead",
    "tbody",
    "tr",
    "th",
    "td",
    "code",
    "strong",
    "em",
}
PIECES = [
    "# ",
    "- ",
    "1. ",
    "> ",
    "**",
    "*",
    "_",
    "`",
    "```\n",
    "\n",
    "\n\n",
    "    ",
    " ",
    "cat",
    "42",
    "\\",
    "&amp;",
    "<script>",
    "![x](http://a/b.png)",
    "[y](javascript:z)",
    "{",
    "}",
    "é",
    "猫",
]
texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


def text_of(nodes):
    return "".join(node if isinstance(node, str) else text_of(node.children) for node in nodes)


def tagged(nodes, wanted):
    elements = [node for node in nodes if not isinstance(node, str)]
    return [text_of(e.children) for e in elements if e.tag == wanted] + [
        t for e in elements for t in tagged(e.children, wanted)
    ]


def tags(nodes):
    return {
        tag
        for node in nodes
        if not isinstance(node, str)
        for tag in {node.tag.split(".")[0], *tags(node.children)}
    }


@given(texts)
def test_any_text_keeps_its_words_and_has_only_safe_tags(text):
    tree = rich(text)
    assert tags(tree) <= SAFE
    assert re.findall(r"[^\W_]", text_of(tree)) == re.findall(r"[^\W_]", text)


@pytest.mark.parametrize(
    "text",
    [
        "- so 2*3=6 and 4*5=20",
        "- 2**3 and 4**5",
        "- use *.py and src/*.js",
        "- " + "*" * 500 + "5" + "*" * 500,
        "# add\ntotal = a + b\n# show\nprint(total)",
        "- call __init__ on a_b_c",
        r"- \(x\) costs \$5 &amp; <<1+1=2>>",
        "- ![a](http://b/c.png) <img src=x>",
        "1. one\n1. one again\n7) seven",
    ],
)
def test_signs_that_mean_something_stay(text):
    assert "".join(text_of(rich(text)).split()) == "".join(text.split())


def test_a_table_with_cells_beyond_its_header_is_shown_as_typed_and_the_rest_is_not():
    tree = rich("# Title\n\n| a | b |\n|---|---|\n| 1 | 2 | <= |")
    assert "| <= |" in text_of(tree) and tagged(tree, "h4") == ["Title"]


def test_markdown_code_and_json_are_laid_out():
    tree = rich("# Plan\n\n**Bold** and `code`\n\n| a |\n|---|\n| 1 |\n\n```python\nif x:\n    y\n```")
    assert [tagged(tree, tag) for tag in ("h4", "strong", "td", "pre")] == [
        ["Plan"],
        ["Bold"],
        ["1"],
        ["if x:\n    y"],
    ]
    assert tagged(rich('{"a":1.50,"b":[]}'), "pre") == ['{\n  "a": 1.50,\n  "b": []\n}']
    code = "def f(x):\n    # twice\n    return 2 * x"
    assert tagged(rich(code), "pre") == [code]


def test_a_chat_is_turns_with_their_tool_calls():
    turns = [
        Turn("user", "Rain?"),
        Turn("assistant", tool_calls=(ToolCall("weather", '{"at":"Oslo"}'),)),
        Turn("tool", "wet", name="weather"),
    ]
    tree = rich(as_cell(turns))
    assert tagged(tree, "div.role") == ["user", "assistant", "tool weather"] and '"at": "Oslo"' in text_of(
        tree
    )


words = st.lists(st.sampled_from(["a", "b", "c", "d"]), min_size=1, max_size=25)


@given(words, words)
def test_the_diff_leaves_a_longest_common_run_of_words(first, second):
    longest = [[0] * (len(second) + 1) for _ in range(len(first) + 1)]
    for i, a in enumerate(first):
        for j, b in enumerate(second):
            longest[i + 1][j + 1] = longest[i][j] + 1 if a == b else max(longest[i][j + 1], longest[i + 1][j])
    common, marked = longest[-1][-1], with_differences(plain(" ".join(first)), plain(" ".join(second)))
    if marked is None:
        assert first == second or 2 * common / (len(first) + len(second)) <= 0.6
        return
    for tree, own in zip(marked, (first, second), strict=True):
        assert text_of(tree).split() == own
        assert len(" ".join(tagged(tree, "mark")).split()) == len(own) - common


def test_a_long_text_is_previewed_on_cards_and_whole_in_passages(empty):
    long = "word " * 4000 + "needle"
    empty.import_run(answers(20, output=lambda i: f"{i} {long}"), task="graded")
    card = empty.queue.next().cards[0]
    assert card.prediction.endswith("needle")
    (short,) = shortened([card], "NEEDLE")
    assert (
        short.outputs[0].is_cut and len(short.outputs[0].value) < 700 and "needle" in short.outputs[0].value
    )
    found = empty.browse.passages(card.id, [card.run])
    assert [each.place for each in found] == ["input", "output", "reference"]
    assert text_of(found[1].tree) == found[1].raw and found[1].raw.endswith(long)


def test_outputs_on_the_test_split_are_shown_only_to_an_audit(empty):
    empty.import_run(answers(20).assign(split=["dev", "test"] * 10), task="graded")
    run = empty.view().run.id
    assert empty.browse.card(Filter(), "q0001").outputs == []
    places = {
        blind: [each.place for each in empty.browse.passages("q0001", [run], blind=blind)]
        for blind in (False, True)
    }
    assert "output" not in places[False] and "output" in places[True]


def test_what_changed_shows_both_runs_in_every_task(project):
    project.import_run(animals(wrong=lambda i: i % 2 == 0), "second")
    queued = project.queue.next(Source("changed", versus="first")).cards[0]
    listed = project.browse.page(Filter(show="fixed", versus="first")).cards[0]
    for card in (queued, listed):
        assert [(each.name, each.verdict[0].wrong) for each in card.both] == [
            ("first", True),
            ("second", False),
        ]
        assert card.both[1].verdict[0].value == card.label


def test_a_row_of_a_table_shows_every_feature_with_the_unusual_first(empty):
    frame = animals(400)
    features = pd.DataFrame({f"f{n}": (frame.index * (n + 1)) % 7 for n in range(30)})
    features["name"], features["city"], features["income"] = frame["id"] + "!", "Oslo", frame.index % 50
    features.loc[3, ["city", "income"]] = "Bergen", 9000
    empty.import_run(pd.concat([frame, features], axis=1))
    card = empty.browse.card(Filter(), "e0003")
    assert card.unusual == {"city": "rarest 1%", "income": "highest 1%"}
    assert list(card.details)[:2] == ["city", "income"] and len(card.details) == 33
