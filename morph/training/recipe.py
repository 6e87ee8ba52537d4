"""Fit a recipe's open settings to the data, so that nobody has to tune before a first result."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from morph.common.errors import MorphError
from morph.data.examples import Example
from morph.data.settings import Name, Rate, Section
from morph.training.difficulty import hard_pairs

_MOST_EXTRA = 3  # Times the recipe's own epochs or steps.
_USUAL_HARD_SHARE = 0.2  # Japanese, English and German stay below it.


class Size(Section):
    """What a recipe's open settings become for one kind of data."""

    layers: PositiveInt
    width: PositiveInt
    feedforward: PositiveInt
    heads: PositiveInt
    dropout: Rate
    weight_decay: NonNegativeFloat | None = None
    epochs: PositiveFloat
    hard_pairs: PositiveInt | None  # With more than these, the epochs grow.
    fewest_steps: PositiveInt
    most_steps: PositiveInt


class Recipe(Section):
    name: Name
    layers: PositiveInt | None
    width: PositiveInt | None
    feedforward: PositiveInt | None
    heads: PositiveInt | None
    dropout: Rate | None
    batch_size: PositiveInt
    steps: PositiveInt | None
    learning_rate: PositiveFloat
    optimizer: Literal["adamw", "muon"]
    beta2: Rate
    weight_decay: NonNegativeFloat | None
    warmup_steps: NonNegativeInt
    schedule: Literal["linear", "inverse_sqrt"]
    label_smoothing: Rate
    clip: PositiveFloat
    position_shift: Annotated[int, Field(ge=0, le=256)]
    evaluations: PositiveInt
    selection: Literal["fit", "dev"]
    one_cell: Size | None = None
    paradigm: Size | None = None


class SizedRecipe(NamedTuple):
    layers: int
    width: int
    feedforward: int
    heads: int
    dropout: float
    batch_size: int
    steps: int
    learning_rate: float
    optimizer: str
    beta2: float
    weight_decay: float
    warmup_steps: int
    schedule: str
    label_smoothing: float
    clip: float
    position_shift: int
    evaluations: int
    selection: str

    def rate_share(self, steps_done: int) -> float:
        """The share of the learning rate that the next step gets."""
        step, warmup = steps_done + 1, max(self.warmup_steps, 1)
        if step <= warmup:
            return step / warmup
        if self.schedule == "inverse_sqrt":
            return math.sqrt(warmup / step)
        return (self.steps + 1 - step) / max(self.steps - warmup, 1)

    def evaluation_steps(self) -> list[int]:
        count = min(self.evaluations, self.steps)
        return [self.steps * nth // count for nth in range(1, count + 1)]


def sized(recipe: Recipe, train: Sequence[Example]) -> SizedRecipe:
    values = recipe.model_dump(exclude_none=True)
    size = recipe.paradigm if len({example.tags for example in train}) > 1 else recipe.one_cell
    if size:
        values = size.model_dump(exclude_none=True) | {"steps": _steps(size, train, recipe.batch_size)} | values
    if missing := [name for name in SizedRecipe._fields if name not in values]:
        raise MorphError(f"recipe.{missing[0]} needs a value")
    if values["width"] % 2 or values["width"] % values["heads"]:
        raise MorphError(f"recipe.width={values['width']} must be even and a multiple of the {values['heads']} heads")
    return SizedRecipe(*(values[name] for name in SizedRecipe._fields))


def _steps(size: Size, train: Sequence[Example], batch_size: int) -> int:
    epochs, fewest = size.epochs, float(size.fewest_steps)
    if size.hard_pairs:
        hard = hard_pairs(train)
        epochs *= min(max(hard.number / size.hard_pairs, 1), _MOST_EXTRA)
        fewest *= min(max(hard.share / _USUAL_HARD_SHARE, 1), _MOST_EXTRA)
    steps = max(round(epochs * len(train) / batch_size, -2), round(fewest, -2), size.fewest_steps)
    return int(min(steps, size.most_steps))
