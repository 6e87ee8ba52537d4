"""Which conditions of a study are compared with which."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, product

from morph.analysis.conditions import DEFAULT_LABELS, Condition, Study, alike_but_for
from morph.common.errors import MorphError, some

Pair = tuple[Condition, Condition]  # The baseline, and what is compared with it.
UNPAIRABLE = {"data", "split", "groups"}
FEW = 3  # Up to this many conditions, every pair is tested.


def pairs(study: Study, requested: Sequence[Sequence[str]] = ()) -> list[Pair]:
    """The `requested` pairs, and those that the study's design calls for. Their number grows as the conditions do."""
    conditions = study.conditions
    found = [pair for request in requested for pair in _requested(study, *request)]
    for siblings in _siblings(conditions, "ablation"):
        found += _ablation_pairs(siblings)
    is_benchmark = len({(condition.data, condition.labels.get("size")) for condition in conditions}) > 1
    factors = {factor for condition in conditions for factor in condition.identity}
    for factor in sorted(factors - UNPAIRABLE - {"ablation", "size"}):
        for siblings in _siblings(conditions, factor):
            found += _setting_pairs(siblings, factor, is_benchmark)
    return [pair for pair in dict.fromkeys(found) if seed_pairs(*pair)]


def seed_pairs(first: Condition, second: Condition) -> list[tuple[int, int]]:
    """Which runs meet: those with the same seed. Two outside systems' seeds have nothing in common but their order."""
    shared = sorted(set(first.seeds) & set(second.seeds))
    if first.is_outside and first.identity["model"] != second.identity["model"]:
        if min(len(first.seeds), len(second.seeds)) == 1:
            return list(product(first.seeds, second.seeds))
        if len(shared) < 2:
            return list(zip(first.seeds, second.seeds, strict=False))
    return [(seed, seed) for seed in shared]


def _siblings(conditions: Sequence[Condition], varied: str) -> list[list[Condition]]:
    """The sets of conditions that agree on all but one factor."""
    return [siblings for siblings in alike_but_for(conditions, varied) if len(siblings) > 1]


def _requested(study: Study, baseline: str, other: str) -> list[Pair]:
    """A request names two conditions, or two ablations, which are then paired under every other setting."""
    names = [condition.name for condition in study.conditions]
    if baseline in names and other in names:
        return [(study[baseline], study[other])]
    found = [
        (first, second)
        for siblings in _siblings(study.conditions, "ablation")
        for first, second in product(_named(siblings, baseline), _named(siblings, other))
        if first is not second
    ]
    if not found:
        known = some(map(repr, sorted(names)), 8)
        raise MorphError(f"cannot contrast {baseline!r} with {other!r}; the conditions are {known}")
    return found


def _named(conditions: Sequence[Condition], ablation: str) -> list[Condition]:
    """Those with that label, or else with that ablation under any options: `slice` finds each `slice(…)`."""
    exact = [condition for condition in conditions if condition.labels["ablation"] == ablation]
    return exact or [condition for condition in conditions if condition.ablation["name"] == ablation]


def _ablation_pairs(siblings: Sequence[Condition]) -> Iterator[Pair]:
    """Each against the full data; each removal against the widest that contains it; each sample against the next."""
    for full in (condition for condition in siblings if condition.is_full):
        yield from ((full, condition) for condition in siblings if not condition.is_full)
    widest = max(siblings, key=lambda condition: condition.ablated.sum())
    for condition in siblings:
        if 0 < condition.ablated.sum() < widest.ablated.sum() and widest.ablated[condition.ablated].all():
            yield widest, condition
    samples = [condition for condition in siblings if condition.ablation.get("lemmas")]
    yield from pairwise(sorted(samples, key=lambda condition: condition.ablation["lemmas"]))


def _setting_pairs(siblings: Sequence[Condition], factor: str, is_benchmark: bool) -> list[Pair]:
    """Each value against the default; with none, all pairs of a few values, or else each against the best on dev."""
    if factor == "model" and len({condition.identity["model"]["name"] for condition in siblings}) > 1:
        # Many models, or models on many data sets, are ranked against the best instead.
        return [] if is_benchmark or len(siblings) > FEW else list(combinations(siblings, 2))
    default = DEFAULT_LABELS.get(factor)
    defaults = [condition for condition in siblings if condition.labels.get(factor, default) == default]
    if not defaults and len(siblings) <= FEW:
        return list(combinations(siblings, 2))
    baseline = defaults[0] if defaults else max(siblings, key=lambda condition: condition.dev_accuracy.mean())
    return [(baseline, condition) for condition in siblings if condition is not baseline]
