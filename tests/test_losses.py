"""The intervals for losses, and for the F1 of several labels, cover by simulation."""

import numpy as np
import pytest

from mlstrat.analysis.losses import loss_change, loss_rate, loss_share
from mlstrat.analysis.sample import Marks
from mlstrat.tasks.multilabel.metrics import label_metrics
from mlstrat.tasks.multilabel.sets import Cells, Matches

LOSSES = {
    "normal": lambda random, n: abs(random.normal(size=n)),
    "long": lambda random, n: random.lognormal(size=n),
    "rare": lambda random, n: (random.random(n) < 0.1) * random.integers(1, 6, n).astype(float),
}


def coverage(estimates, truth):
    return np.mean(
        [each.low - 1e-9 <= truth <= each.high + 1e-9 for each in estimates if not np.isnan(each.low)]
    )


@pytest.mark.parametrize("size", [30, 150, 2000])
@pytest.mark.parametrize("shape", LOSSES)
def test_a_mean_loss_and_its_change(shape, size):
    random, draw = np.random.default_rng(0), LOSSES[shape]
    many = draw(random, 1_000_000)
    samples = [draw(random, size) for _ in range(300)]
    assert coverage([loss_rate(each, np.ones(size)) for each in samples], many.mean()) >= 0.93
    assert (
        coverage([loss_rate(each**2, np.ones(size), are_squares=True) for each in samples], (many**2).mean())
        >= 0.92
    )
    changes = [loss_change(each, 0.5 * each + 0.3 * draw(random, size), size) for each in samples]
    assert coverage(changes, -0.2 * many.mean()) >= 0.93


def test_word_errors_that_come_by_the_sentence():
    random = np.random.default_rng(0)
    lengths = random.integers(1, 40, (300, 100))
    errors = random.binomial(lengths, random.beta(0.5, 4.5, lengths.shape))
    assert (
        coverage(
            [loss_rate(e.astype(float), n.astype(float)) for e, n in zip(errors, lengths, strict=True)], 0.1
        )
        >= 0.93
    )


@pytest.mark.parametrize(("errors", "reviews"), [(100, 20), (100, 80), (2000, 100)])
@pytest.mark.parametrize("shape", ["normal", "long"])
def test_a_categorys_share_of_the_loss(shape, errors, reviews):
    random = np.random.default_rng(1)
    losses, is_seen = LOSSES[shape](random, errors) + 0.3, np.arange(errors) < reviews
    rank, luck = losses.argsort().argsort() / errors, random.random(errors)
    for has_it in (luck < 0.3, luck < rank**2, rank >= 0.97, luck < 0.6 * (1 - rank)):
        orders = [random.permutation(errors) for _ in range(150)]
        found = [
            loss_share(Marks(has_it[o] & is_seen, ~has_it[o] & is_seen, is_seen), losses[o]) for o in orders
        ]
        assert coverage(found, losses[has_it].sum() / losses.sum()) >= 0.93


def test_a_share_is_exact_once_all_is_reviewed_and_open_for_what_was_not_judged():
    yes, losses = np.arange(10) < 2, np.arange(1.0, 11)
    assert list(vars(loss_share(Marks(yes, ~yes, yes | ~yes), losses)).values()) == pytest.approx(
        [3 / 55] * 3
    )
    unsure = loss_share(Marks(yes, ~yes & (losses < 10), yes | ~yes), losses)
    assert (unsure.value, unsure.low, unsure.high) == pytest.approx((3 / 45, 3 / 55, 13 / 55))


@pytest.mark.parametrize("examples", [100, 1000])
def test_micro_and_macro_f1(examples):
    random, common = np.random.default_rng(2), np.array([0.5, 0.3, 0.1, 0.05, 0.03])

    def scored(count):
        hard = random.random((count, 1)) < 0.3  # on which all labels go wrong together
        truth = random.random((count, 5)) < common
        guess = truth ^ (random.random((count, 5)) < np.where(truth, 0.7, 0.2) * np.where(hard, 1, 0.1))
        cells = (
            Cells(*np.nonzero(each))
            for each in (truth & guess, truth & ~guess, guess & ~truth, truth & False)
        )
        return label_metrics(Matches(list("abcde"), *cells), count)

    whole, samples = scored(500_000), [scored(examples) for _ in range(150)]
    for name in ("micro_f1", "macro_f1"):
        assert coverage([getattr(each, name) for each in samples], getattr(whole, name).value) >= 0.93
