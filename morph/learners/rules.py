"""A baseline that applies the commonest affix change among the lemmas with the longest shared ending."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from morph.data.examples import Example, Hypothesis
from morph.learners.affixes import Row, RuleCounts, rows_of, rule_uses

if TYPE_CHECKING:
    from morph.networks.calibration import Calibration
    from morph.training.context import Run

_TEMPERATURES = (1.0, 0.7, 0.85, 1.2, 1.45, 1.75, 2.1, 2.5, 3.0, 4.0)
_SHORTER_ENDINGS = 0.9  # Their worth, in words. Below 1, they can settle a tie but never outvote a longer ending.


class RuleLearner:
    version = 2

    def fit(self, train: Sequence[Example], dev: Sequence[Example], run: Run) -> RuleModel:
        # Imported here, so that a sweep can check its jobs without waiting for torch.
        from morph.learners.calibrating import calibrate
        from morph.networks.calibration import Calibration

        model = RuleModel(rows_of(train), Calibration())
        run.facts["calibration"] = calibrate(model, [Calibration(each) for each in _TEMPERATURES], dev)
        return model


class RuleModel:
    def __init__(self, rows: list[Row], calibration: Calibration) -> None:
        self.rows, self.calibration = rows, calibration
        self._counts = RuleCounts(rule_uses(rows))

    def predict(self, examples: Sequence[Example], beam: int = 1) -> list[list[Hypothesis]]:
        return [self._rank(example)[:beam] for example in examples]

    def score(self, examples: Sequence[Example]) -> list[float]:
        """The log-probability of each example's own form; minus infinity if no rule gives it."""
        return self.score_at(examples, [self.calibration])[:, 0].tolist()

    def score_at(self, examples: Sequence[Example], calibrations: Sequence[Calibration]) -> np.ndarray:
        scores = [
            [_log_probs(chances, each.temperature).get(example.form, -math.inf) for each in calibrations]
            for example, chances in zip(examples, map(self._chances, examples), strict=True)
        ]
        return np.reshape(scores, (len(examples), len(calibrations)))

    def _rank(self, example: Example) -> list[Hypothesis]:
        log_probs = _log_probs(self._chances(example), self.calibration.temperature)
        ranked = sorted(log_probs, key=lambda form: (-log_probs[form], form))
        # With no rule for these tags, the lemma is only a guess, and has no probability.
        return [Hypothesis(form, log_probs[form]) for form in ranked] or [Hypothesis(example.lemma)]

    def _chances(self, example: Example) -> dict[str, float]:
        """Each ending's counts, with the chances from the shorter endings as a prior."""
        chances: dict[str, float] = {}
        shorter: Counter[str] = Counter()
        for counts in reversed(list(self._counts.evidence(example))):
            if counts != shorter:  # The same words again are no further evidence.
                total = counts.total() + (_SHORTER_ENDINGS if chances else 0)
                chances = {
                    form: (counts.get(form, 0) + _SHORTER_ENDINGS * chances.get(form, 0)) / total
                    for form in chances | counts
                }
            shorter = counts
        return chances


def _log_probs(chances: dict[str, float], temperature: float) -> dict[str, float]:
    weights = {form: chance ** (1 / temperature) for form, chance in chances.items()}
    total = sum(weights.values())
    return {form: math.log(weight / total) for form, weight in weights.items()}
