"""The papers' two Transformers, as a learner."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from morph.data.examples import Example

if TYPE_CHECKING:
    from morph.networks.model import NetworkModel
    from morph.training.context import Run
    from morph.training.transformer import TransformerModule

_TEMPERATURES = (1.0, 0.4, 0.55, 0.7, 0.85, 1.2, 1.45, 1.75, 2.1)
_PENALTIES = (0.0, 2.0, 4.0, 6.0, 9.0)
_FLOOR = 2  # Times the chance that label smoothing gives each symbol.


class TransformerLearner:
    """With `copies` it has a pointer-generator. Its size and training come from the recipe."""

    version = 3  # Raise it whenever the network, its training or the sizing of a recipe changes.
    trains_network = True

    def __init__(self, copies: bool) -> None:
        self._copies = copies

    def fit(self, train: Sequence[Example], dev: Sequence[Example], run: Run) -> NetworkModel:
        # Imported here, so that a sweep can check its jobs without waiting for torch and Lightning.
        from morph.learners.calibrating import calibrate
        from morph.networks.calibration import Calibration

        model = self.module(run).fit(train, dev, run).model
        floor = _FLOOR * run.recipe.label_smoothing / run.vocabulary.size
        penalties = _PENALTIES if floor else (0.0,)
        choices = [Calibration(temperature, floor, penalty) for penalty in penalties for temperature in _TEMPERATURES]
        run.facts["calibration"] = calibrate(model, choices, dev)
        return model

    def module(self, run: Run) -> TransformerModule:
        from morph.training.transformer import TransformerModule

        return TransformerModule(self._copies, run.growth)
