import math

import numpy as np
import pytest
from statsmodels.api import OLS

from morph.analysis.paired import paired_effect

SPLITS = ["folds", "random", "given"]


def trials(split, effect, noise, seeds=10, count=600, error_rate=0.015):
    """400 test items a seed. Each run has its own luck, and a few items defeat every run."""
    random = np.random.default_rng(3)
    seed = np.repeat(np.arange(seeds), 400)
    lemmas = {
        "folds": np.arange(len(seed)),
        "random": np.concatenate([random.choice(4000, 400, replace=False) for _ in range(seeds)]),
        "given": np.tile(np.arange(400), seeds),
    }[split]
    for _ in range(count):
        hard = (random.random(4000) < 0.01)[lemmas]
        before, after = (
            hard | (random.random(len(seed)) < mean + random.normal(0, noise, seeds)[seed])
            for mean in error_rate + np.array([effect, -effect]) / 2 / 0.99
        )
        yield paired_effect(before.astype(int) - after, lemmas, seed)


def found(effects):
    return np.mean([effect.p < 0.05 for effect in effects])


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize(("seeds", "noise", "error_rate"), [(10, 0.003, 0.015), (5, 0.01, 0.06)])
def test_false_alarms_are_rare_and_the_detectable_effect_is_found_four_times_in_five(split, seeds, noise, error_rate):
    without_effect = list(trials(split, 0, noise, seeds, error_rate=error_rate))
    assert found(without_effect) <= 0.05
    detectable = np.mean([effect.detectable for effect in without_effect])
    assert 0.75 <= found(trials(split, detectable, noise, seeds, error_rate=error_rate)) <= 0.85


@pytest.mark.parametrize("split", ["folds", "given"])
def test_a_one_point_effect_is_found_and_covered(split):
    effects = list(trials(split, 0.01, 0.003, count=400, error_rate=0.01))
    assert found(effects) >= 0.8
    assert np.mean([effect.estimate.low <= 0.01 <= effect.estimate.high for effect in effects]) >= 0.94
    assert all((effect.p < 0.05) == (effect.estimate.low > 0) for effect in effects)


def test_the_clustered_error_is_that_of_statsmodels():
    random = np.random.default_rng(0)
    lemmas, seeds = np.tile(np.arange(240) // 3, 6), np.repeat(np.arange(6), 240)
    chance = 0.5 + random.normal(0, 0.2, 80)[lemmas] + random.normal(0, 0.15, 6)[seeds]
    changes = (random.random(len(seeds)) < chance).astype(int) - (random.random(len(seeds)) < 0.3)
    model = OLS(changes.astype(float), np.ones(len(changes)))
    two_way = model.fit(cov_type="cluster", cov_kwds={"groups": np.column_stack([lemmas, seeds])}, use_t=True)
    effect = paired_effect(changes, lemmas, seeds)
    assert (effect.error, effect.p) == pytest.approx((two_way.bse[0], two_way.pvalues[0]))
    one_way = model.fit(cov_type="cluster", cov_kwds={"groups": lemmas})
    # The imagined fix and break add a little.
    assert 1 < paired_effect(changes, lemmas, seeds, trained=False).error / one_way.bse[0] < 1.03


@pytest.mark.parametrize(("cells", "seeds"), [(1, 1), (20, 1), (1, 30), (20, 10)])
def test_five_lemmas_are_never_enough_however_many_rows_they_have(cells, seeds):
    lemmas = np.tile(np.repeat(np.arange(400), cells), seeds)
    seed = np.repeat(np.arange(seeds), 400 * cells)
    few, many = (paired_effect((lemmas < count).astype(int), lemmas, seed, trained=seeds > 1) for count in (5, 20))
    assert few.p > 0.05 and few.estimate.low < 0 and many.p < 0.01


def test_no_change_is_not_proof_of_none():
    effect = paired_effect(np.zeros(4000, int), np.tile(np.arange(400), 10), np.repeat(np.arange(10), 400))
    assert effect.p == 1 and effect.estimate.high > 2 / 400


def test_one_seed_allows_no_test_of_training():
    assert math.isnan(paired_effect((np.arange(400) < 20).astype(int), np.arange(400), np.zeros(400)).p)
