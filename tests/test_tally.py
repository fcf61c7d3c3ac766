import numpy as np
import pandas as pd
import pytest

from mlstrat import Project, Source
from mlstrat.analysis.leader import rivals
from mlstrat.analysis.sample import Marks
from mlstrat.analysis.tally import measure, tally
from tests.helpers import animals, decision, review, row


def marks(yes, checked):
    sampled = np.arange(len(yes)) < checked
    return Marks(yes & sampled, ~yes & sampled, sampled)


def even(example):
    return ["dog"] * (int(example[1:]) % 2 == 0)


@pytest.mark.parametrize("count, best", [(5, 0.095), (50, 0.05)])
def test_best_case_error(count, best):
    assert measure("dog", marks(np.arange(1000) < count, 100), 0.1).best_case_error == pytest.approx(best)


def test_overlapping_categories_are_worth_their_union(project):
    project.categories.add("dog"), project.categories.add("blurry")
    review(project, 100, lambda e: even(e) + ["blurry"] * (int(e[1:]) % 4 != 1))
    tally = project.tally(union=["dog", "blurry"])
    assert row(tally, "dog").share + row(tally, "blurry").share == 1.25
    assert (tally.together.share, tally.no_category.share) == (0.75, 0.25)
    assert tally.headline == 'Fixing "blurry" could take dev error from 33.3% to 8.3% at best.'


def test_under_ten_reviews_give_plain_counts(project):
    project.categories.add("dog")
    review(project, 4, lambda _: ["dog"])
    dog = row(project.tally(), "dog")
    assert (dog.count, dog.share, dog.share_low, dog.reviews_needed) == (4, None, None, 6)
    assert "no random sample" in project.tally().verdict


def test_picked_tags_are_prefilled_and_count_once_confirmed(project):
    project.tags.add([f"e{i:04}" for i in range(0, 300, 6)], "dog")
    assert row(project.tally(), "dog").share is None
    cards = project.queue.next(Source(), want=20).cards
    assert [bool(card.tags) for card in cards] == [bool(even(card.id)) for card in cards]
    review(project, 20, even)
    dog = row(project.tally(), "dog")
    assert (dog.count, dog.checked, dog.all_count) == (sum(bool(card.tags) for card in cards), 20, 50)


def test_a_late_category_has_its_own_denominator(project):
    earlier = review(project, 30)
    project.categories.add("dark")
    review(project, 5)
    assert row(project.tally(), "dark").share is None
    late = project.categories.all()[-1].id
    assert [card.id for card in project.queue.next(Source(category=late), want=99).cards] == earlier
    for example in earlier[:12]:
        project.record(decision("review", id=example, answers={late: True}, catch_up=True))
    assert [(share.name, share.checked) for share in project.tally().rows()] == [
        ("dark", 12),
        ("mislabeled", 35),
        ("no category", 12),
    ]


def test_cant_tell_is_neither_yes_nor_no(project):
    review(project, 10, lambda _: ["mislabeled"])
    unclear = project.queue.next(Source()).cards[0].id
    project.record(decision("review", id=unclear, answers={"mislabeled": False, ":cant-tell": True}))
    tally = project.tally()
    assert [(share.name, share.count, share.checked) for share in tally.rows()] == [
        ("mislabeled", 10, 10), ("no category", 0, 10), ("can't tell", 1, 11)
    ]  # fmt: skip


def test_a_second_run_reuses_reviews_and_serves_gaps_first(project):
    done = review(project, 60)
    project.import_run(animals(wrong=lambda i: i % 6 in (0, 1)), "second")
    more = review(project, 20)
    assert not set(more) & set(done)
    assert row(project.tally("second"), "mislabeled").checked > 30


def test_errors_only_has_no_error_rate_until_told(empty):
    wrong = animals().query("label != prediction and split == 'dev'")
    empty.import_run(wrong)
    review(empty, 10, lambda _: ["mislabeled"])
    assert empty.tally().error_rate is None and empty.tally().categories[0].best_case_error is None
    assert empty.tally(split="all").error_rate is None
    empty.import_run(wrong, total=1000)
    assert empty.tally().error_rate == 0.1


def test_a_lone_test_split_serves_as_dev(empty):
    empty.import_run(animals().assign(split="test"))
    assert empty.tally().split == "test" and "serves as dev" in empty.view().notice


def test_coverage_through_the_whole_product(tmp_path):
    """Plain, with a late category, after bulk yes-only tags, and under a second run."""
    first, second = animals(800), animals(800, wrong=lambda i: i % 6 in (0, 1))
    truth = {"dog": lambda i: i % 12 in (0, 1, 3, 7), "late": lambda i: i % 5 == 0}
    found = []
    for seed in range(36):
        project = Project(tmp_path / str(seed), seed=seed)
        project.import_run(first, "first")
        project.categories.add("dog", about="input")
        project.tags.add([f"e{i:04}" for i in range(600) if truth["dog"](i)], "dog")

        def confirm(count, project=project, **source):
            ids = {category.name: category.id for category in project.categories.all()}
            cards = project.queue.next(Source(**source), want=count).cards
            tags = {c.id: [ids[n] for n in truth if n in ids and truth[n](int(c.id[1:]))] for c in cards}
            project.record(decision("confirm", tags=tags, categories=list(ids.values())))

        confirm(40)
        project.categories.add("late", about="input")
        confirm(20)
        confirm(25, category=project.categories.all()[-1].id)
        project.import_run(second, "second")
        confirm(20)
        for run, frame in (("first", first), ("second", second)):
            errors = frame.index[(frame.label != frame.prediction) & (frame.split == "dev")]
            for name, applies in truth.items():
                share, real = row(project.tally(run), name), np.mean([applies(i) for i in errors])
                found.append((run, name, share.share - real, share.share_low <= real <= share.share_high))
        project.close()
    results = pd.DataFrame(found, columns=["run", "category", "miss", "covers"])
    misses = results.groupby(["run", "category"]).miss
    assert results.covers.mean() >= 0.95 and (misses.mean().abs() < 3 * misses.sem()).all()


@pytest.mark.parametrize("more_reviews", [0, 20])
def test_shares_cover_after_only_the_reviewed_labels_were_corrected(more_reviews):
    rng, hits = np.random.default_rng(0), []
    for _ in range(200):
        mislabeled, dog = rng.permutation(300) < 120, rng.permutation(300) < 90
        dog &= ~mislabeled
        kept = ~(mislabeled & (np.arange(300) < 40))
        truth = {"mislabeled": mislabeled[kept], "dog": dog[kept]}
        reviews = kept[:40].sum() + more_reviews
        found = tally(
            {name: marks(yes, reviews) for name, yes in truth.items()},
            np.arange(kept.sum()) < reviews,
            {},
            error_rate=0.1,
            corrected_away=kept.cumsum()[~kept],
        )
        covers = [s.share_low <= truth[s.name].mean() <= s.share_high for s in found.categories]
        hits.append([*covers, not (found.leader == "dog" and found.leader_is_ahead)])
    assert np.mean(hits, axis=0).min() >= 0.95


def test_a_rebase_does_not_hide_the_unreviewed_wrong_labels(project):
    reviewed = review(project, 40, lambda example: ["mislabeled"] * (int(example[1:]) < 150))
    fixed = [example for example in reviewed if int(example[1:]) < 150]
    project.labels.propose(animals().set_index("id").prediction[fixed].to_dict())
    project.labels.accept()
    project.runs.rebase()
    share = row(project.tally(), "mislabeled")
    assert share.count == 0 and share.share_high >= (50 - len(fixed)) / (100 - len(fixed))
    assert "commoner than they look" in project.tally().verdict
    review(project, 60, lambda example: ["mislabeled"] * (int(example[1:]) < 150))
    share = row(project.tally(), "mislabeled")
    assert share.share_low == share.share_high and "commoner" not in project.tally().verdict


def ever_named(yes, step=1):
    for checked in range(10, 200, step):
        seen = {name: marks(column, checked) for name, column in yes.items()}
        leader = max(seen, key=lambda name: seen[name].count)
        if not rivals(leader, seen):
            return leader
    return None


def test_a_verdict_read_after_every_review_rarely_names_a_false_leader():
    rng, column = np.random.default_rng(0), np.arange(400) < 120
    named = [ever_named({name: rng.permutation(column) for name in "abc"}) for _ in range(200)]
    assert np.mean([name is not None for name in named]) <= 0.05


def test_a_clear_leader_is_named():
    rng = np.random.default_rng(0)
    sizes = {"a": 500, "b": 200, "c": 50}
    named = [
        ever_named({n: rng.permutation(np.arange(1000) < size) for n, size in sizes.items()}, 10)
        for _ in range(50)
    ]
    assert named.count("a") >= 48


@pytest.mark.parametrize(
    "run, expected",
    [
        ("small", {"dog": 48, "great cat": 11, "blurry": 30, "mislabeled": 9}),
        ("large", {"dog": 16, "great cat": 5, "blurry": 24, "mislabeled": 15}),
    ],
)
def test_pets(pets, shared, cli, run, expected):
    cli("tags", "import", shared / "data/pets/truth.csv")
    tally = cli("tally", "--run", run, "--json", "--union", "dog", "--union", "blurry")
    assert {share["name"]: share["count"] for share in tally["categories"]} == expected
    assert all(share["share_low"] == share["share_high"] for share in tally["categories"])
    if run == "small":
        assert (tally["errors"], tally["together"]["count"], tally["no_category"]["count"]) == (152, 69, 74)
