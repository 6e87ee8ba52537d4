"""An attentive LSTM encoder-decoder, as a learner."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from morph.common.errors import MorphError
from morph.data.examples import Example
from morph.learners.transformer import TransformerLearner

if TYPE_CHECKING:
    from morph.networks.model import NetworkModel
    from morph.training.context import Run
    from morph.training.lstm import LstmModule


class LstmLearner(TransformerLearner):
    """It is trained and calibrated as the Transformers are. Its width and dropout come from the recipe."""

    version = 2

    def __init__(self, layers: int) -> None:
        super().__init__(copies=False)
        if type(layers) is not int or layers < 1:
            raise MorphError("model.layers must be a whole number above 0")
        self._layers = layers

    def fit(self, train: Sequence[Example], dev: Sequence[Example], run: Run) -> NetworkModel:
        return super().fit(train, dev, replace(run, recipe=run.recipe._replace(layers=self._layers)))

    def module(self, run: Run) -> LstmModule:
        from morph.training.lstm import LstmModule

        return LstmModule(self._copies, run.growth)
