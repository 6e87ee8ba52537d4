"""Which examples each training step sees, and how a built-in network's step cuts them on the device."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from morph.data.examples import Example
from morph.networks.rows import PADDING, Rows, Sequences, Source, Sources, encode_forms
from morph.networks.vocabulary import Vocabulary

_HIDING_STRENGTH = 2.0


def batch_order(examples: int, steps: int, size: int, seed: Sequence[int]) -> np.ndarray:
    """The examples of each step, as (steps, size). Epochs run on into each other, so every batch is full."""
    random, epochs = np.random.default_rng(seed), math.ceil(steps * size / examples)
    shuffled = np.concatenate([random.permutation(examples).astype(np.int32) for _ in range(epochs)])
    return shuffled[: steps * size].reshape(steps, size)


class Shape(NamedTuple):
    source_length: int
    form_length: int


class Deal(NamedTuple):
    """One step's examples, dealt into rows."""

    chosen: Tensor  # rows, words a row
    shape: Shape


class RowBatches:
    """Every step's deal. Each has the shape that its own words need, so one long word widens only its own batches.

    Lengths are rounded up to `multiple`, which keeps the shapes few. With `hide_rare`, a lemma's rare characters are
    often shown as unseen, which teaches a pointer to copy the characters that really are.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        vocabulary: Vocabulary,
        order: np.ndarray,
        device: torch.device,
        multiple: int = 1,
        hide_rare: bool = False,
        position_shift: int = 0,
        words_a_row: int = 4,
    ) -> None:
        self._sources, self._forms = Sources(examples, vocabulary, device), encode_forms(examples, vocabulary, device)
        self._hiding = _Hiding(examples, self._sources, vocabulary.size, device) if hide_rare else None
        self._position_shift = position_shift
        dealt = _deal(order, self._sources.lengths + self._forms.lengths, words_a_row)
        longest_rows = (words.lengths[dealt].sum(2).max(1) for words in (self._sources, self._forms))
        rounded = ((np.ceil(lengths / multiple).astype(int) * multiple).tolist() for lengths in longest_rows)
        self.shapes = list(map(Shape, *rounded))
        self._dealt = torch.tensor(dealt, device=device)

    def __len__(self) -> int:
        return len(self.shapes)

    def __getitem__(self, step: int) -> Deal:
        return Deal(self._dealt[step], self.shapes[step])

    def cut(self, deal: Deal) -> tuple[Source, Rows]:
        chosen = deal.chosen.long()
        source = self._sources.source(chosen, deal.shape.source_length)
        lemmas, forms = source.rows, self._forms.lay_out(chosen, deal.shape.form_length)
        if self._hiding:
            lemmas, forms = self._hiding.apply(chosen, lemmas, forms)
        if self._position_shift:
            # Shifted positions (Kiyono et al. 2021) keep a model from ending long words where most words end.
            shifts = torch.randint_like(chosen, self._position_shift + 1)
            lemmas, forms = (rows._replace(place=rows.place + _of_word(shifts, rows)) for rows in (lemmas, forms))
        return source._replace(rows=lemmas), forms


def _of_word(values: Tensor, rows: Rows) -> Tensor:
    """From a value for each word of each row to a value for each symbol."""
    return values.gather(1, rows.word.clamp(min=0))


def _deal(order: np.ndarray, lengths: np.ndarray, words_a_row: int) -> np.ndarray:
    """Sort each batch by length and deal it back and forth, so that all rows are about as long."""
    steps, size = order.shape
    by_length = np.take_along_axis(order, np.argsort(lengths[order], axis=1, kind="stable"), 1)
    rounds = by_length.reshape(steps, math.gcd(size, words_a_row), -1)
    rounds[:, 1::2] = rounds[:, 1::2, ::-1].copy()
    return rounds.transpose(0, 2, 1).copy()  # steps, rows, words a row


class _Hiding:
    """Word dropout (Kiperwasser and Goldberg 2016) for characters: the fewer lemmas have one, the likelier it hides."""

    def __init__(self, examples: Sequence[Example], sources: Sources, size: int, device: torch.device) -> None:
        lemmas_with = Counter(character for lemma in {e.lemma for e in examples} for character in set(lemma))
        counts, in_lemma, in_form = [], [], []
        for example, length in zip(examples, sources.lengths, strict=True):
            # Each symbol's first place in the lemma. END, tags and characters that the lemma lacks have none: -1.
            rest = length - len(example.lemma)
            counts.append([lemmas_with[character] for character in example.lemma] + [0] * rest)
            in_lemma.append([*map(example.lemma.find, example.lemma)] + [-1] * rest)
            in_form.append([*map(example.lemma.find, example.form), -1])
        self._counts, self._in_lemma, self._in_form = (Sequences(own, device) for own in (counts, in_lemma, in_form))
        self._size, self._source_lengths = size, torch.tensor(sources.lengths, device=device)

    def apply(self, chosen: Tensor, lemmas: Rows, forms: Rows) -> tuple[Rows, Rows]:
        counts = self._counts.lay_out(chosen, lemmas.ids.size(1)).ids
        is_drawn = torch.rand(counts.shape, device=counts.device) * (_HIDING_STRENGTH + counts) < _HIDING_STRENGTH
        lengths = self._source_lengths[chosen]
        lemma_starts = lengths.cumsum(1) - lengths  # rows, words a row

        def hide(rows: Rows, first_places: Sequences) -> Rows:
            # The draw at a character's first place decides for all its occurrences, in the form too.
            first = first_places.lay_out(chosen, rows.ids.size(1)).ids
            is_hidden = is_drawn.gather(1, _of_word(lemma_starts, rows) + first.clamp(min=0))
            is_hidden &= (first >= 0) & (rows.word != PADDING)
            return rows._replace(ids=torch.where(is_hidden, self._size + first, rows.ids))

        return hide(lemmas, self._in_lemma), hide(forms, self._in_form)
