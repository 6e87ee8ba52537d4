"""The character Transformer of Wu et al. (2021), with or without the pointer-generator of See et al. (2017)."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from morph.networks.dropout import Dropout
from morph.networks.layers import DecoderLayer, EncoderLayer, attention_mask
from morph.networks.rows import Rows, Source, decoder_input
from morph.networks.vocabulary import Vocabulary

_PLACEHOLDERS = 8  # Embeddings for unseen characters; neighbours in a lemma get different ones.
_POSITIONS = 1024
_LONGEST_WAVE = 100  # Not the usual 10,000: words are short, and slow waves cannot tell their places apart.
_SMALLEST_CHANCE = 1e-30


class Memory(NamedTuple):
    """What the decoder knows of its source, and of its own output so far. Every tensor has the rows first."""

    source: Source
    encoded: Tensor
    source_keys_values: Sequence[Tensor]  # One for each decoder layer, as below.
    written: Rows | None = None  # What the decoder has been fed.
    written_keys_values: Sequence[Tensor] = ()

    def select(self, rows: Tensor) -> "Memory":
        return Memory(
            Source(self.source.rows.select(rows), self.source.in_lemma[rows]),
            self.encoded.index_select(0, rows),
            [layer.index_select(0, rows) for layer in self.source_keys_values],
            self.written.select(rows) if self.written else None,
            [layer.index_select(0, rows) for layer in self.written_keys_values],
        )


def _sinusoids(count: int, width: int) -> Tensor:
    angles = torch.arange(count)[:, None] * _LONGEST_WAVE ** (-torch.arange(0, width, 2) / width)
    return torch.cat([angles.sin(), angles.cos()], 1)


def _same_word(queries: Rows, keys: Rows) -> Tensor:
    return queries.word[:, :, None] == keys.word[:, None]  # rows, queries, keys


class Transformer(nn.Module):
    """Pre-norm, with tied input and output embeddings, and tags that carry no position."""

    positions: Tensor

    def __init__(
        self,
        vocabulary: Vocabulary,
        copies: bool,
        layers: int,
        width: int,
        feedforward: int,
        heads: int,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self.size, self.width, self.copies = vocabulary.size, width, copies
        # The table holds the characters, then the placeholders, then the tag features.
        self.embedding = nn.Embedding(vocabulary.size + _PLACEHOLDERS + vocabulary.feature_count, width)
        self.encoder = nn.ModuleList(EncoderLayer(width, heads, feedforward, dropout) for _ in range(layers))
        self.encoder_norm = nn.LayerNorm(width)
        self.decoder = nn.ModuleList(DecoderLayer(width, heads, feedforward, dropout) for _ in range(layers))
        self.decoder_norm = nn.LayerNorm(width)
        self.output_bias = nn.Parameter(torch.zeros(vocabulary.size))
        self.dropout = Dropout(dropout)
        self.register_buffer("positions", _sinusoids(_POSITIONS, width), persistent=False)
        nn.init.normal_(self.embedding.weight, std=0.5 * width**-0.5)
        if copies:
            self.pointer = nn.Linear(width, width)
            self.gate = nn.Linear(3 * width, 1)

    def forward(self, source: Source, forms: Rows) -> Tensor:
        """In the place of each symbol of `forms`, the log-probabilities given the true symbols before it."""
        log_probs, _ = self.decode(decoder_input(forms), self.encode(source))
        return log_probs

    def encode(self, source: Source) -> Memory:
        rows, in_lemma = source
        entries = torch.where(in_lemma, self._character_entries(rows.ids), rows.ids + self.size + _PLACEHOLDERS)
        states = self.dropout(self._embed(entries, (rows.place + 1) * in_lemma))  # rows, length, width
        mask = attention_mask(_same_word(rows, rows))
        for layer in self.encoder:
            states = layer(states, mask)
        encoded = self.encoder_norm(states)
        attentions = [cast(DecoderLayer, layer).cross_attention for layer in self.decoder]
        return Memory(source, encoded, [attention.project_source(encoded) for attention in attentions])

    def decode(self, previous: Rows, memory: Memory) -> tuple[Tensor, Memory]:
        """The log-probabilities of what follows each symbol of `previous`: whole forms, or one more step of them."""
        written = previous
        if memory.written:
            written = Rows(*(torch.cat(pair, 1) for pair in zip(memory.written, previous, strict=True)))
        is_earlier = written.place[:, None] <= previous.place[:, :, None]
        mask = attention_mask(_same_word(previous, written) & is_earlier)
        own_source = _same_word(previous, memory.source.rows)
        source_mask = attention_mask(own_source)

        embedded = self._embed(self._character_entries(previous.ids), previous.place + 1)
        states, cached = self.dropout(embedded), []  # rows, length, width
        for index, layer in enumerate(self.decoder):
            past = memory.written_keys_values[index] if memory.written else None
            states, keys_values = layer(states, mask, memory.source_keys_values[index], source_mask, past)
            cached.append(keys_values)
        states = self.decoder_norm(states)

        logits = functional.linear(states, self.embedding.weight[: self.size], self.output_bias).float()
        if self.copies:
            log_probs = self._generate_or_copy(logits, states, embedded, memory, own_source)
        else:
            log_probs = logits.log_softmax(2)  # rows, length, vocabulary
        return log_probs, memory._replace(written=written, written_keys_values=cached)

    def _embed(self, entries: Tensor, positions: Tensor) -> Tensor:
        return torch.add(
            functional.embedding(positions, self.positions), self.embedding(entries), alpha=self.width**0.5
        )

    def _character_entries(self, ids: Tensor) -> Tensor:
        return torch.where(ids < self.size, ids, self.size + ids % _PLACEHOLDERS)

    def _generate_or_copy(
        self, logits: Tensor, states: Tensor, embedded: Tensor, memory: Memory, own_source: Tensor
    ) -> Tensor:
        """A gate mixes the vocabulary's distribution with attention over the lemma, in the extended vocabulary."""
        (source, in_lemma), queries = memory.source, self.pointer(states)
        with torch.autocast("cuda" if states.is_cuda else "cpu", enabled=False):
            penalties = ~(own_source & in_lemma[:, None]) * -1e9
            scores = torch.baddbmm(penalties, queries.float(), memory.encoded.mT, alpha=self.width**-0.5)
            attention = scores.softmax(2)  # rows, length, source length
            # The gate is linear in what is attended to, the state and the input. Part by part it is much cheaper.
            on_source, on_state, on_input = self.gate.weight[0].chunk(3)
            attended = (attention * (memory.encoded @ on_source)[:, None]).sum(2)
            gate = (attended + states @ on_state + embedded @ on_input + self.gate.bias)[:, :, None]  # rows, length, 1
            generated = functional.pad(logits.softmax(2) * gate.sigmoid(), (0, source.ids.size(1)))
            # A repeated character's attention is first moved to its first place. A GPU would otherwise add the
            # pieces in any order, and two runs would differ.
            ids = source.ids * in_lemma
            is_same = ids[:, :, None] == ids[:, None]
            to_first_place = (is_same & (is_same.cumsum(2) == 1)).float()
            copied = (attention * (-gate).sigmoid()) @ to_first_place
            mixed = generated.scatter_add(2, ids[:, None].expand_as(copied), copied)
        return mixed.clamp_min(_SMALLEST_CHANCE).log()  # rows, length, vocabulary + source length
