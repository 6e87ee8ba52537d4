"""The training step that both Transformers share."""

import math
from collections.abc import Callable, Collection
from typing import Any

import pytorch_lightning as lightning
import torch
from torch import Tensor

from morph.common.errors import MorphError
from morph.data.examples import Example, digest
from morph.models.dropout import Dropout
from morph.models.neural import NeuralModel
from morph.training.batching import Batch
from morph.training.metrics import InflectionMetrics
from morph.training.recipe import SizedRecipe

Report = Callable[[int, dict[str, float]], None]
_DROPOUT = 2
_REPORT_STEPS = 50


def learning_rate(recipe: SizedRecipe, step: int) -> float:
    """For steps counted from 1."""
    warmup, steps = max(recipe.warmup_steps, 1), recipe.steps
    if step <= warmup:
        return recipe.learning_rate * step / warmup
    decay = math.sqrt(warmup / step) if recipe.schedule == "inverse_sqrt" else (steps + 1 - step) / (steps - warmup)
    return recipe.learning_rate * decay


class InflectionModule(lightning.LightningModule):
    """It keeps the weights with the best dev accuracy (the latest, on a tie) in `best`."""

    def __init__(
        self,
        model: NeuralModel,
        recipe: SizedRecipe,
        groups: Collection[str],
        seed: tuple[int, int],
        bf16: bool,
        report: Report,
    ) -> None:
        super().__init__()
        self.model, self.network = model, model.network
        self.recipe, self._seed, self._bf16, self._report = recipe, seed, bf16, report
        self.dev_metrics = InflectionMetrics(groups)
        self.best: dict[str, Any] = {"accuracy": -1.0}
        self._losses: list[Tensor] = []
        self._weights = list(self.network.parameters())

    def configure_optimizers(self) -> torch.optim.Optimizer:
        betas = (0.9, self.recipe.beta2)
        return torch.optim.AdamW(self._weights, betas=betas, weight_decay=self.recipe.weight_decay, fused=True)

    def training_step(self, batch: Batch, index: int) -> Tensor:
        step = self.global_step
        self.trainer.optimizers[0].param_groups[0]["lr"] = learning_rate(self.recipe, step + 1)
        if self.on_gpu:
            torch.cuda.manual_seed(int(digest(*self._seed, step), 16))
        dropout = Dropout(self.recipe.dropout, (*self._seed, _DROPOUT, step))
        # Shifted positions (Kiyono et al. 2021) keep a model from ending long words where most words end.
        source = batch.source._replace(shift=step % (self.recipe.position_shift + 1))
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self._bf16):
            loss = self.network.loss(source, batch.target, dropout, self.recipe.label_smoothing) / batch.symbols
        self._losses.append(loss.detach())
        return loss

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        torch.nn.utils.clip_grad_norm_(self._weights, self.recipe.clip, foreach=True)

    def on_train_batch_end(self, outputs: Any, batch: Batch, index: int) -> None:
        # Reading a loss waits for a GPU, so it is done seldom.
        if self.global_step % _REPORT_STEPS == 0 or index + 1 == self.trainer.num_training_batches:
            loss, self._losses = torch.stack(self._losses).mean().item(), []
            if not (math.isfinite(loss) and torch.nn.utils.get_total_norm(self._weights).isfinite()):
                raise MorphError(f"training diverged to NaN by step {self.global_step}; lower recipe.learning_rate")
            rate = learning_rate(self.recipe, self.global_step)
            self._report(self.global_step, {"train/loss": loss, "train/learning_rate": rate})

    def validation_step(self, examples: list[Example], index: int) -> None:
        self.dev_metrics.update([ranked[0].form for ranked in self.model.predict(examples)], examples)

    def on_validation_epoch_end(self) -> None:
        metrics = self.dev_metrics.compute()
        self.dev_metrics.reset()
        self._report(self.global_step, {f"dev/{name}": value for name, value in metrics.items()})
        if metrics["accuracy"] >= self.best["accuracy"]:
            weights = {name: tensor.to("cpu", copy=True) for name, tensor in self.network.state_dict().items()}
            self.best = {"accuracy": metrics["accuracy"], "step": self.global_step, "weights": weights}

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["best"] = self.best

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.best = checkpoint["best"]
