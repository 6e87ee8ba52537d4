"""The character Transformer of Wu et al. (2021): pre-norm, with tags that carry no position."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from morph.models.batches import MASKED, Grid, Source, Target
from morph.models.dropout import NO_DROPOUT, Dropout
from morph.models.layers import Attended, DecoderLayer, EncoderLayer, KeysValues
from morph.models.vocabulary import END, Vocabulary

PLACEHOLDERS = 8  # Embeddings for unseen characters; neighbours in a lemma get different ones.
_POSITIONS = 1024
_LONGEST_WAVE = 100  # Not the usual 10,000: words are short, and slow waves cannot tell their places apart.


class Memory(NamedTuple):
    """What the decoder knows of its source and of its own output so far. Every tensor has the batch first."""

    source: Sequence[Attended]
    source_mask: Tensor
    extra: Sequence[Tensor]  # For a subclass's output layer.
    position: int  # Of the next symbol.
    past: Sequence[Attended] = ()

    def select(self, rows: Tensor) -> "Memory":
        def pairs(layers: Sequence[Attended]) -> list[KeysValues]:
            cached = cast(Sequence[KeysValues], layers)
            return [(keys.index_select(0, rows), values.index_select(0, rows)) for keys, values in cached]

        extra = [tensor.index_select(0, rows) for tensor in self.extra]
        return Memory(pairs(self.source), self.source_mask[rows], extra, self.position, pairs(self.past))


def sinusoids(count: int, width: int) -> Tensor:
    angles = torch.arange(count)[:, None] * _LONGEST_WAVE ** (-torch.arange(0, width, 2) / width)
    return torch.cat([angles.sin(), angles.cos()], 1)


class Network(nn.Module):
    copies = False
    positions: Tensor

    def __init__(self, vocabulary: Vocabulary, layers: int, width: int, feedforward: int, heads: int) -> None:
        super().__init__()
        self.size, self.width = vocabulary.size, width
        self.embedding = nn.Embedding(vocabulary.size + PLACEHOLDERS + vocabulary.feature_count, width)
        self.encoder = nn.ModuleList(EncoderLayer(width, heads, feedforward) for _ in range(layers))
        self.encoder_norm = nn.LayerNorm(width)
        self.decoder = nn.ModuleList(DecoderLayer(width, heads, feedforward) for _ in range(layers))
        self.decoder_norm = nn.LayerNorm(width)
        self.output_bias = nn.Parameter(torch.zeros(vocabulary.size))
        self.register_buffer("positions", sinusoids(_POSITIONS, width), persistent=False)
        nn.init.normal_(self.embedding.weight, std=0.5 * width**-0.5)

    def embed(self, rows: Tensor) -> Tensor:
        return self.embedding(rows) * self.width**0.5

    def character_rows(self, ids: Tensor) -> Tensor:
        return torch.where(ids < self.size, ids, self.size + ids % PLACEHOLDERS)

    def encode(self, source: Source, dropout: Dropout = NO_DROPOUT) -> Memory:
        grid = source.grid
        places = torch.arange(grid.length, device=source.ids.device).expand_as(source.ids)  # batch, length
        in_lemma = places < source.lemma_lengths
        rows = torch.where(in_lemma, self.character_rows(source.ids), source.ids + self.size + PLACEHOLDERS)
        positions = self.positions[grid.pack((places + 1 + source.shift) * in_lemma)]
        states = self.embed(grid.pack(rows)) + positions  # symbols, width
        mask = ((places >= source.lengths) * MASKED)[:, None, None]  # batch, 1, 1, length
        states = dropout(states)
        for layer in self.encoder:
            states = layer(states, grid, mask, dropout)
        states = self.encoder_norm(states)
        read = [cast(DecoderLayer, layer).cross_attention.read(states, grid) for layer in self.decoder]
        return Memory(read, mask, self.remember(states, source, in_lemma), 1 + source.shift)

    def decode(
        self, previous: Tensor, grid: Grid, memory: Memory, dropout: Dropout = NO_DROPOUT
    ) -> tuple[Tensor, Memory]:
        """Log-probabilities of the next symbols, for whole forms at once or for one more step after `memory.past`."""
        stop = memory.position + grid.length
        places = torch.arange(memory.position, stop, device=previous.device).expand_as(previous)
        embedded = self.embed(self.character_rows(grid.pack(previous))) + self.positions[grid.pack(places)]
        future = embedded.new_full((grid.length, grid.length), MASKED).triu(1) if grid.length > 1 else None
        states, past = dropout(embedded), []  # symbols, width
        for index, layer in enumerate(self.decoder):
            before = memory.past[index] if memory.past else None
            states, present = layer(states, grid, future, memory.source[index], memory.source_mask, dropout, before)
            past.append(present)
        log_probs = self.predict(self.decoder_norm(states), embedded, grid, memory)
        return log_probs, memory._replace(position=stop, past=past)

    def remember(self, encoded: Tensor, source: Source, in_lemma: Tensor) -> Sequence[Tensor]:
        return ()

    def logits(self, states: Tensor) -> Tensor:
        return functional.linear(states, self.embedding.weight[: self.size], self.output_bias).float()

    def predict(self, states: Tensor, embedded: Tensor, grid: Grid, memory: Memory) -> Tensor:
        return self.logits(states).log_softmax(-1)  # symbols, vocabulary

    def forward(self, source: Source, target: Target, dropout: Dropout = NO_DROPOUT) -> Tensor:
        previous = functional.pad(target.ids[:, :-1], (1, 0), value=END)
        return self.decode(previous, target.grid, self.encode(source, dropout), dropout)[0]

    def loss(self, source: Source, target: Target, dropout: Dropout, smoothing: float) -> Tensor:
        """Label-smoothed cross-entropy, summed over the target's symbols."""
        log_probs = self(source, target, dropout)
        gold = log_probs.gather(1, target.grid.pack(target.ids)[:, None]).squeeze(1)
        real = target.grid.pack(torch.arange(target.grid.length, device=gold.device) < target.lengths)
        return -(torch.lerp(gold, log_probs[:, : self.size].mean(1), smoothing) * real).sum()
