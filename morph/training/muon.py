"""Muon (Jordan et al. 2024), which learns rare classes in far fewer steps than Adam.

torch.optim.Muon always computes in bf16, which most CPUs only emulate, and reads its learning rate on the host, which a
CUDA graph cannot.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.8
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_ITERATIONS = 5
_ADAM_SIZE = 0.2  # The usual root mean square of Adam's update, so that both can share a learning rate.


def orthogonalised(matrices: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
    """Each matrix of the stack with its singular values brought close to 1."""
    if matrices.size(1) > matrices.size(2):
        return orthogonalised(matrices.mT.contiguous(), dtype).mT
    linear, cubic, quintic = _NEWTON_SCHULZ
    matrices = (matrices / torch.linalg.matrix_norm(matrices, keepdim=True).clamp(min=1e-7)).to(dtype)
    for _ in range(_ITERATIONS):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=linear)
    return matrices.float()


class Muon(torch.optim.Optimizer):
    """Nesterov momentum, orthogonalised: a direction that few examples ask for moves as far as a common one."""

    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float, bf16: bool = False) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})
        self._dtype = torch.bfloat16 if bf16 else torch.float32

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        if closure:
            with torch.enable_grad():
                closure()
        (group,) = self.param_groups
        by_shape = defaultdict(list)  # Matrices of one shape are updated as one stack.
        for matrix in group["params"]:
            by_shape[matrix.shape].append(matrix)
        for shape, matrices in by_shape.items():
            gradients = torch.stack([torch.zeros_like(m) if m.grad is None else m.grad for m in matrices])
            state = self.state[matrices[0]]
            if not state:
                state["momentum"] = torch.zeros_like(gradients)
            state["momentum"].lerp_(gradients, 1 - _MOMENTUM)
            directions = orthogonalised(gradients.lerp(state["momentum"], _MOMENTUM), self._dtype)
            updates = directions * (_ADAM_SIZE * max(shape) ** 0.5)
            if group["weight_decay"]:
                updates += group["weight_decay"] * torch.stack(matrices)
            for matrix, update in zip(matrices, updates * group["lr"], strict=True):
                matrix.sub_(update)
