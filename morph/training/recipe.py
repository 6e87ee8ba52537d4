"""Fit a recipe's open settings to the data, so that nobody has to tune before a first result."""

from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
)

from morph.common.errors import MorphError
from morph.data.examples import Example
from morph.data.settings import Name, Rate, Section


class Size(Section):
    """What a recipe's open settings become for one kind of data."""

    layers: PositiveInt
    width: PositiveInt
    feedforward: PositiveInt
    heads: PositiveInt
    dropout: Rate
    learning_rate: PositiveFloat
    epochs: PositiveFloat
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
    learning_rate: PositiveFloat | None
    beta2: Rate
    weight_decay: Annotated[float, Field(ge=0)]
    warmup_steps: NonNegativeInt
    schedule: Literal["linear", "inverse_sqrt"]
    label_smoothing: Rate
    clip: PositiveFloat
    position_shift: Annotated[int, Field(ge=0, le=256)]
    evaluations: PositiveInt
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
    beta2: float
    weight_decay: float
    warmup_steps: int
    schedule: str
    label_smoothing: float
    clip: float
    position_shift: int
    evaluations: int


def sized(recipe: Recipe, train: Sequence[Example]) -> SizedRecipe:
    values = recipe.model_dump(exclude_none=True)
    if size := recipe.paradigm if len({example.tags for example in train}) > 1 else recipe.one_cell:
        steps = int(round(size.epochs * len(train) / recipe.batch_size, -2))
        values = size.model_dump() | {"steps": min(max(steps, size.fewest_steps), size.most_steps)} | values
    if missing := [name for name in SizedRecipe._fields if name not in values]:
        raise MorphError(f"recipe.{missing[0]} needs a value")
    if values["width"] % 2 or values["width"] % values["heads"]:
        raise MorphError(f"recipe.width={values['width']} must be even and a multiple of the {values['heads']} heads")
    return SizedRecipe(*(values[name] for name in SizedRecipe._fields))
