"""Count against ratio: does a class fail because it has few words, or because its look-alikes outnumber it?

`ablation=cross` trains on four sets of one size, with fewer of the target, of its look-alikes, of both or of neither.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from morph.analysis.conditions import Condition, Study
from morph.analysis.contrasts import UNFITTED
from morph.analysis.findings import Finding, counted, longer_training, p_phrase
from morph.analysis.paired import paired_effect
from morph.analysis.statistics import ALPHA, holm
from morph.data.removal import NEXT_TO_NOTHING
from morph.runs.folder import identity_hash

Cross = Mapping[str, Condition]  # By the value of ablation.fewer.
_CELLS = ("others", "target", "lookalikes", "both")
# Each question is a weighted sum of the four cells' accuracies on the target.
_QUESTIONS: dict[str, tuple[str, dict[str, float]]] = {
    "count": ("fewer of its own words, at the same ratio", {"both": 1, "others": -1}),
    "ratio": ("fewer look-alikes, at the same count", {"lookalikes": 0.5, "others": -0.5, "both": 0.5, "target": -0.5}),
}


def explain(study: Study) -> tuple[dict[str, pd.DataFrame], list[Finding]]:
    """The table `causes`, and a finding for each target whose four crossed conditions the study has."""
    crosses: dict[str, dict[str, Condition]] = defaultdict(dict)
    for condition in study.conditions:
        if fewer := condition.ablation.get("fewer"):
            shared = {**condition.identity, "ablation": {**condition.ablation, "fewer": None}}
            crosses[identity_hash(shared)][fewer] = condition
    rows, findings = [], []
    for cross in crosses.values():
        first = next(iter(cross.values()))
        name = f"{first.labels.get('model', first.name)} on {_target_name(first)}"
        if missing := [cell for cell in _CELLS if cell not in cross]:
            verdict = f"this study cannot tell without ablation=cross ablation.fewer={','.join(missing)}."
        elif seeds := sorted(set.intersection(*(set(condition.seeds) for condition in cross.values()))):
            effects, verdict = _weigh(cross, seeds)
            rows += effects
        else:
            verdict = "this study cannot tell, as its four crossed conditions share no seed."
        findings.append(Finding("cause", f"Count or ratio, for {name}: {verdict}", data=first.data))
    return {"causes": pd.DataFrame(rows)}, findings


def _target_name(condition: Condition) -> str:
    return condition.target.describe() if condition.target else ""


def _weigh(cross: Cross, seeds: Sequence[int]) -> tuple[list[dict[str, Any]], str]:
    base = cross["others"]
    lexicon, target = base.lexicon, base.target
    assert target is not None
    members = np.array([target.holds(example) for example in lexicon.examples])
    rivals = lexicon.items.index.isin([example.item for example in lexicon.lookalikes(np.flatnonzero(members))])

    def trained_on(cell: str, words: np.ndarray) -> float:
        return float(np.mean([(cross[cell].trained[seed] & words).sum() for seed in seeds]))

    tested = {
        cell: rows[members[rows.row] & rows.seed.isin(seeds)].sort_values(["seed", "row"])
        for cell, rows in ((cell, condition.predictions) for cell, condition in cross.items())
    }
    units, row_seeds = tested["others"].unit.to_numpy(), tested["others"].seed.to_numpy()
    effects = []
    for (question, (comparison, weights)), words in zip(_QUESTIONS.items(), (members, rivals), strict=True):
        changes = np.sum([-weight * tested[cell].wrong.to_numpy() for cell, weight in weights.items()], axis=0)
        effect = paired_effect(changes, units, row_seeds, equal_seeds=False)
        effects.append(
            {"condition": base.name, "target": target.describe(), "question": question, "comparison": comparison}
            | {"trained_before": trained_on("others", words), "trained_after": trained_on("both", words)}
            | {"items": len(units), "lemmas": len(set(units)), **effect.estimate.columns("effect")}
            | {"p": effect.p, "detectable": effect.detectable}
        )
    for row, p in zip(effects, holm(np.array([row["p"] for row in effects])), strict=True):
        row["p_holm"] = p

    verdict = _verdict(*effects)
    unfitted = np.mean([(base.unfitted[seed] & members).sum() for seed in seeds]) if base.unfitted else 0
    if unfitted > UNFITTED * trained_on("others", members):
        verdict += (
            f" The model misses {unfitted / trained_on('others', members):.0%} of the class's words that it was "
            f"trained on, so thinning them can show little; {longer_training(base)}."
        )
    return effects, verdict


def _verdict(count: Mapping[str, Any], ratio: Mapping[str, Any]) -> str:
    if np.isnan(count["p"]):
        return "this study cannot tell, as it needs at least two seeds and two tested lemmas of the class."
    by_count = _effect(count, "of its own words, at the same ratio to its look-alikes")
    if ratio["trained_before"] - ratio["trained_after"] < NEXT_TO_NOTHING:
        return "this study cannot tell them apart, as next to no look-alikes could be removed. " + _effect(
            count, "of its own words"
        )
    opening = {
        (True, True): "both matter.",
        (True, False): "the class's count of training words matters; no effect of its ratio to its look-alikes shows.",
        (False, True): "the class's ratio to its look-alikes matters; no effect of its own count shows.",
        (False, False): "this study cannot tell, as neither has a detectable effect.",
    }[bool(count["p_holm"] < ALPHA), bool(ratio["p_holm"] < ALPHA)]
    by_ratio = _effect(ratio, "look-alikes (words with the same tags and ending that change in another way)")
    return f"{opening} {by_count} {by_ratio} The four training sets had one size."


def _effect(row: Mapping[str, Any], what: str) -> str:
    text = (
        f"With {row['trained_after']:,.0f} in place of {row['trained_before']:,.0f} {what}, accuracy on the class's "
        f"{counted(row['lemmas'], 'tested lemma')} changes by {100 * row['effect']:+.1f} points (95% interval "
        f"{100 * row['effect_low']:+.1f} to {100 * row['effect_high']:+.1f}; corrected {p_phrase(row['p_holm'])}"
    )
    unseen = "" if row["p_holm"] < ALPHA else f"; it would take about {100 * row['detectable']:.0f} points to show"
    return f"{text}{unseen})."
