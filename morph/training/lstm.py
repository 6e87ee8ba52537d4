"""The LSTM trains as the Transformers do."""

import torch

from morph.networks.model import NetworkModel
from morph.training.transformer import TransformerModule


class LstmModule(TransformerModule):
    def words_a_row(self, device: torch.device) -> int:
        return 1  # Its state would run on from one word into the next.

    def build(self) -> None:
        sizes = {name: getattr(self.recipe, name) for name in ("layers", "width", "dropout")}
        self.model = NetworkModel(self.vocabulary, sizes, self._growth, architecture="lstm")
        self.network = self.model.network
