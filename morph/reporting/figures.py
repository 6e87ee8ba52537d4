"""The figures of error rate by group, disparity ratio and ablation gains, and the list of all figures."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from morph.analysis.diagnosis import Diagnosis
from morph.reporting import drawing
from morph.reporting.drawing import COLOURS, Plot, Rendered, label, row_canvas

_MOST_GROUPS = 12
_MOST_GAINS = 40


def render(diagnosis: Diagnosis) -> list[Rendered]:
    drawers: list[Callable[[Diagnosis], Iterator[Plot]]] = [_draw]
    return drawing.render(plot for draw in drawers for plot in draw(diagnosis))


def _draw(diagnosis: Diagnosis) -> Iterator[Plot]:
    leading = [condition.name for condition in diagnosis.study.leading]
    groups = diagnosis.tables["groups"]
    groups = groups[groups.condition.isin(leading)]
    yield Plot(
        "error_rate",
        "",
        "",
        _by_group(groups, "error_rate", 100, "Error rate among tested items (%), with 95% interval"),
        "groups",
    )
    figure = _by_group(groups, "disparity_ratio", 1, "Share of errors ÷ share of items, with 95% interval")
    figure.axes[0].axvline(1, color="0.3", linestyle=":", linewidth=1)
    yield Plot("disparity_ratio", "", "", figure, "groups")
    if "gains" in diagnosis.tables:
        yield Plot("ablation_gains", "", "", _gains(diagnosis.tables["gains"], set(leading)), "groups")


def _by_group(table: pd.DataFrame, column: str, scale: int, measure: str) -> Figure:
    all_conditions, all_groups = table.condition.unique(), table.groupby("group").errors.sum()
    conditions, groups = all_conditions[: len(COLOURS)], sorted(all_groups.nlargest(_MOST_GROUPS).index)
    cuts = [f"the {len(groups)} groups with most errors"] * (len(groups) < len(all_groups))
    cuts += [f"the first {len(conditions)} conditions"] * (len(conditions) < len(all_conditions))
    figure, axes = row_canvas(groups, measure, 0.12 + 0.14 * len(conditions))
    axes.set_title("; ".join(cuts))
    height = 0.8 / len(conditions)
    bars: list[Any] = []
    for index, (condition, colour) in enumerate(zip(conditions, COLOURS, strict=False)):
        rows = table[table.condition == condition].set_index("group").reindex(groups)
        places = np.arange(len(groups)) - 0.4 + height * (index + 0.5)
        bars.append(axes.barh(places, scale * rows[column].fillna(0), height, color=colour))
        axes.hlines(places, scale * rows[f"{column}_low"], scale * rows[f"{column}_high"], color="0.15", linewidth=1)
        for place in places[rows[column].isna()]:
            axes.text(0, place, " undefined", va="center", color="0.4", size=7)
    axes.set_xlim(left=0)
    figure.legend(bars, [label(name) for name in conditions], loc="outside upper center", ncols=2)
    return figure


def _gains(table: pd.DataFrame, full: set[str]) -> Figure:
    remark = f"the first {_MOST_GAINS} of {len(table)} contrasts" if len(table) > _MOST_GAINS else ""
    table = table.head(_MOST_GAINS)
    labels = [
        name + ("" if baseline in full else f"\nagainst {baseline}") + ("" if on == "retained items" else f"\non {on}")
        for name, baseline, on in zip(table.condition, table.baseline, table.on, strict=True)
    ]
    figure, axes = row_canvas(labels, "Change in accuracy (points), with 95% interval", 0.4)
    axes.set_title(remark)
    places = np.arange(len(table))
    axes.barh(places - 0.2, 100 * table.composition, 0.4, color="0.7", label="composition: different items are scored")
    axes.barh(places + 0.2, 100 * table.training, 0.4, color=COLOURS[0], label="training: the model changed")
    axes.hlines(places + 0.2, 100 * table.training_low, 100 * table.training_high, color="0.15", linewidth=1)
    axes.plot(100 * table.gain, places, "D", color=COLOURS[1], markersize=4, label="gain: their sum")
    axes.axvline(0, color="0.3", linewidth=0.8)
    figure.legend(loc="outside upper center", ncols=2)
    return figure
