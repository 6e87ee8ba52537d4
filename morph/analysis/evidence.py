"""A condition's errors, word by word, with the dull causes that a slice must outdo."""

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from morph.analysis import dull_causes
from morph.analysis.conditions import Condition, Lexicon
from morph.analysis.slice_search import Errors, Words
from morph.analysis.statistics import ALPHA, binomial_p
from morph.data.examples import Example
from morph.data.slices import Slice

_MOST_SLICES = 5
_NEARLY_ALL = 0.9
_SMALLEST_HALF = 0.25


@lru_cache(maxsize=2)
def _words(lexicon: Lexicon, rows: tuple[int, ...]) -> Words:
    """Systems that were tested on the same words share the work of listing their conditions."""
    return Words([lexicon.examples[row] for row in rows], lexicon.items.unit.to_numpy()[list(rows)])


@lru_cache(maxsize=2)
def _slips(lexicon: Lexicon) -> dull_causes.Slips:
    items = lexicon.items
    return dull_causes.Slips([Example(*word) for word in zip(items.lemma, items.gold, items.tags, strict=True)])


class Pick(NamedTuple):
    """A slice that the search picked. Each array has an entry for every tested word."""

    slice: Slice
    p_corrected: float
    members: np.ndarray
    left: np.ndarray  # The words that neither a gap in training nor an earlier pick accounts for.
    expected: np.ndarray


class Evidence:
    """Every array has an entry for each tested word; `rows` are their places in the lexicon."""

    def __init__(self, condition: Condition) -> None:
        self.condition = condition
        outcomes = condition.retained.groupby("row").agg(
            errors=("wrong", "sum"), trials=("wrong", "size"), seed=("seed", "min")
        )
        self.rows, self._seeds = outcomes.index.to_numpy(), outcomes.seed
        self.errors, self.trials = outcomes.errors.to_numpy(float), outcomes.trials.to_numpy(float)
        self.wrong = self.errors / self.trials
        self.words = _words(condition.lexicon, tuple(self.rows.tolist()))
        items = condition.lexicon.items.iloc[self.rows]
        self.lengths = np.column_stack([items.lemma.map(len), items.gold.map(len)])
        self.unseen = {cause: marks.to_numpy() for cause, marks in dull_causes.unseen(condition).items()}

        # Where training lacked something and that matters, an error says nothing about the word's class.
        self.set_aside: dict[str, np.ndarray] = {}
        self.searched = np.ones(len(self.rows), bool)
        for cause, marks in self.unseen.items():
            lacking, others = marks & self.searched, ~marks & self.searched
            if lacking.any() and others.any() and self.p(lacking, self.wrong[others].mean()) < ALPHA:
                self.set_aside[str(cause)], self.searched = lacking, others

    def p(self, members: np.ndarray, expected: np.ndarray | float) -> float:
        """The chance of so many errors among `members`, if their lemmas failed as often as `expected`."""
        lemmas = np.unique(self.words.lemmas[members], return_inverse=True)[1]
        weights = 1 / np.bincount(lemmas)[lemmas]
        chance = np.average(np.broadcast_to(expected, len(members))[members], weights=weights)
        return float(binomial_p(weights @ self.wrong[members], lemmas.max() + 1, max(chance, 1e-9)))

    def fitted(self, among: np.ndarray) -> Errors:
        """With what dull causes predict, judging by the words `among` which the search goes on."""
        rival = np.zeros(len(among), bool)
        expected = dull_causes.expected_from_length(self.lengths, self.wrong, self.words.lemmas, among, rival)
        if np.ptp(expected) > 0:  # Length seems to matter. It may only stand in for the best class.
            flat = np.full(len(among), self.wrong[among].mean())
            if best := self.words.best(Errors(self.wrong, flat), among, significant=False):
                rival = self.words.members(best.conditions)
            expected = dull_causes.expected_from_length(self.lengths, self.wrong, self.words.lemmas, among, rival)
        for members in self.set_aside.values():
            expected[members] = self.wrong[members].mean()
        return Errors(self.wrong, expected)

    def picks(self, among: np.ndarray, significant: bool = True) -> list[Pick]:
        """The best slice `among` some words, then the best among those that it leaves, and so on."""
        found, left = [], self.searched
        for _ in range(_MOST_SLICES):
            if not self.wrong[among & left].any():
                break
            errors = self.fitted(among & left)
            best = self.words.best(errors, among & left, significant)
            if best is None:
                break
            members = self.words.members(best.conditions)
            missed = self.wrong * members  # If nearly all of these lack something in training, that is the cause.
            if not any(marks.mean() < _NEARLY_ALL <= missed @ marks / missed.sum() for marks in self.unseen.values()):
                found.append(Pick(self.words.slice(best.conditions), best.p_corrected, members, left, errors.expected))
            left = left & ~members
        return found

    @cached_property
    def picking_half(self) -> np.ndarray | None:
        """The words of the lemmas that every other seed tests, or None if all seeds test the same ones."""
        first_seeds = self._seeds.groupby(self.words.lemmas).transform("min")
        half = np.unique(first_seeds, return_inverse=True)[1] % 2 == 0
        return half if _SMALLEST_HALF < half.mean() < 1 - _SMALLEST_HALF else None

    @cached_property
    def suspect(self) -> np.ndarray:
        """The errors on each word that a slip in its gold form may account for."""
        mistakes = self.condition.retained[self.condition.retained.wrong]
        examples = list(map(Example, mistakes.lemma, mistakes.gold, mistakes.tags))
        marks = _slips(self.condition.lexicon).among(examples, mistakes.prediction.tolist())
        return np.bincount(np.searchsorted(self.rows, mistakes.row), marks, len(self.rows))
