"""Many systems on many data sets: each cell, the mean over data sets, and ranks with tests against the best."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from morph.analysis.contrasts import paired_change
from morph.analysis.entries import Entry, Section, at_size, by_data_set, place, size_order
from morph.analysis.findings import p_phrase
from morph.analysis.paired import Effect
from morph.analysis.rates import error_rate, exact_accuracies, without_idle_columns
from morph.analysis.statistics import ALPHA, Estimate, holm
from morph.common.errors import MorphError, some

MEAN = "mean"
_UNDEFINED = Estimate(math.nan, math.nan, math.nan)


def benchmark(chosen: Sequence[Entry]) -> Section:
    """Nothing for one data set with one or two systems: the contrasts say all that there is to say."""
    chosen = [entry for entry in chosen if len(entry.condition.retained)]
    accuracy = {entry: error_rate(entry.condition.retained).complement() for entry in chosen}
    several = len({entry.data for entry in chosen}) > 1
    fields = [rivals for rivals in by_data_set(chosen) if len(rivals) > 1]
    section = Section()
    if fields and (several or len(chosen) > 2):
        section.tables["ranks_by_data"] = pd.concat([_ranks_in_data_set(rivals, accuracy) for rivals in fields])
    if not several:
        return section

    cells, ranks, wide = [], [], []
    for size, track in _tracks(chosen).items():
        cells.append(_cells(size, track, accuracy))
        wide += [_wide_row(size, data, rows) for data, rows in cells[-1].groupby("data", sort=False)]
        if cells[-1]["data"].nunique() > 1:
            ranks.append(_ranks(size, track, accuracy))
            wide.append(_wide_row(size, MEAN, ranks[-1]))
            section.findings.append(_finding(size, ranks[-1], cells[-1]))
        for system, missing in cells[-1][cells[-1].accuracy.isna()].groupby("system", sort=False):
            lacked = at_size(some(map(place, missing["data"])), size)
            section.gaps.append(f"{system} has no result for {lacked}, and so no mean")
    section.tables |= {"benchmark": without_idle_columns(pd.concat(cells)), "systems_by_data": pd.DataFrame(wide)}
    del section.findings[1:-1]  # The first and last sizes speak for those between.
    if ranks:
        table = pd.concat(ranks)
        is_alone = table.system.nunique() == 1  # Then nothing is tested.
        section.tables["ranks"] = table.dropna(axis=1, how="all") if is_alone else table
    return section


def _tracks(chosen: Sequence[Entry]) -> dict[str, list[Entry]]:
    """A mean never mixes two sizes of one data set. Sizes that merely describe a data set, such as 6,990, do mix."""
    sizes = defaultdict(set)
    for entry in chosen:
        sizes[entry.data].add(entry.size)
    compared = {size for own in sizes.values() if len(own) > 1 for size in own}
    others = {entry.size for entry in chosen} - compared
    name_of_others = min(others) if len(others) == 1 else ""
    tracks = defaultdict(list)
    for entry in chosen:
        tracks[entry.size if entry.size in compared else name_of_others].append(entry)
    return {size: tracks[size] for size in sorted(tracks, key=lambda size: (size in compared, size_order(size)))}


def _cells(size: str, track: Sequence[Entry], accuracy: dict[Entry, Estimate]) -> pd.DataFrame:
    """A row for every system and data set, whether or not the system was run on it."""
    present = {(entry.system, entry.data): entry for entry in track}
    rows = []
    for system in dict.fromkeys(entry.system for entry in track):
        for data in dict.fromkeys(entry.data for entry in track):
            row = {"size": size, "system": system, "data": data, "condition": "", "seeds": 0, "items": 0}
            if entry := present.get((system, data)):
                condition = entry.condition
                row |= {"condition": condition.name, "seeds": len(condition.seeds), "items": len(condition.retained)}
                row |= accuracy[entry].columns("accuracy") | exact_accuracies(condition.retained)
            rows.append(row)
    table = pd.DataFrame(rows)
    return table.assign(rank=table.groupby("data").accuracy.transform(_rank))


def _wide_row(size: str, data: object, rows: pd.DataFrame) -> dict[str, Any]:
    return {"size": size, "data": data} | {f"accuracy/{row.system}": row.accuracy for row in rows.itertuples()}


def _rank(accuracy: "pd.Series[float]") -> "pd.Series[Any]":
    return accuracy.round(12).rank(method="min", ascending=False).astype("Int64")  # Rounding must not break a tie.


def _ranks_in_data_set(rivals: Sequence[Entry], accuracy: dict[Entry, Estimate]) -> pd.DataFrame:
    best = max(rivals, key=lambda entry: accuracy[entry].value)
    rows = [
        {"data": entry.data, "size": entry.size, "system": entry.system}
        | accuracy[entry].columns("accuracy")
        | _against_best([] if entry is best else [_change(best, entry)])
        for entry in rivals
    ]
    return _ranked(pd.DataFrame(rows))


def _ranks(size: str, track: Sequence[Entry], accuracy: dict[Entry, Estimate]) -> pd.DataFrame:
    """Only a system with every data set has a mean. One with fewer meets the best on those that it has."""
    systems: dict[str, dict[str, Entry]] = defaultdict(dict)
    for entry in track:
        systems[entry.system][entry.data] = entry
    data_sets = {entry.data for entry in track}
    shared = sorted(data_sets.intersection(*systems.values()))
    means = {
        system: _mean([accuracy[entry] for entry in own.values()])
        for system, own in systems.items()
        if len(own) == len(data_sets)
    }
    best = systems[max(means, key=lambda system: means[system].value)] if means else {}
    rows = []
    for system, own in systems.items():
        row = {"size": size, "system": system, "data_sets": len(own)}
        row |= means.get(system, _UNDEFINED).columns("accuracy")
        row["sd"] = pd.Series([accuracy[entry].value for entry in own.values()]).std() if system in means else math.nan
        if len(shared) < len(data_sets):
            row["shared_accuracy"] = _mean([accuracy[own[data]] for data in shared]).value
        met = [data for data in own if data in best and own is not best]
        rows.append(row | _against_best([_change(best[data], own[data]) for data in met]))
    return _ranked(pd.DataFrame(rows))


def _change(best: Entry, other: Entry) -> Effect:
    try:
        return paired_change(best.condition, other.condition)
    except MorphError:  # They share no seed, or no test set. Each still has its accuracy.
        return Effect(_UNDEFINED)


def _ranked(table: pd.DataFrame) -> pd.DataFrame:
    """The best was picked on these items, so any pair could have been tested: Holm's correction counts them all."""
    untested = np.ones(math.comb(len(table), 2) - table.p.notna().sum())
    table.insert(table.columns.get_loc("system"), "rank", _rank(table.accuracy))
    table["p_holm"] = holm(np.concatenate([table.p, untested]))[: len(table)]
    return table.sort_values("rank", kind="stable")


def _mean(estimates: Sequence[Estimate]) -> Estimate:
    """The mean of independent rates, with limits from their own (MOVER; Zou, Huang and Zhang 2009)."""
    if not estimates:
        return _UNDEFINED
    values, lows, highs = np.array(estimates, float).T
    below, above = (np.linalg.norm(limits - values) / len(values) for limits in (lows, highs))
    return Estimate(values.mean(), values.mean() - below, values.mean() + above)


def _against_best(effects: Sequence[Effect]) -> dict[str, float]:
    """The mean of independent effects, and its t-test on Welch and Satterthwaite's degrees of freedom."""
    if not effects:
        return _UNDEFINED.columns("difference") | {"p": math.nan}
    if len(effects) == 1:
        return effects[0].estimate.columns("difference") | {"p": effects[0].p}
    mean = np.mean([effect.estimate.value for effect in effects])
    variances = np.array([effect.error for effect in effects]) ** 2
    freedom = variances.sum() ** 2 / np.sum(variances**2 / [effect.freedom for effect in effects])
    error = math.sqrt(variances.sum()) / len(effects)
    margin = special.stdtrit(freedom, 1 - ALPHA / 2) * error
    p = 2 * special.stdtr(freedom, -abs(mean) / error)
    return Estimate(mean, mean - margin, mean + margin).columns("difference") | {"p": p}


def _finding(size: str, ranks: pd.DataFrame, cells: pd.DataFrame) -> str:
    scope = at_size(f"{cells['data'].nunique()} data sets", size)
    ranked = ranks[ranks.accuracy.notna()]
    if ranked.empty:
        return f"No system has results for all {scope}, so none has a mean or a rank."
    best = ranked.iloc[0]
    own = cells[cells.system == best.system].set_index("data").accuracy.rename(place)
    mean = "the highest mean accuracy," if len(ranked) > 1 else "a mean accuracy of"
    text = (
        f"Over {scope}, {best.system} has {mean} "
        f"{best.accuracy:.2%} (95% interval {best.accuracy_low:.2%} to {best.accuracy_high:.2%}), "
        f"from {own.min():.2%} in {own.idxmin()} to {own.max():.2%} in {own.idxmax()}."
    )
    if len(ranked) == 1:
        return text
    second = ranked.iloc[1]
    text += f" Next is {second.system}, with {second.accuracy:.2%}"
    if math.isnan(second.p):
        return f"{text}; the two share too few seeds or items for a test."
    verdict = (
        "which is detectably lower"
        if second.p_holm < ALPHA and second.difference < 0
        else "and the gap could be chance"
    )
    return f"{text}, {verdict} ({p_phrase(second.p_holm)}, corrected)."
