import numpy as np
import pytest
from scipy import stats

from morph.analysis.disparity import Comparison
from morph.analysis.statistics import Tally, holm, rate


def tally(errors, items):
    return Tally.of(np.arange(items) < errors, np.arange(items))


@pytest.mark.parametrize(("errors", "items"), [(0, 1), (1, 1), (0, 40), (3, 7), (37, 37), (50, 4000)])
def test_one_row_a_lemma_gives_the_exact_interval(errors, items):
    assert rate(tally(errors, items))[1:] == pytest.approx(tuple(stats.binomtest(errors, items).proportion_ci()))


def test_a_repeated_lemma_counts_once():
    wrong, lemmas = np.arange(30) < 4, np.arange(30)
    repeated = Tally.of(np.tile(wrong, 5), np.tile(lemmas, 5))
    assert rate(repeated) == pytest.approx(rate(tally(4, 30)))


def simulate(random, lemmas, rows, mean, clustering, trials=2000):
    """Tallies for many samples at once. `clustering` is the correlation of two rows of one lemma."""
    size = 1 / clustering - 1 + 1e-6
    errors = random.binomial(rows, random.beta(mean * size, (1 - mean) * size, (trials, lemmas))).astype(float)
    return Tally(*Tally.terms(errors, np.full_like(errors, rows)).sum(2))


def apart(own, rest):
    """Sets that share no lemma with the rest."""
    return Comparison(own, rest, np.zeros(len(own.rows)), np.full(len(own.rows), np.nan))


def covered(estimate, truth):
    defined = ~np.isnan(estimate.value)
    return ((estimate.low <= truth) & (truth <= estimate.high))[defined].mean()


@pytest.mark.parametrize("mean", [0.02, 0.15, 0.5, 0.9])
@pytest.mark.parametrize(
    ("lemmas", "rows", "clustering"),
    [(1, 1, 1), (5, 1, 1), (40, 1, 1), (5, 20, 0.5), (50, 20, 0.05), (50, 20, 0.5), (50, 20, 1)],
)
def test_rate_intervals_cover(lemmas, rows, clustering, mean):
    assert covered(rate(simulate(np.random.default_rng(0), lemmas, rows, mean, clustering)), mean) >= 0.94


@pytest.mark.parametrize(("lemmas", "rows", "clustering"), [(400, 1, 1), (200, 10, 0.3), (200, 10, 1)])
def test_rate_intervals_are_not_needlessly_wide(lemmas, rows, clustering):
    assert 0.94 <= covered(rate(simulate(np.random.default_rng(0), lemmas, rows, 0.2, clustering)), 0.2) <= 0.975


@pytest.mark.parametrize(
    ("size", "rows", "mean"), [(1, 1, 0.5), (6, 1, 0.9), (40, 1, 0.9), (40, 1, 0.03), (15, 10, 0.4)]
)
def test_ratio_intervals_cover(size, rows, mean):
    random = np.random.default_rng(1)
    estimate = apart(simulate(random, size, rows, mean, 0.5), simulate(random, 400, rows, 0.03, 0.5)).ratio()
    assert covered(estimate, mean * (size + 400) / (size * mean + 400 * 0.03)) >= 0.94


def test_the_test_of_a_ratio_holds_its_level_when_errors_cluster():
    random = np.random.default_rng(2)
    assert (apart(simulate(random, 10, 20, 0.1, 0.8), simulate(random, 100, 20, 0.1, 0.8)).p() < 0.05).mean() <= 0.05


def test_holm():
    assert holm(np.array([0.04, np.nan, 0.01, 0.03])) == pytest.approx([0.06, np.nan, 0.03, 0.06], nan_ok=True)
