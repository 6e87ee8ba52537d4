"""Show the examples of rare groups more often."""

from collections import Counter
from typing import Annotated

import numpy as np
from pydantic import Field

from morph.data.examples import Example
from morph.learners.remedies import BaseRemedy

_MOST_COPIES = 10  # Or one odd word would outweigh a real class.


def boosts(examples: list[Example], power: float) -> np.ndarray:
    """For each example, the largest group's size over its own group's, to the given power."""
    sizes = Counter(example.group for example in examples)
    own = np.array([sizes[example.group] for example in examples])
    return np.minimum((own.max() / own) ** power, _MOST_COPIES)


class Remedy(BaseRemedy):
    power: Annotated[float, Field(gt=0, le=1)]

    def resample(self, examples: list[Example], random: np.random.Generator) -> list[Example]:
        copies = (boosts(examples, self.power) - 1 + random.random(len(examples))).astype(int)
        return [examples[index]._replace(item="") for index in np.repeat(np.arange(len(examples)), copies)]
