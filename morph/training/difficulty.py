"""How much of a training set must be learnt by heart."""

from collections.abc import Sequence
from itertools import pairwise

from morph.data.examples import Example
from morph.data.patterns import shared_prefix

_LONG_ENDING = 4


def hard_pairs(train: Sequence[Example]) -> int:
    """Neighbours in a rhyming dictionary that share a long ending but inflect differently, as drink and prink do.

    A rule that looks at a few letters cannot tell them apart, and a network needs many more epochs to.
    """
    rhyming = sorted((example.tags, example.lemma[::-1], _changed_ends(example)) for example in train)
    return sum(
        tags == next_tags and ends != next_ends and shared_prefix(backwards, next_backwards) >= _LONG_ENDING
        for (tags, backwards, ends), (next_tags, next_backwards, next_ends) in pairwise(rhyming)
    )


def _changed_ends(example: Example) -> tuple[str, str]:
    stem = shared_prefix(example.lemma, example.form)
    return example.lemma[stem:], example.form[stem:]
