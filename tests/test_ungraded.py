"""A run that came without grades: people grade a random sample, and every figure allows for the rest."""

import numpy as np
import pytest

from mlstrat import Filter, MlstratError, Source
from mlstrat.analysis.leader import rivals
from mlstrat.analysis.sample import Marks
from tests.helpers import answers, decision, number_of, row


@pytest.fixture
def ungraded(empty):
    imported = empty.import_run(answers(400, graded=False), "first", task="graded")
    assert (imported.errors, imported.ungraded) == (0, 400) and "not graded yet" in imported.headline
    empty.categories.add("vague")
    return empty


def grade(project, count, run=None):
    """Fails the even ones, of which every other is vague. Gives their numbers."""
    cards = project.queue.next(Source("ungraded", run), want=count).cards
    for card in cards:
        number = number_of(card.id)
        project.queue.grade(card.id, "pass" if number % 2 else "fail", ["vague"] * (number % 4 == 0))
    return np.array([number_of(card.id) for card in cards])


def test_nothing_is_claimed_before_grading(ungraded, cli):
    assert ungraded.tally().error_rate is None and "Grade more" in ungraded.tally().headline
    dev = cli("summary", "--json")["splits"]["dev"]
    assert (dev["examples"], dev["ungraded"], dev["error_rate"]) == (400, 400, None)
    assert len(ungraded.browse.ids(Filter(show="all"))) == 400
    for asking in (
        ungraded.models.scores,
        ungraded.browse.slices,
        ungraded.audit.start,
        ungraded.audit.worth,
        ungraded.diagnostics.soundness,
    ):
        with pytest.raises(MlstratError, match="without grades"):
            asking()


def test_the_sample_gives_the_failure_rate_and_the_shares_with_intervals(ungraded):
    numbers = grade(ungraded, 60)
    tally, failures = ungraded.tally(), int((numbers % 2 == 0).sum())
    assert (tally.errors, tally.reviewed, tally.ungraded) == (failures, failures, 340)
    assert tally.failure_rate.value == tally.error_rate == failures / 60
    assert tally.failure_rate.low < 0.5 < tally.failure_rate.high
    vague = row(tally, "vague")
    assert (vague.count, vague.checked) == ((numbers % 4 == 0).sum(), failures)
    assert vague.share_high - vague.share_low > 0.3 and not tally.unchecked
    assert ungraded.causes().categories[0].error_with is None
    grade(ungraded, 340)
    vague = row(ungraded.tally(), "vague")
    assert (vague.share_low, vague.share_high, ungraded.tally().ungraded) == (0.5, 0.5, 0)


def test_undo_takes_back_the_grade_with_its_tags(ungraded):
    numbers = grade(ungraded, 20)
    assert ungraded.undo() == f"grading of q{numbers[-1]:04}"
    assert ungraded.tally().ungraded == 381
    assert number_of(ungraded.queue.next(Source("ungraded")).cards[0].id) == numbers[-1]


def test_grades_beyond_a_gap_wait_and_unchanged_outputs_carry_over(ungraded):
    numbers = grade(ungraded, 40)
    changed = set(numbers[[5, 30]])
    frame = answers(
        400,
        output=lambda i: "Something else." if i in changed else f"I think that the answer must be {i}.",
        graded=False,
    )
    ungraded.import_run(frame, "second")
    assert ungraded.tally("second").ungraded == 395  # those that carry over behind a gap are no random sample
    assert "Another 33 grades count once" in ungraded.view("second").notice
    assert set(grade(ungraded, 2, "second")) == changed
    assert ungraded.tally("second").ungraded == 360
    assert row(ungraded.tally("second"), "vague").count == row(ungraded.tally("first"), "vague").count
    comparison = ungraded.compare("first", "second")
    assert "only a random sample" in comparison.detail
    assert comparison.categories[0].change.low < 0 < comparison.categories[0].change.high


def test_cant_tell_widens_both_intervals(ungraded):
    grade(ungraded, 40)
    before = ungraded.tally()
    for card in ungraded.queue.next(Source("ungraded"), want=10).cards:
        ungraded.record(decision("review", id=card.id, answers={}, grade=None, run=card.run))
        ungraded.queue.grade(card.id, None)
    after = ungraded.tally()
    assert (after.errors, after.failure_rate.value) == (before.errors, before.failure_rate.value)
    assert ungraded.models.scores().metrics["first"].error == after.failure_rate
    assert after.failure_rate.high > before.failure_rate.high
    assert row(after, "vague").share == row(before, "vague").share
    assert row(after, "vague").share_high > row(before, "vague").share_high


def test_two_people_grade_and_the_earlier_counts_on_a_tie(ungraded):
    example = ungraded.queue.next(Source("ungraded")).cards[0].id
    ungraded.signed("a").queue.grade(example, "fail")
    ungraded.signed("b").queue.grade(example, "pass")
    assert ungraded.tally().errors == 1 and "disagree on 1 grade" in ungraded.view().notice
    ungraded.signed("a").queue.grade(example, "pass")
    assert ungraded.tally().errors == 0


def test_corrections_add_nothing_to_the_sample(ungraded):
    with pytest.raises(MlstratError, match="no grade to correct"):
        ungraded.labels.propose({"q0000": "fail"})
    ungraded.import_run(answers(400), "judged")
    ungraded.labels.propose({f"q{i:04}": "pass" for i in range(0, 100, 2)})
    ungraded.labels.accept()
    ungraded.import_run(answers(400, graded=False), "third")
    grade(ungraded, 20, "third")
    assert ungraded.view("third").size == ungraded.models.scores().metrics["third"].examples == 20
    assert [share.name for share in ungraded.tally("third").categories] == ["vague"]


def test_a_graded_output_takes_no_first_grade(empty):
    empty.import_run(answers(), task="graded")
    with pytest.raises(MlstratError, match="came without a grade"):
        empty.queue.grade("q0000", "pass")


@pytest.mark.parametrize(("size", "failing", "graded"), [(80, 0.6, 50), (300, 0.3, 100), (5000, 0.15, 150)])
def test_shares_cover_and_no_false_leader_is_named(size, failing, graded):
    random, failures = np.random.default_rng(0), 2 * int(size * failing / 2)
    kinds = np.r_[np.arange(failures) % 2 + 1, np.zeros(size - failures, int)]  # two categories tie
    covered = named = 0
    for _ in range(200):
        order = random.permutation(kinds)
        ever = False
        for seen in range(20, graded + 1, 10):
            found = order[:seen][order[:seen] > 0]
            marks = {k: Marks(found == k, found != k, found > 0).followed_by(size - seen) for k in (1, 2)}
            ever |= not rivals(1, marks) or not rivals(2, marks)
        named += ever
        covered += marks[1].estimate is None or marks[1].estimate.low <= 0.5 <= marks[1].estimate.high
    assert covered >= 188 and named <= 10
