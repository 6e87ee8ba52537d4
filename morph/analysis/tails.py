"""The chance that a set of lemmas fails as often as it does. Each lemma is one draw, however many words it has."""

import numpy as np
from scipy import special

_CELL_SIZES = np.array([1, 2, 3, 4, 6, 8, 12, 20])
_TILTS = np.sinh(np.linspace(-6, 6, 301))
_SMALLEST_P = 1e-300


def fisher_p(wrong: np.ndarray, size: np.ndarray, other_rate: np.ndarray, other_size: np.ndarray) -> np.ndarray:
    """Fisher's one-sided exact test, as if each lemma were all right or all wrong. Counts may be fractions."""

    def log_choose(whole: np.ndarray, part: np.ndarray) -> np.ndarray:
        return -np.log1p(whole) - special.betaln(whole - part + 1, part + 1)

    other_wrong = other_rate * other_size
    point = log_choose(size, wrong) + log_choose(other_size, other_wrong)
    point -= log_choose(size + other_size, wrong + other_wrong)
    decay = (size - wrong) * other_wrong / ((wrong + 1) * (other_size - other_wrong + 1))  # It bounds the tail.
    return np.where(decay < 1, np.exp(point) / (1 - decay).clip(1e-9), 1).clip(_SMALLEST_P, 1)


def random_lemmas_p(
    lemma_rates: np.ndarray, lemmas: np.ndarray, words_each: np.ndarray, observed: np.ndarray, expected: np.ndarray
) -> np.ndarray:
    """For each set: the chance that so many `lemmas`, drawn at random, have a mean error rate of `observed` or more.

    A drawn lemma has one of the `lemma_rates`, and gives `words_each` words. The draw is tilted towards hard or easy
    lemmas until its mean is `expected`. The tail is Bahadur and Rao's (1960), capped by Chernoff's bound.
    """
    rates, counts = np.unique(np.ceil(lemma_rates * 100 - 1e-9) / 100, return_counts=True)
    rates = rates.clip(1e-9, 1 - 1e-9)[:, None]
    p = np.ones(len(lemmas))
    cell_sizes = _CELL_SIZES[np.searchsorted(_CELL_SIZES, words_each + 1e-9) - 1]
    for size in np.unique(cell_sizes):
        # At each tilt: the cumulant generating function of one lemma's error rate, its mean and its variance.
        logs = size * np.log(1 - rates + rates * np.exp(_TILTS / size)) + np.log(counts / counts.sum())[:, None]
        weights, tilted = special.softmax(logs, axis=0), special.expit(special.logit(rates) + _TILTS / size)
        cumulant, mean = special.logsumexp(logs, axis=0), (weights * tilted).sum(0)
        variance = (weights * (tilted * (1 - tilted) / size + (tilted - mean) ** 2)).sum(0)

        sets = (cell_sizes == size) & (observed > expected)
        start, end = (np.interp(rate[sets], mean, _TILTS) for rate in (expected, observed))
        gained = np.interp(end, _TILTS, cumulant) - np.interp(start, _TILTS, cumulant)
        bound = np.exp(-lemmas[sets] * ((end - start) * observed[sets] - gained).clip(0))
        width = np.sqrt(2 * np.pi * lemmas[sets] * np.interp(end, _TILTS, variance))
        p[sets] = bound / (-np.expm1(start - end) * width).clip(1)
    return p.clip(_SMALLEST_P, 1)
