"""The LightningModule that every network extends."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pytorch_lightning as lightning
import torch
from torch import Tensor, nn
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LambdaLR

from morph.common.errors import MorphError
from morph.data.examples import Example, Hypothesis, RightForms, digest
from morph.training.answers import best_forms, fitted
from morph.training.batches import batch_order
from morph.training.context import Run
from morph.training.datamodule import InflectionData
from morph.training.metrics import InflectionMetrics
from morph.training.muon import Muon
from morph.training.trainer import run_trainer

_MOST_LOGGED_GROUPS = 20  # curves.tsv has them all.


class InflectionModule(lightning.LightningModule):
    """A network that is also a learner. A subclass writes `loss` and `decode`, and makes its layers in `build`.

    It gets the recipe's batches, optimiser, schedule and clipping, evaluations on train and dev, the choice of
    weights, exact resuming, callbacks and loggers. `self.vocabulary` and `self.recipe` are set before `build`.

        class Tagger(InflectionModule):
            def build(self):
                self.embedding = nn.Embedding(self.vocabulary.size, 64)

            def loss(self, examples): ...          # One number, for a batch of Example.
            def decode(self, examples, beam): ...  # For each example, a list of Hypothesis, best first.
    """

    version = 2
    trains_network = True

    def __init__(self) -> None:
        super().__init__()
        self.automatic_optimization = False  # A whole step, optimiser included, can then be replayed on a GPU.

    def build(self) -> None:
        """Make the layers whose size depends on the data."""

    def loss(self, examples: Any) -> Tensor:
        """The mean loss of a training batch."""
        raise MorphError(f"{type(self).__name__} needs a method loss(examples)")

    def decode(self, examples: Sequence[Example], beam: int) -> list[list[Hypothesis]]:
        """For each example, up to `beam` forms, best first. It is called in eval mode, without gradients."""
        raise MorphError(f"{type(self).__name__} needs a method decode(examples, beam)")

    def fit(self, train: Sequence[Example], dev: Sequence[Example], run: Run) -> Any:
        self.vocabulary, self.recipe = run.vocabulary, run.recipe
        torch.manual_seed(run.seed)
        self.build()
        order = batch_order(len(train), run.recipe.steps, run.recipe.batch_size, (run.seed, run.replicate))
        # Remedies add invented words and copies, which have no item; only the real ones are evaluated.
        real = [example for example in train if example.item]
        data = InflectionData(self.batches(train, order, run), run.recipe.evaluation_steps(), real, dev)
        self._run, self._losses, self._logged = run, list[Tensor](), list[dict[str, float]]()
        self._metrics = InflectionMetrics({example.group for example in [*real, *dev]}, RightForms([*real, *dev]))
        run_trainer(self, data, run)
        del self._run, self._metrics  # What is left is the model, which is stored.
        return self.eval()

    def predict(self, examples: Sequence[Example], beam: int = 1) -> list[list[Hypothesis]]:
        self.eval()
        size = self.recipe.batch_size
        with torch.no_grad():
            batches = [self.decode(examples[start : start + size], beam) for start in range(0, len(examples), size)]
        return [ranked for batch in batches for ranked in batch]

    def batches(self, train: Sequence[Example], order: np.ndarray, run: Run) -> Callable[[int], Any]:
        """From a step's number to what `loss` is given. `order` has the examples of each step."""
        if run.device.type == "cuda":
            run.note(f"{type(self).__name__} trains eagerly: its batches are made on the host, so no step is captured")
        return lambda step: [train[index] for index in order[step]]

    def evaluated_model(self) -> Any:
        return self

    def configure_optimizers(self) -> Any:
        """Muon, if the recipe asks for it, takes the matrices of linear and recurrent layers; AdamW takes the rest."""
        recipe, embeddings = self.recipe, {m.weight for m in self.modules() if isinstance(m, nn.Embedding)}
        linear = {m.weight for m in self.modules() if isinstance(m, nn.Linear) and min(m.weight.shape) > 1}
        linear |= {w for m in self.modules() if isinstance(m, nn.RNNBase) for w in m.parameters() if w.dim() == 2}
        for_muon = linear - embeddings if recipe.optimizer == "muon" else set()
        weights = [weight for weight in self.parameters() if weight.requires_grad]
        rate, decay = recipe.learning_rate, recipe.weight_decay
        optimizers: list[Optimizer] = []
        if rest := [weight for weight in weights if weight not in for_muon]:
            optimizers.append(torch.optim.AdamW(rest, rate, (0.9, recipe.beta2), weight_decay=decay, fused=True))
        if matrices := [weight for weight in weights if weight in for_muon]:
            optimizers.append(Muon(matrices, rate, decay, self._run.bf16))
        return optimizers, [LambdaLR(optimizer, lambda step: recipe.rate_share(step)) for optimizer in optimizers]

    def optimise(self, batch: Any, optimizers: Sequence[Optimizer]) -> Tensor:
        """The one training step, on every device. It reads no tensor on the host."""
        for optimizer in optimizers:
            optimizer.zero_grad(set_to_none=True)
        device_type = self._run.device.type
        with torch.autocast(device_type, torch.bfloat16, enabled=self._run.bf16, cache_enabled=False):
            loss = self.loss(batch)
        loss.backward()
        weights = [weight for optimizer in optimizers for group in optimizer.param_groups for weight in group["params"]]
        nn.utils.clip_grad_norm_(weights, self.recipe.clip)
        for optimizer in optimizers:
            optimizer.step()
        return loss.detach()

    def take_step(self, batch: Any) -> Tensor:
        # Lightning counts a step for each optimiser that it wraps, so it is shown only the first.
        return self.optimise(batch, [self.counted_optimizer(), *self.trainer.optimizers[1:]])

    def counted_optimizer(self) -> Any:
        wrapped = self.optimizers()
        return wrapped[0] if isinstance(wrapped, list) else wrapped

    def on_train_epoch_start(self) -> None:
        # No random state need be stored: each stretch between evaluations has a seed of its own.
        torch.manual_seed(int(digest(self._run.seed, self._run.replicate, self.global_step), 16))

    def training_step(self, batch: Any, index: int) -> None:
        self._losses.append(self.take_step(batch))
        # Reading a loss waits for a GPU, so it is done only when Lightning is about to write its logs.
        if self.global_step % self.trainer.log_every_n_steps == 0:  # type: ignore[attr-defined]
            rate = float(self.trainer.optimizers[0].param_groups[0]["lr"])
            self._log({"train/loss": self._mean_loss(), "train/learning_rate": rate})
        for config in self.trainer.lr_scheduler_configs:
            self.lr_scheduler_step(config.scheduler, None)

    def on_validation_start(self) -> None:
        if self._losses:
            self._mean_loss()

    def validation_step(self, batch: tuple[str, Sequence[Example]], index: int) -> None:
        (split, examples), model = batch, self.evaluated_model()
        if split == "dev":
            forms = best_forms(model, examples)
        else:
            forms = [
                e.form if is_fitted else "" for e, is_fitted in zip(examples, fitted(model, examples), strict=True)
            ]
        self._metrics.update(forms, examples)
        figures, counts = self._metrics.compute(), self._metrics.counts()
        self._metrics.reset()
        self._run.curves.extend((self.global_step, split, *row) for row in counts)
        if split == "train":
            figures = {name: value for name, value in figures.items() if name.partition("/")[0] == "accuracy"}
        if len(counts) > _MOST_LOGGED_GROUPS:
            figures = {name: value for name, value in figures.items() if "/" not in name}
        self._log({f"{split}/{name}": value for name, value in figures.items() if not math.isnan(value)})

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["history"] = {"curves": self._run.curves, "logged": self._logged}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self._run.curves[:], self._logged = checkpoint["history"]["curves"], checkpoint["history"]["logged"]
        for logger in self._run.loggers:  # A logger that writes a file starts it afresh.
            for figures in self._logged:
                logger.log_metrics(figures, int(figures["step"]))

    def _mean_loss(self) -> float:
        loss, self._losses = torch.stack(self._losses).mean().item(), []
        if not (math.isfinite(loss) and nn.utils.get_total_norm(self.parameters()).isfinite()):
            raise MorphError(f"training diverged to NaN by step {self.global_step}; lower recipe.learning_rate")
        return loss

    def _log(self, figures: dict[str, float]) -> None:
        figures = {name: float(value) for name, value in (figures | {"step": self.global_step}).items()}
        self._logged.append(figures)
        self.log_dict(figures, batch_size=1)
