"""A mixture of a model and the rule learner."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from morph.data.examples import Example
from morph.models.interface import Hypothesis, Model
from morph.models.rules import RuleModel

_CANDIDATES = 4
_BACK_OFF = 0.3


class VotingModel:
    def __init__(self, model: Model, rules: RuleModel, weight: float) -> None:
        self._model, self._rules, self._weight = model, rules, weight

    def predict(self, examples: Sequence[Example], beam: int = 1) -> list[list[Hypothesis]]:
        ranked = self._model.predict(examples, max(beam, _CANDIDATES))
        return [self._mix(example, own)[:beam] for example, own in zip(examples, ranked, strict=True)]

    def _mix(self, example: Example, ranked: list[Hypothesis]) -> list[Hypothesis]:
        rules = self._rule_chances(example)
        # The rules choose among the model's forms: alone they know nothing of changes inside a stem.
        chances: dict[str, float] = defaultdict(float)
        for form, log_prob in ranked:
            chances[form] += (1 - self._weight) * math.exp(log_prob - ranked[0].log_prob)
        total = sum(chances.values()) / (1 - self._weight)
        mixed = {form: chance / total + self._weight * rules.get(form, 0) for form, chance in chances.items()}
        hypotheses = [Hypothesis(form, math.log(max(chance, 1e-300))) for form, chance in mixed.items()]
        return sorted(hypotheses, key=lambda hypothesis: -hypothesis.log_prob)

    def _rule_chances(self, example: Example) -> dict[str, float]:
        """Each longer ending's counts, smoothed with the chances from the shorter ones (Witten and Bell 1991)."""
        chances: dict[str, float] = {}
        for counts in reversed(list(self._rules.evidence(example))):
            prior = _BACK_OFF * len(counts) if chances else 0
            total = counts.total() + prior
            chances = {form: (counts[form] + prior * chances.get(form, 0)) / total for form in (*counts, *chances)}
        return chances

    def state(self) -> dict[str, Any]:
        return {
            "architecture": "vote",
            "model": self._model.state(),
            "rules": self._rules.state(),
            "weight": self._weight,
        }
