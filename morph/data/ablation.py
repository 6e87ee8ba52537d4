"""Which examples a condition keeps from the model."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    model_validator,
)

from morph.common.errors import MorphError, some
from morph.data.examples import Example, digest
from morph.data.lookalikes import Lookalikes
from morph.data.settings import Groups, Name, Section, Text
from morph.data.slices import Slice

VERSION = 2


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


def ablated_items(examples: Sequence[Example], ablation: Ablation) -> set[str]:
    """The removed items, of every split. Those in the test set are still predicted, and marked."""
    present = {example.group for example in examples}
    for group in [*ablation.remove, *ablation.keep, *ablation.among, ablation.target, ablation.reference]:
        if group is not None and group not in present:
            raise MorphError(
                f"ablation={ablation.name} names the group {group!r}, which the data lacks; "
                f"it has {some(sorted(present), 8)}"
            )
    removed = {
        e.item for e in examples if e.group in ablation.remove or (ablation.keep and e.group not in ablation.keep)
    }
    if any(named := Slice(ablation.ending or "", ablation.change or "", ablation.tags or "")):
        sliced = {example.item for example in examples if named.holds(example)}
        if not sliced:
            raise MorphError(f"ablation={ablation.name}: no word is in {named}")
        removed |= sliced
    return removed


def thinned_items(examples: Sequence[Example], ablation: Ablation, seed: int) -> set[str]:
    """What a control drops from train and from dev. Items go in one order for a seed, so that doses nest."""
    dropped: set[str] = set()
    for split in ("train", "dev") if ablation.thin else ():
        pool, count = _pool_and_count([example for example in examples if example.split == split], ablation)
        if split == "train" and not 0 <= count <= len(pool):
            raise MorphError(
                f"ablation={ablation.name} cannot be met: "
                f"it would leave {len(pool) - count} of {len(pool)} training words"
            )
        pool.sort(key=lambda example: (digest("thin", seed, example.lemma), example.item))
        dropped.update(example.item for example in pool[: max(count, 0)])
    return dropped


def _pool_and_count(examples: list[Example], ablation: Ablation) -> tuple[list[Example], int]:
    """The examples to draw from, and how many of them to drop."""
    target = [example for example in examples if example.group == ablation.target]
    reference = [example for example in examples if example.group == ablation.reference]
    lookalikes = Lookalikes(examples)
    rivals = lookalikes.of(target)
    others = [e for e in examples if e.group != ablation.target and (not ablation.among or e.group in ablation.among)]
    pool = {"target": target, "lookalikes": rivals, "others": others}[ablation.thin or "target"]
    if ablation.amount == "as_many":
        return pool, len(reference or target)
    if ablation.amount == "count":
        return pool, len(pool) - len(reference)
    if ablation.amount == "fraction":
        return pool, len(pool) - round(len(pool) * (ablation.fraction or 0))
    reference_rivals = lookalikes.of(reference)
    if not (reference and reference_rivals and target and rivals):
        return pool, -1
    ratio = len(reference) / len(reference_rivals)
    return pool, len(pool) - round(len(rivals) * ratio if ablation.thin == "target" else len(target) / ratio)
