"""Self-contained checkpoints of tensors and plain values. Loading one runs no code from it."""

import io
from pathlib import Path
from typing import Any

import torch

from morph.common import storage
from morph.common.errors import MorphError
from morph.models.interface import Model
from morph.models.neural import NeuralModel
from morph.models.rules import RuleModel
from morph.models.vote import VotingModel


def write(path: Path, content: dict[str, Any]) -> None:
    buffer = io.BytesIO()  # Saving straight to a full disk gives an obscure error.
    torch.save({"format": storage.FORMAT, **content}, buffer)
    storage.write(path, buffer.getvalue())


def read(path: Path) -> dict[str, Any]:
    with path.open("rb") as stream:
        try:
            content = torch.load(stream, map_location="cpu", weights_only=True)
        except Exception:
            raise MorphError(f"{path}: damaged, or holds more than weights") from None
    storage.check_format(content, path)
    return content


def restore(state: dict[str, Any], device: torch.device) -> Model:
    if state["architecture"] == "rules":
        return RuleModel(state["rows"])
    if state["architecture"] == "vote":
        return VotingModel(restore(state["model"], device), state["rows"], state["weight"])
    return NeuralModel.restore(state, device)


def save_model(path: Path, model: Model, bundles: list[str]) -> None:
    write(path, {"model": model.state(), "bundles": bundles})


def load_model(path: Path, device: torch.device) -> tuple[Model, list[str]]:
    """The model, and the tag bundles that it was trained on."""
    content = read(path)
    try:
        return restore(content["model"], device), content["bundles"]
    except (KeyError, TypeError, ImportError, AttributeError, RuntimeError):
        raise MorphError(f"{path}: not a model that this morph knows") from None
