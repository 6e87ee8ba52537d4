"""Give the rule learner a vote on each form."""

from typing import Annotated, Any

from pydantic import Field

from morph.data.examples import Example, RightForms
from morph.learners.affixes import rows_of
from morph.learners.remedies import BaseRemedy
from morph.learners.vote import VotingModel


class Remedy(BaseRemedy):
    version = 2

    # The rules' weight. How far they can be trusted depends on the language, so a run takes the first best on dev.
    weights: Annotated[list[Annotated[float, Field(ge=0, lt=1)]], Field(min_length=1)]

    def wrap(self, model: Any, train: list[Example], dev: list[Example]) -> Any:
        voting, right_forms = VotingModel(model, rows_of(train), self.weights[0]), RightForms(dev)
        ballots = list(zip(dev, voting.ballots(dev), strict=True))

        def right_on_dev(weight: float) -> int:
            return sum(right_forms.accepts(e.lemma, e.tags, ballot.mix(weight)[0].form) for e, ballot in ballots)

        voting.weight = max(self.weights, key=right_on_dev)
        return voting
