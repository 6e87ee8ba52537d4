"""Which examples a condition keeps from the model."""

from collections.abc import Sequence

from morph.data.examples import Example, digest
from morph.data.lookalikes import Lookalikes
from morph.data.slices import Slice
from morph.errors import MorphError, some
from morph.settings import Ablation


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
