"""Rank systems, in one data set or over several, and test each against the best."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from morph.analysis.contrasts import paired_change
from morph.analysis.entries import Entry
from morph.analysis.paired import Effect
from morph.analysis.statistics import ALPHA, Estimate, holm
from morph.common.errors import MorphError

_UNDEFINED = Estimate(math.nan, math.nan, math.nan)


def rank(accuracy: "pd.Series[float]") -> "pd.Series[Any]":
    return accuracy.round(12).rank(method="min", ascending=False).astype("Int64")  # Rounding must not break a tie.


def ranks_in_data_set(rivals: Sequence[Entry], accuracy: dict[Entry, Estimate]) -> pd.DataFrame:
    best = max(rivals, key=lambda entry: accuracy[entry].value)
    rows = [
        {"data": entry.data, "size": entry.size, "system": entry.system}
        | accuracy[entry].columns("accuracy")
        | _against_best([] if entry is best else [_change(best, entry)])
        for entry in rivals
    ]
    return _ranked(pd.DataFrame(rows))


def ranks_over_data_sets(size: str, track: Sequence[Entry], accuracy: dict[Entry, Estimate]) -> pd.DataFrame:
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
    table.insert(table.columns.get_loc("system"), "rank", rank(table.accuracy))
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
