"""Fine-tuning a Hugging Face model."""

from collections.abc import Sequence

from torch import Tensor

from morph.data.examples import Example
from morph.networks.pretrained import PretrainedModel
from morph.training.module import InflectionModule


class PretrainedModule(InflectionModule):
    def __init__(self, model: PretrainedModel) -> None:
        super().__init__()
        self.model = model.train()  # It is loaded with its dropout off.

    def loss(self, examples: Sequence[Example]) -> Tensor:
        log_probs, is_real = self.model(examples)
        return -log_probs.sum() / is_real.sum()

    def evaluated_model(self) -> PretrainedModel:
        return self.model
