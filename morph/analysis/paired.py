"""The difference between two conditions on the same items."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from morph.analysis.statistics import ALPHA, Estimate

POWER = 0.8


class Effect(NamedTuple):
    estimate: Estimate
    p: float = math.nan
    detectable: float = math.nan  # The smallest true effect that the test would find with 80% power.
    error: float = math.nan  # The standard error.
    freedom: float = math.nan  # The degrees of freedom.


def paired_effect(
    changes: np.ndarray, lemmas: np.ndarray, seeds: np.ndarray, equal_seeds: bool = True, trained: bool = True
) -> Effect:
    """The mean of `changes` (1 fixed, -1 broken, 0 neither), with a t-test clustered by lemma and by seed.

    `equal_seeds` weighs the seeds alike, and not the rows. Variation between seeds carries the noise of training, so
    one seed allows no test. With `trained` off, the two outputs are taken as fixed and only the lemmas vary.
    """
    if not len(changes):
        return Effect(Estimate(math.nan, math.nan, math.nan))
    lemmas, seeds = (np.unique(labels, return_inverse=True)[1] for labels in (lemmas, seeds))
    lemma_count, seed_count = lemmas.max() + 1, seeds.max() + 1
    weights = 1 / (np.bincount(seeds)[seeds] * seed_count) if equal_seeds else np.full(len(changes), 1 / len(changes))
    effect = float(weights @ changes)
    freedom = int(min(lemma_count, seed_count) if trained else lemma_count) - 1
    if not freedom:
        return Effect(Estimate(effect, math.nan, math.nan))

    residuals = weights * (changes - effect)
    cells = np.unique(lemmas * seed_count + seeds, return_inverse=True)[1]  # A cell is one lemma on one seed.
    by_lemma = _variance(residuals, lemmas)
    one_item = (cells.max() + 1) / lemma_count / len(changes)  # What an item weighs, over all of its seeds.
    variance = by_lemma + _imagined_variance(np.bincount(lemmas, weights * changes), one_item)
    if trained:  # Two-way clustering (Cameron, Gelbach and Miller 2011), but never less than either way alone.
        by_seed = _variance(residuals, seeds)
        variance = max(variance, by_seed, by_lemma + by_seed - _variance(residuals, cells))

    error, critical = math.sqrt(variance), special.stdtrit(freedom, 1 - ALPHA / 2)
    return Effect(
        Estimate(effect, max(effect - critical * error, -1.0), min(effect + critical * error, 1.0)),
        p=float(2 * special.stdtr(freedom, -abs(effect) / error)),
        detectable=float((critical + special.stdtrit(freedom, POWER)) * error),
        error=error,
        freedom=freedom,
    )


def _variance(residuals: np.ndarray, clusters: np.ndarray) -> float:
    sums = np.bincount(clusters, residuals)
    return float(sums @ sums) * len(sums) / (len(sums) - 1)


def _imagined_variance(lemma_changes: np.ndarray, one_item: float) -> float:
    """As if one more lemma were fixed and one broken (after Bonett and Price 2012): a few changes prove little.

    They are as large as the changes that were seen. `one_item` counts among those, in case none was.
    """
    seen = lemma_changes[~np.isclose(lemma_changes, 0, atol=1e-12)]
    return 2 * float(np.mean(np.append(seen, one_item) ** 2))
