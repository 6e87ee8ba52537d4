"""Words as tensors, laid end to end in rows so that a batch has a fixed shape and almost no padding.

    symbols   w a l k $ g o $ . .
    word      0 0 0 0 0 1 1 1 - -
    place     0 1 2 3 4 0 1 2 0 0

A symbol attends only to symbols of its own word, so a word gives the same result whatever shares its row.
Training puts several words in a row, and prediction one.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from morph.data.examples import Example
from morph.networks.vocabulary import END, Vocabulary

PADDING = -1  # In place of a word's number.


class Rows(NamedTuple):
    """Each tensor is (rows, length)."""

    ids: Tensor
    word: Tensor  # Which word of its row the symbol belongs to, or PADDING.
    place: Tensor  # Where the symbol stands in that word.

    def select(self, rows: Tensor) -> "Rows":
        return Rows(*(tensor.index_select(0, rows) for tensor in self))


class Source(NamedTuple):
    """Each word is a lemma, END, and then its tag features."""

    rows: Rows
    in_lemma: Tensor  # rows, length; true up to and including END.


class Sequences:
    """Lists of integers of any lengths, held flat on the device: one long word costs only its own length."""

    def __init__(self, sequences: Sequence[Sequence[int]], device: torch.device) -> None:
        self.lengths = np.fromiter(map(len, sequences), np.int64, len(sequences))
        self._lengths = torch.tensor(self.lengths, device=device)
        self._starts = self._lengths.cumsum(0) - self._lengths
        self._values = torch.tensor(np.fromiter(chain.from_iterable(sequences), np.int64), device=device)

    def lay_out(self, chosen: Tensor, length: int) -> Rows:
        """`chosen` (rows, words a row) numbers the sequences. Nothing is read on the host, so a GPU never waits."""
        lengths = self._lengths[chosen]
        ends, cells = lengths.cumsum(1), torch.arange(length, device=chosen.device)
        words_ended = (cells[:, None] >= ends[:, None]).sum(2)  # rows, length
        is_real = words_ended < chosen.size(1)
        word = words_ended * is_real
        place = (cells - (ends - lengths).gather(1, word)) * is_real
        values = self._values[self._starts[chosen].gather(1, word) + place]
        return Rows(torch.where(is_real, values, END), torch.where(is_real, word, PADDING), place)


class Sources(Sequences):
    """The lemmas and tags of some examples."""

    def __init__(self, examples: Sequence[Example], vocabulary: Vocabulary, device: torch.device) -> None:
        tags = {bundle: vocabulary.encode_tags(bundle) for bundle in {example.tags for example in examples}}
        super().__init__([vocabulary.encode(e.lemma, e.lemma) + tags[e.tags] for e in examples], device)
        self.lemma_lengths = torch.tensor([len(example.lemma) for example in examples], device=device)

    def source(self, chosen: Tensor, length: int) -> Source:
        rows = self.lay_out(chosen, length)
        lemma_lengths = self.lemma_lengths[chosen].gather(1, rows.word.clamp(min=0))
        return Source(rows, (rows.place <= lemma_lengths) & (rows.word != PADDING))


def encode_forms(examples: Sequence[Example], vocabulary: Vocabulary, device: torch.device) -> Sequences:
    return Sequences([vocabulary.encode(example.form, example.lemma) for example in examples], device)


def decoder_input(forms: Rows) -> Rows:
    """In each symbol's place, the symbol before it. That is END at a word's start, as every word ends in END."""
    return forms._replace(ids=torch.nn.functional.pad(forms.ids[:, :-1], (1, 0), value=END))
