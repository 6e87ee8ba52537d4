"""What is wrong, or may be, in a data file."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from morph.data.examples import Example, conflicts, crossing_lemmas, duplicates
from morph.data.patterns import SUPPLETIVE, change
from morph.languages.japanese import verb_types

PROBLEMS = DUPLICATE, CONFLICT, CROSSING, SUSPECT = (
    "duplicates",
    "conflicts",
    "lemmas in several splits",
    "suspect forms",
)
_COMMON = 50  # Words with the same tags, among which a change that stands alone is odd.


class Flaw(NamedTuple):
    problem: str
    example: Example
    detail: str = ""


def flaws(examples: Sequence[Example]) -> Iterator[Flaw]:
    for example in duplicates(examples):
        yield Flaw(DUPLICATE, example)
    for first, *others in conflicts(examples):
        for example in others:
            yield Flaw(CONFLICT, example, f"{first.place} has {first.form}")
    for example in crossing_lemmas(examples):
        yield Flaw(CROSSING, example)
    examples = [example for example in examples if example.form]
    yield from _japanese_suspects(examples) if verb_types.applies_to(examples) else _suspects(examples)


def _japanese_suspects(examples: Sequence[Example]) -> Iterator[Flaw]:
    for example in examples:
        if verb_types.label(example) == verb_types.UNCLASSIFIED:
            yield Flaw(SUSPECT, example, "fits no verb type, or a kanji hides its vowel")


def _suspects(examples: Sequence[Example]) -> Iterator[Flaw]:
    changes = [change(example.lemma, example.form) for example in examples]
    parts = Counter(part for found in changes for part in found.parts)
    bundles = Counter(example.tags for example in examples)
    characters = Counter(character for example in examples for character in {*example.lemma, *example.form})
    for example, found in zip(examples, changes, strict=True):
        strays = [
            character for character in example.form if characters[character] == 1 and character not in example.lemma
        ]
        if found.name == SUPPLETIVE:
            yield Flaw(SUSPECT, example, "shares no stem with its lemma")
        elif strays and len(examples) >= _COMMON:
            yield Flaw(SUSPECT, example, f"no other row has the character {strays[0]}")
        elif found.internal and bundles[example.tags] >= _COMMON and min(parts[part] for part in found.parts) == 1:
            yield Flaw(SUSPECT, example, f"no other row changes like {found.name}")
