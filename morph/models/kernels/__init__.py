"""Numba kernels for training large models on a CPU. They give the plain layers' results, dropout masks included.

Loading them costs seconds and memory, so this file, which says when they pay, does not import them.
"""

import torch
from torch import Tensor

LANES = 64
_NARROWEST = 256


def _is_large_cpu_step(states: Tensor) -> bool:
    """The kernels use one thread."""
    return states.requires_grad and states.is_cpu and states.size(1) >= _NARROWEST and torch.get_num_threads() == 1


def attention_pays(states: Tensor, head_width: int) -> bool:
    return _is_large_cpu_step(states) and head_width == LANES


def sparsity_pays(states: Tensor, hidden: int) -> bool:
    """Dense products have hardware of their own in bf16 and on Apple's chips."""
    if not _is_large_cpu_step(states) or states.size(1) % LANES or hidden % LANES:
        return False
    return not torch.is_autocast_enabled("cpu") and torch.backends.cpu.get_cpu_capability().startswith("AVX")
