"""Attention straight on packed symbols. For words, padding them and splitting them by head cost more than attending.

A head is LANES wide. Queries are a projection's first columns; keys, then values, are its last.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from numba import njit
from torch import Tensor

from morph.models.batches import MASKED, Packed
from morph.models.dropout import Dropout
from morph.models.kernels import LANES
from morph.models.kernels.lanes import add_scaled, dot, load, store

_SCALE = np.float32(LANES**-0.5)


class _Layout(NamedTuple):
    query_starts: np.ndarray
    key_starts: np.ndarray
    mask: np.ndarray  # batch, queries, keys
    keep: np.ndarray  # batch, heads, keys, queries
    weights: np.ndarray  # query symbols, heads, keys; the forward pass fills it


@njit(inline="always")
def _add(out: np.ndarray, row: int, column: int, lanes: Any, factor: np.float32) -> None:
    store(out, row, column, add_scaled(load(out, row, column), lanes, factor))


@njit(error_model="numpy")
def _forward(layout: _Layout, queries: np.ndarray, source: np.ndarray, out: np.ndarray) -> None:
    query_starts, key_starts, mask, keep, weights = layout
    width = out.shape[1]
    for word in range(len(mask)):
        first, count = key_starts[word], key_starts[word + 1] - key_starts[word]
        for place, row in enumerate(range(query_starts[word], query_starts[word + 1])):
            for head, left in enumerate(range(0, width, LANES)):
                keys, values = source.shape[1] - 2 * width + left, source.shape[1] - width + left
                query, top, total = load(queries, row, left), np.float32(MASKED), np.float32(0)
                for key in range(count):
                    weights[row, head, key] = _SCALE * dot(query, load(source, first + key, keys))
                    top = max(top, weights[row, head, key] + mask[word, place, key])
                for key in range(count):
                    weights[row, head, key] = 0 if mask[word, place, key] else np.exp(weights[row, head, key] - top)
                    total += weights[row, head, key]
                attended = load(out, row, left)
                for key in range(count):
                    weights[row, head, key] /= total
                    weight = weights[row, head, key] * keep[word, head, key, place]
                    attended = add_scaled(attended, load(source, first + key, values), weight)
                store(out, row, left, attended)


@njit
def _backward(
    layout: _Layout,
    queries: np.ndarray,
    source: np.ndarray,
    of_out: np.ndarray,
    of_queries: np.ndarray,
    of_source: np.ndarray,
) -> None:
    """Each `of_x` is the gradient of x."""
    query_starts, key_starts, mask, keep, weights = layout
    width, of_weights = of_out.shape[1], np.empty(weights.shape[2], np.float32)
    for word in range(len(mask)):
        first, count = key_starts[word], key_starts[word + 1] - key_starts[word]
        for place, row in enumerate(range(query_starts[word], query_starts[word + 1])):
            for head, left in enumerate(range(0, width, LANES)):
                keys, values = source.shape[1] - 2 * width + left, source.shape[1] - width + left
                of_attended, mean = load(of_out, row, left), np.float32(0)
                for key in range(count):
                    kept = keep[word, head, key, place]
                    _add(of_source, first + key, values, of_attended, weights[row, head, key] * kept)
                    of_weights[key] = kept * dot(of_attended, load(source, first + key, values))
                    mean += weights[row, head, key] * of_weights[key]
                for key in range(count):
                    of_score = _SCALE * weights[row, head, key] * (of_weights[key] - mean)
                    _add(of_queries, row, left, load(source, first + key, keys), of_score)
                    _add(of_source, first + key, keys, load(queries, row, left), of_score)


def _arrays(*tensors: Tensor) -> list[np.ndarray]:
    return [tensor.detach().contiguous().numpy() for tensor in tensors]


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, queries: Tensor, source: Tensor, layout: _Layout, heads: int) -> Tensor:
        out = queries.new_zeros(len(queries), heads * LANES)
        _forward(layout, *_arrays(queries, source, out))
        context.save_for_backward(queries, source)
        context.layout, context.is_self = layout, queries is source
        return out

    @staticmethod
    def backward(context: Any, of_out: Tensor) -> tuple[Tensor | None, ...]:
        queries, source = context.saved_tensors
        of_queries = queries.new_zeros(queries.shape)
        of_source = of_queries if context.is_self else source.new_zeros(source.shape)
        _backward(context.layout, *_arrays(queries, source, of_out, of_queries, of_source))
        return of_queries, None if context.is_self else of_source, None, None


def attend(queries: Packed, source: Packed, heads: int, mask: Tensor | None, dropout: Dropout) -> Tensor:
    batch, length, keys = queries.grid.batch, queries.grid.length, source.grid.length
    masks = (torch.zeros(()) if mask is None else mask.float()).expand(batch, 1, length, keys)[:, 0]
    layout = _Layout(
        queries.grid.starts(),
        source.grid.starts(),
        masks.contiguous().numpy(),
        dropout(torch.ones(batch, heads, keys, length)).numpy(),
        np.empty((len(queries.symbols), heads, keys), np.float32),
    )
    own = queries.symbols.float()
    return _Attention.apply(own, own if source is queries else source.symbols.float(), layout, heads)
