import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from mlstrat.analysis.intervals import combine, paired_difference, rate, share, sign_test


@pytest.mark.parametrize(
    "count, low, high", [(0, 0, 3.4), (8, 3.8, 14.7), (43, 33.7, 52.7), (61, 51.3, 70.1)]
)
def test_100_reviewed_of_1000(count, low, high):
    estimate = share(count, 100, 1000)
    assert (estimate.low * 100, estimate.high * 100) == pytest.approx((low, high))


@given(st.data())
def test_share_inverts_scipys_hypergeometric(data):
    population = data.draw(st.integers(1, 600))
    checked = data.draw(st.integers(1, population))
    count = data.draw(st.integers(0, checked))
    marked = np.arange(population + 1)
    law = stats.hypergeom(population, marked, checked)
    plausible = marked[(law.cdf(count) > 0.025 + 1e-10) & (law.sf(count - 1) > 0.025 + 1e-10)] / population
    estimate = share(count, checked, population)
    assert estimate.low == min(plausible.min(), count / checked)
    assert estimate.high == max(plausible.max(), count / checked)


def test_a_census_closes_the_interval():
    assert str(share(48, 152, 152)) == "31.6% (exact)"


def test_a_huge_population_gives_the_binomial_interval():
    exact, estimate = stats.binomtest(3000, 20_000).proportion_ci(), share(3000, 20_000, 10**8)
    assert (estimate.low, estimate.high) == pytest.approx((exact.low, exact.high), abs=1e-5)


@given(st.integers(0, 300), st.integers(1, 300))
def test_rates_and_sign_tests_agree_with_scipy(wins, losses):
    exact, estimate = stats.binomtest(wins, wins + losses), rate(wins, wins + losses)
    assert (estimate.low, estimate.high) == pytest.approx(tuple(exact.proportion_ci()), abs=1e-9)
    assert sign_test(wins, losses) == pytest.approx(exact.pvalue, rel=1e-6)


def test_combined_strata_cover():
    rng, hits = np.random.default_rng(0), 0
    for _ in range(1000):
        first, second = rng.hypergeometric(140, 12, 40), rng.hypergeometric(7, 313, 32)
        total = combine([(152, share(first, 40, 152)), (320, share(second, 32, 320))])
        hits += total.low <= 147 <= total.high
    assert hits >= 950


@pytest.mark.parametrize("gain, loss, total", [(0.1, 0.02, 100), (0.4, 0.4, 60), (0.01, 0.0, 300)])
def test_paired_differences_cover(gain, loss, total):
    draws = np.random.default_rng(0).multinomial(total, [gain, loss, 1 - gain - loss], 1000)
    intervals = [paired_difference(up, down, total) for up, down, _ in draws]
    assert np.mean([interval.low <= gain - loss <= interval.high for interval in intervals]) >= 0.95
