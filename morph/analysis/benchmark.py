"""Many systems on many data sets: the table of their accuracies, with means and ranks."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pandas as pd

from morph.analysis.entries import Entry, Section, at_size, by_data_set, place, size_order
from morph.analysis.findings import p_phrase
from morph.analysis.pairs import FEW
from morph.analysis.ranks import rank, ranks_in_data_set, ranks_over_data_sets
from morph.analysis.rates import error_rate, exact_accuracies, without_idle_columns
from morph.analysis.statistics import ALPHA, Estimate
from morph.common.errors import some

MEAN = "mean"


def benchmark(chosen: Sequence[Entry]) -> Section:
    """Nothing for a few models on one data set: the contrasts already compare every pair of those."""
    chosen = [entry for entry in chosen if len(entry.condition.retained)]
    data_sets = by_data_set(chosen)
    models = {entry.condition.labels["model"] for entry in chosen}
    if len(data_sets) < 2 and len(models) <= FEW:
        return Section()
    accuracy = {entry: error_rate(entry.condition.retained).complement() for entry in chosen}
    ranks = [ranks_in_data_set(rivals, accuracy) for rivals in data_sets if len(rivals) > 1]
    section = _over_data_sets(chosen, accuracy) if len({entry.data for entry in chosen}) > 1 else Section()
    if ranks:
        section.tables["ranks_by_data"] = pd.concat(ranks)
        where = place(*ranks[-1][["data", "size"]].iloc[0])
        section.findings = section.findings or [f"In {where}, {_on_the_best(ranks[-1], 'accuracy')}"]
    return section


def _over_data_sets(chosen: Sequence[Entry], accuracy: dict[Entry, Estimate]) -> Section:
    section = Section()
    cells, ranks, wide = [], [], []
    for size, track in _tracks(chosen).items():
        cells.append(_cells(size, track, accuracy))
        wide += [_wide_row(size, data, rows) for data, rows in cells[-1].groupby("data", sort=False)]
        if cells[-1]["data"].nunique() > 1:
            ranks.append(ranks_over_data_sets(size, track, accuracy))
            wide.append(_wide_row(size, MEAN, ranks[-1]))
            section.findings.append(_on_means(size, ranks[-1], cells[-1]))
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
    return table.assign(rank=table.groupby("data").accuracy.transform(rank))


def _wide_row(size: str, data: object, rows: pd.DataFrame) -> dict[str, Any]:
    return {"size": size, "data": data} | {f"accuracy/{row.system}": row.accuracy for row in rows.itertuples()}


def _on_means(size: str, ranks: pd.DataFrame, cells: pd.DataFrame) -> str:
    scope = at_size(f"{cells['data'].nunique()} data sets", size)
    ranked = ranks[ranks.accuracy.notna()]
    if ranked.empty:
        return f"No system has results for all {scope}, so none has a mean or a rank."
    own = cells[cells.system == ranked.system.iloc[0]].set_index("data").accuracy.rename(place)
    spread = f", from {own.min():.2%} in {own.idxmin()} to {own.max():.2%} in {own.idxmax()}"
    return f"Over {scope}, {_on_the_best(ranked, 'mean accuracy', spread)}"


def _on_the_best(ranked: pd.DataFrame, measure: str, spread: str = "") -> str:
    best = ranked.iloc[0]
    score = f"{best.accuracy:.2%} (95% interval {best.accuracy_low:.2%} to {best.accuracy_high:.2%}){spread}"
    if len(ranked) == 1:
        return f"{best.system} has a {measure} of {score}."
    second = ranked.iloc[1]
    text = f"{best.system} has the highest {measure}, {score}. Next is {second.system}, with {second.accuracy:.2%}"
    if math.isnan(second.p):
        return f"{text}; the two share too few seeds or items for a test."
    is_lower = second.p_holm < ALPHA and second.difference < 0
    verdict = "which is detectably lower" if is_lower else "and the gap could be chance"
    return f"{text}, {verdict} (corrected {p_phrase(second.p_holm)})."
