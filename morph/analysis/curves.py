"""Accuracy by group, as the training data grow and as training goes on."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from morph.analysis.conditions import Condition
from morph.analysis.entries import Entry, Section, place
from morph.analysis.rates import error_rate, group_rates
from morph.analysis.statistics import Estimate, share
from morph.data.ablation import target_of
from morph.data.slices import Slice
from morph.runs.folder import identity_hash

ALL = "(all)"  # In a column of groups: every item.
_MOST_SENTENCES = 4


class Curve(NamedTuple):
    system: str
    data: str
    size: str  # Empty where the size is what grows.
    axis: str  # What grows along the curve.
    points: list[tuple[str, Condition]]  # Each with its amount on that axis, smallest first.
    target: Slice | None = None  # The words that a dose is about.


def learning_curves(chosen: Sequence[Entry]) -> Section:
    """Over given training sizes, over samples of the training lemmas, and over doses of one group."""
    tables = [table for curve in _over_sizes(chosen) for table in _measure(curve, same_items=False)]
    tables += [table for curve in _over_ablations(chosen) for table in _measure(curve, same_items=True)]
    if not tables:
        return Section()
    table = pd.concat(tables, ignore_index=True)
    return Section({"learning_curves": table}, _findings(table))


def _over_sizes(chosen: Sequence[Entry]) -> Iterator[Curve]:
    points = defaultdict(list)
    for entry in chosen:
        if entry.size:
            points[f"{entry.system} {entry.ablation}".strip(), entry.data].append((entry.size, entry.condition))
    for (system, data), own in points.items():
        yield Curve(system, data, "", "training size", own)


def _over_ablations(chosen: Sequence[Entry]) -> Iterator[Curve]:
    """An ablation that keeps a number of lemmas or a fraction of its target is a point. The full run ends the curve."""
    full = {(entry.system, entry.data, entry.size): entry.condition for entry in chosen if entry.condition.is_full}
    families = defaultdict(list)
    for entry in chosen:
        ablation = entry.condition.identity.get("ablation", {})
        for key in ("lemmas", "fraction"):
            if ablation.get(key) is not None:
                family = identity_hash({**ablation, key: None})
                families[entry.system, entry.data, entry.size, key, family].append((ablation[key], entry.condition))
    for (system, data, size, key, _), points in families.items():
        seeds = {seed for _, condition in points for seed in condition.seeds}
        whole = full.get((system, data, size))
        if whole and seeds & set(whole.seeds):
            most = _trained_lemmas(whole) if key == "lemmas" else 1
            points += [(most, whole)] if most > max(amount for amount, _ in points) else []
        ordered = [(f"{amount:.10g}", condition) for amount, condition in sorted(points, key=lambda point: point[0])]
        ablation = points[0][1].identity["ablation"]
        target = target_of(ablation)
        axis = _dose_axis(ablation, target) if target else "number of training lemmas"
        yield Curve(system, data, size, axis, ordered, target)


def _trained_lemmas(condition: Condition) -> int:
    units = condition.lexicon.items.unit
    return round(np.mean([units[trained].nunique() for trained in condition.trained.values()]))


def _dose_axis(ablation: Mapping[str, Any], target: Slice) -> str:
    words = {"lookalikes": "the look-alikes of ", "others": "the words outside "}.get(ablation.get("thin", ""), "")
    return f"fraction kept of {words}{target.describe()}"


def _measure(curve: Curve, same_items: bool) -> Iterator[pd.DataFrame]:
    """With `same_items`, a point that has more seeds, and so more test folds, is cut to the items that all have."""
    tested = [condition.retained for _, condition in curve.points]
    if same_items:
        shared = set.intersection(*(set(rows["item"]) for rows in tested))
        tested = [rows[rows["item"].isin(shared)] for rows in tested]
    if len(tested) < 2 or any(rows.empty for rows in tested):
        return
    target = curve.target and (curve.target.group or curve.target.describe())
    for (amount, condition), rows in zip(curve.points, tested, strict=True):
        overall = {"group": ALL, "items": len(rows), "lemmas": rows.unit.nunique(), "errors": rows.wrong.sum()}
        parts = [pd.DataFrame([overall | error_rate(rows).columns("error_rate")]), _by_group(rows)]
        if curve.target and not curve.target.group:  # A slice cuts across the groups, so it gets a line of its own.
            inside = rows[[curve.target.holds(condition.lexicon.examples[row]) for row in rows.row]]
            parts += [_by_group(inside.assign(group=target))] if len(inside) else []
        rates = pd.concat(parts, ignore_index=True)
        accuracy = Estimate(rates.error_rate, rates.error_rate_low, rates.error_rate_high).complement()
        yield pd.DataFrame(
            {"system": curve.system, "data": curve.data, "size": curve.size, "axis": curve.axis, "amount": amount}
            | {"condition": condition.name, "group": rates.group, "target": rates.group == target}
            | {"seeds": rows.seed.nunique(), **rates[["items", "lemmas", "errors"]], **accuracy.columns("accuracy")}
        )


def _by_group(rows: pd.DataFrame) -> pd.DataFrame:
    return group_rates(rows, sorted(rows.group.unique()))


def _findings(table: pd.DataFrame) -> list[str]:
    """A sentence for each data set and axis, on the system that ends highest. A dose's is about its target."""
    sentences = {}
    for (data, size, axis), rows in table.groupby(["data", "size", "axis"], sort=False):
        rows = rows[rows.target] if rows.target.any() else rows[rows.group == ALL]
        ends = rows.drop_duplicates("system", keep="last")
        last = ends.loc[ends.accuracy.idxmax()]
        first = rows[rows.system == last.system].iloc[0]
        scope = "all items" if last.group == ALL else "that class"
        among = f" Of the {len(ends)} systems' curves, that one ends highest." if len(ends) > 1 else ""
        sentence = (
            f"In {place(data, size)}, as the {axis} goes from {first.amount} to {last.amount}, the accuracy of "
            f"{last.system} on {scope} goes from {first.accuracy:.2%} to {last.accuracy:.2%}.{among}"
        )
        sentences[sentence] = abs(last.accuracy - first.accuracy)
    if len(sentences) <= _MOST_SENTENCES:
        return list(sentences)
    return [f"Of {len(sentences)} learning curves, this changes most. {max(sentences, key=sentences.__getitem__)}"]


def training_curves(conditions: Sequence[Condition]) -> Section:
    """Each group's accuracy on the training and dev sets at every evaluation, pooled over seeds."""
    tables = [_over_steps(condition) for condition in conditions if len(condition.curves)]
    return Section({"training_curves": pd.concat(tables)} if tables else {})


def _over_steps(condition: Condition) -> pd.DataFrame:
    # Folds differ a little in size, and so may their steps: seeds are matched by the evaluation's number.
    rows = condition.curves.assign(evaluation=condition.curves.groupby("seed").step.rank(method="dense"))
    reached = rows.drop_duplicates(["seed", "evaluation"]).groupby("evaluation")
    steps = reached.agg(step=("step", "mean"), seeds=("seed", "size")).round().astype(int)
    pooled = pd.concat([rows.assign(group=ALL), rows]).groupby(["split", "group", "evaluation"], sort=False)
    table = pooled[["items", "errors"]].sum().reset_index().join(steps, on="evaluation")
    table = table.assign(condition=condition.name, accuracy=1 - share(table.errors, table["items"]))
    return table[["condition", "split", "group", "step", "seeds", "items", "errors", "accuracy"]]


def calibration(conditions: Sequence[Condition]) -> Section:
    """What each run stored when its probabilities were calibrated on dev, as a mean over seeds."""
    rows = []
    for condition in conditions:
        if calibrated := [facts["calibration"] for facts in condition.facts.values() if facts.get("calibration")]:
            means = pd.DataFrame(calibrated).astype(float).mean()
            rows.append({"condition": condition.name, "seeds": len(calibrated), **means})
    return Section({"calibration": pd.DataFrame(rows)})
