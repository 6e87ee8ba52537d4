"""Which examples a condition keeps from the model."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from morph.common.errors import MorphError, some
from morph.data.controls import draws
from morph.data.examples import Example, digest
from morph.data.settings import Groups, Name, Section, Text
from morph.data.slices import Slice, unclear_numbers

VERSION = 2
_SLICE_OPTIONS = [field for field in Slice._fields if field != "group"]
Conditions = Annotated[Groups, BeforeValidator(lambda value: [] if value is None else value)]


class Ablation(Section):
    """A removal (of groups or a slice), a control (which thins the data around a target) or a sample."""

    name: Name
    remove: Groups = []
    keep: Groups = []
    # A slice. A control takes it as its target, and any other ablation removes it.
    ending: Text | None = None
    beginning: Text | None = None
    contains: Text | None = None
    change: Text | None = None
    tags: Text | None = None
    feature: Conditions = []
    column: Conditions = []
    # A control.
    target: Text | None = None
    thin: Literal["target", "lookalikes", "others"] | None = None
    among: Groups = []
    amount: Literal["as_many", "count", "ratio", "fraction"] | None = None
    reference: Text | None = None
    fraction: Annotated[float, Field(ge=0, le=1)] | None = None
    # A control that is one of four with the same training size.
    fewer: Literal["others", "target", "lookalikes", "both"] | None = None
    kept: Annotated[float, Field(gt=0, lt=1)] | None = None
    # A sample.
    lemmas: PositiveInt | None = None

    @model_validator(mode="before")
    @classmethod
    def _slice_replaces_target(cls, options: Any) -> Any:
        if isinstance(options, dict) and _is_control(options) and any(slice_of(options)):
            return options | {"target": None}
        return options

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        sliced = any(slice_of(self.model_dump()))
        is_control = bool(self.target or self.thin or self.amount or self.fewer)
        kinds = [bool(self.remove or self.keep or (sliced and not is_control)), is_control, bool(self.lemmas)]
        if any(kinds) == (self.name == "full"):
            raise ValueError("full must remove nothing and every other ablation something; see ablation=minus")
        if sum(kinds) > 1:
            raise ValueError("an ablation removes words, or is a control, or takes a sample, but only one of these")
        if is_control and not (self.target or sliced):
            raise ValueError("a control needs a target: a group, or a slice such as ablation.change")
        if is_control and bool(self.thin and self.amount) == bool(self.fewer and self.kept):
            raise ValueError("a control needs either thin and amount, or fewer and kept")
        if self.amount in {"count", "ratio"} and self.reference is None:
            raise ValueError(f"amount={self.amount} needs a reference group")
        if (self.amount == "fraction") != (self.fraction is not None):
            raise ValueError("amount=fraction and fraction go together")
        return self

    @property
    def depends_on_seed(self) -> bool:
        """Whether one seed may be unable to do what another can."""
        return bool(self.thin or self.fewer or self.lemmas)


def _is_control(options: Mapping[str, Any]) -> bool:
    return bool(options.get("thin") or options.get("fewer"))


def slice_of(options: Mapping[str, Any]) -> Slice:
    """The slice that an ablation's options name. It is empty, `not any(slice)`, if they name none."""
    given = {field: options[field] for field in _SLICE_OPTIONS if options.get(field)}
    fields: dict[str, Any] = {field: tuple(v) if isinstance(v, list) else v for field, v in given.items()}
    return Slice(**fields)


def target_of(options: Mapping[str, Any]) -> Slice | None:
    """The words whose accuracy is a control's outcome. Other ablations have none."""
    if not _is_control(options):
        return None
    return Slice(group=options["target"]) if options.get("target") else slice_of(options)


def ablated_items(examples: Sequence[Example], ablation: Ablation) -> set[str]:
    """The removed items, of every split. Those in the test set are still predicted, and marked."""
    present = {example.group for example in examples}
    named = {"remove": ablation.remove, "keep": ablation.keep, "among": ablation.among}
    for option, groups in (named | {"target": [ablation.target], "reference": [ablation.reference]}).items():
        for group in groups:
            if group is not None and group not in present:
                raise MorphError(
                    f"ablation={ablation.name} names the group {group!r}, which the data lacks; "
                    f"set ablation.{option} from {some(sorted(present), 8)}"
                )
    removed = {
        e.item for e in examples if e.group in ablation.remove or (ablation.keep and e.group not in ablation.keep)
    }
    options = ablation.model_dump()
    if any(chosen := slice_of(options)):
        for name, reason in unclear_numbers(examples).items():
            if any(condition.startswith((f"{name}<=", f"{name}>")) for condition in chosen.column):
                raise MorphError(f"ablation.column cannot compare by {name}: {reason}")
        sliced = {example.item for example in examples if chosen.holds(example)}
        if not sliced:
            raise MorphError(f"ablation={ablation.name}: the data has no {chosen.describe()}")
        if not _is_control(options):
            removed |= sliced
    return removed


def thinned_items(examples: Sequence[Example], ablation: Ablation, seed: int) -> set[str]:
    """What a control drops from train and dev, or a sample from train. Within a seed, doses and samples nest."""
    if ablation.lemmas:
        return _outside_sample([e for e in examples if e.split == "train"], ablation.lemmas, seed)
    target = target_of(ablation.model_dump())
    if target is None:
        return set()
    dropped: set[str] = set()
    for split in ("train", "dev"):
        for pool, count in draws([example for example in examples if example.split == split], target, ablation):
            if split == "train" and (count is None or not 0 <= count <= len(pool)):
                raise MorphError(f"ablation={ablation.name} cannot be met with seed {seed}: {_obstacle(pool, count)}")
            pool = sorted(pool, key=lambda example: (digest("thin", seed, example.lemma), example.item))
            dropped.update(example.item for example in pool[: max(count or 0, 0)])
    return dropped


def _obstacle(pool: Sequence[Example], count: int | None) -> str:
    if count is None:
        return "the target or the reference has no look-alikes in training, so it has no ratio"
    if count < 0:
        return f"it needs {len(pool) - count:,} training words where there are only {len(pool):,}"
    return f"it would have to remove {count:,} training words where there are only {len(pool):,}"


def _outside_sample(train: Sequence[Example], size: int, seed: int) -> set[str]:
    lemmas = sorted({example.lemma for example in train}, key=lambda lemma: digest("sample", seed, lemma))
    if size > len(lemmas):
        raise MorphError(f"ablation.lemmas={size}: seed {seed} has only {len(lemmas):,} training lemmas")
    left_out = set(lemmas[size:])
    return {example.item for example in train if example.lemma in left_out}
