"""Training settings that aim to help rare groups. Each is a module here with a `Remedy` class, and a file in conf/."""

import importlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from morph.common.errors import MorphError
from morph.data.examples import Example
from morph.data.settings import Section
from morph.models.interface import Model


class BaseRemedy(Section):
    """Its fields are the remedy's options. No hook is given a test item."""

    def resample(self, examples: list[Example], random: np.random.Generator) -> list[Example]:
        """Examples to train on besides the real ones."""
        return []

    def wrap(self, model: Model, train: list[Example], dev: list[Example]) -> Model:
        return model


def build(settings: Mapping[str, Mapping[str, Any]]) -> dict[str, BaseRemedy]:
    remedies = {}
    for name in sorted(settings):
        try:
            remedies[name] = importlib.import_module(f"{__name__}.{name}").Remedy(**settings[name])
        except ModuleNotFoundError:
            raise MorphError(f"remedy.{name}: there is no such remedy") from None
    return remedies
