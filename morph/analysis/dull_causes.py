"""Causes of errors that are no class of words: unseen tags, unseen characters, length, and slips in the gold forms."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from rapidfuzz.distance import OSA
from scipy import special

from morph.analysis.conditions import Condition
from morph.analysis.slice_search import dispersion
from morph.analysis.subsets import has_unseen_character, has_unseen_tags
from morph.data.examples import Example
from morph.data.patterns import change

UNSEEN_TAGS, UNSEEN_CHARACTERS, LENGTH = "unseen tags", "unseen characters", "length"
_MOST_TERMS = 6
_WORTH_A_TERM = 8.0  # A chi-squared of about p = 0.005, as each term is the best of many.
_RIDGE = 0.05
_RARE_OVERALL, _RARE_AMONG_LOOKALIKES = 0.01, 0.05
_MOST_ALIKE, _MOST_ALIKE_SHARE = 2, 0.1  # The lemmas that may have the very same slip, or their share of all slips.


def unseen(condition: Condition) -> pd.DataFrame:
    """For each tested row of the lexicon, whether training lacked its tags, and one of its characters."""
    marks = pd.DataFrame(False, condition.retained.row, [UNSEEN_TAGS, UNSEEN_CHARACTERS])
    if condition.trained:
        marks[UNSEEN_TAGS], marks[UNSEEN_CHARACTERS] = has_unseen_tags(condition), has_unseen_character(condition)
    return marks.groupby(level=0).mean() > 0.5


def expected_from_length(
    lengths: np.ndarray, wrong: np.ndarray, lemmas: np.ndarray, among: np.ndarray, rival: np.ndarray
) -> np.ndarray:
    """Each word's chance of an error, from the columns of `lengths`, as fitted `among` some of the words.

    It is a logistic regression on slopes and steps. A class of words has typical lengths, so a term enters only if the
    errors call for it even when the `rival` class has a rate of its own. The final fit is on those terms alone.
    """
    shapes, shape_of_word = np.unique(np.column_stack([rival, lengths]), axis=0, return_inverse=True)
    shape_of_word = shape_of_word.ravel()
    sizes, errors = (np.bincount(shape_of_word, values * among, len(shapes)) for values in (1.0, wrong))
    steps = [column[:, None] >= np.unique(column)[1:] for column in shapes.T[1:]]
    terms = np.hstack([(shapes[:, 1:] - lengths.mean(0)) / 4, *steps])

    def deviance(chance: np.ndarray) -> float:
        return -2 * (errors @ np.log(chance) + (sizes - errors) @ np.log1p(-chance))

    design = np.column_stack([shapes[:, 0], np.ones(len(shapes))])
    chance = _logistic(design, sizes, errors)
    for _ in range(_MOST_TERMS):
        root = np.sqrt(sizes * chance * (1 - chance))[:, None]
        fresh = terms - design @ np.linalg.lstsq(design * root, terms * root)[0]
        promise = ((errors - sizes * chance) @ fresh) ** 2 / (((fresh * root) ** 2).sum(0) + 1)  # Rao's score test.
        wider = np.column_stack([design, terms[:, promise.argmax()]])
        better = _logistic(wider, sizes, errors)
        spread = dispersion((wrong - chance[shape_of_word])[among], lemmas[among])
        if deviance(chance) - deviance(better) < _WORTH_A_TERM * spread:
            break
        design, chance = wider, better
    return _logistic(design[:, 1:], sizes, errors)[shape_of_word]


def _logistic(design: np.ndarray, sizes: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """The fitted chances, by Newton's method. The ridge keeps a length with no errors finite."""
    weights = np.zeros(design.shape[1])
    for _ in range(25):
        chance = special.expit(design @ weights)
        curvature = (design.T * sizes * chance * (1 - chance)) @ design + _RIDGE * np.eye(len(weights))
        step = np.linalg.solve(curvature, design.T @ (errors - sizes * chance) - _RIDGE * weights)
        weights += step / max(1, np.abs(step).max() / 2)
        if np.abs(step).max() < 1e-6:
            break
    return special.expit(design @ weights).clip(1e-9, 1 - 1e-9)


class Slips:
    """Tells a likely slip in a gold form from a rare inflection."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._size = len(examples)
        self._lookalikes = Counter(_shape(example) for example in examples)
        self._counts = Counter(
            (part, scope)
            for example in examples
            for part in change(example.lemma, example.form).parts
            for scope in (None, example.lemma, _shape(example))
        )

    def among(self, examples: Sequence[Example], predictions: Sequence[str]) -> list[bool]:
        """Which of these errors a slip may account for. Slips scatter, so a change that many of them share is real."""
        marks = list(map(self._is_suspect, examples, predictions))
        names = [change(example.lemma, example.form).name for example in examples]
        suspects = {(name, e.lemma) for name, e, is_marked in zip(names, examples, marks, strict=True) if is_marked}
        lemmas = Counter(name for name, _ in suspects)
        most = max(_MOST_ALIKE, _MOST_ALIKE_SHARE * len(suspects))
        return [is_marked and lemmas[name] <= most for name, is_marked in zip(names, marks, strict=True)]

    def _is_suspect(self, example: Example, prediction: str) -> bool:
        """Whether the gold form is one keystroke from the prediction, by a change that other words do not bear out."""
        if OSA.distance(example.form, prediction) != 1:
            return False
        lookalikes = self._lookalikes[_shape(example)] - 1
        parts = set(change(example.lemma, example.form).parts) - set(change(example.lemma, prediction).parts)
        return any(
            self._counts[part, example.lemma] == 1
            and self._counts[part, _shape(example)] - 1 <= 1 + _RARE_AMONG_LOOKALIKES * lookalikes
            and self._counts[part, None] - 1 <= _RARE_OVERALL * self._size
            for part in parts
        )


def _shape(example: Example) -> tuple[str, str]:
    return example.tags, example.lemma[-2:]
