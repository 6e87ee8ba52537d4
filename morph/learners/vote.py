"""A mixture of a model and affix rules."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from morph.data.examples import Example, Hypothesis
from morph.learners.cued_rules import CuedRules
from morph.training.answers import ask, score

_CANDIDATES = 4


class Ballot(NamedTuple):
    """The chances that each side gives. The forms in `model` stand; the rules' best is among them, if only at 0."""

    model: dict[str, float]
    rules: dict[str, float]

    def chance(self, form: str, weight: float, own: float) -> float:
        return (1 - weight) * own + weight * self.rules.get(form, 0)

    def mix(self, weight: float) -> list[Hypothesis]:
        mixed = {form: self.chance(form, weight, own) for form, own in self.model.items()}
        ranked = sorted(mixed, key=lambda form: -mixed[form])
        return [Hypothesis(form, math.log(max(mixed[form], 1e-300))) for form in ranked]


class VotingModel:
    """`weight` is the rules' share. With `only_reranks`, they name a form only if the model gives just one."""

    def __init__(self, model: Any, rules: CuedRules, weight: float, only_reranks: bool = False) -> None:
        self.model, self.rules, self.weight, self.only_reranks = model, rules, weight, only_reranks

    def predict(self, examples: Sequence[Example], beam: int = 1) -> list[list[Hypothesis]]:
        return [ballot.mix(self.weight)[:beam] for ballot in self.ballots(examples, beam)]

    def ballots(self, examples: Sequence[Example], beam: int = 1) -> list[Ballot]:
        ballots = []
        for example, ranked in zip(examples, ask(self.model, examples, max(beam, _CANDIDATES)), strict=True):
            own, rules = _chances(ranked), self.rules.chances(example)
            if rules and (len(ranked) == 1 or not self.only_reranks):
                own.setdefault(max(rules, key=rules.__getitem__), 0.0)
            ballots.append(Ballot(own, rules))
        return ballots

    def score(self, examples: Sequence[Example]) -> list[float]:
        scores = []
        for example, ballot, own in zip(examples, self.ballots(examples), score(self.model, examples), strict=True):
            chance = ballot.chance(example.form, self.weight, ballot.model.get(example.form, math.exp(own)))
            scores.append(math.log(chance) if chance else -math.inf)
        return scores


def _chances(ranked: list[Hypothesis]) -> dict[str, float]:
    """They sum to 1. Where the model gives no probabilities, each form counts half as much as the one before."""
    odds: dict[str, float] = defaultdict(float)
    best = ranked[0].log_prob
    for rank, (form, log_prob) in enumerate(ranked):
        is_unscored = log_prob is None or best is None or math.isinf(best)
        odds[form] += 0.5**rank if is_unscored else math.exp(log_prob - best)  # type: ignore[operator]
    total = sum(odds.values())
    return {form: value / total for form, value in odds.items()}
