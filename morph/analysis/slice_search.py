"""The search for the conjunction of conditions that best describes where the errors are.

Every conjunction has a cost: the number of choices that lead to it, which depends on the words and never on their
errors. The reciprocals of all costs sum to at most 1, so a p-value times its cost is corrected for the whole search
(weighted Bonferroni), however little of it is visited. A short description costs less, and so it is preferred.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse, special

from morph.analysis.statistics import ALPHA
from morph.analysis.tails import fisher_p, random_lemmas_p
from morph.data.examples import Example
from morph.data.letters import sounds
from morph.data.patterns import KINDS
from morph.data.slices import Slice, change_names, lemma_conditions, number
from morph.data.tags import features

FEWEST_LEMMAS = 3
LARGEST_SHARE = 0.6
_MOST_CONDITIONS = 3
_BEAM = 8
_REPEATABLE = ("feature", "column")
_QUANTILES = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98)


class Errors(NamedTuple):
    """A number for each word."""

    observed: np.ndarray  # Its error rate over seeds.
    expected: np.ndarray  # What dull causes predict. A slice must exceed this.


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
        holders: dict[tuple[str, str], list[int]] = defaultdict(list)
        by_lemma = {lemma: lemma_conditions(lemma) for lemma in {example.lemma for example in examples}}
        for place, example in enumerate(examples):
            for condition in (*by_lemma[example.lemma], *_cell_conditions(example)):
                holders[condition].append(place)
        holders |= {("column", condition): places for condition, places in _thresholds(examples)}
        self._conditions = sorted((c for c in holders if len(holders[c]) >= FEWEST_LEMMAS), key=_clumsiness)
        self._fields = np.array([field for field, _ in self._conditions], str)
        # The few broad kinds of alternation are a family apart, so that they do not pay for the many single changes.
        families = ["kind" if field == "change" and value in KINDS else field for field, value in self._conditions]
        self._families = np.unique(np.array(families, str), return_inverse=True)[1]
        starts = np.cumsum([0, *(len(holders[condition]) for condition in self._conditions)])
        places = np.fromiter((place for condition in self._conditions for place in holders[condition]), int)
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
        """The most promising ways to add one condition to `parent`."""
        places = np.flatnonzero(among & self.members(parent.conditions))
        meets = self._by_word[places]
        lemmas, *sums = _lemma_sums(meets, self.lemmas[places], [values[places] for values in errors])
        inside = np.stack([values[places] @ meets for values in (np.ones(len(among)), *errors)])
        size = inside[0]

        used = {self._conditions[index][0] for index in parent.conditions}.difference(_REPEATABLE)
        is_choice = (lemmas >= FEWEST_LEMMAS) & (size < len(places)) & ~np.isin(self._fields, list(used))
        choices = np.bincount(self._families, is_choice)
        chosen = np.flatnonzero(is_choice & (inside[1] > inside[2] + 1e-9))
        # Three choices: whether to stop, which family of conditions to add, and which one of them.
        cost = parent.cost * 2 * np.count_nonzero(choices) * choices[self._families[chosen]]

        inside, lemmas = inside[:, chosen], lemmas[chosen]
        outside = np.array([[values[among].sum()] for values in (among, *errors)]) - inside
        inverse_size, rate, expected = (values[chosen] / lemmas for values in sums)
        if parent.conditions:
            # A conjunction could single out the few cells in which some lemmas happen to fail together.
            chance = expected * outside[1].clip(0) / outside[2].clip(1e-9)
            p = cost * fisher_p(rate * lemmas, lemmas, chance.clip(0, 1), outside[0] / spread)
        else:
            rates, expected_rates = (self._lemma_means(values, among) for values in errors)
            p = cost * random_lemmas_p(
                rates, lemmas, 1 / inverse_size, rate, expected * rates.mean() / expected_rates.mean()
            )
        score = (_surprise(*inside) + _surprise(*outside)) / spread - np.log(cost)
        order = np.argsort(-score.round(9), kind="stable")
        reportable = order[(p[order] < ALPHA) & (size[chosen][order] <= LARGEST_SHARE * among.sum())]
        return [
            Candidate(parent.conditions | {int(chosen[i])}, cost[i], round(score[i], 9), p[i], int(size[chosen[i]]))
            for i in dict.fromkeys([*order[: 2 * _BEAM], *reportable[:1]])
        ]

    def _lemma_means(self, values: np.ndarray, among: np.ndarray) -> np.ndarray:
        lemmas = np.unique(self.lemmas[among], return_inverse=True)[1]
        return np.bincount(lemmas, values[among]) / np.bincount(lemmas)


def _lemma_sums(meets: sparse.csr_array, lemmas: np.ndarray, values: Sequence[np.ndarray]) -> list[np.ndarray]:
    """For each column of `meets`: its lemmas' number, and sums over them of 1 / size and of each value's mean."""

    def by_lemma(weights: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((weights, (lemmas, np.arange(len(lemmas))))) @ meets

    sizes = by_lemma(np.ones(len(lemmas)))
    inverse = sizes.power(-1)
    return [part.sum(axis=0) for part in (sizes.sign(), inverse, *(by_lemma(v).multiply(inverse) for v in values))]


def dispersion(residuals: np.ndarray, lemmas: np.ndarray) -> float:
    """How many times less the words tell than independent ones would, as a lemma's words fail together."""
    return max(1.0, float((np.bincount(lemmas, residuals) ** 2).sum() / max((residuals**2).sum(), 1e-12)))


def _surprise(size: np.ndarray, observed: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The log-likelihood that some words gain from having an error rate of their own."""
    observed, expected = observed.clip(0, size), expected.clip(1e-9, size - 1e-9)
    return special.rel_entr(observed, expected) + special.rel_entr(size - observed, size - expected)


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


def _cell_conditions(example: Example) -> Iterator[tuple[str, str]]:
    yield from (("change", name) for name in change_names(example.lemma, example.form))
    yield from (("feature", feature) for feature in set(features(example.tags)))
    yield from (("column", f"{name}={value}") for name, value in example.extra)
    yield "tags", example.tags


def _thresholds(examples: Sequence[Example]) -> Iterator[tuple[str, list[int]]]:
    """For each column of numbers, the words up to and above some of its quantiles."""
    columns: dict[str, np.ndarray] = defaultdict(lambda: np.full(len(examples), np.nan))
    for place, example in enumerate(examples):
        for name, text in example.extra:
            columns[name][place] = number(text)
    for name, values in columns.items():
        if len(np.unique(finite := values[np.isfinite(values)])) > 2:
            for limit in np.unique(np.quantile(finite, _QUANTILES, method="lower")).tolist():
                text = repr(limit).removesuffix(".0")
                yield f"{name}<={text}", np.flatnonzero(values <= limit).tolist()
                yield f"{name}>{text}", np.flatnonzero(values > limit).tolist()


def _clumsiness(condition: tuple[str, str]) -> tuple[object, ...]:
    """Of conditions that hold for the same words, the search takes the first."""
    field, value = condition
    return KINDS.index(value) if value in KINDS else -1, len(sounds(value.strip("-"))), len(value), field, value
