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

    def keep(self, like: Tensor) -> Tensor:
        """Ones and zeros. On a CPU, four come from each 64-bit draw; torch spends a slower draw on each."""
        if like.is_cuda:
            return torch.empty_like(like).bernoulli_(1 - self.rate)
        draws = self._bits.random_raw(math.ceil(like.numel() / 4)).view(np.uint16)[: like.numel()]
        kept = (draws >= min(round(self.rate * _LEVELS), _LEVELS - 1)).view(np.uint8)
        return torch.from_numpy(kept).view(like.shape).to(like.dtype)

    def __call__(self, values: Tensor) -> Tensor:
        return values * self.keep(values).mul_(self.scale) if self.rate else values

    def add(self, residual: Tensor, update: Tensor) -> Tensor:
        """residual + dropout(update), in one pass."""
        return torch.addcmul(residual, update, self.keep(update), value=self.scale) if self.rate else residual + update


NO_DROPOUT = Dropout()
