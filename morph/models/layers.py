"""Pre-norm Transformer layers on packed symbols. They compute what torch's own layers do, dropout sites included."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from morph.models import kernels
from morph.models.batches import Grid, Packed
from morph.models.dropout import Dropout

KeysValues = tuple[Tensor, Tensor]  # each batch, heads, length, head width
Attended = KeysValues | Packed  # The latter in training alone, for the kernel.


def attend(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None, dropout: Dropout) -> Tensor:
    """Torch's fused kernel on a GPU. On a CPU it is slower than plain arithmetic for sequences as short as words."""
    if queries.is_cuda:
        mask = None if mask is None else mask.to(queries.dtype)
        return functional.scaled_dot_product_attention(queries, keys, values, mask, dropout.rate)
    # Keys run down the columns, since softmax is slow along short rows.
    one_query = queries.size(2) == 1
    with torch.autocast("cpu", enabled=False):
        queries, keys, values = queries.float(), keys.float(), values.float()
        # batch, heads, keys, queries
        scores = (keys * queries).sum(-1, keepdim=True) if one_query else keys @ queries.mT
        scale = queries.size(-1) ** -0.5
        weights = dropout((scores * scale if mask is None else torch.add(mask.mT, scores, alpha=scale)).softmax(-2))
        return (weights * values).sum(2, keepdim=True) if one_query else weights.mT @ values


class Attention(nn.Module):
    def __init__(self, width: int, heads: int, inputs: int) -> None:
        super().__init__()
        self.heads, self.head_width = heads, width // heads
        self.norm = nn.LayerNorm(width)
        self.project = nn.Linear(width, inputs * width)
        self.output = nn.Linear(width, width)

    def split(self, packed: Tensor, grid: Grid) -> tuple[Tensor, ...]:
        padded = grid.pad(packed).view(grid.batch, grid.length, -1, self.heads, self.head_width)
        parts = padded.permute(2, 0, 3, 1, 4)  # part, batch, heads, length, head width
        return (parts.contiguous() if grid.length > 1 else parts).unbind()

    def attend_padded(
        self, queries: Tensor, grid: Grid, source: KeysValues, mask: Tensor | None, dropout: Dropout
    ) -> Tensor:
        return self.output(grid.pack(attend(queries, *source, mask, dropout).transpose(1, 2).flatten(2)))

    def attend_packed(self, queries: Packed, source: Packed, mask: Tensor | None, dropout: Dropout) -> Tensor:
        from morph.models.kernels import attention

        return self.output(attention.attend(queries, source, self.heads, mask, dropout))


class SelfAttention(Attention):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__(width, heads, inputs=3)

    def forward(
        self, states: Tensor, grid: Grid, mask: Tensor | None, dropout: Dropout, past: KeysValues | None = None
    ) -> tuple[Tensor, Attended]:
        normed = self.norm(states)
        projected = Packed(self.project(normed), grid)
        if past is None and kernels.attention_pays(normed, self.head_width):
            return dropout.add(states, self.attend_packed(projected, projected, mask, dropout)), projected
        queries, keys, values = self.split(*projected)
        if past is not None:
            keys, values = torch.cat([past[0], keys], 2), torch.cat([past[1], values], 2)
        return dropout.add(states, self.attend_padded(queries, grid, (keys, values), mask, dropout)), (keys, values)


class CrossAttention(Attention):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__(width, heads, inputs=1)
        self.project_source = nn.Linear(width, 2 * width)

    def read(self, encoded: Tensor, grid: Grid) -> Attended:
        projected = Packed(self.project_source(encoded), grid)
        if kernels.attention_pays(encoded, self.head_width):
            return projected
        keys, values = self.split(*projected)
        return keys, values

    def forward(self, states: Tensor, grid: Grid, source: Attended, mask: Tensor, dropout: Dropout) -> Tensor:
        projected = Packed(self.project(self.norm(states)), grid)
        if isinstance(source, Packed):
            return dropout.add(states, self.attend_packed(projected, source, mask, dropout))
        (queries,) = self.split(*projected)
        return dropout.add(states, self.attend_padded(queries, grid, source, mask, dropout))


class FeedForward(nn.Module):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.expand = nn.Linear(width, hidden)
        self.contract = nn.Linear(hidden, width)

    def forward(self, states: Tensor, dropout: Dropout) -> Tensor:
        normed, units = self.norm(states), self.expand.out_features
        if kernels.sparsity_pays(normed, units):
            from morph.models.kernels.feedforward import SparseFeedForward

            weights = self.expand.weight, self.expand.bias, self.contract.weight, self.contract.bias
            kept = dropout.draw(len(states), units)
            return dropout.add(states, SparseFeedForward.apply(normed, *weights, kept, dropout.scale))
        hidden = self.expand(normed)  # symbols, hidden
        if dropout.rate:
            # Autograd need not see this mask or keep it: ReLU already stops the gradient wherever it gives zero.
            hidden.detach().mul_(dropout.keep(hidden))
        update = torch.addmm(self.contract.bias, hidden.relu_(), self.contract.weight.T, alpha=dropout.scale)
        return dropout.add(states, update)


class EncoderLayer(nn.Module):
    def __init__(self, width: int, heads: int, hidden: int) -> None:
        super().__init__()
        self.attention = SelfAttention(width, heads)
        self.feedforward = FeedForward(width, hidden)

    def forward(self, states: Tensor, grid: Grid, mask: Tensor, dropout: Dropout) -> Tensor:
        return self.feedforward(self.attention(states, grid, mask, dropout)[0], dropout)


class DecoderLayer(nn.Module):
    def __init__(self, width: int, heads: int, hidden: int) -> None:
        super().__init__()
        self.attention = SelfAttention(width, heads)
        self.cross_attention = CrossAttention(width, heads)
        self.feedforward = FeedForward(width, hidden)

    def forward(
        self,
        states: Tensor,
        grid: Grid,
        mask: Tensor | None,
        source: Attended,
        source_mask: Tensor,
        dropout: Dropout,
        past: KeysValues | None,
    ) -> tuple[Tensor, Attended]:
        states, present = self.attention(states, grid, mask, dropout, past)
        return self.feedforward(self.cross_attention(states, grid, source, source_mask, dropout), dropout), present
