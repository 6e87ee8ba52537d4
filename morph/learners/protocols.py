"""What morph asks of a learner, and of the model that it returns. Neither needs to extend anything."""

from collections.abc import Sequence
from typing import Protocol

from morph.data.examples import Example, Hypothesis
from morph.training.context import Run


class Model(Protocol):
    """A model may also have `score(examples)`, the log-probability of each example's own form."""

    def predict(self, examples: Sequence[Example], beam: int = 1) -> list[list[Hypothesis]]:
        """For each example, in order, up to `beam` forms, the best first. The examples have only lemma and tags."""


class Learner(Protocol):
    """It is made from the keys of its YAML file, but `name` and `_target_`."""

    def fit(self, train: Sequence[Example], dev: Sequence[Example], run: Run) -> Model:
        """Both sets are already ablated."""
