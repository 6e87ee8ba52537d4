"""The rules' side of the vote: affix changes smoothed over endings, then reweighted by the cues of the whole lemma."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable

from morph.data.examples import Example
from morph.data.tags import features
from morph.learners.affixes import Row, Rule, RuleCounts, rule_uses
from morph.learners.cues import Lexicon

_DISCOUNT = 0.5
_MOST_RIVALS = 8  # Cues reweigh only this many of a word's likeliest forms.

Weights = dict[str, dict[str, float]]  # For each change, the log-odds that each cue adds to it.


class CuedRules:
    def __init__(self, rows: list[Row], weights: Weights) -> None:
        self.rows, self.weights = rows, weights
        # A rule counts once for each character seen before an ending, so thirty compounds of one verb are one witness.
        self._counts = RuleCounts(dict.fromkeys(rule_uses(rows)))
        self._lexicon = Lexicon(lemma for lemma, _, _ in rows)

    def chances(self, example: Example) -> dict[str, float]:
        chances = smoothed(self._counts.evidence(example))
        if len(chances) < 2 or not self.weights:
            return chances
        rivals, cues, scores = likeliest(chances), self._lexicon.cues(example.lemma), {}
        for form, chance in rivals.items():
            weights = self.weights.get(change_name(example, form), {})
            scores[form] = math.log(chance) + sum(value * weights.get(cue, 0) for cue, value in cues.items())
        best = max(scores.values())
        odds = {form: math.exp(score - best) for form, score in scores.items()}
        scale = sum(rivals.values()) / sum(odds.values())
        return chances | {form: scale * value for form, value in odds.items()}


def smoothed(evidence: Iterable[Counter[str]]) -> dict[str, float]:
    """Each longer ending's counts, smoothed with the chances from the shorter ones (Kneser and Ney 1995)."""
    chances: dict[str, float] = {}
    for counts in reversed(list(evidence)):
        discount, total = _DISCOUNT if chances else 0, counts.total()
        chances = {
            form: (max(counts[form] - discount, 0) + discount * len(counts) * chances.get(form, 0)) / total
            for form in (*counts, *chances)
        }
    return chances


def likeliest(chances: dict[str, float]) -> dict[str, float]:
    return {form: chances[form] for form in heapq.nlargest(_MOST_RIVALS, chances, key=chances.__getitem__)}


def change_name(example: Example, form: str) -> str:
    return "|".join((*features(example.tags), *Rule.of(example.lemma, form)))
