"""The search for the conjunction of conditions that best describes where the errors are.

Every conjunction has a cost: the number of choices that lead to it, which depends on the words and never on their
errors. The reciprocals of all costs sum to at most 1, so a p-value times its cost is corrected for the whole search
(weighted Bonferroni), however little of it is visited. A short description costs less, and so it is preferred.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse, special

from morph.analysis.slice_conditions import holders_by_condition
from morph.analysis.statistics import ALPHA
from morph.analysis.tails import fisher_p, random_lemmas_p
from morph.data.examples import Example
from morph.data.patterns import KINDS
from morph.data.slices import Slice

FEWEST_LEMMAS = 3
LARGEST_SHARE = 0.6
_MOST_CONDITIONS = 3
_BEAM = 8
_REPEATABLE = ("feature", "column")


class Errors(NamedTuple):
    """A number for each word."""

    observed: np.ndarray  # Its error rate over seeds.
    expected: np.ndarray  # What dull causes predict. A slice must exceed this.


class Counts(NamedTuple):
    """Words and their errors, in each of several sets."""

    size: np.ndarray
    observed: np.ndarray
    expected: np.ndarray

    def take(self, chosen: np.ndarray) -> "Counts":
        return Counts(*(values[chosen] for values in self))

    def surprise(self) -> np.ndarray:
        """The log-likelihood that the words gain from having an error rate of their own."""
        observed, expected = self.observed.clip(0, self.size), self.expected.clip(1e-9, self.size - 1e-9)
        return special.rel_entr(observed, expected) + special.rel_entr(self.size - observed, self.size - expected)


class Candidate(NamedTuple):
    conditions: frozenset[int]
    cost: float
    score: float
    p_corrected: float
    size: int


class Words:
    """The tested words, and which simple conditions each of them meets."""

    def __init__(self, examples: Sequence[Example], lemmas: np.ndarray) -> None:
        self.lemmas = np.unique(lemmas, return_inverse=True)[1]
        holders = holders_by_condition(examples, FEWEST_LEMMAS)
        self._conditions = list(holders)
        self._fields = np.array([field for field, _ in self._conditions], str)
        # The few broad kinds of alternation are a family apart, so that they do not pay for the many single changes.
        families = ["kind" if field == "change" and value in KINDS else field for field, value in self._conditions]
        self._families = np.unique(np.array(families, str), return_inverse=True)[1]
        starts = np.cumsum([0, *(len(places) for places in holders.values())])
        places = np.fromiter(chain.from_iterable(holders.values()), int)
        self._by_condition = sparse.csc_array((np.ones(len(places)), places, starts), (len(examples), len(starts) - 1))
        self._by_word = self._by_condition.tocsr()

    def members(self, conditions: frozenset[int]) -> np.ndarray:
        return self._by_condition[:, sorted(conditions)].sum(axis=1) == len(conditions)

    def slice(self, conditions: frozenset[int]) -> Slice:
        fields: dict[str, Any] = {}
        for field, value in (self._conditions[index] for index in sorted(conditions)):
            fields[field] = (*fields.get(field, ()), value) if field in _REPEATABLE else value
        return Slice(**fields)

    def best(self, errors: Errors, among: np.ndarray, significant: bool = True) -> Candidate | None:
        """The best description of the errors `among` these words, by beam search. It need not be `significant`."""
        spread = dispersion((errors.observed - errors.expected)[among], self.lemmas[among])
        beam, found = [Candidate(frozenset(), 1.0, 0.0, 1.0, int(among.sum()))], []
        for _ in range(_MOST_CONDITIONS):
            children = [child for parent in beam for child in self._refinements(parent, errors, among, spread)]
            children.sort(key=lambda child: -child.score)
            found += children
            beam = _distinct(children)[:_BEAM]
        found = [candidate for candidate in found if candidate.size <= LARGEST_SHARE * among.sum()]
        if significant:
            found = [candidate for candidate in found if candidate.p_corrected < ALPHA]
        return max(found, key=lambda candidate: candidate.score, default=None)

    def _refinements(self, parent: Candidate, errors: Errors, among: np.ndarray, spread: float) -> list[Candidate]:
        """The most promising ways to add one condition to `parent`. Arrays have an entry for each condition."""
        places = np.flatnonzero(among & self.members(parent.conditions))
        meets = self._by_word[places]
        inside = Counts(*(values[places] @ meets for values in (np.ones(len(among)), *errors)))
        lemmas, inverse_sizes = _by_lemma(meets, self.lemmas[places], Errors(*(values[places] for values in errors)))

        used = {self._conditions[index][0] for index in parent.conditions}.difference(_REPEATABLE)
        is_choice = (lemmas.size >= FEWEST_LEMMAS) & (inside.size < len(places)) & ~np.isin(self._fields, list(used))
        choices = np.bincount(self._families, is_choice)
        chosen = np.flatnonzero(is_choice & (inside.observed > inside.expected + 1e-9))
        # Three choices: whether to stop, which family of conditions to add, and which one of them.
        cost = parent.cost * 2 * np.count_nonzero(choices) * choices[self._families[chosen]]

        inside, lemmas = inside.take(chosen), lemmas.take(chosen)
        outside = Counts(*(whole[among].sum() - part for whole, part in zip((among, *errors), inside, strict=True)))
        if parent.conditions:
            # The stricter test, as a conjunction could single out the cells in which a few lemmas fail together.
            chance = lemmas.expected / lemmas.size * outside.observed.clip(0) / outside.expected.clip(1e-9)
            p = cost * fisher_p(lemmas.observed, lemmas.size, chance.clip(0, 1), outside.size / spread)
        else:
            p = cost * self._against_random_lemmas(lemmas, lemmas.size / inverse_sizes[chosen], errors, among)

        score = ((inside.surprise() + outside.surprise()) / spread - np.log(cost)).round(9)
        order = np.argsort(-score, kind="stable")
        reportable = order[(p[order] < ALPHA) & (inside.size[order] <= LARGEST_SHARE * among.sum())]
        return [
            Candidate(parent.conditions | {int(chosen[i])}, cost[i], score[i], p[i], int(inside.size[i]))
            for i in dict.fromkeys([*order[: 2 * _BEAM], *reportable[:1]])
        ]

    def _against_random_lemmas(
        self, lemmas: Counts, words_each: np.ndarray, errors: Errors, among: np.ndarray
    ) -> np.ndarray:
        numbers = np.unique(self.lemmas[among], return_inverse=True)[1]
        rates, expected_rates = (np.bincount(numbers, values[among]) / np.bincount(numbers) for values in errors)
        expected = lemmas.expected / lemmas.size * rates.mean() / expected_rates.mean()
        return random_lemmas_p(rates, lemmas.size, words_each, lemmas.observed / lemmas.size, expected)


def _by_lemma(meets: sparse.csr_array, lemmas: np.ndarray, errors: Errors) -> tuple[Counts, np.ndarray]:
    """The counts of each column of `meets` if a lemma is one word; and the sum over its lemmas of 1 / their words."""

    def summed(values: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((values, (lemmas, np.arange(len(lemmas))))) @ meets

    sizes = summed(np.ones(len(lemmas)))
    inverse = sizes.power(-1)
    means = [summed(values).multiply(inverse).sum(axis=0) for values in errors]
    return Counts(sizes.sign().sum(axis=0), *means), inverse.sum(axis=0)


def dispersion(residuals: np.ndarray, lemmas: np.ndarray) -> float:
    """How many times less the words tell than independent ones would, as a lemma's words fail together."""
    return max(1.0, float((np.bincount(lemmas, residuals) ** 2).sum() / max((residuals**2).sum(), 1e-12)))


def _distinct(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Without other wordings of a candidate that came earlier, which would fill the beam with one idea."""
    kept: list[Candidate] = []
    seen: set[tuple[int, float]] = set()
    for candidate in candidates:
        key = candidate.size, round(candidate.score + np.log(candidate.cost), 5)
        if key not in seen:
            seen.add(key)
            kept.append(candidate)
    return kept
