"""Every table and finding of a study."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from morph.analysis import contrasts, findings, mistakes, rates
from morph.analysis.conditions import Condition, Study
from morph.analysis.discovery import discover
from morph.analysis.findings import Finding
from morph.common.errors import MorphError

_GAINS = [
    "baseline", "condition", "on", "seeds", "items", "baseline_accuracy", "accuracy", "gain", "composition", "training",
    "training_low", "training_high", "fixed", "broken", "p", "p_holm", "detectable", "error_reduction",
    "error_reduction_low", "error_reduction_high",
]  # fmt: skip
_PARTS = [
    "baseline", "condition", "scope", "items", "fixed", "broken", "training", "training_low", "training_high", "p",
    "p_holm",
]  # fmt: skip


@dataclass
class Diagnosis:
    study: Study
    statements: list[Finding]  # The findings in order, each with its kind, condition and data set.
    gaps: list[str]
    tables: dict[str, pd.DataFrame]  # Those with no rows are left out. Rates are fractions, and undefined is NaN.

    @property
    def findings(self) -> list[str]:
        return [statement.text for statement in self.statements]


def diagnose(study: Study, contrast: Sequence[Sequence[str]] = (), inventory: Sequence[str] = ()) -> Diagnosis:
    """`contrast` adds pairs of conditions or ablations; `inventory` names the groups to list word by word."""
    for group in inventory:
        if not any(group in condition.lexicon.lookalike_counts for condition in study.conditions):
            raise MorphError(f"no group is named {group!r}")
    parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
    leading = study.leading
    sentences = [
        sentence
        for condition in study.conditions
        for sentence in _add_condition(parts, condition, condition in leading, inventory)
    ]
    for condition in {
        (str(c.identity.get("data")), str(c.identity.get("groups"))): c for c in study.conditions
    }.values():
        table = rates.composition(condition)
        table.insert(0, "data", f"{condition.labels['data']} by {condition.labels['groups']}")
        parts["composition"].append(table)
    pairs = contrasts.pairs(study, contrast)
    sentences += _add_contrasts(parts, pairs)
    filled = {name: [table for table in tables if len(table)] for name, tables in parts.items()}
    tables = {name: pd.concat(tables, ignore_index=True) for name, tables in filled.items() if tables}
    return Diagnosis(study, sentences, study.gaps + _unpaired(study, pairs), tables)


def _add_condition(
    parts: dict[str, list[pd.DataFrame]], condition: Condition, leads: bool, inventory: Sequence[str]
) -> list[Finding]:
    accuracy, groups, errors = rates.accuracy(condition), rates.by_group(condition), mistakes.errors(condition)
    by_class, by_class_and_group = mistakes.class_tables(condition, errors)
    parts["accuracy"].append(pd.DataFrame([accuracy]))
    parts["seeds"].append(rates.by_seed(condition))
    parts["groups"].append(groups)
    parts["errors"].append(errors)
    parts["error_classes"] += by_class
    parts["error_classes_by_group"] += by_class_and_group
    parts["settings"].append(pd.DataFrame([_settings(condition)]))
    if not leads:
        return []
    slices, worst = discover(condition), rates.worst_group(groups)
    if condition.lexicon.is_japanese and not condition.is_outside:
        parts["papers_variant"].append(rates.papers_variant(condition))
    parts["subsets"].append(pd.DataFrame(rates.by_novelty(condition)))
    parts["discovery"].append(pd.DataFrame(slices))
    parts["inventory"] += [
        rates.inventory(condition, group) for group in inventory or ([] if worst is None else [worst.group])
    ]
    texts = [("accuracy", findings.on_condition(accuracy, groups))]
    texts += [("slice", findings.on_slice(found)) for found in slices[:1]]
    return [Finding(kind, text, condition.name, condition.data) for kind, text in texts]


def _settings(condition: Condition) -> dict[str, Any]:
    recipe = condition.identity.get("recipe", {})
    detail = ", ".join(
        f"{key}={value}" for key, value in recipe.items() if key != "name" and not isinstance(value, dict | None)
    )
    return {"condition": condition.name, **condition.labels, **({"recipe_settings": detail} if detail else {})}


def _add_contrasts(parts: dict[str, list[pd.DataFrame]], pairs: Sequence[contrasts.Pair]) -> list[Finding]:
    if not pairs:
        return []
    table = contrasts.contrast_table(pairs)
    outcomes = table[table.scope == contrasts.OUTCOME]
    parts["gains"].append(outcomes.loc[outcomes.factor == "ablation", _GAINS])
    parts["contrasts"].append(
        outcomes.loc[outcomes.factor != "ablation", [c for c in _GAINS if c not in {"gain", "composition"}]]
    )
    parts["effect_parts"].append(table.loc[table.scope != contrasts.OUTCOME, _PARTS])
    for first, second in pairs:
        if first.is_full and first.differences(second) == ["model"]:
            summary, shared = contrasts.consistency(first, second)
            parts["consistency"].append(pd.DataFrame([summary]))
            parts["shared_errors"].append(shared)
    return [
        Finding("contrast", findings.on_contrast(row, second.is_outside), second.name, second.data)
        for (_, second), row in zip(pairs, outcomes.itertuples(), strict=True)
    ]


def _unpaired(study: Study, pairs: Sequence[contrasts.Pair]) -> list[str]:
    compared = {second for first, second in pairs if first.is_full}
    gaps = [
        f"{c.name} has no full run with its settings and seeds to be compared with"
        for c in study.conditions
        if not c.is_full and c not in compared
    ]
    for first, second in pairs:
        if unshared := sorted(set(first.seeds) ^ set(second.seeds)):
            seeds = ", ".join(map(str, unshared))
            gaps.append(f"{second.name} against {first.name} leaves out seeds that only one has: {seeds}")
    return gaps
