"""Training settings that aim to help rare groups. Each is a module here with a `Remedy` class, and a file in conf/."""

import importlib
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from morph.common.errors import MorphError
from morph.data.examples import Example
from morph.data.settings import Section


class BaseRemedy(Section):
    """Its fields are the remedy's options. No hook is given a test item."""

    version: ClassVar[int | str] = 1  # Part of a run's identity: raise it when the remedy's result changes.

    on_trial: bool = False  # Train without its examples too, and keep them only if they help on dev.

    def resample(self, examples: list[Example], random: np.random.Generator) -> list[Example]:
        """Examples to train on besides the real ones."""
        return []

    def wrap(self, model: Any, train: list[Example], dev: list[Example]) -> Any:
        return model


def build(settings: Mapping[str, Mapping[str, Any]]) -> dict[str, BaseRemedy]:
    remedies = {}
    for name in sorted(settings):
        try:
            remedies[name] = importlib.import_module(f"{__name__}.{name}").Remedy(**settings[name])
        except ModuleNotFoundError:
            raise MorphError(f"remedy.{name}: there is no such remedy") from None
    return remedies
