"""The checked settings that say what learns, and how."""

import inspect
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

from pydantic import ConfigDict, NonNegativeInt, PositiveInt, field_validator

from morph.common.errors import MorphError
from morph.data.dataset import Dataset
from morph.data.settings import Name, Section
from morph.data.tags import features
from morph.learners import remedies, targets
from morph.training.recipe import Recipe, sized

WANDB = "wandb"
# The Trainer's options that can be passed on. The last two can change the result.
_TRAINER_OPTIONS = ("log_every_n_steps", "enable_progress_bar", "enable_model_summary", "profiler", "detect_anomaly",
                    "deterministic", "min_epochs")  # fmt: skip
_SET_ELSEWHERE = {
    "max_steps": "recipe.steps",
    "max_epochs": "recipe.steps",
    "gradient_clip_val": "recipe.clip",
    "accumulate_grad_batches": "recipe.batch_size",
    "val_check_interval": "recipe.evaluations",
    "check_val_every_n_epoch": "recipe.evaluations",
    "accelerator": "device",
    "devices": "device",
    "precision": "precision",
    "callbacks": "callbacks",
    "logger": "logger",
}
# Lightning's callbacks that only watch. Any other may change the result.
_WATCHERS = {"DeviceStatsMonitor", "LearningRateMonitor", "ModelCheckpoint", "ModelSummary", "RichModelSummary",
             "RichProgressBar", "TQDMProgressBar"}  # fmt: skip
_LIBRARY_BYTES = 600 << 20
_BYTES_A_ROW = 4000


class Model(Section):
    """Every key but `name` and `_target_` is an option of the learner."""

    model_config = ConfigDict(extra="allow")

    name: Name


class LearnerSettings(Section):
    model: Model
    recipe: Recipe
    remedy: dict[Name, dict[str, Any]] = {}
    trainer: dict[str, Any] = {}
    callbacks: dict[str, Any] = {}
    logger: dict[str, Any] = {}
    replicate: NonNegativeInt = 0
    threads: PositiveInt = 1
    precision: Literal["auto", "fp32", "bf16"] = "auto"

    @field_validator("trainer")
    @classmethod
    def _can_be_honoured(cls, trainer: dict[str, Any]) -> dict[str, Any]:
        for option in sorted(trainer.keys() - set(_TRAINER_OPTIONS)):
            if option in _SET_ELSEWHERE:
                raise ValueError(f"morph sets {option} itself; use {_SET_ELSEWHERE[option]}= instead")
            raise ValueError(f"morph cannot honour {option}; it takes {', '.join(_TRAINER_OPTIONS)}")
        return trainer

    @property
    def uses_wandb(self) -> bool:
        return WANDB in self.logger

    def build_learner(self) -> Any:
        learner = targets.build(self.model.model_dump(exclude={"name"}), f"model={self.model.name}")
        if not callable(getattr(learner, "fit", None)):
            raise MorphError(f"model={self.model.name}: {type(learner).__name__} has no method fit(train, dev, run)")
        return learner

    def build_callbacks(self) -> list[Any]:
        return [targets.build(config, f"callbacks.{name}") for name, config in self.callbacks.items()]

    def build_loggers(self, folder: Path) -> list[Any]:
        """All but W&B, which every learner reaches through the sweep. They write into the run's folder."""
        loggers = []
        for name, config in self.logger.items():
            if name != WANDB:
                has_folder = "save_dir" in inspect.signature(targets.find(config, f"logger.{name}")).parameters
                loggers.append(targets.build(({"save_dir": str(folder)} if has_folder else {}) | config, name))
        return loggers

    def check_learner(self, dataset: Dataset) -> list[str]:
        """Refuse what could not be trained, and return notes for the user. Built-in learners import no torch here."""
        remedies.build(self.remedy)
        sized(self.recipe, dataset.part("train", ablate=False))
        if self.logger.get(WANDB):
            raise MorphError("logger.wandb takes no options; set wandb.mode, wandb.project and wandb.entity")
        self.build_loggers(Path())  # Lightning's write nothing until they are used.
        learner = self.build_learner()
        trains_network = getattr(learner, "trains_network", False)
        if (self.build_callbacks() or self._trainer_identity()) and not trains_network:
            raise MorphError(f"model={self.model.name} trains no network, so it takes no trainer options or callbacks")
        return list(learner.check(dataset) or []) if hasattr(learner, "check") else []

    def learner_identity(self) -> dict[str, Any]:
        """The factors of a run's identity that these settings decide, with the version of each algorithm."""
        identity = self.model_dump(include={"recipe", "replicate", "threads", "precision"}, exclude_defaults=True)
        # What options only point at, such as the content of a script.
        pointed_at: dict[str, Any] = getattr(self.build_learner(), "identity", dict)()
        factors = {
            "model": targets.identity(self.model.model_dump(), f"model={self.model.name}") | pointed_at,
            "remedy": {
                name: remedy.model_dump(exclude_defaults=True) | {"version": remedy.version}
                for name, remedy in remedies.build(self.remedy).items()
            },
            "trainer": self._trainer_identity(),
            "callbacks": {
                name: targets.identity(config, f"callbacks.{name}")
                for name, config in self.callbacks.items()
                if not _only_watches(targets.find(config, f"callbacks.{name}"))
            },
        }
        return identity | {factor: value for factor, value in factors.items() if value}

    def memory_needed(self, dataset: Dataset) -> int:
        """A generous estimate of a worker's bytes: libraries, the data, and a step's activations."""
        train = dataset.part("train", ablate=False)
        recipe = sized(self.recipe, train)
        lengths = [len(example.lemma) + len(example.form) + len(features(example.tags)) + 2 for example in train]
        symbols = recipe.batch_size * fmean(lengths)
        values_a_symbol = recipe.layers * (24 * recipe.width + 6 * recipe.feedforward)
        own = getattr(self.build_learner(), "memory_needed", int)()
        return own + _LIBRARY_BYTES + _BYTES_A_ROW * len(dataset.examples) + round(4 * symbols * values_a_symbol)

    def _trainer_identity(self) -> dict[str, Any]:
        return {option: self.trainer[option] for option in _TRAINER_OPTIONS[-2:] if self.trainer.get(option)}


def _only_watches(callback: Any) -> bool:
    return callback.__module__.startswith("pytorch_lightning.") and callback.__name__ in _WATCHERS
