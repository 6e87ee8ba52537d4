"""A baseline that learns affix changes and applies the commonest among the lemmas with the longest shared ending."""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from morph.data.examples import Example
from morph.data.patterns import shared_prefix
from morph.data.tags import features
from morph.models.interface import Hypothesis

_LONGEST_CONTEXT = 16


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


class RuleModel:
    def __init__(self, examples: Sequence[Example]) -> None:
        self._rows = [(example.lemma, example.form, example.tags) for example in examples]
        self._rules: dict[tuple[tuple[str, ...], str], Counter[Rule]] = defaultdict(Counter)
        for lemma, form, tags in self._rows:
            rule = Rule.of(lemma, form)
            for size in range(min(len(rule.old_suffix), _LONGEST_CONTEXT), min(len(lemma), _LONGEST_CONTEXT) + 1):
                self._rules[features(tags), lemma[len(lemma) - size :]][rule] += 1

    def evidence(self, example: Example) -> Iterator[Counter[str]]:
        """For each ending that training shares, longest first: the forms that its rules give, with their counts."""
        lemma, bundle = example.lemma, features(example.tags)
        for size in range(min(len(lemma), _LONGEST_CONTEXT), -1, -1):
            if rules := self._rules.get((bundle, lemma[len(lemma) - size :])):
                forms: Counter[str] = Counter()
                for rule, count in rules.items():
                    if form := rule.apply(lemma):
                        forms[form] += count
                if forms:
                    yield forms

    def predict(self, examples: Sequence[Example], beam: int = 1) -> list[list[Hypothesis]]:
        return [self._rank(example)[:beam] for example in examples]

    def _rank(self, example: Example) -> list[Hypothesis]:
        levels = self.evidence(example)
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

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "RuleModel":
        return cls([Example(*row) for row in state["rows"]])
