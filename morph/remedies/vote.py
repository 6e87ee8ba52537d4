"""Give the rule learner a vote on each form."""

from typing import Annotated

from pydantic import Field

from morph.data.examples import Example
from morph.models.interface import Model
from morph.models.rules import RuleModel
from morph.models.vote import VotingModel
from morph.remedies import BaseRemedy


class Remedy(BaseRemedy):
    weight: Annotated[float, Field(gt=0, lt=1)]

    def wrap(self, model: Model, examples: list[Example]) -> Model:
        return VotingModel(model, RuleModel(examples), self.weight)
