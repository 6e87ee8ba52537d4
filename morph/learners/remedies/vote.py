"""Give affix rules a vote on each form."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from morph.data.examples import Example, RightForms
from morph.learners.affixes import rows_of
from morph.learners.remedies import BaseRemedy
from morph.learners.vote import VotingModel


class Remedy(BaseRemedy):
    version = 3

    # The rules' weight, in order of preference. How far they can be trusted depends on the language, so dev decides.
    weights: Annotated[list[Annotated[float, Field(ge=0, lt=1)]], Field(min_length=1)]

    def wrap(self, model: Any, train: list[Example], dev: list[Example]) -> Any:
        # Imported here, so that a sweep can check its jobs without waiting for SciPy.
        from morph.learners.cue_fitting import fit_cued_rules

        voting, right_forms = VotingModel(model, fit_cued_rules(rows_of(train)), 0.0), RightForms(dev)
        ballots = list(zip(dev, voting.ballots(dev), strict=True))

        def right_on_dev(weight: float) -> np.ndarray:
            return np.array([right_forms.accepts(e.lemma, e.tags, ballot.mix(weight)[0].form) for e, ballot in ballots])

        voting.weight = chosen_weight({weight: right_on_dev(weight) for weight in self.weights}, right_on_dev(0.0))
        return voting


def chosen_weight(is_right: dict[float, np.ndarray], is_right_alone: np.ndarray) -> float:
    """The first weight that does no worse than the model alone, and is within a standard error of the best.

    A dev set has few hard words, so the very best weight often wins by luck.
    """
    best = max(is_right, key=lambda weight: is_right[weight].sum())
    for weight, right in is_right.items():
        behind, standard_error = is_right[best].sum() - right.sum(), np.sqrt((is_right[best] != right).sum())
        if right.sum() >= is_right_alone.sum() and behind <= standard_error:
            return weight
    return best
