"""Examples as tensors. Position-wise layers see only real symbols; attention alone sees a padded grid."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from morph.data.examples import Example
from morph.models.vocabulary import Vocabulary

MASKED = -1e9


def to_device(array: np.ndarray, device: torch.device) -> Tensor:
    return torch.from_numpy(array).to(device, non_blocking=True)


class Grid(NamedTuple):
    """Where packed symbols lie in a padded batch. `cells` is None when nothing is padded."""

    batch: int
    length: int
    cells: Tensor | None = None

    @classmethod
    def of(cls, lengths: np.ndarray, device: torch.device, multiple: int = 1) -> "Grid":
        """`multiple` rounds the symbol count up with padding, for kernels that are compiled anew for every shape."""
        used = (np.arange(lengths.max()) < lengths[:, None]).ravel()
        if multiple > 1:
            used[np.flatnonzero(~used)[: -lengths.sum() % multiple]] = True
        return cls(len(lengths), int(lengths.max()), None if used.all() else to_device(np.flatnonzero(used), device))

    def starts(self) -> np.ndarray:
        """Where each word begins among the packed symbols, and where the last ends."""
        firsts = np.arange(self.batch + 1) * self.length
        return firsts if self.cells is None else np.searchsorted(self.cells.numpy(), firsts)

    def pack(self, padded: Tensor) -> Tensor:
        flat = padded.flatten(0, 1)  # batch * length, ...
        return flat if self.cells is None else flat.index_select(0, self.cells)

    def pad(self, packed: Tensor) -> Tensor:
        if self.cells is not None:
            packed = packed.new_zeros(self.batch * self.length, packed.size(1)).index_copy_(0, self.cells, packed)
        return packed.view(self.batch, self.length, -1)


class Packed(NamedTuple):
    symbols: Tensor  # symbols, values
    grid: Grid


class Sequences:
    """Ragged rows of ids, held flat on the device, so that one long word costs only its own length."""

    def __init__(self, rows: Sequence[Sequence[int]], device: torch.device) -> None:
        self.lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        self._starts = np.cumsum(self.lengths) - self.lengths
        self._ids = to_device(np.fromiter(chain(*rows, [0]), np.int64), device)

    def padded(self, rows: np.ndarray) -> Tensor:
        lengths = self.lengths[rows, None]
        offsets = np.arange(lengths.max())
        cells = np.where(offsets < lengths, self._starts[rows, None] + offsets, len(self._ids) - 1)
        return self._ids[to_device(cells, self._ids.device)]  # batch, length


class Source(NamedTuple):
    """Each row is the lemma, its end mark, then the tag features."""

    ids: Tensor  # batch, length
    lemma_lengths: Tensor  # batch, 1; the end mark included
    lengths: Tensor  # batch, 1
    grid: Grid
    shift: int = 0  # Added to every position, of the form too.


class Target(NamedTuple):
    """Each row is the form and its end mark."""

    ids: Tensor  # batch, length
    lengths: Tensor  # batch, 1
    grid: Grid


class Sources:
    """Encoded inputs, from which batches are cut."""

    def __init__(self, examples: Sequence[Example], vocabulary: Vocabulary, device: torch.device) -> None:
        tags = {bundle: vocabulary.encode_tags(bundle) for bundle in {example.tags for example in examples}}
        self.sequences = Sequences([vocabulary.encode(e.lemma, e.lemma) + tags[e.tags] for e in examples], device)
        self.lemma_lengths = np.array([len(example.lemma) + 1 for example in examples])
        self.device = device

    def batch(self, rows: np.ndarray, multiple: int = 1) -> Source:
        lengths = self.sequences.lengths[rows]
        return Source(
            self.sequences.padded(rows),
            to_device(self.lemma_lengths[rows, None], self.device),
            to_device(lengths[:, None], self.device),
            Grid.of(lengths, self.device, multiple),
        )
