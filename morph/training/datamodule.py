"""A run's data, as Lightning wants it. One Lightning epoch is the stretch of steps between two evaluations."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pytorch_lightning as lightning
import torch

from morph.data.examples import Example


@dataclass
class Loader:
    """The batches with these numbers."""

    batch: Callable[[int], Any]
    numbers: range

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[Any]:
        return map(self.batch, self.numbers)


class InflectionData(lightning.LightningDataModule):
    """A step's batch depends on its number alone, so a resumed run sees what an unbroken one would."""

    def __init__(
        self,
        batch_of_step: Callable[[int], Any],
        evaluation_steps: Sequence[int],
        train: Sequence[Example],
        dev: Sequence[Example],
    ) -> None:
        super().__init__()
        self._batch_of_step, self._evaluation_steps = batch_of_step, evaluation_steps
        self._evaluated = [("train", train), ("dev", dev)]

    def train_dataloader(self) -> Loader:
        start = self.trainer.global_step if self.trainer else 0
        stop = min((step for step in self._evaluation_steps if step > start), default=start)
        return Loader(self._batch_of_step, range(start, stop))

    def val_dataloader(self) -> Loader:
        """Each split is one batch, with its name. A model cuts it up as suits its device."""
        return Loader(self._evaluated.__getitem__, range(len(self._evaluated)))

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        return batch  # It is text, or was cut on the device.
