"""What a learner is told about its run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from morph.common.errors import tell
from morph.networks.vocabulary import Vocabulary
from morph.training.recipe import SizedRecipe


@dataclass(frozen=True)
class Run:
    """The third argument of a learner's `fit`. Most learners need only `seed`, `folder`, `device` and `log`."""

    seed: int
    replicate: int  # Another value should redraw the noise of training, and keep the starting point.
    folder: Path  # For the learner's own files. It is kept when an interrupted run starts again.
    device: torch.device

    # For networks. The first three come from before the ablation, so that the conditions of a seed share them.
    recipe: SizedRecipe
    vocabulary: Vocabulary
    growth: int  # The most that a training form exceeds its lemma by.
    bf16: bool = False
    trainer: Mapping[str, Any] = field(default_factory=dict)
    callbacks: Sequence[Any] = ()
    loggers: Sequence[Any] = ()  # Lightning's; W&B is reached through `track`.
    track: Callable[[int, int, Mapping[str, float]], None] = lambda step, steps, metrics: None

    # What a learner hands back beside its model, for the run's folder.
    notes: list[str] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    curves: list[tuple[int, str, str, int, int]] = field(default_factory=list)

    def log(self, step: int, metrics: Mapping[str, float]) -> None:
        """Send figures to W&B and any other logger, as in `run.log(100, {"train/loss": 0.7})`."""
        self.track(step, self.recipe.steps, metrics)
        for logger in self.loggers:
            logger.log_metrics(dict(metrics), step)

    def note(self, message: str) -> None:
        """Tell the user something, now and in the report."""
        tell(f"note: {message}")
        self.notes.append(message)
