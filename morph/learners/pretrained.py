"""A Hugging Face sequence-to-sequence model, fine-tuned. Transformers is imported only once it is needed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import PositiveFloat, PositiveInt

from morph.common.errors import MorphError, describe
from morph.common.storage import checksum
from morph.data.dataset import Dataset
from morph.data.examples import Example, digest
from morph.data.settings import Section, Text
from morph.learners.checks import checked, require
from morph.networks.spelling import check_spelling

if TYPE_CHECKING:
    from morph.networks.pretrained import PretrainedModel
    from morph.training.context import Run

# Weights, gradients, Adam's two moments and the best weights; and all but the gradients again, for a checkpoint.
_BYTES_A_WEIGHT = 4 * (5 + 4)
_MODEL_FILES = {".json", ".safetensors", ".bin", ".model", ".spm", ".txt"}


class Tuning(Section):
    steps: PositiveInt
    batch_size: PositiveInt
    learning_rate: PositiveFloat


class Origin(Section):
    source: str
    revision: Text | None


class PretrainedLearner:
    """Its options are those of conf/model/pretrained.yaml."""

    version = 2
    trains_network = True
    not_identity = ("source", "revision")  # `identity` has what they point at.

    def __init__(self, source: str, revision: str | None, **tuning: Any) -> None:
        require("transformers", "pretrained")
        self._origin, self._tuning = checked(Origin, source=source, revision=revision), checked(Tuning, **tuning)

    def identity(self) -> dict[str, Any]:
        """A folder counts by its content, and a name by the commit that it now stands for."""
        source, commit = _located(self._origin)
        return {"source": f"{source}@{commit}" if commit else _folder_digest(source)}

    def check(self, dataset: Dataset) -> list[str]:
        if not self._load("AutoConfig").is_encoder_decoder:
            raise MorphError(f"model.source={self._origin.source} is no sequence-to-sequence model; see model=prompted")
        check_spelling(self._load("AutoTokenizer"), dataset.written)
        return ["model=pretrained takes its steps, batch_size and learning_rate from model.*, not from recipe.*"]

    def memory_needed(self) -> int:
        import torch
        from transformers import AutoModelForSeq2SeqLM

        with torch.device("meta"):
            network = AutoModelForSeq2SeqLM.from_config(self._load("AutoConfig"), trust_remote_code=False)
        return _BYTES_A_WEIGHT * network.num_parameters()

    def fit(self, train: Sequence[Example], dev: Sequence[Example], run: Run) -> PretrainedModel:
        from morph.networks.pretrained import PretrainedModel
        from morph.training.pretrained import PretrainedModule

        network = self._load("AutoModelForSeq2SeqLM", dtype="float32")
        model = PretrainedModel(network, self._load("AutoTokenizer"), run.growth)
        warmup = self._tuning.steps // 20
        recipe = run.recipe._replace(**self._tuning.model_dump(), warmup_steps=warmup, optimizer="adamw")
        return PretrainedModule(model).fit(train, dev, replace(run, recipe=recipe)).model

    def _load(self, part: str, **options: Any) -> Any:
        import transformers

        transformers.logging.disable_progress_bar()  # The sweep has one of its own.
        source, commit = _located(self._origin)
        try:
            return getattr(transformers, part).from_pretrained(
                source, revision=commit, trust_remote_code=False, **options
            )
        except (OSError, ValueError) as error:
            raise MorphError(f"model.source={self._origin.source} cannot be loaded\n{describe(error)}") from None


@cache
def _located(origin: Origin) -> tuple[str, str | None]:
    """A folder, or a name on the Hub with its commit."""
    from huggingface_hub import hf_hub_download

    if (folder := Path(origin.source).expanduser()).is_dir():
        return str(folder.absolute()), None
    try:
        return origin.source, Path(hf_hub_download(origin.source, "config.json", revision=origin.revision)).parent.name
    except Exception as error:  # The Hub's errors share no narrower class.
        raise MorphError(
            f"model.source={origin.source} is no folder, and could not be fetched from the Hub\n{describe(error):.300}"
        ) from None


def _folder_digest(folder: str) -> str:
    files = sorted(path for path in Path(folder).iterdir() if path.suffix in _MODEL_FILES)
    return digest(*(f"{path.name} {checksum(path)[:16]}" for path in files))
