"""Groupings that serve any language. Each takes an example and names its group."""

from morph.common.errors import MorphError
from morph.data.examples import Example
from morph.data.patterns import change

UNLABELLED = "(unlabelled)"


def column(example: Example) -> str:
    if not example.group:
        raise MorphError(f"{example.place}: {example.lemma} has no group label (a column named group)")
    return example.group


def tags(example: Example) -> str:
    return example.tags


def pattern(example: Example) -> str:
    return change(example.lemma, example.form).name


def column_or_pattern(example: Example) -> str:
    return example.group or pattern(example)
