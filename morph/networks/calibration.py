"""Turning a network's scores into probabilities that can be believed."""

import math
from typing import NamedTuple

from torch import Tensor


class Calibration(NamedTuple):
    """A correction of each symbol's distribution. It keeps their order, so greedy decoding gives the same forms.

    A temperature above 1 spreads the chances out. Label smoothing also leaves a little on every symbol, however
    absurd, and no temperature can take that away alone: so symbols less likely than `floor` pay a further `penalty`.
    """

    temperature: float = 1.0
    floor: float = 0.0
    penalty: float = 0.0

    def __call__(self, log_probs: Tensor) -> Tensor:
        scores = log_probs / self.temperature
        if self.penalty:
            scores = scores - self.penalty * (log_probs < math.log(self.floor))
        return scores.log_softmax(-1)
