"""A mixture of a model and affix rules."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from morph.data.examples import Example
from morph.models.interface import Hypothesis, Model
from morph.models.rules import Row, RuleCounts, sightings

_CANDIDATES = 4
_DISCOUNT = 0.5


class Ballot(NamedTuple):
    """The chances of the model's best forms. The rules add none: they know nothing of changes inside a stem."""

    model: dict[str, float]
    rules: dict[str, float]

    def mix(self, weight: float) -> list[Hypothesis]:
        mixed = {form: (1 - weight) * own + weight * self.rules.get(form, 0) for form, own in self.model.items()}
        hypotheses = [Hypothesis(form, math.log(max(chance, 1e-300))) for form, chance in mixed.items()]
        return sorted(hypotheses, key=lambda hypothesis: -hypothesis.log_prob)


class VotingModel:
    """`weight` is the rules' share of the vote."""

    def __init__(self, model: Model, rows: list[Row], weight: float) -> None:
        self._model, self._rows, self.weight = model, rows, weight
        # A rule counts once for each character seen before an ending, so thirty compounds of one verb are one witness.
        self._counts = RuleCounts(dict.fromkeys(sightings(rows)))

    def predict(self, examples: Sequence[Example], beam: int = 1) -> list[list[Hypothesis]]:
        return [ballot.mix(self.weight)[:beam] for ballot in self.ballots(examples, beam)]

    def ballots(self, examples: Sequence[Example], beam: int = 1) -> list[Ballot]:
        ranked = self._model.predict(examples, max(beam, _CANDIDATES))
        return [Ballot(_chances(own), self._rule_chances(e)) for e, own in zip(examples, ranked, strict=True)]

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

    def state(self) -> dict[str, Any]:
        return {"architecture": "vote", "model": self._model.state(), "rows": self._rows, "weight": self.weight}


def _chances(ranked: list[Hypothesis]) -> dict[str, float]:
    odds: dict[str, float] = defaultdict(float)
    for form, log_prob in ranked:
        odds[form] += math.exp(log_prob - ranked[0].log_prob)
    total = sum(odds.values())
    return {form: value / total for form, value in odds.items()}
