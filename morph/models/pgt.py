"""The Transformer with the pointer-generator of See et al. (2017)."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from morph.models import lst
from morph.models.batches import MASKED, Grid, Source

_SMALLEST = 1e-30


class Network(lst.Network):
    copies = True

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.pointer = nn.Linear(self.width, self.width)
        self.gate = nn.Linear(3 * self.width, 1)

    def remember(self, encoded: Tensor, source: Source, in_lemma: Tensor) -> Sequence[Tensor]:
        return source.grid.pad(encoded), source.ids * in_lemma, ~in_lemma * MASKED

    def predict(self, states: Tensor, embedded: Tensor, grid: Grid, memory: lst.Memory) -> Tensor:
        encoded, ids, not_lemma = memory.extra
        queries, logits = grid.pad(self.pointer(states)), self.logits(states)
        with torch.autocast(states.device.type, enabled=False):
            scores = torch.baddbmm(not_lemma[:, None], queries.float(), encoded.mT, alpha=self.width**-0.5)
            attention = scores.softmax(-1)  # batch, target length, source length
            context = grid.pack(attention @ encoded)  # symbols, width
            gate = self.gate(torch.cat([context, states, embedded], 1))  # symbols, 1
            generated = functional.pad(logits.softmax(-1) * gate.sigmoid(), (0, ids.size(1)))
            copied = grid.pack(attention) * (-gate).sigmoid()
            mixed = generated.scatter_add(1, grid.pack(ids[:, None].expand_as(attention)), copied)
        return mixed.clamp_min(_SMALLEST).log()  # symbols, vocabulary + source length
