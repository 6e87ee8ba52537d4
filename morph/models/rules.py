"""A baseline that learns affix changes and applies the commonest among the lemmas with the longest shared ending."""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from morph.data.examples import Example
from morph.data.patterns import shared_prefix
from morph.data.tags import features
from morph.models.interface import Hypothesis

_LONGEST_CONTEXT = 16
Row = tuple[str, str, str]  # Lemma, form and tags, as a checkpoint holds them.


class Rule(NamedTuple):
    old_prefix: str
    new_prefix: str
    old_suffix: str
    new_suffix: str

    @classmethod
    def of(cls, lemma: str, form: str) -> "Rule":
        start, form_start, size = 0, 0, shared_prefix(lemma, form)
        if not size:
            start, form_start, size = SequenceMatcher(None, lemma, form, False).find_longest_match()
        if size < 2 and (start or form_start):  # One shared character is chance, not a stem.
            start = form_start = size = 0
        return cls(lemma[:start], form[:form_start], lemma[start + size :], form[form_start + size :])

    def apply(self, lemma: str) -> str | None:
        stop = len(lemma) - len(self.old_suffix)
        if stop < len(self.old_prefix) or not lemma.startswith(self.old_prefix) or not lemma.endswith(self.old_suffix):
            return None
        return unicodedata.normalize("NFC", self.new_prefix + lemma[len(self.old_prefix) : stop] + self.new_suffix)


class Sighting(NamedTuple):
    """A rule seen at work on a lemma with some ending."""

    bundle: tuple[str, ...]
    ending: str
    before: str  # The character before the ending, or nothing.
    rule: Rule


def _endings(lemma: str, shortest: int = 0) -> Iterator[tuple[str, str]]:
    """Longest first, each with the character before it."""
    for size in range(min(len(lemma), _LONGEST_CONTEXT), min(shortest, _LONGEST_CONTEXT) - 1, -1):
        start = len(lemma) - size
        yield lemma[start:], lemma[start - 1 : start] if start else ""


def sightings(rows: Iterable[Row]) -> Iterator[Sighting]:
    for lemma, form, tags in rows:
        rule, bundle = Rule.of(lemma, form), features(tags)
        for ending, before in _endings(lemma, len(rule.old_suffix)):
            yield Sighting(bundle, ending, before, rule)


class RuleCounts:
    def __init__(self, seen: Iterable[Sighting]) -> None:
        self._counts: dict[tuple[tuple[str, ...], str], Counter[Rule]] = defaultdict(Counter)
        for bundle, ending, _, rule in seen:
            self._counts[bundle, ending][rule] += 1

    def evidence(self, example: Example) -> Iterator[Counter[str]]:
        """For each ending that training shares, longest first: the forms that its rules give, with their counts."""
        bundle = features(example.tags)
        for ending, _ in _endings(example.lemma):
            if rules := self._counts.get((bundle, ending)):
                forms: Counter[str] = Counter()
                for rule, count in rules.items():
                    if form := rule.apply(example.lemma):
                        forms[form] += count
                if forms:
                    yield forms


def rows_of(examples: Iterable[Example]) -> list[Row]:
    return [(example.lemma, example.form, example.tags) for example in examples]


class RuleModel:
    def __init__(self, rows: list[Row]) -> None:
        self._rows, self._counts = rows, RuleCounts(sightings(rows))

    def predict(self, examples: Sequence[Example], beam: int = 1) -> list[list[Hypothesis]]:
        return [self._rank(example)[:beam] for example in examples]

    def _rank(self, example: Example) -> list[Hypothesis]:
        levels = self._counts.evidence(example)
        longest = next(levels, Counter([example.lemma]))
        most = max(longest.values())
        leaders = sorted(form for form, count in longest.items() if count == most)
        while len(leaders) > 1 and (shorter := next(levels, None)):  # Shorter endings settle a tie.
            most = max(shorter[form] for form in leaders)
            leaders = [form for form in leaders if shorter[form] == most]
        ranked = sorted(longest, key=lambda form: (form != leaders[0], -longest[form], form))
        return [Hypothesis(form, math.log(longest[form] / longest.total())) for form in ranked]

    def state(self) -> dict[str, Any]:
        return {"architecture": "rules", "rows": self._rows}
