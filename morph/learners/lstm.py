"""An attentive LSTM encoder-decoder, as a learner."""

from __future__ import annotations

from typing import TYPE_CHECKING

from morph.learners.transformer import TransformerLearner

if TYPE_CHECKING:
    from morph.training.context import Run
    from morph.training.lstm import LstmModule


class LstmLearner(TransformerLearner):
    """It is trained and calibrated as the Transformers are. Its layers, width and dropout come from the recipe."""

    version = 1

    def __init__(self) -> None:
        super().__init__(copies=False)

    def module(self, run: Run) -> LstmModule:
        from morph.training.lstm import LstmModule

        return LstmModule(self._copies, run.growth)
