"""A network with its vocabulary: strings in, strings out."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor

from morph.data.examples import Example, Hypothesis
from morph.networks.calibration import Calibration
from morph.networks.lstm import Lstm
from morph.networks.rows import PADDING, Rows, Sources, encode_forms
from morph.networks.search import IMPOSSIBLE, Search
from morph.networks.transformer import Transformer
from morph.networks.vocabulary import UNKNOWN, Vocabulary

Result = TypeVar("Result")
_NETWORKS: dict[str, type[Transformer | Lstm]] = {"transformer": Transformer, "lstm": Lstm}
_CPU_BATCH_VALUES = 1 << 18  # Symbols times width: more falls out of the cache.
_GPU_BATCH_VALUES = 1 << 24
_LEAST_FILL = 0.6
_SPARE_LENGTH = 8
_MOST_THREADS = 8  # More only queue for the interpreter.


@dataclass(eq=False)
class NetworkModel:
    vocabulary: Vocabulary
    shape: dict[str, Any]  # The arguments of the network.
    growth: int  # The most that a training form exceeds its lemma by. It bounds the output's length.
    calibration: Calibration = field(default_factory=Calibration)
    architecture: str = "transformer"

    def __post_init__(self) -> None:
        self.network = _NETWORKS[self.architecture](self.vocabulary, **self.shape)

    @property
    def device(self) -> torch.device:
        return self.network.output_bias.device

    def predict(self, examples: Sequence[Example], beam: int = 1) -> list[list[Hypothesis]]:
        sources = Sources(examples, self.vocabulary, self.device)

        def predict_batch(batch: np.ndarray) -> list[list[Hypothesis]]:
            chosen = torch.tensor(batch, device=self.device)
            source = sources.source(chosen[:, None], sources.lengths[batch].max())
            limits = sources.lemma_lengths[chosen] + self.growth + _SPARE_LENGTH
            ids, scores = Search(self.network, source, limits, self.calibration).run(beam)
            return [
                [
                    Hypothesis(self.vocabulary.decode(form, examples[index].lemma), total)
                    for form, total in zip(forms, totals, strict=True)
                    if total > IMPOSSIBLE / 2 or math.isnan(total)
                ]
                for index, forms, totals in zip(batch.tolist(), ids.tolist(), scores.tolist(), strict=True)
            ]

        return self._in_batches(predict_batch, sources.lengths, beam)

    def score(self, examples: Sequence[Example]) -> list[float]:
        """The log-probability of each example's own form; minus infinity if the network cannot spell it."""
        return self.score_at(examples, [self.calibration])[:, 0].tolist()

    def score_at(self, examples: Sequence[Example], calibrations: Sequence[Calibration]) -> np.ndarray:
        """As `score`, with a column for each calibration."""

        def total(log_probs: Tensor, forms: Rows) -> Tensor:
            is_spelt = ((forms.ids != UNKNOWN) & (forms.ids < log_probs.size(2))).all(1)
            ids, is_real = forms.ids.clamp(max=log_probs.size(2) - 1)[:, :, None], forms.word != PADDING
            sums = [(each(log_probs).gather(2, ids)[:, :, 0] * is_real).sum(1) for each in calibrations]
            return torch.where(is_spelt[:, None], torch.stack(sums, 1), -math.inf)

        return np.reshape(self._teacher_forced(examples, total), (len(examples), len(calibrations)))

    def reproduces(self, examples: Sequence[Example]) -> list[bool]:
        """Whether greedy decoding gives each example's own form. It does if every symbol is the likeliest in turn."""

        def agrees(log_probs: Tensor, forms: Rows) -> Tensor:
            return ((log_probs.max(2).indices == forms.ids) | (forms.word == PADDING)).all(1)

        return self._teacher_forced(examples, agrees)

    def _teacher_forced(self, examples: Sequence[Example], measure: Callable[[Tensor, Rows], Tensor]) -> list[Any]:
        sources = Sources(examples, self.vocabulary, self.device)
        targets = encode_forms(examples, self.vocabulary, self.device)

        def measure_batch(batch: np.ndarray) -> list[Any]:
            chosen = torch.tensor(batch[:, None], device=self.device)
            source = sources.source(chosen, sources.lengths[batch].max())
            forms = targets.lay_out(chosen, targets.lengths[batch].max())
            return measure(self.network(source, forms), forms).tolist()

        return self._in_batches(measure_batch, np.maximum(sources.lengths, targets.lengths))

    def _in_batches(
        self, work: Callable[[np.ndarray], list[Result]], lengths: np.ndarray, beam: int = 1
    ) -> list[Result]:
        """Apply `work` to batches of similar lengths, in eval mode, and put its results back in order."""
        on_cpu = self.device.type == "cpu"
        symbols = (_CPU_BATCH_VALUES if on_cpu else _GPU_BATCH_VALUES) // (self.network.width * beam)
        order = np.argsort(-lengths, kind="stable")
        batches = list(_cut(order, lengths, symbols))
        self.network.eval()
        done = _side_by_side(torch.inference_mode()(work), batches, torch.get_num_threads() if on_cpu else 1)
        results = [result for batch in done for result in batch]
        return [results[index] for index in np.argsort(order).tolist()]


def _cut(longest_first: np.ndarray, lengths: np.ndarray, symbols: int) -> Iterator[np.ndarray]:
    while len(longest_first):
        longest = lengths[longest_first[0]]
        batch = longest_first[: max(1, symbols // longest)]
        count = np.count_nonzero(lengths[batch] >= _LEAST_FILL * longest)  # Much shorter words would be mostly padding.
        yield longest_first[:count]
        longest_first = longest_first[count:]


def _side_by_side(work: Callable[[np.ndarray], Result], batches: list[np.ndarray], threads: int) -> list[Result]:
    """A thread for each batch uses the cores better than torch's threads within such small operations."""
    if min(threads, len(batches)) < 2:
        return [work(batch) for batch in batches]
    try:
        with ThreadPoolExecutor(min(threads, _MOST_THREADS), initializer=torch.set_num_threads, initargs=(1,)) as pool:
            return list(pool.map(work, batches))
    finally:
        torch.set_num_threads(threads)
