"""Every table and finding of a study."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from morph.analysis import causes, caveats, contrasts, discovery, findings, mistakes, rates, subsets, tuning, verdicts
from morph.analysis.across import across_conditions
from morph.analysis.conditions import Condition, Study
from morph.analysis.findings import Finding
from morph.analysis.pairs import Pair, pairs, seed_pairs
from morph.common.errors import MorphError

_Parts = dict[str, list[pd.DataFrame]]  # Each table's pieces, by the table's name.
_EFFECT = ["training", "training_low", "training_high"]
_REDUCTION = ["error_reduction", "error_reduction_low", "error_reduction_high"]
_SIDES = ["baseline", "condition", "on", "seeds", "items", "baseline_accuracy", "accuracy"]
_TEST = ["fixed", "broken", "p", "p_holm", "detectable"]
_FIT = ["removed_trained", "removed_unfitted", "informative"]
_CONTRAST_COLUMNS = {
    "gains": [*_SIDES, "gain", "composition", *_EFFECT, *_TEST, *_REDUCTION, *_FIT],
    "contrasts": [*_SIDES, *_EFFECT, *_TEST, *_REDUCTION],
    "effect_parts": ["baseline", "condition", "scope", "items", "fixed", "broken", *_EFFECT, "p", "p_holm"],
}


@dataclass
class Diagnosis:
    """What `diagnose` found."""

    study: Study
    statements: list[Finding]  # The findings in reading order, each with its kind, condition and data set.
    gaps: list[str]  # What is missing from the study, or could not be compared.
    tables: dict[str, pd.DataFrame]  # Those with no rows are left out. Rates are fractions, and undefined is NaN.

    @property
    def findings(self) -> list[str]:
        """The sentences that a report opens with."""
        return [statement.text for statement in self.statements]

    @property
    def is_tuning(self) -> bool:
        """Whether the study tries one model under several settings, so that its `dev` table should lead."""
        return any(statement.kind == "dev" for statement in self.statements)


def diagnose(study: Study, contrast: Sequence[Sequence[str]] = (), inventory: Sequence[str] = ()) -> Diagnosis:
    """Find which words each condition fails on, and what the differences between conditions did.

    Args:
        study: From `load_study` or `Study.regroup`.
        contrast: Pairs to compare beyond the usual ones. Each names two conditions or ablations, the baseline first.
        inventory: The groups to list word by word. By default, each condition's worst.

    Example:
        diagnosis = morph.diagnose(study, contrast=[("minus_4_1", "minus_4_2")])
        print(*diagnosis.findings, sep="\\n")
        diagnosis.tables["groups"].query("p_corrected < 0.05")
    """
    for group in inventory:
        if not any((condition.lexicon.items.group == group).any() for condition in study.conditions):
            raise MorphError(f"no group is named {group!r}")
    compared = pairs(study, contrast)
    parts: _Parts = defaultdict(list, dev=[tuning.dev_table(study.conditions)])
    statements = [found for condition in study.conditions for found in caveats.on_plain_difference(condition)]
    statements += tuning.on_tuning(study.conditions)
    across = across_conditions(study)
    statements += [Finding("overview", text) for text in across.findings]
    leading = set(study.leading)
    for condition in study.conditions:
        accuracy, groups = _add_rates(parts, condition)
        _add_errors(parts, condition)
        if condition in leading:
            statements += _add_details(parts, condition, accuracy, groups, inventory)
    parts["composition"] += _compositions(study)
    statements += _add(parts, *causes.explain(study))
    statements += _add_contrasts(parts, compared)
    statements += [*caveats.on_changes(study.conditions), *caveats.on_hardware(study.conditions, compared)]
    statements += caveats.on_unclear_numbers(study.conditions)
    gaps = [*study.gaps, *across.gaps, *_unpaired(study, compared)]
    return Diagnosis(study, statements, gaps, _joined(parts) | across.tables)


def _joined(parts: _Parts) -> dict[str, pd.DataFrame]:
    filled = {name: [piece for piece in pieces if len(piece)] for name, pieces in parts.items()}
    tables = {name: pd.concat(pieces, ignore_index=True) for name, pieces in filled.items() if pieces}
    for name in {"accuracy", "partitions"} & tables.keys():
        tables[name] = rates.without_idle_columns(tables[name])
    return tables


def _add_rates(parts: _Parts, condition: Condition) -> tuple[dict[str, Any], pd.DataFrame]:
    accuracy, groups = rates.accuracy(condition), rates.by_group(condition)
    parts["accuracy"].append(pd.DataFrame([accuracy]))
    if not condition.is_outside or len(condition.seeds) > 1:
        parts["seeds"].append(rates.by_seed(condition))
    parts["groups"].append(groups)
    parts["partitions"].append(subsets.by_partition(condition))
    parts["settings"].append(pd.DataFrame([_settings(condition)]))
    return accuracy, groups


def _add_errors(parts: _Parts, condition: Condition) -> None:
    errors = mistakes.errors(condition)
    by_class, by_class_and_group = mistakes.class_tables(condition, errors)
    parts["errors"].append(errors)
    parts["error_classes"] += by_class
    parts["error_classes_by_group"] += by_class_and_group


def _add_details(
    parts: _Parts, condition: Condition, accuracy: dict[str, Any], groups: pd.DataFrame, inventory: Sequence[str]
) -> list[Finding]:
    """What only the leading conditions get."""
    if condition.lexicon.language.has_papers_counting and not condition.is_outside:
        parts["papers_variant"].append(rates.papers_variant(condition))
    parts["subsets"].append(subsets.by_novelty(condition))
    parts["inventory"] += [
        rates.inventory(condition, name) for name in inventory or rates.worst_groups(groups).group[:1]
    ]
    return [
        Finding.about(condition, "accuracy", findings.on_accuracy(condition, accuracy)),
        *(Finding.about(condition, "group", text) for text in findings.on_groups(condition, groups)),
        *_add(parts, *discovery.search(condition)),
    ]


def _add(parts: _Parts, tables: dict[str, pd.DataFrame], statements: list[Finding]) -> list[Finding]:
    for name, table in tables.items():
        parts[name].append(table)
    return statements


def _settings(condition: Condition) -> dict[str, Any]:
    details = {"ran_on": ", ".join(caveats.hardware(condition))}
    for factor in ("model", "recipe"):
        options = condition.identity.get(factor, {}).items()
        details[f"{factor}_settings"] = ", ".join(
            f"{key}={value}" for key, value in options if key != "name" and not isinstance(value, dict | None)
        )
    return {"condition": condition.name, **condition.labels, **{name: text for name, text in details.items() if text}}


def _compositions(study: Study) -> Iterator[pd.DataFrame]:
    """One for each data set and grouping, however it was split or written."""
    distinct = {repr([c.identity.get(factor) for factor in ("data", "groups")]): c for c in reversed(study.conditions)}
    for condition in reversed(distinct.values()):
        table = rates.composition(condition)
        table.insert(0, "data", f"{condition.data} by {condition.labels['groups']}")
        yield table


def _add_contrasts(parts: _Parts, compared: Sequence[Pair]) -> list[Finding]:
    if not compared:
        return []
    table = contrasts.contrast_table(compared)
    is_outcome, is_ablation = table.scope == contrasts.OUTCOME, table.factor == "ablation"
    chosen = {"gains": is_outcome & is_ablation, "contrasts": is_outcome & ~is_ablation, "effect_parts": ~is_outcome}
    for name, rows in chosen.items():
        piece = table[rows].filter(_CONTRAST_COLUMNS[name])
        if all(second.is_outside for _, second in compared) and not is_ablation[rows].any():
            piece.columns = piece.columns.str.replace("training", "difference")  # Nothing is known of their training.
        parts[name].append(piece)
    for first, second in compared:
        if first.is_full and first.differences(second) == ["model"]:
            summary, shared = mistakes.consistency(first, second)
            parts["consistency"].append(pd.DataFrame([summary]))
            parts["shared_errors"].append(shared)
    by_pair = (rows for _, rows in table.groupby(is_outcome.cumsum()))
    return [
        verdicts.on_contrast(first, second, rows)
        for (first, second), rows in zip(compared, by_pair, strict=True)
        if not second.ablation.get("fewer")  # Crossed controls mean something only together.
    ]


def _unpaired(study: Study, compared: Sequence[Pair]) -> Iterator[str]:
    with_full = {second for first, second in compared if first.is_full}
    for condition in study.conditions:
        if not (condition.is_full or condition in with_full or condition.ablation.get("lemmas")):
            yield f"{condition.name} has no full run with its settings and seeds to be compared with"
    for first, second in compared:
        met_first, met_second = zip(*seed_pairs(first, second), strict=True)
        if unshared := sorted({*first.seeds} - {*met_first} | {*second.seeds} - {*met_second}):
            seeds = ", ".join(map(str, unshared))
            yield f"{second.name} against {first.name} leaves out seeds that only one has: {seeds}"
