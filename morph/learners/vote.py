"""A mixture of a model and affix rules."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from morph.data.examples import Example, Hypothesis
from morph.learners.affixes import Row, RuleCounts, rule_uses
from morph.training.answers import ask, score

_CANDIDATES = 4
_DISCOUNT = 0.5


class Ballot(NamedTuple):
    """The chances that each side gives. Only the model's forms stand: rules know nothing of changes inside a stem."""

    model: dict[str, float]
    rules: dict[str, float]

    def chance(self, form: str, weight: float, own: float) -> float:
        return (1 - weight) * own + weight * self.rules.get(form, 0)

    def mix(self, weight: float) -> list[Hypothesis]:
        mixed = {form: self.chance(form, weight, own) for form, own in self.model.items()}
        ranked = sorted(mixed, key=lambda form: -mixed[form])
        return [Hypothesis(form, math.log(max(mixed[form], 1e-300))) for form in ranked]


class VotingModel:
    """`weight` is the rules' share of the vote."""

    def __init__(self, model: Any, rows: list[Row], weight: float) -> None:
        self.model, self.rows, self.weight = model, rows, weight
        # A rule counts once for each character seen before an ending, so thirty compounds of one verb are one witness.
        self._counts = RuleCounts(dict.fromkeys(rule_uses(rows)))

    def predict(self, examples: Sequence[Example], beam: int = 1) -> list[list[Hypothesis]]:
        return [ballot.mix(self.weight)[:beam] for ballot in self.ballots(examples, beam)]

    def ballots(self, examples: Sequence[Example], beam: int = 1) -> list[Ballot]:
        ballots = []
        for example, ranked in zip(examples, ask(self.model, examples, max(beam, _CANDIDATES)), strict=True):
            own, rules = _chances(ranked), self._rule_chances(example)
            if len(ranked) == 1 and rules:  # A model that offers no choice leaves it to the rules to name a rival.
                own.setdefault(max(rules, key=rules.__getitem__), 0.0)
            ballots.append(Ballot(own, rules))
        return ballots

    def score(self, examples: Sequence[Example]) -> list[float]:
        scores = []
        for example, ballot, own in zip(examples, self.ballots(examples), score(self.model, examples), strict=True):
            chance = ballot.chance(example.form, self.weight, ballot.model.get(example.form, math.exp(own)))
            scores.append(math.log(chance) if chance else -math.inf)
        return scores

    def _rule_chances(self, example: Example) -> dict[str, float]:
        """Each longer ending's counts, smoothed with the chances from the shorter ones (Kneser and Ney 1995)."""
        chances: dict[str, float] = {}
        for counts in reversed(list(self._counts.evidence(example))):
            discount, total = _DISCOUNT if chances else 0, counts.total()
            chances = {
                form: (max(counts[form] - discount, 0) + discount * len(counts) * chances.get(form, 0)) / total
                for form in (*counts, *chances)
            }
        return chances


def _chances(ranked: list[Hypothesis]) -> dict[str, float]:
    """They sum to 1. Where the model gives no probabilities, each form counts half as much as the one before."""
    odds: dict[str, float] = defaultdict(float)
    best = ranked[0].log_prob
    for rank, (form, log_prob) in enumerate(ranked):
        is_unscored = log_prob is None or best is None or math.isinf(best)
        odds[form] += 0.5**rank if is_unscored else math.exp(log_prob - best)  # type: ignore[operator]
    total = sum(odds.values())
    return {form: value / total for form, value in odds.items()}
