"""What is wrong, or may be, in a data file."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from morph.data.examples import Example, conflicts, crossing_lemmas, duplicates
from morph.languages import language_of

PROBLEMS = FORMLESS, DUPLICATE, CONFLICT, CROSSING, SUSPECT = (
    "rows with no form",
    "duplicates",
    "conflicts",
    "lemmas in several splits",
    "suspect forms",
)


class Flaw(NamedTuple):
    problem: str
    example: Example
    detail: str = ""


def flaws(examples: Sequence[Example]) -> Iterator[Flaw]:
    inflected = [example for example in examples if example.form]
    if inflected:  # A file with no forms at all is a covered test set.
        yield from (Flaw(FORMLESS, example) for example in examples if not example.form)
    for example in duplicates(inflected or examples):
        yield Flaw(DUPLICATE, example)
    for first, *others in conflicts(inflected):
        for example in others:
            yield Flaw(CONFLICT, example, f"{first.place} has {first.form}")
    for example in crossing_lemmas(examples):
        yield Flaw(CROSSING, example)
    for example, reason in language_of(inflected).suspects(inflected):
        yield Flaw(SUSPECT, example, reason)
