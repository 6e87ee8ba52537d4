"""Affix changes, counted by the endings of the lemmas that take them. The rule learner and the vote share them."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from morph.data.examples import Example
from morph.data.patterns import shared_prefix
from morph.data.tags import features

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


class RuleUse(NamedTuple):
    """A rule at work on a training lemma with some ending."""

    bundle: tuple[str, ...]
    ending: str
    before: str  # The character before the ending, or nothing.
    rule: Rule


def _endings(lemma: str, shortest: int = 0) -> Iterator[tuple[str, str]]:
    """Longest first, each with the character before it."""
    for size in range(min(len(lemma), _LONGEST_CONTEXT), min(shortest, _LONGEST_CONTEXT) - 1, -1):
        start = len(lemma) - size
        yield lemma[start:], lemma[start - 1 : start] if start else ""


def rule_uses(rows: Iterable[Row]) -> Iterator[RuleUse]:
    for lemma, form, tags in rows:
        rule, bundle = Rule.of(lemma, form), features(tags)
        for ending, before in _endings(lemma, len(rule.old_suffix)):
            yield RuleUse(bundle, ending, before, rule)


class RuleCounts:
    def __init__(self, uses: Iterable[RuleUse]) -> None:
        self._counts: dict[tuple[tuple[str, ...], str], Counter[Rule]] = defaultdict(Counter)
        for bundle, ending, _, rule in uses:
            self._counts[bundle, ending][rule] += 1

    def keep_commonest(self, most: int) -> None:
        for key, rules in self._counts.items():
            if len(rules) > most:
                self._counts[key] = Counter(dict(rules.most_common(most)))

    def evidence(self, example: Example, without: Collection[RuleUse] = ()) -> Iterator[Counter[str]]:
        """For each ending that training shares, longest first: the forms that its rules give, with their counts."""
        bundle = features(example.tags)
        for ending, _ in _endings(example.lemma):
            if rules := self._counts.get((bundle, ending)):
                if without:
                    rules = rules - Counter(use.rule for use in without if use.ending == ending)
                forms: Counter[str] = Counter()
                for rule, count in rules.items():
                    if form := rule.apply(example.lemma):
                        forms[form] += count
                if forms:
                    yield forms


def rows_of(examples: Iterable[Example]) -> list[Row]:
    return [(example.lemma, example.form, example.tags) for example in examples]
