"""Dropout that is cheap on a CPU, where drawing torch's own masks takes nearly half of a large step."""

import math

import numpy as np
import torch
from torch import Tensor, nn

_LEVELS = 1 << 16


class Dropout(nn.Dropout):
    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and self.p):
            return values
        if not values.is_cpu:
            return super().forward(values)
        # Seeded from torch's generator, so torch.manual_seed still decides the mask. Each draw gives four decisions.
        bits, count = np.random.SFC64(int(torch.randint(1 << 62, ()))), values.numel()
        draws = bits.random_raw(math.ceil(count / 4)).view(np.uint16)[:count]
        is_kept = draws >= min(round(self.p * _LEVELS), _LEVELS - 1)
        mask = torch.from_numpy(is_kept.view(np.uint8)).view(values.shape).to(values.dtype)
        return values * mask.mul_(1 / (1 - self.p))
