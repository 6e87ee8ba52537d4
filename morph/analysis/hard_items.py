"""What every system misses, what only one solves, and how well the best choice among them would do."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from morph.analysis.conditions import Condition
from morph.analysis.discovery import discover
from morph.analysis.entries import Entry, Section, by_data_set, place
from morph.analysis.findings import counted
from morph.analysis.statistics import Tally, rate

EVERY_SYSTEM = "missed by all"
_WORD = ["group", "lemma", "tags", "gold"]
_ABOUT_ONE_SYSTEM = {"condition", "override", "explain"}


def hard_items(chosen: Sequence[Entry]) -> Section:
    """For each data set with several systems, on the items that all of them were tested on."""
    parts = [part for rivals in by_data_set(chosen) if len(rivals) > 1 and (part := _compare(rivals))]
    if not parts:
        return Section()
    tables = {name: pd.concat([part[name] for part in parts], ignore_index=True) for name in parts[0]}
    return Section(tables, [_finding(tables["oracle"])])


def _compare(rivals: Sequence[Entry]) -> dict[str, pd.DataFrame]:
    # A row for each item, and a column for each system: the share of its seeds that were right.
    right = 1 - pd.concat(
        {entry.system: entry.condition.retained.groupby("item", sort=False).wrong.mean() for entry in rivals},
        axis=1,
        join="inner",
    )
    if right.empty:
        return {}
    first = rivals[0].condition
    items = first.lexicon.items.loc[right.index]
    mistakes = _commonest_mistakes(rivals).reindex(right.index)
    solvers = (right > 0).sum(axis=1)
    solver = right.idxmax(axis=1).where(solvers == 1)
    missed, sole = solvers == 0, solvers == 1

    oracle = rate(Tally.of(1 - right.max(axis=1).to_numpy(), items.unit.to_numpy())).complement()
    summary = {
        "systems": len(rivals),
        "items": len(right),
        "missed_by_all": int(missed.sum()),
        "missed_lemmas": items.unit[missed].nunique(),
        "solved_by_one": int(sole.sum()),
        "best_system": right.mean().idxmax(),
        "best_accuracy": right.mean().max(),
        **oracle.columns("oracle_accuracy"),
    }
    searches = {EVERY_SYSTEM: missed} | {f"solved only by {system}": solver == system for system in right}
    slices = [row for name, marked in searches.items() for row in _slices(first, name, marked, mistakes.prediction)]
    tables = {
        "oracle": pd.DataFrame([summary]),
        "missed_by_all": items.loc[missed, _WORD].join(mistakes.astype({"systems_agreeing": "Int64"})),
        "solved_by_one": items.loc[sole, _WORD].assign(system=solver[sole], prediction=mistakes.prediction[sole]),
        "hard_slices": pd.DataFrame(slices),
    }
    for table in tables.values():
        table.insert(0, "data", rivals[0].data)
        table.insert(1, "size", rivals[0].size)
    return tables


def _commonest_mistakes(rivals: Sequence[Entry]) -> pd.DataFrame:
    """By item: the wrong answer that most systems gave, and how many gave it."""
    wrong = [entry.condition.retained.query("wrong")[["item", "prediction"]].drop_duplicates() for entry in rivals]
    votes = pd.concat(wrong).groupby(["item", "prediction"]).size().reset_index(name="systems_agreeing")
    return (
        votes.sort_values("systems_agreeing", ascending=False, kind="stable").drop_duplicates("item").set_index("item")
    )


def _slices(
    condition: Condition, name: str, marked: "pd.Series[bool]", mistakes: "pd.Series[str]"
) -> list[dict[str, Any]]:
    """Search the output of an imagined system that is wrong on just the marked items."""
    if not marked.any():
        return []
    rows = condition.retained.drop_duplicates("item").set_index("item").loc[marked.index]
    outputs = rows[["seed", "row", "log_prob"]].assign(prediction=mistakes.where(marked, rows.gold))
    found = discover(replace(condition, outputs=outputs))
    return [{"kind": name} | {key: row[key] for key in row if key not in _ABOUT_ONE_SYSTEM} for row in found]


def _finding(oracle: pd.DataFrame) -> str:
    hardest = oracle.loc[(oracle.missed_by_all / oracle["items"]).idxmax()]
    where = place(hardest["data"], hardest["size"])
    if not hardest.missed_by_all:
        return "No item defeats every system."
    opening = f"In {where}" + (", where the systems fail together most often" if len(oracle) > 1 else "")
    everyone = "both systems" if hardest.systems == 2 else f"all {hardest.systems} systems"
    sole = f", and {hardest.solved_by_one:,} more defeat all but one" if hardest.solved_by_one else ""
    return (
        f"{opening}, {everyone} miss {hardest.missed_by_all:,} of the {hardest['items']:,} items "
        f"({counted(hardest.missed_lemmas, 'lemma')}){sole}. "
        f"An oracle that picked the best system for each item would score {hardest.oracle_accuracy:.2%}, against "
        f"{hardest.best_accuracy:.2%} for {hardest.best_system}."
    )
