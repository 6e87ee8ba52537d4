"""Pre-norm Transformer layers. They compute what torch's own do, dropout sites included, and can cache keys."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from morph.networks.dropout import Dropout
from morph.networks.linear import Linear


def attention_mask(allowed: Tensor) -> Tensor:
    """From (rows, queries, keys) truth values to what attention adds to its scores.

    The penalty is finite, so that a padding symbol with nothing to attend to gives no NaN.
    """
    return (~allowed * -3e4)[:, None]  # rows, 1, queries, keys


class Attention(nn.Module):
    """`parts` is how many of query, key and value are projected from the layer's own input."""

    def __init__(self, width: int, heads: int, dropout: float, parts: int) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.project = Linear(width, parts * width)
        self.output = Linear(width, width)
        self.dropout = Dropout(dropout)

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
        queries, keys, values = (
            part.unflatten(2, (self.heads, -1)).transpose(1, 2)  # rows, heads, length, head width
            for part in (queries, keys, values)
        )
        mask = mask.to(queries.dtype)
        if queries.is_cpu and queries.size(2) > 1:  # There, torch's own is slow on short words, and with dropout.
            products = queries @ keys.contiguous().mT  # rows, heads, queries, keys
            scores = torch.add(mask, products, alpha=queries.size(3) ** -0.5)
            weights = scores.movedim(3, 0).softmax(0)  # A softmax along a short last axis is not vectorised.
            mixed = self.dropout(weights).movedim(0, 3) @ values
        else:
            rate = self.dropout.p if self.training else 0.0
            mixed = functional.scaled_dot_product_attention(queries, keys, values, mask, rate)
        return self.dropout(self.output(mixed.transpose(1, 2).flatten(2)))  # rows, length, width


class SelfAttention(Attention):
    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__(width, heads, dropout, parts=3)

    def forward(self, states: Tensor, mask: Tensor, past: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Also returns the keys and values, side by side, which the next decoding step gives back as `past`."""
        width = states.size(2)
        queries, keys_values = self.project(self.norm(states)).split([width, 2 * width], 2)
        if past is not None:
            keys_values = torch.cat([past, keys_values], 1)  # rows, length so far, 2 * width
        keys, values = keys_values.chunk(2, 2)
        return states + self.attend(queries, keys, values, mask), keys_values


class CrossAttention(Attention):
    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__(width, heads, dropout, parts=1)
        self.project_source = Linear(width, 2 * width)

    def forward(self, states: Tensor, source: Tensor, mask: Tensor) -> Tensor:
        """`source` comes from `project_source`, which is applied once for all decoding steps."""
        keys, values = source.chunk(2, 2)
        return states + self.attend(self.project(self.norm(states)), keys, values, mask)


class FeedForward(nn.Module):
    def __init__(self, width: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.expand = Linear(width, hidden)
        self.contract = Linear(hidden, width)
        self.dropout = Dropout(dropout)

    def forward(self, states: Tensor) -> Tensor:
        hidden = self.dropout(self.expand(self.norm(states)).relu_())  # rows, length, hidden
        return states + self.dropout(self.contract(hidden))


class EncoderLayer(nn.Module):
    def __init__(self, width: int, heads: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.attention = SelfAttention(width, heads, dropout)
        self.feedforward = FeedForward(width, hidden, dropout)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        states, _ = self.attention(states, mask)
        return self.feedforward(states)


class DecoderLayer(nn.Module):
    def __init__(self, width: int, heads: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.attention = SelfAttention(width, heads, dropout)
        self.cross_attention = CrossAttention(width, heads, dropout)
        self.feedforward = FeedForward(width, hidden, dropout)

    def forward(
        self, states: Tensor, mask: Tensor, source: Tensor, source_mask: Tensor, past: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        states, keys_values = self.attention(states, mask, past)
        return self.feedforward(self.cross_attention(states, source, source_mask)), keys_values
