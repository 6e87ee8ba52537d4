"""A linear layer that predicts through oneDNN: on AMD processors, torch's usual fp32 product leaves AVX-512 unused."""

import torch
from torch import Tensor, nn

_HAS_WIDE_VECTORS = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"
_LEAST_PRODUCTS = 1 << 22  # With fewer multiplications, converting costs more than it saves.


class Linear(nn.Linear):
    def forward(self, values: Tensor) -> Tensor:
        is_large = values.numel() * self.out_features >= _LEAST_PRODUCTS
        if _HAS_WIDE_VECTORS and is_large and values.is_cpu and torch.is_inference_mode_enabled():
            return super().forward(values.to_mkldnn()).to_dense()
        return super().forward(values)
