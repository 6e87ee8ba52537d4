"""How the built-in Transformers train: on rows cut on the device, and on a GPU by replaying captured steps."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor

from morph.common.errors import describe
from morph.data.examples import Example
from morph.networks.model import NetworkModel
from morph.networks.rows import PADDING
from morph.training import capture
from morph.training.batches import Deal, RowBatches, Shape
from morph.training.context import Run
from morph.training.module import InflectionModule

_GPU_MULTIPLE = 8
_MOST_GRAPHS = 6  # One for each of the commonest shapes. A batch of any other shape takes an eager step.


class TransformerModule(InflectionModule):
    def __init__(self, copies: bool, growth: int) -> None:
        super().__init__()
        self._copies, self._growth = copies, growth
        self._replays: dict[Shape, capture.Step] = {}

    def build(self) -> None:
        sizes = {name: getattr(self.recipe, name) for name in ("layers", "width", "feedforward", "heads", "dropout")}
        self.model = NetworkModel(self.vocabulary, {"copies": self._copies, **sizes}, self._growth)
        self.network = self.model.network

    def evaluated_model(self) -> NetworkModel:
        return self.model

    def batches(self, train: Sequence[Example], order: np.ndarray, run: Run) -> Callable[[int], Deal]:
        multiple = _GPU_MULTIPLE if run.device.type == "cuda" else 1
        self._batches = RowBatches(
            train,
            self.vocabulary,
            order,
            run.device,
            multiple,
            self._copies,
            self.recipe.position_shift,
            self.words_a_row(run.device),
        )
        return self._batches.__getitem__

    def words_a_row(self, device: torch.device) -> int:
        """More words waste less on padding, and more on attention between words, which costs a CPU dearly."""
        return 4 if device.type == "cuda" else 2

    def loss(self, deal: Deal) -> Tensor:
        """Label-smoothed cross-entropy, averaged over the symbols of the forms."""
        source, forms = self._batches.cut(deal)
        log_probs = self.network(source, forms)  # rows, length, extended vocabulary
        gold = log_probs.gather(2, forms.ids[:, :, None]).squeeze(2)
        smoothed = torch.lerp(gold, log_probs[:, :, : self.vocabulary.size].mean(2), self.recipe.label_smoothing)
        is_real = forms.word != PADDING
        return -(smoothed * is_real).sum() / is_real.sum()

    def on_train_start(self) -> None:
        capture.make_capturable(self.trainer.optimizers, self.device)
        if self.on_gpu:
            self.capture_steps()

    def capture_steps(self) -> None:
        optimizers, shapes = self.trainer.optimizers, self._batches.shapes
        self._chosen = self._batches[0].chosen.clone()  # Every graph reads its batch from here.
        try:
            for shape, _ in Counter(shapes).most_common(_MOST_GRAPHS):
                self._chosen.copy_(self._batches[shapes.index(shape)].chosen)
                step = partial(self.optimise, Deal(self._chosen, shape), optimizers)
                self._replays[shape] = capture.captured(step, optimizers)
        except RuntimeError as error:
            self._replays.clear()
            self._run.note(f"the step could not be captured, so training is eager and slower ({describe(error)[:200]})")

    def take_step(self, deal: Deal) -> Tensor:
        if deal.shape not in self._replays:
            return super().take_step(deal)
        self._chosen.copy_(deal.chosen)
        loss = self._replays[deal.shape]()
        # Lightning cannot see a replay. A step without gradients changes nothing, and keeps its count right.
        optimizer = self.counted_optimizer()
        optimizer.zero_grad(set_to_none=True)
        optimizer.step()
        return loss

    def on_train_end(self) -> None:
        self._replays.clear()  # Each graph holds memory on the card.
