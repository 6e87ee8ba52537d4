"""The feed-forward block, skipping its zeros.

ReLU and dropout leave about a third of the hidden units, and five of the block's six matrix products need no others.
Each kernel copies what it reuses into a tile that fits the first-level cache, and finds non-zeros by bit masks.
"""

from typing import Any

import numpy as np
import torch
from numba import njit
from torch import Tensor

from morph.models.kernels import LANES
from morph.models.kernels.lanes import PARTS, add_dot, add_scaled, load, nonzero_bits, pop_lowest, store

_BLOCK = 256  # Rows that use a tile before the next replaces it.


@njit(inline="always")
def _cut(matrix: np.ndarray, top: int, left: int, tile: np.ndarray) -> None:
    for row in range(min(len(tile), len(matrix) - top)):
        store(tile, row, 0, load(matrix, top + row, left))


@njit
def _accumulate(
    block: np.ndarray, masks: np.ndarray, dense: np.ndarray, top: int, tile: np.ndarray, out: np.ndarray
) -> None:
    """out += block @ dense[top : top + LANES]"""
    for column in range(0, dense.shape[1], LANES):
        _cut(dense, top, column, tile)
        for row in range(len(out)):
            bits, total = masks[row], load(out, row, column)
            while bits:
                place, bits = pop_lowest(bits)
                total = add_scaled(total, load(tile, place, 0), block[row, place])
            store(out, row, column, total)


@njit
def _product(sparse: np.ndarray, dense: np.ndarray, tile: np.ndarray, out: np.ndarray) -> None:
    """out += sparse @ dense"""
    block, masks = np.empty((_BLOCK, LANES), np.float32), np.empty(_BLOCK, np.uint64)
    for top in range(0, len(sparse), _BLOCK):
        rows = out[top : top + _BLOCK]
        for left in range(0, sparse.shape[1], LANES):
            _cut(sparse, top, left, block)
            for row in range(len(rows)):
                masks[row] = nonzero_bits(load(block, row, 0))
            _accumulate(block, masks, dense, left, tile, rows)


@njit
def _transposed_product(sparse: np.ndarray, dense: np.ndarray, tile: np.ndarray, out: np.ndarray) -> None:
    """out += sparse.T @ dense"""
    # Rows that lay a power of two apart would evict each other from the cache.
    block, masks = np.empty((LANES, _BLOCK + 16), np.float32), np.empty(_BLOCK, np.uint64)
    for left in range(0, sparse.shape[1], _BLOCK):
        rows = out[left : left + _BLOCK]
        for top in range(0, len(sparse), LANES):
            masks[:] = 0
            for place in range(min(LANES, len(sparse) - top)):
                for row in range(0, len(rows), LANES):
                    store(block, place, row, load(sparse, top + place, left + row))
                for row in range(len(rows)):
                    masks[row] |= np.uint64(block[place, row] != 0) << np.uint64(place)
            _accumulate(block.T, masks, dense, top, tile, rows)


@njit(fastmath={"reassoc"})
def _sampled_product(sparse: np.ndarray, first: np.ndarray, second: np.ndarray, tile: np.ndarray) -> None:
    """Overwrite each non-zero of `sparse` with that element of first @ second.T"""
    sums, masks = np.zeros((_BLOCK * LANES, PARTS), np.float32), np.empty(_BLOCK, np.uint64)
    for top in range(0, len(sparse), _BLOCK):
        count = min(_BLOCK, len(sparse) - top)
        for left in range(0, sparse.shape[1], LANES):
            for row in range(count):
                masks[row] = nonzero_bits(load(sparse, top + row, left))
            for column in range(0, first.shape[1], LANES):
                _cut(second, left, column, tile)
                index = 0
                for row in range(count):
                    bits, held = masks[row], load(first, top + row, column)
                    while bits:
                        place, bits = pop_lowest(bits)
                        add_dot(sums, index, held, load(tile, place, 0))
                        index += 1
            index = 0
            for row in range(count):
                bits = masks[row]
                while bits:
                    place, bits = pop_lowest(bits)
                    total = np.float32(0)
                    for part in range(PARTS):
                        total += sums[np.uint64(index), part]
                        sums[np.uint64(index), part] = 0
                    sparse[top + row, np.uint64(left) + place] = total
                    index += 1


@njit
def _activate(hidden: np.ndarray, bias: np.ndarray, kept: np.ndarray, scale: np.float32) -> None:
    for row in range(len(hidden)):
        for unit in range(len(bias)):
            value = hidden[row, unit] + bias[unit]
            hidden[row, unit] = (0 if value < 0 else value) * (scale * np.float32(kept[row, unit]))


def _call(kernel: Any, sparse: Tensor, dense: Tensor, out: Tensor) -> Tensor:
    # The tile is torch's because its memory is aligned to cache lines.
    kernel(sparse.numpy(), dense.detach().contiguous().numpy(), torch.empty(LANES, LANES).numpy(), out.numpy())
    return out


class SparseFeedForward(torch.autograd.Function):
    """(relu(states @ expand.T + expand_bias) * kept * scale) @ contract.T + contract_bias"""

    @staticmethod
    def forward(
        context: Any,
        states: Tensor,
        expand: Tensor,
        expand_bias: Tensor,
        contract: Tensor,
        contract_bias: Tensor,
        kept: np.ndarray,
        scale: float,
    ) -> Tensor:
        hidden, contract = states @ expand.T, contract.T.contiguous()  # symbols, hidden; hidden, width
        _activate(hidden.numpy(), expand_bias.detach().numpy(), kept, np.float32(scale))
        context.save_for_backward(states, expand, contract, hidden)
        context.scale = scale
        return _call(_product, hidden, contract, contract_bias.repeat(len(states), 1))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        states, expand, contract, hidden = context.saved_tensors
        gradient = gradient.contiguous()
        of_contract = _call(_transposed_product, hidden, gradient, torch.zeros_like(contract))
        # From here `hidden` holds its own gradient. Autograd is told, so that it would refuse a second pass.
        torch.autograd.graph.increment_version(hidden)
        tile = torch.empty(LANES, LANES)
        _sampled_product(hidden.numpy(), gradient.numpy(), (contract * context.scale).numpy(), tile.numpy())
        of_states = _call(_product, hidden, expand, torch.zeros_like(states))
        of_expand = _call(_transposed_product, hidden, states, torch.zeros_like(expand))
        return of_states, of_expand, hidden.sum(0), of_contract.T.contiguous(), gradient.sum(0), None, None
