"""Searching texts, slicing by their words and lengths, and suggestions that need no model."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact

from mlstrat import Filter, Project
from mlstrat.analysis import words
from tests.helpers import animals, answers, number_of, review, row

VOCABULARY = [f"w{letter}{n}" for letter in "abcdef" for n in range(50)]


def sentences(count, seed=0):
    random = np.random.default_rng(seed)
    return [" ".join(random.choice(VOCABULARY, random.integers(5, 15))) for _ in range(count)]


@given(st.lists(st.text("ab É,.\n1", max_size=20), min_size=1, max_size=10))
def test_words_are_those_that_a_plain_pattern_finds(texts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(words, "_CHARACTERS_AT_ONCE", 30)
        found = words.words_in(pd.Series(texts, dtype="str"))
    for text, has, length in zip(texts, found.has.toarray(), found.lengths, strict=True):
        assert {found.vocabulary[i] for i in np.flatnonzero(has)} == set(re.findall(r"\w+", text.lower()))
        assert length == len(text.split()) or text != text.strip()


def test_a_word_keeps_its_vowel_signs():
    assert words.words_in(pd.Series(["मैं नहीं जानता"], dtype="str")).vocabulary == ["मैं", "नहीं", "जानता"]


def test_search_finds_a_cell_of_a_table(empty):
    empty.import_run(animals(40).assign(job=["rare", "usual", "usual", "usual"] * 10))
    assert len(empty.browse.ids(Filter(show="all", search="RARE"))) == 8


def test_search_covers_ids_texts_outputs_and_notes(empty):
    empty.import_run(
        answers(output=lambda i: "Ça coûte 5 $ (a.b*)" if i == 4 else f"I would say that it is {i}"),
        task="graded",
    )
    empty.tags.note("q0006", "Cites a Made-Up source")
    found = {
        text: empty.browse.ids(Filter(search=text))
        for text in ("Q0002", "parcel 8?", "ÇA COÛTE", "(a.b*)", "made-up", "a.b.")
    }
    assert list(found.values()) == [["q0002"], ["q0008"], ["q0004"], ["q0004"], ["q0006"], []]
    assert not Filter(search="x").is_queue


def test_search_finds_a_predicted_class(project):
    assert project.browse.ids(Filter(search="DO")) == project.browse.ids(Filter(prediction="dog"))


def test_slices_find_a_word_and_a_length_and_lead_to_their_examples(empty):
    texts = [
        text + (" not" if i % 9 == 0 else "") + " pad" * 20 * (i % 5 == 1)
        for i, text in enumerate(sentences(900))
    ]
    frame = animals(900, wrong=lambda i: i % 18 == 0 or i % 10 == 1 or i % 31 == 0).assign(
        text=texts, split="dev"
    )
    empty.import_run(frame)
    slices = empty.browse.slices()
    found = {(each.column, each.value): each for each in slices.findings}
    assert {value for column, value in found if column == "a word of text"} == {"not", "pad"}
    assert any(column == "length of text (words)" for column, _ in found)
    for each in found.values():
        assert len(empty.browse.ids(Filter(column=each.column, value=each.value))) == each.errors
    negated, errors = found["a word of text", "not"], slices.errors
    table = [[negated.errors, 100 - negated.errors], [errors - negated.errors, 800 - errors + negated.errors]]
    assert negated.p_value == pytest.approx(fisher_exact(table, "greater").pvalue * slices.tested, rel=0.02)


def test_words_that_cause_nothing_are_rarely_findings(tmp_path):
    false_alarms = 0
    for seed in range(20):
        wrong = np.random.default_rng(seed).random(400) < 0.3
        project = Project(tmp_path / str(seed), seed=seed)
        project.import_run(
            animals(400, wrong=wrong.__getitem__).assign(text=sentences(400, seed + 100), split="dev")
        )
        slices = project.browse.slices()
        assert slices.tested > 250
        false_alarms += bool(slices.findings)
    assert false_alarms <= 2


@pytest.fixture
def refusing(empty):
    """600 failures, of which every fourth is a refusal."""
    filler = sentences(1200)
    empty.import_run(
        answers(1200, output=lambda i: ("Sorry, I cannot help with " if i % 8 == 0 else "") + filler[i]),
        task="graded",
    )
    empty.categories.add("refusal")
    review(empty, 80, lambda example: ["refusal"] * (number_of(example) % 8 == 0))
    return empty


def test_suggestions_and_the_assisted_tally_learn_from_words(refusing):
    assert (
        np.mean([number_of(id) % 8 == 0 for id in refusing.browse.ids(Filter(probably="refusal"), limit=100)])
        > 0.9
    )
    assert (
        np.mean([number_of(id) % 8 == 0 for id in refusing.browse.ids(Filter(like="q0008"), limit=30)]) > 0.5
    )
    plain, assisted = (row(refusing.tally(assisted=flag), "refusal") for flag in (False, True))
    assert assisted.share_low <= 0.25 <= assisted.share_high
    assert assisted.share_high - assisted.share_low < 0.85 * (plain.share_high - plain.share_low)
