"""The checked form of a job's configuration.

A field's default is its neutral value, which enters no run's hash; the values that users get are in conf/.
"""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from morph.data.cells import clean
from morph.data.reader import ReadOptions


def _text(value: object) -> object:
    """Hydra reads the group 1 as a number."""
    return clean(str(value)) if isinstance(value, int | str) and not isinstance(value, bool) else value


Text = Annotated[str, BeforeValidator(_text)]
Groups = Annotated[list[Text], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]
Name = Annotated[str, Field(pattern=r"^\w+$")]
Rate = Annotated[float, Field(ge=0, lt=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Model(Section):
    name: Name


class Split(Section):
    name: Literal["folds", "random", "given"]


class Grouping(Section):
    name: Name
    function: str


class Script(Section):
    name: Name
    function: str | None = None


class Data(Section):
    name: Name
    loader: str
    stratify: str
    path: str | None = None
    encoding: str | None = None
    sheet: Text | None = None
    size: str | None = None
    columns: dict[str, int | str] | None = None

    def read_options(self) -> ReadOptions:
        return ReadOptions(self.encoding, self.sheet, self.columns or {})


class Ablation(Section):
    name: Name
    remove: Groups = []
    keep: Groups = []
    ending: Text | None = None
    change: Text | None = None
    tags: Text | None = None
    target: Text | None = None
    thin: Literal["target", "lookalikes", "others"] | None = None
    among: Groups = []
    amount: Literal["as_many", "count", "ratio", "fraction"] | None = None
    reference: Text | None = None
    fraction: Annotated[float, Field(ge=0, le=1)] | None = None

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        removes = bool(self.remove or self.keep or self.ending or self.change or self.tags)
        control = [self.target, self.thin, self.amount]
        if (removes or any(control)) == (self.name == "full"):
            raise ValueError("full must remove nothing and every other ablation something; see ablation=minus")
        if any(control) and (removes or not all(control)):
            raise ValueError("a control needs target, thin and amount, and removes no group")
        if self.amount in {"count", "ratio"} and self.reference is None:
            raise ValueError(f"amount={self.amount} needs a reference group")
        if (self.amount == "fraction") != (self.fraction is not None):
            raise ValueError("amount=fraction and fraction go together")
        if self.amount == "ratio" and self.thin == "others":
            raise ValueError("amount=ratio thins the target or its look-alikes")
        return self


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


class Tracking(Section):
    mode: Literal["auto", "offline", "disabled"]
    project: Text
    entity: Text | None


class Settings(Section):
    seed: Annotated[int, Field(ge=0, lt=2**32, strict=True)]
    model: Model
    recipe: Recipe
    data: Data
    split: Split
    groups: Grouping
    script: Script
    ablation: Ablation
    remedy: dict[Name, dict[str, Any]] = {}
    replicate: NonNegativeInt = 0
    threads: PositiveInt = 1
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    # These say where a run goes, not what it is.
    study: str | None
    output: str
    device: Literal["auto", "cpu", "gpu"]
    runs_per_gpu: PositiveInt
    wandb: Tracking

    def identity(self, data_digest: str, groups_digest: str) -> dict[str, Any]:
        """Everything that decides the result."""
        identity = self.model_dump(
            exclude_defaults=True, exclude={"study", "output", "device", "runs_per_gpu", "wandb"}
        )
        identity["data"] = {"content": data_digest, "stratify": self.data.stratify}
        identity["groups"] = {"labels": groups_digest, "name": self.groups.name}
        return identity
