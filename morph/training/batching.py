"""The batch of every training step, as a function of the seed, the replicate and the step alone."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from morph.data.examples import Example
from morph.models.batches import Grid, Sequences, Source, Sources, Target, to_device
from morph.models.vocabulary import Vocabulary

_ORDER, _HIDING = 0, 1
_BUCKETS = 4  # Batches sorted by length together. More would save padding but make each batch too uniform.
_HIDING_STRENGTH = 2.0


class Batch(NamedTuple):
    source: Source
    target: Target
    symbols: int


class Batches:
    """With `hide_rare`, a lemma's rare characters are often shown as unseen, which teaches a pointer to copy those."""

    def __init__(
        self,
        examples: Sequence[Example],
        vocabulary: Vocabulary,
        size: int,
        seed: Sequence[int],
        device: torch.device,
        hide_rare: bool = False,
        multiple: int = 1,
    ) -> None:
        self._size, self._seed, self._device, self._multiple = min(size, len(examples)), seed, device, multiple
        self._sources = Sources(examples, vocabulary, device)
        self._targets = Sequences([vocabulary.encode(e.form, e.lemma) for e in examples], device)
        self._lengths = self._sources.sequences.lengths + self._targets.lengths
        self._buckets = min(_BUCKETS, len(examples) // self._size)
        self._shuffled: tuple[int, np.ndarray] | None = None
        self._hiding = _Hiding(examples, vocabulary, device) if hide_rare else None

    def __getitem__(self, step: int) -> Batch:
        rows = self.rows(step)
        source, ids, lengths = (
            self._sources.batch(rows, self._multiple),
            self._targets.padded(rows),
            self._targets.lengths[rows],
        )
        if self._hiding:
            source, ids = self._hiding.apply(rows, source, ids, np.random.default_rng([*self._seed, _HIDING, step]))
        grid = Grid.of(lengths, self._device, self._multiple)
        return Batch(source, Target(ids, to_device(lengths[:, None], self._device), grid), int(lengths.sum()))

    def rows(self, step: int) -> np.ndarray:
        """Epochs run on into each other, so every batch is full and every example is seen equally often."""
        pool, slot = divmod(step, self._buckets)
        span = self._buckets * self._size
        epochs, places = np.divmod(np.arange(pool * span, (pool + 1) * span), len(self._lengths))
        rows = np.concatenate(
            [self._epoch(epoch)[places[epochs == epoch]] for epoch in range(epochs[0], epochs[-1] + 1)]
        )
        buckets = rows[np.argsort(self._lengths[rows], kind="stable")].reshape(self._buckets, self._size)
        return buckets[np.random.default_rng([*self._seed, _ORDER, pool, 1]).permutation(self._buckets)[slot]]

    def _epoch(self, epoch: int) -> np.ndarray:
        if self._shuffled is None or self._shuffled[0] != epoch:
            self._shuffled = epoch, np.random.default_rng([*self._seed, _ORDER, epoch]).permutation(len(self._lengths))
        return self._shuffled[1]


class _Hiding:
    """Word dropout (Kiperwasser and Goldberg 2016) for characters: the fewer lemmas have one, the likelier it hides."""

    def __init__(self, examples: Sequence[Example], vocabulary: Vocabulary, device: torch.device) -> None:
        lemmas = Counter(character for lemma in {example.lemma for example in examples} for character in set(lemma))
        self._size, self._device = vocabulary.size, device
        self._lemmas = Sequences([vocabulary.encode_as_unseen(e.lemma, e.lemma) for e in examples], device)
        self._forms = Sequences([vocabulary.encode_as_unseen(e.form, e.lemma) for e in examples], device)
        self._counts = Sequences([[lemmas[character] for character in e.lemma] + [0] for e in examples], device)

    def apply(
        self, rows: np.ndarray, source: Source, target: torch.Tensor, random: np.random.Generator
    ) -> tuple[Source, torch.Tensor]:
        counts = self._counts.padded(rows)  # batch, lemma length
        draws = to_device(random.random(counts.shape), self._device)
        hidden = draws * (_HIDING_STRENGTH + counts) < _HIDING_STRENGTH

        def hide(ids: torch.Tensor, aliases: torch.Tensor) -> torch.Tensor:
            # An alias names the character's first place in the lemma, so all its occurrences hide together.
            chosen = (aliases >= self._size) & hidden.gather(1, (aliases - self._size).clamp(min=0))
            return torch.where(chosen, aliases, ids)

        width = counts.size(1)
        ids = torch.cat([hide(source.ids[:, :width], self._lemmas.padded(rows)), source.ids[:, width:]], 1)
        return source._replace(ids=ids), hide(target, self._forms.padded(rows))
