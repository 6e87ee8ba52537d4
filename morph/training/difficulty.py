"""How much of a training set must be learnt by heart."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from morph.data.examples import Example
from morph.data.patterns import shared_prefix

_LONG_ENDING = 4


class HardPairs(NamedTuple):
    """Neighbours in a rhyming dictionary that share a long ending but inflect differently, as drink and prink do.

    A rule that looks at a few letters cannot tell them apart, and a network needs much more training to.
    """

    number: int
    share: float  # Of all the neighbours that inflect differently. It is high when the exceptions follow no pattern.


def hard_pairs(train: Sequence[Example]) -> HardPairs:
    rhyming = sorted((example.tags, example.lemma[::-1], _changed_ends(example)) for example in train)
    is_hard = [
        shared_prefix(backwards, next_backwards) >= _LONG_ENDING
        for (tags, backwards, ends), (next_tags, next_backwards, next_ends) in pairwise(rhyming)
        if tags == next_tags and ends != next_ends
    ]
    return HardPairs(sum(is_hard), sum(is_hard) / max(len(is_hard), 1))


def _changed_ends(example: Example) -> tuple[str, str]:
    stem = shared_prefix(example.lemma, example.form)
    return example.lemma[stem:], example.form[stem:]
