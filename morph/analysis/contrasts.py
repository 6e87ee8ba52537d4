"""Paired comparisons of conditions that differ in one factor."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd

from morph.analysis.conditions import DEFAULT_LABELS, Condition, Study
from morph.analysis.paired import paired_effect
from morph.analysis.rates import error_rate, group_rates, worst_group
from morph.analysis.statistics import Tally, holm, rate, rate_ratio
from morph.common.errors import MorphError, some

Pair = tuple[Condition, Condition]
OUTCOME = "outcome"
_UNPAIRABLE = {"data", "split", "groups"}
_PAPERS_CLAIM = ("regular_only", "minus_4_2")
_GROUPS_SHOWN = 8


def pairs(study: Study, requested: Sequence[Sequence[str]] = ()) -> list[Pair]:
    """Each ablation against `full`, other settings against their default, and the `requested` pairs.

    A request names two conditions, or two ablations, which are then paired under every other setting.
    """
    names = {condition.name for condition in study.conditions}
    by_ablation = [tuple(request) for request in requested if not set(request) <= names]
    unmet = set(by_ablation)
    found = [(study[first], study[second]) for first, second in requested if {first, second} <= names]
    for factor, siblings in _siblings(study.conditions):
        defaults = [c for c in siblings if c.labels.get(factor) == DEFAULT_LABELS.get(factor, "")]
        if factor == "ablation":
            for request in [_PAPERS_CLAIM, *by_ablation]:
                baselines, others = (_named(siblings, name) for name in request)
                matched = [(first, second) for first, second in product(baselines, others) if first is not second]
                found += matched
                if matched:
                    unmet.discard(request)
        if factor == "model" or (factor != "ablation" and not defaults):
            found += combinations(siblings, 2)
        elif defaults:
            found += [(defaults[0], condition) for condition in siblings if condition is not defaults[0]]
    if unmet:
        request, known = min(unmet), some(map(repr, sorted(names)), 8)
        raise MorphError(f"cannot contrast {request[0]!r} with {request[1]!r}; the conditions are {known}")
    return [(first, second) for first, second in dict.fromkeys(found) if set(first.seeds) & set(second.seeds)]


def _named(conditions: Sequence[Condition], ablation: str) -> list[Condition]:
    """Those with that label, or else with that ablation under any options: `slice` finds each `slice(…)`."""
    exact = [condition for condition in conditions if condition.labels["ablation"] == ablation]
    return exact or [condition for condition in conditions if condition.identity["ablation"]["name"] == ablation]


def _siblings(conditions: Sequence[Condition]) -> list[tuple[str, list[Condition]]]:
    """The sets of conditions that agree on all but one factor."""
    factors = {factor for condition in conditions for factor in condition.identity} - _UNPAIRABLE
    sets: dict[tuple[str, str], list[Condition]] = defaultdict(list)
    for factor in sorted(factors):
        for condition in conditions:
            others = sorted((key, value) for key, value in condition.identity.items() if key != factor)
            sets[factor, repr(others)].append(condition)
    return [(factor, siblings) for (factor, _), siblings in sets.items() if len(siblings) > 1]


def paired_rows(baseline: Condition, other: Condition) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both conditions' predictions on the seeds that both have, row for row."""
    factors = baseline.differences(other)
    if len(factors) != 1 or _UNPAIRABLE & set(factors):
        raise MorphError(
            f"{baseline.name} and {other.name} differ in {', '.join(factors) or 'nothing'}; "
            "a contrast needs the same data, split and groups, and one other difference"
        )
    seeds = set(baseline.seeds) & set(other.seeds)
    if not seeds:
        raise MorphError(f"{baseline.name} and {other.name} share no seed")
    first, second = (
        rows[rows.seed.isin(seeds)].sort_values(["seed", "row"]).reset_index(drop=True)
        for rows in (baseline.predictions, other.predictions)
    )
    if not (np.array_equal(first.seed, second.seed) and np.array_equal(first["item"], second["item"])):
        raise MorphError(f"{baseline.name} and {other.name} were not tested on the same items")
    return first, second


def contrast(baseline: Condition, other: Condition) -> pd.DataFrame:
    """A row for the outcome, whose gain is composition plus training; then rows for parts of the items."""
    first, second = paired_rows(baseline, other)
    both = ~(first.ablated | second.ablated).to_numpy()
    changes = first.wrong.to_numpy().astype(int) - second.wrong.to_numpy()
    units, seeds, groups = first.unit.to_numpy(), first.seed.to_numpy(), first.group.to_numpy()
    target = other.target or baseline.target

    def measure(scope: str, rows: np.ndarray, equal_seeds: bool = False) -> dict[str, Any]:
        effect = paired_effect(changes[rows], units[rows], seeds[rows], equal_seeds, trained=not other.is_outside)
        return {
            "baseline": baseline.name,
            "condition": other.name,
            "factor": baseline.differences(other)[0],
            "scope": scope,
            "on": f"group {target}" if target else "retained items",
            "seeds": len(set(seeds)),
            "items": int(rows.sum()),
            "lemmas": len(set(units[rows])),
            "fixed": int((changes[rows] > 0).sum()),
            "broken": int((changes[rows] < 0).sum()),
            **effect.estimate.columns("training"),
            "p": effect.p,
            "detectable": effect.detectable,
        }

    if target:
        chosen = both & (groups == target)
        outcome = measure(OUTCOME, chosen)
        before, after = (rate(Tally.of(rows.wrong.to_numpy()[chosen], units[chosen])) for rows in (first, second))
    else:
        outcome = measure(OUTCOME, both, equal_seeds=True)
        before, after = (error_rate(rows[~rows.ablated]) for rows in (first, second))
    gain = before.value - after.value
    outcome |= {
        "baseline_accuracy": 1 - before.value,
        "accuracy": 1 - after.value,
        "gain": gain,
        "composition": round(gain - outcome["training"], 14) + 0.0,
        **rate_ratio(after, before).complement().columns("error_reduction"),
    }
    parts = [
        measure(scope, both & members[first.row.to_numpy()]) for scope, members in _scopes(baseline, other).items()
    ]
    return pd.DataFrame([outcome, *(part for part in parts if part["items"])])


def _scopes(baseline: Condition, other: Condition) -> dict[str, np.ndarray]:
    """Masks over the lexicon: the words at issue, their look-alikes, and the rest."""
    lexicon = baseline.lexicon
    groups = lexicon.items.group.to_numpy()
    scopes: dict[str, np.ndarray] = {}
    if (baseline.ablated != other.ablated).any():
        name, focus = "the removed words", baseline.ablated != other.ablated
    else:
        name = other.target or baseline.target or ""
        if not name:
            # Picked on both conditions' errors: picking on the baseline's alone would flatter the other.
            worst = worst_group(group_rates(pd.concat([baseline.retained, other.retained]), sorted(set(groups))))
            if worst is None:
                return {}
            name = worst.group
            shown = sorted(set(groups))
            scopes = {f"group {group}": groups == group for group in (shown if len(shown) <= _GROUPS_SHOWN else [name])}
        focus = groups == name
    similar = lexicon.items.index.isin([example.item for example in lexicon.lookalikes(np.flatnonzero(focus))])
    return scopes | {f"look-alikes of {name}": similar, "the rest": ~similar & ~focus}


def contrast_table(chosen: Sequence[Pair]) -> pd.DataFrame:
    """With Holm's correction over the ablations that share a baseline, or over the contrasts of another factor."""
    table = pd.concat([contrast(*pair) for pair in chosen], ignore_index=True)
    family = [table.factor, table.baseline.where(table.factor == "ablation", ""), table.scope == OUTCOME]
    return table.assign(p_holm=table.groupby(family).p.transform(lambda p: holm(p.to_numpy())))


def consistency(first: Condition, second: Condition) -> tuple[dict[str, Any], pd.DataFrame]:
    """How far two models miss the same words, and the words that both miss."""
    one, two = (rows[~rows.ablated] for rows in paired_rows(first, second))
    both, either = one.wrong & two.wrong, one.wrong | two.wrong
    names = {"first": first.name, "second": second.name}
    summary = names | {
        "both": int(both.sum()),
        "same_answer": int((both & (one.prediction == two.prediction)).sum()),
        "first_only": int((one.wrong & ~both).sum()),
        "second_only": int((two.wrong & ~both).sum()),
        **rate(Tally.of(both[either].to_numpy(), one.unit[either].to_numpy())).columns("overlap"),
    }
    shared = one.loc[both, ["seed", "group", "lemma", "tags", "gold"]]
    shared = shared.assign(first_prediction=one.prediction[both], second_prediction=two.prediction[both], **names)
    return summary, shared[[*names, *shared.columns[:-2]]]
