import math

import numpy as np
import pytest
from scipy import stats

from morph.analysis.paired import paired_effect
from morph.analysis.statistics import Tally, disparity, holm, rate, tally_groups


def tally(errors, items):
    return Tally.of(np.arange(items) < errors, np.arange(items))


@pytest.mark.parametrize(("own", "errors", "ratio", "p"), [(16, 53, 32.294, 3.64e-20), (22, 51, 46.145, 2.73e-31)])
def test_the_papers_counts_give_the_papers_figures(own, errors, ratio, p):
    estimate, found = disparity(tally(own, 37), tally(errors - own, 3958 - 37))
    assert estimate.value == pytest.approx(ratio, abs=5e-4)
    assert found == pytest.approx(p, rel=2e-3, abs=0)
    assert estimate.low < ratio < estimate.high <= 3958 / 37


@pytest.mark.parametrize(("errors", "items"), [(0, 1), (1, 1), (0, 40), (3, 7), (37, 37), (50, 4000)])
def test_one_row_a_lemma_gives_the_exact_interval(errors, items):
    assert rate(tally(errors, items))[1:] == pytest.approx(tuple(stats.binomtest(errors, items).proportion_ci()))


def test_a_repeated_lemma_counts_once():
    wrong, lemmas = np.arange(30) < 4, np.arange(30)
    repeated = Tally.of(np.tile(wrong, 5), np.tile(lemmas, 5))
    assert rate(repeated) == pytest.approx(rate(tally(4, 30)))
    assert disparity(repeated, tally(2, 300))[1] == pytest.approx(disparity(tally(4, 30), tally(2, 300))[1])


def test_undefined_ratios_are_not_zero():
    for group, rest in [(tally(0, 0), tally(3, 50)), (tally(0, 5), tally(0, 50))]:
        estimate, p = disparity(group, rest)
        assert all(map(math.isnan, [*estimate, p]))
    estimate, p = disparity(tally(0, 5), tally(3, 50))
    assert (estimate.value, estimate.low, p) == (0, 0, 1) and estimate.high > 1


def test_all_groups_at_once_equal_one_at_a_time():
    random = np.random.default_rng(0)
    wrong, lemmas, groups = random.random(300) < 0.3, random.integers(40, size=300), random.integers(4, size=300)
    own, rest = tally_groups(wrong, lemmas, groups, 5)
    assert own.rows.sum() == 300
    for group in range(5):
        for tallies, rows in ((own, groups == group), (rest, groups != group)):
            assert [field[group] for field in tallies] == pytest.approx(list(Tally.of(wrong[rows], lemmas[rows])))


def simulate(random, lemmas, rows, mean, clustering, trials=2000):
    """Tallies for many samples at once. `clustering` is the correlation of two rows of one lemma."""
    size = 1 / clustering - 1 + 1e-6
    errors = random.binomial(rows, random.beta(mean * size, (1 - mean) * size, (trials, lemmas))).astype(float)
    return Tally(*Tally.terms(errors, np.full_like(errors, rows)).sum(2))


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
    estimate, _ = disparity(simulate(random, size, rows, mean, 0.5), simulate(random, 400, rows, 0.03, 0.5))
    assert covered(estimate, mean * (size + 400) / (size * mean + 400 * 0.03)) >= 0.94


def test_the_binomial_test_holds_its_level_when_errors_cluster():
    random = np.random.default_rng(2)
    assert (disparity(simulate(random, 10, 20, 0.1, 0.8), simulate(random, 100, 20, 0.1, 0.8))[1] < 0.05).mean() <= 0.05


def trials(effect, noise, same_items=False, seeds=10, count=600):
    """Each run has its own luck, and each item its own difficulty."""
    random = np.random.default_rng(3)
    seed = np.repeat(np.arange(seeds), 400)
    lemmas = np.tile(np.arange(400), seeds) if same_items else np.arange(len(seed))
    for _ in range(count):
        hard = (random.random(lemmas.max() + 1) < 0.01)[lemmas]
        before, after = (
            hard | (random.random(len(seed)) < mean + random.normal(0, noise, seeds)[seed])
            for mean in (0.015, 0.015 - effect)
        )
        yield paired_effect(before.astype(int) - after, lemmas, seed)


@pytest.mark.parametrize(
    ("noise", "same_items", "seeds"), [(0, False, 10), (0.007, False, 10), (0.007, False, 3), (0.007, True, 5)]
)
def test_training_noise_alone_is_rarely_called_an_effect(noise, same_items, seeds):
    assert np.mean([effect.p < 0.05 for effect in trials(0, noise, same_items, seeds)]) <= 0.06


def test_a_one_point_effect_is_found_and_covered():
    effects = list(trials(0.01, 0.003))
    assert np.mean([effect.p < 0.05 for effect in effects]) >= 0.8
    assert np.mean([effect.estimate.low <= 0.01 <= effect.estimate.high for effect in effects]) >= 0.94


def test_one_seed_allows_no_test_of_training_but_two_outputs_can_be_compared():
    changes, lemmas, seeds = (np.arange(400) < 20).astype(int), np.arange(400), np.zeros(400)
    assert math.isnan(paired_effect(changes, lemmas, seeds).p)
    assert paired_effect(changes, lemmas, seeds, trained=False).p < 0.001
    assert paired_effect(changes, lemmas // 20, seeds, trained=False).p == 1


def test_holm():
    assert holm(np.array([0.04, np.nan, 0.01, 0.03])) == pytest.approx([0.06, np.nan, 0.03, 0.06], nan_ok=True)
