"""The difference between two conditions on the same items."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from morph.analysis.statistics import ALPHA, Estimate

POWER = 0.8


class Effect(NamedTuple):
    estimate: Estimate
    p: float
    detectable: float  # The smallest true effect that the test would find with 80% power.


def paired_effect(
    changes: np.ndarray, lemmas: np.ndarray, seeds: np.ndarray, equal_seeds: bool = True, trained: bool = True
) -> Effect:
    """The mean of `changes` (1 fixed, -1 broken, 0 neither), with a t-test clustered by lemma and by seed.

    Variation between seeds carries the noise of training, so one seed allows no test. With `trained` off, the two
    outputs are taken as fixed and only the lemmas vary.
    """
    if not len(changes):
        return Effect(Estimate(math.nan, math.nan, math.nan), math.nan, math.nan)
    lemmas, seeds = (np.unique(labels, return_inverse=True)[1] for labels in (lemmas, seeds))
    lemma_count, seed_count = lemmas.max() + 1, seeds.max() + 1
    weights = 1 / (np.bincount(seeds)[seeds] * seed_count) if equal_seeds else np.full(len(changes), 1 / len(changes))
    effect = float(weights @ changes)
    freedom = (min(lemma_count, seed_count) if trained else lemma_count) - 1
    if not freedom:
        return Effect(Estimate(effect, math.nan, math.nan), math.nan, math.nan)
    residuals = weights * (changes - effect)

    def variance(clusters: np.ndarray) -> float:
        sums = np.bincount(clusters, residuals)
        return float(sums @ sums) * len(sums) / (len(sums) - 1)

    cells = np.unique(lemmas * seed_count + seeds, return_inverse=True)[1]
    # As if one more item were fixed and one broken (Bonett and Price 2012): no change seen is not proof of none.
    total = variance(lemmas) + 2 * ((cells.max() + 1) / lemma_count / len(changes)) ** 2
    if trained:  # Two-way clustering (Cameron, Gelbach and Miller 2011), but never less than either way alone.
        total = max(total, variance(seeds), variance(lemmas) + variance(seeds) - variance(cells))
    error, critical = math.sqrt(total), special.stdtrit(freedom, 1 - ALPHA / 2)
    changed = int(np.count_nonzero(np.bincount(lemmas, changes)))
    p = max(2 * special.stdtr(freedom, -abs(effect) / error), min(1, 2.0 ** (1 - changed)))  # The sign test's floor.
    interval = Estimate(effect, max(effect - critical * error, -1.0), min(effect + critical * error, 1.0))
    return Effect(interval, float(p), float((critical + special.stdtrit(freedom, POWER)) * error))
