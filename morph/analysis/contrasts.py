"""Paired comparisons of conditions that differ in one factor."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from morph.analysis.conditions import Condition
from morph.analysis.paired import Effect, paired_effect
from morph.analysis.pairs import UNPAIRABLE, Pair, seed_pairs
from morph.analysis.rates import error_rate, group_rates, tally, worst_groups
from morph.analysis.statistics import holm, rate, rate_ratio
from morph.common.errors import MorphError

OUTCOME = "outcome"
RETAINED = "retained items"
LOOKALIKES = "look-alikes of "
UNFITTED = 0.5  # A model that misses this share of some training words has not learnt them.
_GROUPS_SHOWN = 8


def contrast(baseline: Condition, other: Condition) -> pd.DataFrame:
    """Compare two conditions that differ in one setting, on the seeds and test items that they share.

    Args:
        baseline: The condition to compare with, such as the one trained on all the data.
        other: The condition whose gain over it is measured.

    Returns:
        A row whose `scope` is "outcome", then rows for parts of the items, such as the removed words' look-alikes.
        `training` is the change in accuracy on the same items, as a fraction, with its 95% interval and `p`. `gain`
        is that plus `composition`, which comes from scoring different items.

    Example:
        table = morph.contrast(study["pgt full"], study["pgt minus_4_2"])
        table[["scope", "training", "training_low", "training_high", "p"]]
    """
    factors = baseline.differences(other)
    if len(factors) != 1 or UNPAIRABLE & set(factors):
        raise MorphError(
            f"{baseline.name} and {other.name} differ in {', '.join(factors) or 'nothing'}; "
            "a contrast needs the same data, split and groups, and one other difference"
        )
    first, second = paired_rows(baseline, other)
    target = other.target or baseline.target
    focus = np.array([target.holds(example) for example in baseline.lexicon.examples]) if target else None

    def measure(scope: str, members: np.ndarray | None) -> dict[str, Any]:
        chosen = slice(None) if members is None else members[first.row.to_numpy()]
        return {
            "baseline": baseline.name,
            "condition": other.name,
            "factor": factors[0],
            "scope": scope,
            "on": target.describe() if target else RETAINED,
            "seeds": first.seed.nunique(),
            **_measure(first[chosen], second[chosen], _has_runs(baseline, other), equal_seeds=members is None),
        }

    outcome = measure(OUTCOME, focus)
    if focus is None:
        before, after = (error_rate(rows[~rows.ablated]) for rows in _on_shared_seeds(baseline, other))
    else:
        before, after = (rate(tally(rows[focus[first.row.to_numpy()]])) for rows in (first, second))
    gain = before.value - after.value
    outcome |= {
        "baseline_accuracy": 1 - before.value,
        "accuracy": 1 - after.value,
        "gain": gain,
        "composition": round(gain - outcome["training"], 14) + 0.0,  # Adding zero turns -0.0 into 0.0.
        **rate_ratio(after, before).complement().columns("error_reduction"),
        **(_fit_of_removed(baseline, other) if factors == ["ablation"] else {}),
    }
    scopes = _around(baseline, target.describe(), focus) if target and focus is not None else _scopes(baseline, other)
    parts = [measure(scope, members) for scope, members in scopes.items()]
    return pd.DataFrame([outcome, *(part for part in parts if part["items"])])


def paired_change(first: Condition, second: Condition) -> Effect:
    """The second's accuracy less the first's, on the items that both retain, whatever their settings."""
    one, two = paired_rows(first, second)
    return paired_effect(_changes(one, two), one.unit.to_numpy(), one.seed.to_numpy(), trained=_has_runs(first, second))


def paired_rows(baseline: Condition, other: Condition) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Both conditions' predictions, row for row, on the seeds that both have and the items that both retain."""
    removed = {item for side in (baseline, other) for item in side.lexicon.items.index[side.ablated]}
    first, second = (
        rows[~rows["item"].isin(removed)].sort_values(["seed", "item"], ignore_index=True)
        for rows in _on_shared_seeds(baseline, other)
    )
    if not (np.array_equal(first.seed, second.seed) and np.array_equal(first["item"], second["item"])):
        raise MorphError(f"{baseline.name} and {other.name} were not tested on the same items")
    return first, second


def _on_shared_seeds(baseline: Condition, other: Condition) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each side's predictions in the runs that meet. Two that meet get the same seed."""
    meetings = seed_pairs(baseline, other)
    if not meetings:
        raise MorphError(f"{baseline.name} and {other.name} share no seed")
    names = [pair[len(other.seeds) > len(baseline.seeds)] for pair in meetings]

    def side(condition: Condition, seeds: Sequence[int]) -> pd.DataFrame:
        places = condition.predictions.groupby("seed").indices
        rows = condition.predictions.iloc[np.concatenate([places[seed] for seed in seeds])]
        return rows.assign(seed=np.repeat(names, [len(places[seed]) for seed in seeds])).reset_index(drop=True)

    return side(baseline, [own for own, _ in meetings]), side(other, [own for _, own in meetings])


def _has_runs(first: Condition, second: Condition) -> bool:
    """Whether the test allows for the noise between runs. Two single outside outputs can only be taken as they are."""
    return not second.is_outside or len(seed_pairs(first, second)) > 1


def _changes(first: pd.DataFrame, second: pd.DataFrame) -> np.ndarray:
    return first.wrong.to_numpy(int) - second.wrong.to_numpy(int)


def _measure(first: pd.DataFrame, second: pd.DataFrame, has_runs: bool, equal_seeds: bool) -> dict[str, Any]:
    """`fixed` and `broken` count each seed's answers. The `_words` count a word once, as a mean over its seeds."""
    changes = _changes(first, second)
    effect = paired_effect(changes, first.unit.to_numpy(), first.seed.to_numpy(), equal_seeds, has_runs)
    weights = 1 / np.bincount(first.row.to_numpy())[first.row.to_numpy()]
    return {
        "items": len(first),
        "lemmas": first.unit.nunique(),
        "words": first.row.nunique(),
        "fixed": int((changes > 0).sum()),
        "broken": int((changes < 0).sum()),
        "fixed_words": weights[changes > 0].sum(),
        "broken_words": weights[changes < 0].sum(),
        **effect.estimate.columns("training"),
        "p": effect.p,
        "detectable": effect.detectable,
    }


def _fit_of_removed(baseline: Condition, other: Condition) -> dict[str, Any]:
    """Whether the words that only one side trained on were learnt there. If not, taking them away shows nothing."""
    if not (baseline.unfitted and other.unfitted):
        return {}
    trained, missed = np.zeros((2, len(baseline.ablated)))
    for seed, _ in seed_pairs(baseline, other):
        differs = baseline.trained[seed] != other.trained[seed]
        trained += differs
        missed += differs & (baseline.unfitted[seed] | other.unfitted[seed])
    words, unfitted = (
        np.count_nonzero(trained),
        np.count_nonzero(missed[trained > 0] >= UNFITTED * trained[trained > 0]),
    )
    return {"removed_trained": words, "removed_unfitted": unfitted, "informative": unfitted < UNFITTED * words}


def _scopes(baseline: Condition, other: Condition) -> dict[str, np.ndarray]:
    """Masks over the lexicon, around the removed words or else the worst group."""
    if baseline.lexicon is other.lexicon and (baseline.ablated != other.ablated).any():
        return _around(baseline, "the removed words", baseline.ablated != other.ablated)
    groups = baseline.lexicon.items.group.to_numpy()
    names = sorted(set(groups))
    # Picked on both conditions' errors: picking on the baseline's alone would flatter the other.
    worst = worst_groups(group_rates(pd.concat([baseline.retained, other.retained], ignore_index=True), names))
    if worst.empty:
        return {}
    name = worst.group.iloc[0]
    shown = {f"group {group}": groups == group for group in (names if len(names) <= _GROUPS_SHOWN else [name])}
    return shown | _around(baseline, name, groups == name)


def _around(condition: Condition, name: str, focus: np.ndarray) -> dict[str, np.ndarray]:
    lexicon = condition.lexicon
    similar = lexicon.items.index.isin([example.item for example in lexicon.lookalikes(np.flatnonzero(focus))])
    return {LOOKALIKES + name: similar, "the rest": ~similar & ~focus}


def contrast_table(chosen: Sequence[Pair]) -> pd.DataFrame:
    """With Holm's correction over the ablations that share a baseline, or over the contrasts of another factor."""
    table = pd.concat([contrast(*pair) for pair in chosen], ignore_index=True)
    family = [table.factor, table.baseline.where(table.factor == "ablation", ""), table.scope == OUTCOME]
    return table.assign(p_holm=table.groupby(family).p.transform(lambda p: holm(p.to_numpy())))
