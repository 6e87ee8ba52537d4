"""The checked settings that say what learns, and how."""

from typing import Any, Literal

from pydantic import (
    ConfigDict,
    NonNegativeInt,
    PositiveInt,
)

from morph.data.dataset import Dataset
from morph.data.settings import Name, Section
from morph.learners import remedies
from morph.training.recipe import Recipe, sized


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

    def check_learner(self, dataset: Dataset) -> list[str]:
        """Refuse what could not be trained, and return notes for the user. Built-in learners import no torch here."""
        remedies.build(self.remedy)
        sized(self.recipe, dataset.part("train", ablate=False))
        return []

    def learner_identity(self) -> dict[str, Any]:
        """The factors of a run's identity that these settings decide, with the version of each algorithm."""
        return self.model_dump(include=set(LearnerSettings.model_fields) - {"logger"}, exclude_defaults=True)
