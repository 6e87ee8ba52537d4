"""A slice names words by their lemma's letters, their change, their tags or their file's columns."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from morph.data import patterns
from morph.data.examples import Example
from morph.data.letters import sounds
from morph.data.tags import features

_LONGEST_ENDING = 5
_LONGEST_BEGINNING = 4
_LONGEST_INSIDE = 2
_PUNCTUATED_DIGITS = re.compile(r"[-+]?\d+([ ,.']\d+)+")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")


class Slice(NamedTuple):
    """The words that meet every condition. An empty field sets none.

    >>> Slice(ending="er", change="-a->-ä-").holds(Example("Vater", "Väter"))
    True
    """

    ending: str = ""
    beginning: str = ""
    contains: str = ""  # `a` may be anywhere in the lemma, and `-a-` must have a letter on each side.
    change: str = ""
    tags: str = ""  # A whole bundle.
    feature: tuple[str, ...] = ()
    column: tuple[str, ...] = ()  # Such as `gender=f`, `frequency<=3` or `frequency>100`.
    group: str = ""

    def holds(self, example: Example) -> bool:
        return (
            self.group in ("", example.group)
            and (not self.tags or features(self.tags) == features(example.tags))
            and all(feature in features(example.tags) for feature in self.feature)
            and all(_meets(example, condition) for condition in self.column)
            and self._fits(example.lemma)
            and (not self.change or self.change in change_names(example.lemma, example.form))
        )

    def _fits(self, lemma: str) -> bool:
        spellings, inner = _spellings(lemma), _inner(self.contains)
        return (
            any(word.endswith(self.ending.lower()) for word in spellings)
            and any(word.startswith(self.beginning.lower()) for word in spellings)
            and any(inner.lower() in word[1:-1] if inner else self.contains.lower() in word for word in spellings)
        )

    def describe(self) -> str:
        """In words, such as "words that end in -er, where a becomes ä in the stem"."""
        if self.group:
            return f"group {self.group}"
        inner = _inner(self.contains)
        letters = [
            f"begin with {self.beginning}-" if self.beginning else "",
            f"have {inner} inside" if inner else f"contain {self.contains}" if self.contains else "",
            f"end in -{self.ending}" if self.ending else "",
        ]
        clauses = [
            f"tagged {self.tags}" if self.tags else "",
            f"whose tags include {_joined(self.feature)}" if self.feature else "",
            f"with {_joined(self.column)}" if self.column else "",
            f"that {_joined(letters)}" if any(letters) else "",
            f"where {patterns.describe(self.change)}" if self.change else "",
        ]
        return f"words {', '.join(filter(None, clauses))}"


def _joined(phrases: Iterable[str]) -> str:
    return " and ".join(filter(None, phrases))


def _inner(contains: str) -> str:
    return contains[1:-1] if contains[:1] == contains[-1:] == "-" else ""


def _spellings(lemma: str) -> set[str]:
    return {lemma.lower(), sounds(lemma.lower())}


def number(text: str) -> float:
    """NaN, which no comparison holds for, if the text is no number."""
    try:
        return float(text)
    except ValueError:
        return math.nan


def unclear_numbers(examples: Iterable[Example]) -> dict[str, str]:
    """The further columns that cannot be compared by size, each with the reason: 1,096 can be read two ways."""
    columns: dict[str, dict[str, str]] = defaultdict(dict)  # Each value, with the first lemma that has it.
    for example in examples:
        for name, value in example.extra:
            columns[name].setdefault(value, example.lemma)
    reasons = {}
    for name, lemmas in columns.items():
        unclear = list(filter(_PUNCTUATED_DIGITS.fullmatch, lemmas))
        has_hundreds = any(value.isdecimal() and len(value) == 3 for value in lemmas)
        if not (has_hundreds and all(map(_THOUSANDS.fullmatch, unclear))):  # Beside 959, 1.096 may be 1096.
            unclear = [value for value in unclear if math.isnan(number(value))]
        if unclear:
            reasons[name] = (
                f"{lemmas[unclear[0]]} has the {name} {unclear[0]}; write thousands with no separator, "
                "and decimals after a point"
            )
    return reasons


def _meets(example: Example, condition: str) -> bool:
    return any(
        condition == f"{name}={value}"
        or (condition.startswith(f"{name}<=") and number(value) <= number(condition.removeprefix(f"{name}<=")))
        or (condition.startswith(f"{name}>") and number(value) > number(condition.removeprefix(f"{name}>")))
        for name, value in example.extra
    )


def change_names(lemma: str, form: str) -> set[str]:
    """Every name that a slice may give to this change: the whole, each part, each alternation, and its kinds."""
    found = patterns.change(lemma, form)
    return {found.name, *found.parts, *found.alternations} | ({patterns.INTERNAL} if found.internal else set())


def lemma_conditions(lemma: str) -> set[tuple[str, str]]:
    """The short endings, beginnings and inner letters that hold for a lemma, each as a field and its value."""
    found = set()
    for word in _spellings(lemma):
        found |= {("ending", word[-size:]) for size in range(1, _LONGEST_ENDING + 1)}
        found |= {("beginning", word[:size]) for size in range(1, _LONGEST_BEGINNING + 1)}
        found |= {("contains", character) for character in word}
        for size in range(1, _LONGEST_INSIDE + 1):
            found |= {("contains", f"-{word[start : start + size]}-") for start in range(1, len(word) - size)}
    return {(field, value) for field, value in found if value == value.strip()}  # An override cannot end in a space.
