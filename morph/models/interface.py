"""What every model offers."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from morph.data.examples import Example


class Hypothesis(NamedTuple):
    form: str
    log_prob: float


class Model(Protocol):
    def predict(self, examples: Sequence[Example], beam: int = 1) -> list[list[Hypothesis]]:
        """For each example, in order, between one and `beam` forms, the best first."""

    def state(self) -> dict[str, Any]:
        """All that is needed to rebuild the model, as tensors and plain values."""
