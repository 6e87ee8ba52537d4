"""Rates, ratios and their intervals, with the lemma as the unit. Undefined values are NaN. Arrays work throughout."""

from typing import Any, NamedTuple

import numpy as np
import scipy  # It loads scipy.special at first use, which a training run never reaches.

ALPHA = 0.05
Number = Any  # A float, or an array of them.


class Estimate(NamedTuple):
    value: Number
    low: Number
    high: Number

    def columns(self, name: str) -> dict[str, Number]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    def complement(self) -> "Estimate":
        return Estimate(1 - self.value, 1 - self.high, 1 - self.low)


def share(part: Number, whole: Number) -> Number:
    with np.errstate(divide="ignore", invalid="ignore"):
        result = np.where(np.asarray(whole) > 0, np.divide(part, whole), np.nan)
    return result if result.ndim else float(result)


def disparity_ratio(group_errors: Number, errors: Number, group_items: Number, items: Number) -> Number:
    """The group's share of the errors over its share of the items."""
    return share(share(group_errors, errors), share(group_items, items))


def binomial_p(successes: Number, trials: Number, chance: Number) -> Number:
    """The one-sided exact binomial test, P(X >= successes). The beta form also takes fractional counts."""
    tail = scipy.special.betainc(np.maximum(successes, 1e-300), trials - successes + 1, chance)
    return np.where((np.asarray(trials) > 0) & (np.asarray(chance) > 0), np.where(successes > 0, tail, 1.0), np.nan)[()]


class Tally(NamedTuple):
    """Sums over lemmas, each with n rows of which e are wrong. They are all that an interval needs."""

    lemmas: Number
    rows: Number
    errors: Number
    ee: Number  # The sum of e × e, and so on.
    en: Number
    nn: Number

    @classmethod
    def terms(cls, errors: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Each lemma's contribution, a row for each field."""
        return np.stack([rows > 0, rows, errors, errors**2, errors * rows, rows**2])

    @classmethod
    def of(cls, wrong: np.ndarray, lemmas: np.ndarray) -> "Tally":
        """From each row's outcome and its lemma's number."""
        lemmas = np.unique(lemmas, return_inverse=True)[1]
        return cls(*cls.terms(np.bincount(lemmas, wrong.astype(float)), np.bincount(lemmas)).sum(1))


def scatter(tally: Tally) -> Number:
    """The sum of the lemmas' squared departures from the error rate.

    A small sample may miss the rare lemma that fails throughout, so one is added, and one that never fails.
    """
    rate = share(tally.errors, tally.rows)
    seen = tally.ee - 2 * rate * tally.en + rate**2 * tally.nn
    return seen + share(tally.nn, tally.lemmas) * (rate**2 + (1 - rate) ** 2)


def effective_size(tally: Tally) -> Number:
    """How many independent trials the rows are worth (Korn and Graubard 1998).

    Never fewer than if each lemma were wholly right or wholly wrong.
    """
    rate, fewest = share(tally.errors, tally.rows), share(tally.rows**2, tally.nn)
    return np.clip(share(rate * (1 - rate) * tally.rows**2, scatter(tally)), fewest, tally.rows)


def lower_limit(value: Number, size: Number, tail: Number = ALPHA / 2) -> Number:
    """Clopper and Pearson's, for a rate seen in `size` trials."""
    return np.where(value == 0, 0.0, scipy.special.betaincinv(value * size, (1 - value) * size + 1, tail))[()]


def rate(tally: Tally, value: Number = None) -> Estimate:
    """The error rate with its 95% interval. `value` replaces the pooled rate, as a mean over seeds does."""
    value = share(tally.errors, tally.rows) if value is None else value
    size = effective_size(tally)
    return Estimate(value, lower_limit(value, size), 1 - lower_limit(1 - value, size))


def least_ratio(top: Estimate, bottom: Estimate, correlation: Number = 0.0) -> Number:
    """The lower limit of a ratio, from the limits of its terms (MOVER; Donner and Zou 2012)."""
    down, up = top.value - top.low, bottom.high - bottom.value
    product = top.value * bottom.value - correlation * down * up
    above, below = top.value**2 - down**2, bottom.value**2 - up**2
    root = np.sqrt(np.maximum(product**2 - above * below, 0))
    return np.where(above <= 0, 0.0, share(above, product + root))[()]


def rate_ratio(top: Estimate, bottom: Estimate) -> Estimate:
    return Estimate(share(top.value, bottom.value), least_ratio(top, bottom), share(1, least_ratio(bottom, top)))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's adjustment over the p-values that are defined."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted
