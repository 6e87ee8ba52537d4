"""Models stored in format 1, which had no calibration and took a repeated tag feature for one."""

from collections.abc import Sequence
from typing import Any

from morph.data.examples import Example, Hypothesis
from morph.data.tags import features


def _without_repeats(tags: str) -> str:
    return ";".join(dict.fromkeys(features(tags)))


def upgraded(state: dict[str, Any]) -> dict[str, Any]:
    kind, state = state["architecture"], state | {"calibration": []}
    if kind not in {"rules", "vote"}:
        return state | {"kind": "transformer", "shape": state["shape"] | {"copies": {"pgt": True, "lst": False}[kind]}}
    rows = [(lemma, form, _without_repeats(tags)) for lemma, form, tags in state["rows"]]
    return state | {"kind": kind, "rows": rows} | ({"model": upgraded(state["model"])} if kind == "vote" else {})


class MergedRepeats:
    """Shows a model its tags as it saw them in training."""

    def __init__(self, model: Any) -> None:
        self._model = model

    def predict(self, examples: Sequence[Example], beam: int = 1) -> list[list[Hypothesis]]:
        return self._model.predict([e._replace(tags=_without_repeats(e.tags)) for e in examples], beam)

    def score(self, examples: Sequence[Example]) -> list[float]:
        return self._model.score([e._replace(tags=_without_repeats(e.tags)) for e in examples])
