"""Nobody's work is lost to someone else's."""

import pytest

from mlstrat import MlstratError, Source
from tests.helpers import animals, decision, review, row, sheet


def from_a_tab(project, who, tab=None):
    """Takes the queue's first card now. Gives a function that answers it, at any later time."""
    card = project.queue.next().cards[0]
    context = {"id": card.id, "who": who, "tab": tab or who, "shown": card.shown, "run": card.run}

    def answer(yes, note=None):
        if note:
            project.record(decision("note", note=note, **context))
        return project.record(decision("review", answers={"mislabeled": yes}, **context))

    return card.id, answer


@pytest.mark.parametrize("second_person", ["bob", "ann"])
def test_two_tabs_on_one_example_keep_both_answers_and_notes(project, second_person):
    example, first = from_a_tab(project, "ann", "one")
    _, second = from_a_tab(project, second_person, "two")
    assert first(True, "a wolf") == ""
    assert "Both answers are kept" in second(False, "a husky")
    assert sheet(project).loc[example, ["mislabeled", "note"]].tolist() == [
        1,
        f"ann: a wolf\n{second_person}: a husky",
    ]
    assert project.tally().disagreements == 1 and "disagree on 1 example" in project.tally().answer_notes()


def test_the_majority_counts_and_an_answer_in_view_settles_it(project):
    example = project.queue.next().cards[0].id
    for who, yes in (("ann", ["mislabeled"]), ("bob", []), ("cy", [])):
        project.signed(who).queue.review(example, yes)
    assert sheet(project).mislabeled[example] == 0
    (card,) = project.queue.next(Source("disagreed")).cards
    assert [(opinion.who, opinion.yes) for opinion in card.opinions] == [
        ("ann", True),
        ("bob", False),
        ("cy", False),
    ]
    project.record(decision("review", id=example, answers={"mislabeled": True}, shown=card.shown))
    assert (sheet(project).mislabeled[example], project.tally().disagreements) == (1, 0)


@pytest.mark.parametrize("later_person", ["bob", "ann"])
def test_an_answer_sent_late_replaces_no_newer_one(project, later_person):
    example, offline = from_a_tab(project, "ann")
    project.signed(later_person).queue.review(example, ["mislabeled"], note="newer")
    offline(False, "older")
    assert sheet(project).mislabeled[example] == 1 and "newer" in sheet(project).note[example]


def test_a_tab_changes_its_own_answer(project):
    example, answer = from_a_tab(project, "ann")
    assert answer(True, "first") == answer(False, "second") == ""
    assert sheet(project).loc[example, ["mislabeled", "note"]].tolist() == [0, "second"]


def test_whoever_could_not_tell_abstains(project):
    example, answer = from_a_tab(project, "ann")
    project.record(
        decision("review", id=example, who="bob", answers={"mislabeled": False, ":cant-tell": True})
    )
    answer(True)
    assert (sheet(project).mislabeled[example], project.tally().disagreements) == (1, 0)


def test_back_shows_ones_own_reviews(project):
    mine, _ = review(project.signed("ann"), 3), review(project.signed("bob"), 3)
    assert [card.id for card in project.signed("ann").queue.earlier(Source())] == mine


def deciding(project, verdict):
    card = project.queue.next(Source("pending")).cards[0]
    listed = [(proposal.seq, proposal.new) for proposal in card.proposals]
    return decision("decide", id=card.id, verdict=verdict, proposals=listed, shown=card.shown, who="ann")


def test_a_decision_about_a_proposal_that_has_changed_is_refused(empty):
    empty.import_run(animals(12, classes=("cat", "dog", "fox")))
    bob = empty.signed("bob")
    bob.labels.propose({"e0000": "dog"})
    reject, accept = deciding(empty, "rejected"), deciding(empty, "accepted")
    bob.labels.accept()
    with pytest.raises(MlstratError, match=r"bob has accepted .* so it was not rejected"):
        empty.record(reject)
    bob.undo()
    bob.labels.propose({"e0000": "fox"})
    with pytest.raises(MlstratError, match="bob has proposed another label"):
        empty.record(accept)
    assert empty.labels.log().state.tolist() == ["pending", "pending"]


def test_rejecting_one_proposal_leaves_another_persons_alone(project):
    for who in ("ann", "bob"):
        project.signed(who).labels.propose({"e0000": "dog"})
    first, second = project.labels.listing().proposals
    shown = project.position
    assert project.labels.decide_shown("rejected", [first.key], shown).count == 1
    assert project.labels.log().state.tolist() == ["rejected", "pending"]
    review(project.signed("cy"), 1)
    assert project.labels.decide_shown("accepted", [second.key], shown).count == 1


def test_a_second_blind_check_does_not_replace_the_first(project):
    project.audit.start(wrong=1, right=1)
    for who, label in (("ann", "dog"), ("bob", "cat")):
        project.signed(who).audit.answer({"id": ["e0000"], "true_label": [label]})
    assert project.labels.check().cells[0].wrong_labels == 1


def test_another_persons_sheet_disagrees_instead_of_overruling(project):
    example, *_ = review(project.signed("ann"), 10, lambda _: ["mislabeled"])
    imported = project.signed("bob").tags.import_sheet({"id": [example], "mislabeled": [0]})
    assert (imported.answers_changed, imported.disagreements, row(project.tally(), "mislabeled").count) == (
        0,
        1,
        10,
    )
    project.signed("ann").tags.import_sheet({"id": [example], "mislabeled": [0]})
    assert (project.tally().disagreements, row(project.tally(), "mislabeled").count) == (0, 9)


@pytest.mark.parametrize("ticks, disagreements", [([["a"], ["b"]], 0), ([[], ["a"], ["b"]], 1)])
def test_after_a_merge_each_person_has_one_vote(project, ticks, disagreements):
    project.categories.add("a"), project.categories.add("b")
    for number, yes in enumerate(ticks):
        project.signed(f"person {number}").queue.review("e0000", yes)
    project.categories.merge("a", "b")
    assert (sheet(project).b["e0000"], project.tally().disagreements) == (1, disagreements)
