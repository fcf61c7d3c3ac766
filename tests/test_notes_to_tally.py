"""From free notes to categories with shares, and knowing when to stop reading."""

import numpy as np
import pytest

from mlstrat import Filter, Source
from mlstrat.analysis.discovery import discovery
from mlstrat.analysis.sample import Marks
from tests.helpers import decision, review, row

NOTES = {
    "negation": ["missed the negation", "Negation!", "ignores a negation", "double negation"],
    "sarcasm": ["sarcasm", "sarcastic tone", "reads sarcasm literally", "Sarcastic"],
    "typos": ["many typos", "typo in the name", "Typos", "full of typos"],
}


@pytest.fixture
def noted(project):
    """45 reviews, each with a note, and no category."""
    written = [(cause, note) for cause, notes in NOTES.items() for note in notes]
    project.meant = {}
    for number, example in enumerate(review(project, 45)):
        project.meant[example], note = written[number % len(written)]
        project.tags.note(example, note)
    return project


def groups(project):
    page = project.browse.page(Filter(by_notes=True), size=100)
    return [[card.id for card in page.cards[each.start :][: each.size]] for each in page.headings]


def test_like_notes_become_categories_and_one_step_gives_them_shares(noted):
    found = groups(noted)
    assert [len({noted.meant[id] for id in group}) for group in found] == [1, 1, 1]
    assert noted.browse.loose_notes() == 45
    for group in found:
        noted.tags.add(group, noted.meant[group[0]])
    page = noted.browse.page(Filter(by_notes=True))
    late = [category.id for category in page.categories if category.behind]
    assert len(late) == 3 and row(noted.tally(), "negation").share is None
    noted.record(decision("rest", categories=late, split="dev", run=page.run, shown=page.shown))
    tally = noted.tally()
    assert [(row(tally, name).count, row(tally, name).checked) for name in NOTES] == [
        (16, 45),
        (16, 45),
        (13, 45),
    ]
    assert not tally.unchecked and noted.browse.loose_notes() == 0
    noted.undo()
    assert len(noted.tally().unchecked) == 3


def test_one_pass_catches_up_on_all_late_categories(noted):
    noted.categories.add("a")
    review(noted, 5)
    noted.categories.add("b")
    ids = [category.id for category in noted.categories.all()[1:]]
    batch = noted.queue.next(Source(category=",".join(ids)), want=100)
    assert len(batch.cards) == 50
    for card in batch.cards:
        noted.record(
            decision("review", id=card.id, answers=dict.fromkeys(ids, True), catch_up=True, shown=card.shown)
        )
    assert [row(noted.tally(), name).checked for name in "ab"] == [50, 50]


@pytest.mark.parametrize("notes", [[], ["x"], ["", " "], ["!!", "??", "42"], ["猫", "猫"]])
def test_any_notes_can_be_listed(project, notes):
    for example, note in zip(review(project, 5), notes, strict=False):
        project.tags.note(example, note)
    assert sum(map(len, groups(project))) == sum(bool(note.strip()) for note in notes)


def found(tags, errors=200):
    """`tags` has a letter for each review, with "." for no category."""
    said = np.array(list(tags.ljust(errors)))
    return discovery({name: Marks(said == name, said != name, said != " ") for name in "abc"}, said != " ")


def test_the_tally_says_whether_new_categories_still_turn_up():
    assert 'still turning up: "c" first did in review 26 of 30' in found("ab" * 12 + "acabab").headline
    assert "last 28 reviews, so you can stop" in found("ab" * 15).headline
    assert "10 of the last 20 are in no category" in found("b" + "a." * 15).headline
    assert found("").headline == found("ab" * 15, errors=30).headline == ""


def test_a_cause_above_the_stated_share_is_rarely_unseen():
    share = found("ab" * 25).largest_unseen
    unseen = (np.random.default_rng(0).random((20_000, 50)) >= share).all(axis=1).mean()
    assert unseen == pytest.approx(0.05, abs=0.005)
