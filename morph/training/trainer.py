"""The Trainer of one run, with the callbacks that pick its weights and let it continue after an interruption."""

import logging
import signal
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pytorch_lightning as lightning
from pytorch_lightning.callbacks import Checkpoint
from pytorch_lightning.loggers import Logger
from pytorch_lightning.plugins import CheckpointIO
from pytorch_lightning.plugins.environments import LightningEnvironment

from morph import runs
from morph.common.errors import MorphError
from morph.networks import checkpoint
from morph.training.context import Run

# Lightning's advice that does not apply to a run of morph's.
_EXPECTED_WARNINGS = (
    "GPU available but not used",  # device=cpu asked for that.
    "The number of training batches .* is smaller than the logging interval",  # An epoch is only a stretch of steps.
    "The `srun` command is available",  # A run is one process.
    "This instance was constructed with capturable=True",  # Warm-up steps and rare shapes are eager.
    r"`isinstance\(treespec, LeafSpec\)` is deprecated",  # Between Lightning and torch.
)


def run_trainer(module: lightning.LightningModule, data: lightning.LightningDataModule, run: Run) -> None:
    """Train `module`, from the run's last evaluation if there was one, and leave it with its chosen weights."""
    for library in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(library).setLevel(logging.WARNING)  # Or each run of a sweep lists the hardware.
    best, resume = KeepBest(run.recipe.selection), run.folder / runs.RESUME
    with warnings.catch_warnings():
        for message in _EXPECTED_WARNINGS:
            warnings.filterwarnings("ignore", message)
        trainer = lightning.Trainer(
            accelerator=run.device.type,
            devices=[run.device.index] if run.device.type == "cuda" else 1,
            max_epochs=len(run.recipe.evaluation_steps()),
            reload_dataloaders_every_n_epochs=1,
            num_sanity_val_steps=0,
            callbacks=[*run.callbacks, best, Resumable(resume)],
            logger=[*run.loggers, RunLogger(run)],
            plugins=[LightningEnvironment(), WholeFiles()],  # Each Slurm job is one process, whatever Slurm says.
            default_root_dir=run.folder,
            enable_checkpointing=any(isinstance(callback, Checkpoint) for callback in run.callbacks),
            **run.trainer,
        )
        trainer.fit(module, datamodule=data, ckpt_path=resume if _can_resume(resume, run) else None)
    module.load_state_dict(best.weights)
    module.to(run.device)  # Lightning leaves it on the CPU.
    run.facts["training"] = {"recipe": run.recipe._asdict(), "steps": trainer.global_step, "best_step": best.step}


def _can_resume(path: Path, run: Run) -> bool:
    if not path.exists():
        return False
    try:
        checkpoint.read(path)
    except MorphError:
        path.replace(path.with_name(f"damaged-{path.name}"))
        run.note(f"{run.folder.name} started again, as its {path.name} was damaged")
        return False
    return True


class KeepBest(lightning.Callback):
    """Keeps the weights of the best evaluation; of equals, the latest.

    A network often does best on dev just before it learns its rare classes, since their look-alikes then begin to fail.
    So under `selection: fit`, dev accuracy only decides among the evaluations that miss the fewest training words.
    """

    def __init__(self, selection: str) -> None:
        self._criteria = ["train/accuracy", "dev/accuracy"] if selection == "fit" else ["dev/accuracy"]
        self.scores: list[float] = []
        self.step = 0
        self.weights: dict[str, Any] = {}

    def on_validation_end(self, trainer: lightning.Trainer, module: lightning.LightningModule) -> None:
        scores = [trainer.callback_metrics[name].item() for name in self._criteria]
        if scores >= self.scores:
            self.scores, self.step = scores, trainer.global_step
            self.weights = {name: tensor.to("cpu", copy=True) for name, tensor in module.state_dict().items()}

    def state_dict(self) -> dict[str, Any]:
        return {"scores": self.scores, "step": self.step, "weights": self.weights}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.scores, self.step, self.weights = state["scores"], state["step"], state["weights"]


class Resumable(lightning.Callback):
    """Saves after each evaluation, which is where resuming is exact."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._on_sigterm = signal.getsignal(signal.SIGTERM)

    def on_train_start(self, trainer: lightning.Trainer, module: lightning.LightningModule) -> None:
        signal.signal(signal.SIGTERM, self._on_sigterm)  # Lightning's own handler exits with status 0.

    def on_train_epoch_end(self, trainer: lightning.Trainer, module: lightning.LightningModule) -> None:
        if trainer.current_epoch + 1 != trainer.max_epochs and not trainer.should_stop:
            trainer.save_checkpoint(self._path, weights_only=False)


class RunLogger(Logger):
    """Passes what is logged on to the run's tracker."""

    name = "morph"
    version = ""

    def __init__(self, run: Run) -> None:
        super().__init__()
        self._run = run

    def log_metrics(self, metrics: Mapping[str, float], step: int | None = None) -> None:
        figures = {name: value for name, value in metrics.items() if name != "epoch"}
        self._run.track(int(step or 0), self._run.recipe.steps, figures)

    def log_hyperparams(self, *arguments: Any, **options: Any) -> None:
        """The tracker has the run's settings already."""


class WholeFiles(CheckpointIO):
    def save_checkpoint(self, content: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        checkpoint.write(Path(path), content)

    def load_checkpoint(self, path: Any, *arguments: Any, **options: Any) -> dict[str, Any]:
        return checkpoint.read(Path(path))

    def remove_checkpoint(self, path: Any) -> None:
        Path(path).unlink(missing_ok=True)
