"""A run's data, as Lightning wants it. One Lightning epoch is the stretch of steps between two evaluations."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pytorch_lightning as lightning
import torch

from morph.data.dataset import Dataset
from morph.data.examples import Example
from morph.learners import remedies
from morph.models.vocabulary import Vocabulary
from morph.sweep.settings import Settings
from morph.training.batching import Batch, Batches
from morph.training.recipe import sized


class InflectionData(lightning.LightningDataModule):
    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.groups = {example.group for example in dataset.examples}
        self.train, self.dev = dataset.part("train"), dataset.part("dev")
        # What the conditions of a seed must share comes from before the ablation.
        unablated = dataset.part("train", ablate=False)
        self.vocabulary = Vocabulary.of(unablated)
        self.recipe = sized(settings.recipe, unablated)
        self.growth = max(0, *(len(example.form) - len(example.lemma) for example in unablated))
        self.remedies = list(remedies.build(settings.remedy).values())
        random = np.random.default_rng(settings.seed)
        self.resampled = self.train + [e for remedy in self.remedies for e in remedy.resample(self.train, random)]
        self.evaluations = min(self.recipe.evaluations, self.recipe.steps)

    def make_tensors(self, device: torch.device, hide_rare: bool, multiple: int) -> None:
        seed = (self.settings.seed, self.settings.replicate)
        self._batches = Batches(
            self.resampled, self.vocabulary, self.recipe.batch_size, seed, device, hide_rare, multiple
        )

    def train_dataloader(self) -> "_Stretch":
        start = self.trainer.global_step if self.trainer else 0
        ends = (self.recipe.steps * (index + 1) // self.evaluations for index in range(self.evaluations))
        return _Stretch(self._batches, range(start, next((end for end in ends if end > start), start)))

    def val_dataloader(self) -> Iterator[list[Example]]:
        return iter([self.dev])

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        return batch  # It was cut on the device.


class _Stretch:
    def __init__(self, batches: Batches, steps: range) -> None:
        self._batches, self._steps = batches, steps

    def __len__(self) -> int:
        return len(self._steps)

    def __iter__(self) -> Iterator[Batch]:
        return map(self._batches.__getitem__, self._steps)
