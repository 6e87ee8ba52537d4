"""How many words each control removes, and from among which."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from morph.data.examples import Example
from morph.data.lookalikes import Lookalikes
from morph.data.slices import Slice

if TYPE_CHECKING:
    from morph.data.ablation import Ablation

Draw = tuple[list[Example], int | None]  # The words to draw from, and how many to drop: None if that is undefined.


def draws(examples: Sequence[Example], target: Slice, control: "Ablation") -> list[Draw]:
    """What `control` takes from the examples of one split."""
    lookalikes = Lookalikes(examples)
    members = [example for example in examples if target.holds(example)]
    rivals = lookalikes.of(members)
    unrelated = _without(examples, members + rivals)
    if control.fewer:
        return _at_one_size(members, rivals, unrelated, control)

    others = unrelated if control.amount == "ratio" else _without(examples, members)
    others = [example for example in others if not control.among or example.group in control.among]
    pool = {"target": members, "lookalikes": rivals, "others": others}[str(control.thin)]
    reference = [example for example in examples if example.group == control.reference]
    if control.amount == "as_many":
        return [(pool, len(reference or members))]
    if control.amount == "count":
        return [(pool, len(pool) - len(reference))]
    if control.amount == "fraction":
        return [(pool, len(pool) - round(len(pool) * (control.fraction or 0)))]

    reference_rivals = lookalikes.of(reference)
    if not (reference_rivals and rivals):
        return [(pool, None)]
    ratio = len(reference) / len(reference_rivals)
    if control.thin == "target":
        return [(pool, len(members) - round(len(rivals) * ratio))]
    return [(pool, len(rivals) - round(len(members) / ratio))]  # Of look-alikes, or just as many unrelated words.


def _without(examples: Sequence[Example], some: Sequence[Example]) -> list[Example]:
    items = {example.item for example in some}
    return [example for example in examples if example.item not in items]


def _at_one_size(
    members: list[Example], rivals: list[Example], unrelated: list[Example], control: "Ablation"
) -> list[Draw]:
    """Thin the target, its look-alikes, both or neither, and make up the difference with unrelated words.

    If there are too few of those, all four thin less deeply, so that their training sets still have one size.
    """
    share = min(1 - (control.kept or 0), len(unrelated) / max(len(members) + len(rivals), 1))
    of_target, of_rivals = int(share * len(members)), int(share * len(rivals))
    total = of_target + of_rivals
    if control.fewer not in ("target", "both"):
        of_target = 0
    if control.fewer not in ("lookalikes", "both"):
        of_rivals = 0
    return [(members, of_target), (rivals, of_rivals), (unrelated, total - of_target - of_rivals)]
