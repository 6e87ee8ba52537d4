"""Give the rule learner a vote on each form."""

from typing import Annotated

from pydantic import Field

from morph.data.examples import Example
from morph.learners.remedies import BaseRemedy
from morph.models.interface import Model
from morph.models.rules import rows_of
from morph.models.vote import VotingModel


class Remedy(BaseRemedy):
    # The rules' weight. How far they can be trusted depends on the language, so a run takes the first best on dev.
    weights: Annotated[list[Annotated[float, Field(gt=0, lt=1)]], Field(min_length=1)]

    def wrap(self, model: Model, train: list[Example], dev: list[Example]) -> Model:
        voting = VotingModel(model, rows_of(train), self.weights[0])
        ballots = list(zip(dev, voting.ballots(dev), strict=True))
        voting.weight = max(self.weights, key=lambda w: sum(b.mix(w)[0].form == e.form for e, b in ballots))
        return voting
