"""Fit one model, continuing from its last checkpoint if there is one."""

import signal
from pathlib import Path
from typing import Any

import pytorch_lightning as lightning
import torch
from pytorch_lightning.plugins import CheckpointIO
from pytorch_lightning.plugins.environments import LightningEnvironment

from morph.models import checkpoint
from morph.models.interface import Model
from morph.models.neural import NeuralModel
from morph.models.rules import RuleModel, rows_of
from morph.training.datamodule import InflectionData
from morph.training.module import InflectionModule, Report

_BF16_MULTIPLE = 32  # A CPU compiles a bf16 kernel for each new shape, so keep the shapes few.


def fit(
    data: InflectionData, device: torch.device, bf16: bool, resume: Path, report: Report
) -> tuple[Model, dict[str, Any]]:
    """The model at its best dev accuracy, and facts about its training."""
    model: Model
    facts: dict[str, Any]
    if data.settings.model.name == "rules":
        model, facts = RuleModel(rows_of(data.resampled)), {}
    else:
        model, facts = _fit_network(data, device, bf16, resume, report)
    for remedy in data.remedies:
        model = remedy.wrap(model, data.train, data.dev)
    return model, facts


def initial_model(data: InflectionData) -> NeuralModel:
    shape = {name: getattr(data.recipe, name) for name in ("layers", "width", "feedforward", "heads")}
    torch.manual_seed(data.settings.seed)
    return NeuralModel(data.settings.model.name, data.vocabulary, shape, data.growth)


def _fit_network(
    data: InflectionData, device: torch.device, bf16: bool, resume: Path, report: Report
) -> tuple[Model, dict[str, Any]]:
    model = initial_model(data)
    seed = (data.settings.seed, data.settings.replicate)
    module = InflectionModule(model, data.recipe, data.groups, seed, bf16, report)
    data.make_tensors(device, model.network.copies, _BF16_MULTIPLE if bf16 and device.type == "cpu" else 1)
    trainer = lightning.Trainer(
        accelerator=device.type,
        devices=[device.index] if device.type == "cuda" else 1,
        max_epochs=data.evaluations,
        reload_dataloaders_every_n_epochs=1,
        num_sanity_val_steps=0,
        callbacks=[_Resumable(resume)],
        plugins=[LightningEnvironment(), _WholeFiles()],  # Each Slurm job is a single process, whatever Slurm says.
        default_root_dir=resume.parent,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    trainer.fit(module, datamodule=data, ckpt_path=resume if resume.exists() else None)
    model.network.load_state_dict(module.best["weights"])
    model.network.to(device)
    return model, {"recipe": data.recipe._asdict(), "best_step": module.best["step"]}


class _Resumable(lightning.Callback):
    def __init__(self, path: Path) -> None:
        self._path = path
        self._on_sigterm = signal.getsignal(signal.SIGTERM)

    def on_train_start(self, trainer: lightning.Trainer, module: lightning.LightningModule) -> None:
        signal.signal(signal.SIGTERM, self._on_sigterm)  # Lightning's own handler exits with status 0.

    def on_train_epoch_end(self, trainer: lightning.Trainer, module: lightning.LightningModule) -> None:
        if trainer.current_epoch + 1 != trainer.max_epochs:
            trainer.save_checkpoint(self._path, weights_only=False)


class _WholeFiles(CheckpointIO):
    def save_checkpoint(self, content: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        checkpoint.write(Path(path), content)

    def load_checkpoint(self, path: Any, *arguments: Any, **options: Any) -> dict[str, Any]:
        return checkpoint.read(Path(path))

    def remove_checkpoint(self, path: Any) -> None:
        Path(path).unlink(missing_ok=True)
