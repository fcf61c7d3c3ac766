"""Intervals and verdicts hold whatever the examples that could not be judged really are."""

import numpy as np
import pytest

from mlstrat.analysis.assisted import assisted_share
from mlstrat.analysis.cause import cause
from mlstrat.analysis.compare import Groups, category_change
from mlstrat.analysis.leader import rivals
from mlstrat.analysis.sample import Marks

# Which examples cannot be judged: some at random, or only ones that would have pulled the share one way.
HIDING = {
    "at random": lambda rng, truth: rng.random(len(truth)) < 0.2,
    "yeses": lambda rng, truth: truth & (rng.random(len(truth)) < 0.5),
    "noes": lambda rng, truth: ~truth & (rng.random(len(truth)) < 0.5),
}


def drawn(rng, hiding, yeses, size, reviewed, truth=None):
    truth = rng.permutation(np.arange(size) < yeses) if truth is None else truth
    sampled = np.arange(size) < reviewed
    judged = sampled & ~HIDING[hiding](rng, truth)
    return Marks(truth & judged, ~truth & judged, sampled)


def covers(estimates, truth):
    return np.mean([estimate.low - 1e-9 <= truth <= estimate.high + 1e-9 for estimate in estimates])


@pytest.mark.parametrize("hiding", HIDING)
@pytest.mark.parametrize("reviewed", [40, 300])
def test_intervals_cover(hiding, reviewed):
    rng, nothing = np.random.default_rng(0), Marks(*np.zeros((3, 0), bool))
    shares, assisted, rates, changes = [], [], [], []
    for _ in range(200):
        truth = rng.permutation(np.arange(300) < 120)
        errors, others = drawn(rng, hiding, 120, 300, reviewed, truth), drawn(rng, hiding, 60, 300, reviewed)
        shares.append(errors.estimate)
        assisted.append(assisted_share(errors, [truth[:, None] + rng.normal(0, 0.4, (300, 2))])[0])
        rates.append(cause("x", errors, others).error_with)
        flipped = drawn(rng, hiding, 180, 300, reviewed, ~truth)  # the worst correlation between the two runs
        changes.append(category_change("x", Groups(others, nothing, nothing, errors, flipped), 1000).change)
    assert min(covers(shares, 0.4), covers(assisted, 0.4), covers(rates, 2 / 3), covers(changes, 0)) >= 0.95


def test_hidden_yeses_make_no_false_leader_and_no_false_cause():
    rng, named = np.random.default_rng(0), []
    for _ in range(100):
        plain, hidden = drawn(rng, "noes", 150, 300, 300), drawn(rng, "yeses", 150, 300, 300)
        named.append(
            not rivals("a", {"a": plain, "b": hidden}) or cause("x", plain, hidden).verdict == "a cause"
        )
    assert not any(named)
