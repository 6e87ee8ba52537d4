"""Decoding, with one word to a row. No word's result depends on the rest of its batch."""

from typing import NamedTuple

import torch
from torch import Tensor

from morph.networks.calibration import Calibration
from morph.networks.lstm import Lstm
from morph.networks.rows import PADDING, Rows, Source, decoder_input
from morph.networks.transformer import Memory, Transformer
from morph.networks.vocabulary import END

IMPOSSIBLE = -1e9
_PRUNE_SHARE = 0.25  # Dropping finished words copies the cache, so wait until it pays.


class Beams(NamedTuple):
    """The hypotheses of the words that are still being decoded."""

    ids: Tensor  # words, beam, longest form; padded with END.
    scores: Tensor  # words, beam; the log-probabilities so far.
    lengths: Tensor  # words; the symbols so far, which is the same for all of a word's hypotheses.


class Search:
    """Beam search over one batch. A beam of one is greedy decoding. `limits` is each word's longest form."""

    def __init__(self, network: Transformer | Lstm, source: Source, limits: Tensor, calibration: Calibration) -> None:
        self._network, self._source, self._limits, self._calibration = network, source, limits, calibration
        self._lemma_lengths = source.in_lemma.sum(1) - 1
        self._cells = int(limits.max()) + 2  # The longest form, its END, and a spare cell.

    def run(self, beam: int) -> tuple[Tensor, Tensor]:
        """Ids (words, beam, length) and log-probabilities (words, beam), best first."""
        memory = self._network.encode(self._source)
        drafts = beam == 1 and isinstance(self._network, Transformer)  # An LSTM cannot go back to where a draft failed.
        beams, memory = self._start_from_lemma(memory) if drafts else self._start_empty(memory, beam)
        all_ids, all_scores = beams.ids.clone(), beams.scores.clone()
        words = torch.arange(len(all_ids), device=all_ids.device)  # Where those still going stand in the batch.
        parents = torch.arange(len(words) * beam, device=words.device).view(-1, beam)
        while True:
            # Put the finished words away, and drop their rows from the cache.
            is_finished = self._has_ended(beams).all(1)
            if is_finished.float().mean() >= _PRUNE_SHARE:
                all_ids[words], all_scores[words] = beams.ids, beams.scores
                going = (~is_finished).nonzero().squeeze(1)
                if not len(going):
                    return all_ids[:, :, : int((all_ids != END).sum(2).max())], all_scores
                words, beams = words[going], Beams(*(tensor[going] for tensor in beams))
                memory = memory.select(parents[going].flatten())
            elif beam > 1:
                memory = memory.select(parents.flatten())  # Each hypothesis needs the cache of the one it extends.
            beams, parents, memory = self._extend(words, beams, memory)

    def _start_empty(self, memory: Memory, beam: int) -> tuple[Beams, Memory]:
        """Only each word's first hypothesis is possible, or the first step would pick one symbol `beam` times."""
        ids = self._limits.new_full((len(self._limits), beam, self._cells), END)
        scores = torch.full(ids.shape[:2], IMPOSSIBLE, device=ids.device)
        scores[:, 0] = 0
        each_word = torch.arange(len(ids), device=ids.device).repeat_interleave(beam)
        return Beams(ids, scores, torch.zeros_like(self._limits)), memory.select(each_word)

    def _start_from_lemma(self, memory: Memory) -> tuple[Beams, Memory]:
        """Forms mostly copy their lemma, so take it as a draft and check all of it in one pass.

        Up to the first difference the decoder was fed just what it would have written. Its choices so far, that
        first different one included, are therefore those of greedy decoding.
        """
        length = int(self._lemma_lengths.max()) + 1
        draft = Rows(*(tensor[:, :length] for tensor in self._source.rows))
        draft = draft._replace(ids=draft.ids * self._source.in_lemma[:, :length])
        fed = decoder_input(draft)
        log_probs, memory = self._network.decode(fed, memory)
        log_probs, choices = self._calibration(log_probs).max(2)  # words, length
        agrees = (choices == draft.ids) & (draft.place < self._lemma_lengths[:, None])
        lengths = agrees.cumprod(1).sum(1) + 1
        is_kept = torch.arange(length, device=lengths.device) < lengths[:, None]
        ids = torch.nn.functional.pad(choices * is_kept, (0, self._cells - length), value=END)
        # What was fed after the first difference becomes padding, to which no later symbol attends.
        memory = memory._replace(written=fed._replace(word=torch.where(is_kept, 0, PADDING)))
        return Beams(ids[:, None], (log_probs * is_kept).sum(1, keepdim=True), lengths), memory

    def _extend(self, words: Tensor, beams: Beams, memory: Memory) -> tuple[Beams, Tensor, Memory]:
        """Add one symbol. Also returns, for each new hypothesis, the row of the one that it extends."""
        count, beam, _ = beams.ids.shape
        places = beams.lengths.repeat_interleave(beam)[:, None]
        fed = Rows(self._last_symbols(beams).view(-1, 1), torch.zeros_like(places), places)
        log_probs, memory = self._network.decode(fed, memory)
        log_probs = self._calibration(log_probs).view(count, beam, -1)
        columns = torch.arange(log_probs.size(2), device=words.device)

        # A hypothesis at its limit can only end. One that has ended stays as it is, at no further cost.
        has_ended = self._has_ended(beams)
        must_end = has_ended | (beams.lengths >= self._limits[words])[:, None]
        log_probs[:, :, END + 1 :].masked_fill_(must_end[:, :, None], IMPOSSIBLE)
        log_probs[:, :, END].masked_fill_(has_ended, 0)
        # Columns past a lemma's end point at nothing, and a wide beam could reach them.
        is_past_lemma = columns >= self._network.size + self._lemma_lengths[words, None]
        log_probs.masked_fill_(is_past_lemma[:, None], 2 * IMPOSSIBLE)

        # Of all of a word's hypotheses, each with every next symbol, the `beam` likeliest go on.
        totals = (beams.scores[:, :, None] + log_probs).flatten(1)  # words, beam * columns
        scores, choices = totals.topk(beam) if beam > 1 else totals.max(1, keepdim=True)
        parents = choices // len(columns) + beam * torch.arange(count, device=words.device)[:, None]  # words, beam
        symbols = (choices % len(columns)).masked_fill(scores < IMPOSSIBLE / 2, END)
        ids = beams.ids.flatten(0, 1)[parents].scatter_(2, places.view(count, beam, 1), symbols[:, :, None])
        # A finished word that waits for the next pruning writes END into the spare cell.
        lengths = (beams.lengths + 1).clamp(max=self._cells - 1)
        return Beams(ids, scores, lengths), parents, memory

    @staticmethod
    def _last_symbols(beams: Beams) -> Tensor:
        last = (beams.lengths - 1).clamp(min=0)[:, None, None].expand(-1, beams.ids.size(1), 1)
        return beams.ids.gather(2, last).squeeze(2)  # words, beam; END before the first step.

    def _has_ended(self, beams: Beams) -> Tensor:
        return (self._last_symbols(beams) == END) & (beams.lengths > 0)[:, None]
