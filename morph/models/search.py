"""Beam search with a key-value cache. A beam of one is greedy decoding."""

import torch
from torch import Tensor

from morph.models.batches import Grid, Source
from morph.models.lst import Network
from morph.models.vocabulary import END

IMPOSSIBLE = -1e9
_PRUNE_SHARE = 0.25  # Dropping finished words copies the cache, so wait until it pays.


@torch.inference_mode()
def search(network: Network, source: Source, limits: Tensor, beam: int) -> tuple[Tensor, Tensor]:
    """Ids (batch, beam, length; padded with END) and log-probabilities (batch, beam), best first.

    `limits` holds each word's greatest length, so that no result depends on the rest of the batch.
    """
    count, device, longest = source.grid.batch, source.ids.device, int(limits.max())
    all_ids = torch.full((count, beam, longest + 1), END, device=device)
    all_scores = torch.empty(count, beam, device=device)
    words = torch.arange(count, device=device)
    memory = network.encode(source)
    if beam > 1:
        memory = memory.select(words.repeat_interleave(beam))
    ids = torch.full((count * beam, 1), END, device=device)  # words * beam, steps so far + 1
    scores = torch.full((count, beam), IMPOSSIBLE, device=device)
    scores[:, 0] = 0
    slots = torch.arange(beam, device=device)
    for step in range(longest + 1):
        log_probs, memory = network.decode(ids[:, -1:], Grid(len(ids), 1), memory)
        ended = (ids[:, -1] == END) & (step > 0)
        closing = ended | (limits[words] <= step).repeat_interleave(beam)
        if closing.any():
            log_probs[:, END + 1 :].masked_fill_(closing[:, None], IMPOSSIBLE)
            log_probs[:, END].masked_fill_(ended, 0)
        # Columns past a lemma's end stand for nothing, and a wide beam could reach them.
        if network.copies and beam > 1:
            places = torch.arange(source.grid.length, device=device)
            beyond = (places >= source.lemma_lengths[words] - 1).repeat_interleave(beam, 0)
            log_probs[:, network.size :].masked_fill_(beyond, 2 * IMPOSSIBLE)
        columns = log_probs.size(1)
        totals = (scores.view(-1, 1) + log_probs).view(len(words), -1)  # words, beam * columns
        scores, choices = totals.topk(beam) if beam > 1 else totals.max(1, keepdim=True)
        parents = choices // columns + beam * torch.arange(len(words), device=device)[:, None]  # words, beam
        symbols = (choices % columns).masked_fill(scores < IMPOSSIBLE / 2, END)
        ids = torch.cat([ids[parents.flatten()], symbols.view(-1, 1)], 1)
        finished = (symbols == END).all(1)
        if finished.float().mean() >= _PRUNE_SHARE:
            all_ids[words[finished], :, : step + 1] = ids.view(len(words), beam, -1)[finished, :, 1:]
            all_scores[words[finished]] = scores[finished]
            going = (~finished).nonzero().squeeze(1)
            if not len(going):
                break
            words, scores, ids = words[going], scores[going], ids[(going[:, None] * beam + slots).flatten()]
            memory = memory.select(parents[going].flatten())
        elif beam > 1:
            memory = memory.select(parents.flatten())
    return all_ids[:, :, : step + 1], all_scores
