"""Whether a set of words has more than its share of the errors. Groups and slices both get this one test."""

from typing import NamedTuple

import numpy as np
from scipy import special
from scipy.optimize import elementwise

from morph.analysis.statistics import (
    ALPHA,
    Estimate,
    Number,
    Tally,
    binomial_p,
    disparity_ratio,
    effective_size,
    least_ratio,
    lower_limit,
    rate,
    scatter,
    share,
)

_SMALLEST_P = 1e-300


class Comparison(NamedTuple):
    """Sets of words, each beside all other words. Every field holds a number for each set."""

    own: Tally
    rest: Tally
    correlation: Number  # Of the two error rates. A tag group shares its lemmas, easy and hard, with the rest.
    p_within: Number  # That the set is no harder than the other rows of its own lemmas. NaN if they have none.

    def ratio(self) -> Estimate:
        """The disparity ratio. Its limits follow from those of the set's error rate over the rest's."""
        own, rest = self.own, self.rest
        value = disparity_ratio(own.errors, own.errors + rest.errors, own.rows, own.rows + rest.rows)
        part = share(own.rows, own.rows + rest.rows)
        least = least_ratio(rate(own), rate(rest), self.correlation)
        least_inverse = least_ratio(rate(rest), rate(own), self.correlation)
        low, high = share(least, part * least + 1 - part), share(1, part + (1 - part) * least_inverse)
        settled = np.isnan(value) | (part == 1)
        return Estimate(value, np.where(settled, value, low), np.where(settled, value, high))

    def p(self) -> np.ndarray:
        """Two-sided: the level at which the ratio's interval would just reach 1."""
        rates = np.stack([share(tally.errors, tally.rows) for tally in (self.own, self.rest)])
        sizes = np.stack([effective_size(self.own), effective_size(self.rest)])
        order = np.argsort(rates, axis=0)
        terms = (*np.take_along_axis(rates, order, 0), *np.take_along_axis(sizes, order, 0), self.correlation)
        p = np.where(rates.sum(0) > 0, 1.0, np.nan)
        apart = _gap(0.0, *terms) > 0
        terms = tuple(term[apart] for term in terms)
        # Searching on one side of the interval's own level makes the two agree to the last digit.
        critical, farthest = -special.ndtri(ALPHA / 2), -special.ndtri(_SMALLEST_P / 2)
        beyond = _gap(critical, *terms) > 0
        bracket = np.where(beyond, critical, 0.0), np.where(beyond, farthest, critical)
        root = elementwise.find_root(_gap, bracket, args=terms, tolerances={"xatol": 1e-7})
        p[apart] = 2 * special.ndtr(-np.where(root.success, root.x, farthest))
        return p


def _gap(z: Number, lower: Number, higher: Number, lower_size: Number, higher_size: Number, r: Number) -> Number:
    """The lower limit of the difference of two rates, at the level of the normal quantile z (MOVER)."""
    tail = special.ndtr(-z)
    down = higher - lower_limit(higher, higher_size, tail)
    up = 1 - lower - lower_limit(1 - lower, lower_size, tail)
    return higher - lower - np.sqrt(down**2 + up**2 - 2 * r * down * up)


def compare_sets(wrong: np.ndarray, lemmas: np.ndarray, sets: np.ndarray, count: int) -> Comparison:
    """Compare each of `count` sets with all other rows, given each row's outcome, lemma number and set number."""
    errors = wrong.astype(float)
    lemma_errors, lemma_rows = np.bincount(lemmas, errors), np.bincount(lemmas)
    cells, cell_of_row = np.unique(lemmas * count + sets, return_inverse=True)  # A cell is one lemma's part of a set.
    lemma, cell_set = np.divmod(cells, count)
    own_errors, own_rows = np.bincount(cell_of_row, errors), np.bincount(cell_of_row)
    rest_errors, rest_rows = lemma_errors[lemma] - own_errors, lemma_rows[lemma] - own_rows

    def by_set(terms: np.ndarray) -> np.ndarray:
        return np.stack([np.bincount(cell_set, term, count) for term in terms])

    whole = Tally.terms(lemma_errors, lemma_rows)
    own = Tally(*by_set(Tally.terms(own_errors, own_rows)))
    lost = by_set(whole[:, lemma] - Tally.terms(rest_errors, rest_rows))
    rest = Tally(*(whole.sum(1, keepdims=True) - lost).round(9).clip(0))
    own_residuals = own_errors - own_rows * share(own.errors, own.rows)[cell_set]
    rest_residuals = rest_errors - rest_rows * share(rest.errors, rest.rows)[cell_set]
    covariance = np.bincount(cell_set, own_residuals * rest_residuals, count)
    correlation = np.nan_to_num(share(covariance, np.sqrt(scatter(own) * scatter(rest))))

    # Only a lemma with rows on both sides, some right and some wrong, tells whether the set's rows are the harder ones.
    lemma_rate = share(lemma_errors, lemma_rows)[lemma]
    telling = (rest_rows > 0) & (lemma_rate > 0) & (lemma_rate < 1)
    rows, squares, seen, expected = by_set(
        np.stack([own_rows, own_rows**2, own_errors, own_rows * lemma_rate]) * telling
    )
    size = share(rows**2, squares)  # A lemma's rows count as one trial.
    p_within = np.minimum(2 * binomial_p(share(seen, rows) * size, size, share(expected, rows)), 1)
    return Comparison(own, rest, correlation, p_within)
