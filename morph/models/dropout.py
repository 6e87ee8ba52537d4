"""Dropout whose masks depend on a seed alone, and are cheap to draw."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

_LEVELS = 1 << 16


class Dropout:
    def __init__(self, rate: float = 0.0, seed: Sequence[int] = (0,)) -> None:
        self.rate = rate
        self.scale = 1 / (1 - rate)
        self._bits = np.random.SFC64(list(seed))

    def draw(self, *shape: int) -> np.ndarray:
        """Ones and zeros, four from each 64-bit draw; torch spends a slower draw on each."""
        count = math.prod(shape)
        draws = self._bits.random_raw(math.ceil(count / 4)).view(np.uint16)[:count]
        return (draws >= min(round(self.rate * _LEVELS), _LEVELS - 1)).view(np.uint8).reshape(shape)

    def keep(self, like: Tensor) -> Tensor:
        if like.is_cuda:
            return torch.empty_like(like).bernoulli_(1 - self.rate)
        return torch.from_numpy(self.draw(*like.shape)).to(like.dtype)

    def __call__(self, values: Tensor) -> Tensor:
        return values * self.keep(values).mul_(self.scale) if self.rate else values

    def add(self, residual: Tensor, update: Tensor) -> Tensor:
        """residual + dropout(update), in one pass."""
        return torch.addcmul(residual, update, self.keep(update), value=self.scale) if self.rate else residual + update


NO_DROPOUT = Dropout()
