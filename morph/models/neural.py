"""A network with its vocabulary: strings in, strings out."""

import importlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch

from morph.data.examples import Example
from morph.models import lst
from morph.models.batches import Sources, to_device
from morph.models.interface import Hypothesis
from morph.models.search import IMPOSSIBLE, search
from morph.models.vocabulary import Vocabulary

_CPU_BATCH_VALUES = 1 << 19  # Symbols times width: more falls out of the cache.
_GPU_BATCH_VALUES = 1 << 24
_SPARE_LENGTH = 8
_MOST_THREADS = 8  # More only queue for the interpreter.


class NeuralModel:
    """`growth` is the most that a training form exceeds its lemma by; it bounds the output's length."""

    def __init__(self, architecture: str, vocabulary: Vocabulary, shape: dict[str, Any], growth: int) -> None:
        self.architecture, self.vocabulary, self.shape, self.growth = architecture, vocabulary, shape, growth
        self.network: lst.Network = importlib.import_module(f"morph.models.{architecture}").Network(vocabulary, **shape)

    def predict(self, examples: Sequence[Example], beam: int = 1) -> list[list[Hypothesis]]:
        device = self.network.output_bias.device
        sources = Sources(examples, self.vocabulary, device)
        values = _CPU_BATCH_VALUES if device.type == "cpu" else _GPU_BATCH_VALUES
        decode = self.vocabulary.decode
        results: list[list[Hypothesis]] = [[] for _ in examples]

        def predict_batch(rows: np.ndarray) -> None:
            limits = to_device(sources.lemma_lengths[rows] + self.growth + _SPARE_LENGTH, device)
            ids, scores = search(self.network, sources.batch(rows), limits, beam)
            for row, forms, totals in zip(rows.tolist(), ids.tolist(), scores.tolist(), strict=True):
                results[row] = [
                    Hypothesis(decode(form, examples[row].lemma), total)
                    for form, total in zip(forms, totals, strict=True)
                    if not total < IMPOSSIBLE / 2
                ]

        batches = list(_similar_lengths(sources.sequences.lengths, values // (self.network.width * beam)))
        _run_side_by_side(predict_batch, batches, torch.get_num_threads() if device.type == "cpu" else 1)
        return results

    def state(self) -> dict[str, Any]:
        return {
            "architecture": self.architecture,
            "characters": self.vocabulary.characters,
            "features": self.vocabulary.features,
            "shape": self.shape,
            "growth": self.growth,
            "weights": {name: tensor.cpu() for name, tensor in self.network.state_dict().items()},
        }

    @classmethod
    def restore(cls, state: dict[str, Any], device: torch.device) -> "NeuralModel":
        vocabulary = Vocabulary(state["characters"], state["features"])
        with torch.random.fork_rng(devices=[]):  # Loading a model must not move the caller's random stream.
            model = cls(state["architecture"], vocabulary, state["shape"], state["growth"])
        model.network.load_state_dict(state["weights"])
        model.network.to(device)
        return model


def _run_side_by_side(work: Callable[[np.ndarray], None], batches: list[np.ndarray], threads: int) -> None:
    """A thread for each batch uses the cores better than torch's threads within such small operations."""
    if min(threads, len(batches)) < 2:
        for batch in batches:
            work(batch)
        return
    try:
        with ThreadPoolExecutor(min(threads, _MOST_THREADS), initializer=torch.set_num_threads, initargs=(1,)) as pool:
            list(pool.map(work, batches))
    finally:
        torch.set_num_threads(threads)


def _similar_lengths(lengths: np.ndarray, symbols: int) -> Iterator[np.ndarray]:
    """Batches of rows, longest first, each of about `symbols` padded symbols."""
    order = np.argsort(-lengths, kind="stable")
    while len(order):
        count = max(1, symbols // lengths[order[0]])
        yield order[:count]
        order = order[count:]
