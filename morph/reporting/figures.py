"""The figures of error rate by group, disparity ratio and ablation gains, and the list of all figures."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from morph.analysis.diagnosis import Diagnosis
from morph.analysis.findings import counted
from morph.analysis.rates import worst_groups
from morph.reporting import drawing
from morph.reporting.comparisons import figures as comparisons
from morph.reporting.drawing import COLOURS, Plot, Rendered, canvas, label, row_canvas
from morph.reporting.views import View, views_of

_MOST_GROUPS = 10
_MOST_BARS = 4  # For a group. More conditions are drawn as a grid.
_ROWS = 36  # Of a figure. Further rows go on in another.


class _Measure(NamedTuple):
    column: str
    title: str
    axis: str
    scale: int
    reading: str


_MEASURES = [
    _Measure("error_rate", "Error rate", "Test items that are wrong (%)", 100, ""),
    _Measure(
        "disparity_ratio",
        "Disparity ratio",
        "Share of the errors ÷ share of the items",
        1,
        " At 1, a group has just its share of the errors.",
    ),
]


def render(diagnosis: Diagnosis) -> list[Rendered]:
    drawers = (draw_groups, draw_gains, comparisons.draw)
    return drawing.render(plot for draw in drawers for plot in draw(diagnosis))


def _pages(name: str, length: int, rows: int = _ROWS) -> Iterator[tuple[str, slice]]:
    """The name of each figure and its rows, shared evenly."""
    count = -(-length // rows)
    for page in range(count):
        yield f"{name}_{page + 1}" if page else name, slice(page * length // count, (page + 1) * length // count)


def draw_groups(diagnosis: Diagnosis) -> Iterator[Plot]:
    groups, views = diagnosis.tables["groups"], views_of(diagnosis.study)
    leading = [condition.name for condition in diagnosis.study.leading]
    groups = groups[groups.condition.isin(leading) & (groups["items"] > 0)]
    if groups.empty:
        return
    if len(views) > 1:
        yield from _draw_worst_groups(groups, views)
        return
    errors = groups.groupby("group").errors.sum()
    shown = sorted(errors.index) if len(errors) <= _MOST_GROUPS else errors.nlargest(_MOST_GROUPS).index.tolist()
    remark = f"The {len(shown)} groups with most errors, of {len(errors):,}" if len(shown) < len(errors) else ""
    for measure in _MEASURES:
        for name, rows in _pages(measure.column, len(leading)):
            if len(leading) <= _MOST_BARS:
                figure, caption = _bars(groups, leading, shown, measure), "Lines are 95% intervals."
            else:
                figure, caption = (
                    _grid(groups, leading[rows], shown, measure),
                    "Darker is worse; the table has intervals.",
                )
            figure.axes[0].set_title(remark)
            yield Plot(name, f"{measure.title} by group", caption + measure.reading, figure, "groups")


def _add_bars(axes: Axes, places: np.ndarray, rows: pd.DataFrame, measure: _Measure, height: float, colour: str) -> Any:
    value, low, high = (measure.scale * rows[measure.column + limit].astype(float) for limit in ("", "_low", "_high"))
    axes.hlines(places, low, high, color="0.15", linewidth=1)
    if measure.column == "disparity_ratio":
        axes.axvline(1, color="0.3", linestyle=":", linewidth=1)
    return axes.barh(places, value.fillna(0), height, color=colour)


def _bars(groups: pd.DataFrame, conditions: list[str], shown: list[str], measure: _Measure) -> Figure:
    sizes = groups.groupby("group")["items"].max()
    labels = [f"{group} ({counted(sizes[group], 'item')})" for group in shown]
    figure, axes = row_canvas(labels, measure.axis, 0.14 + 0.14 * len(conditions))
    height, bars = 0.8 / len(conditions), []
    for index, condition in enumerate(conditions):
        rows = groups[groups.condition == condition].set_index("group").reindex(shown)
        places = np.arange(len(shown)) - 0.4 + height * (index + 0.5)
        bars.append(_add_bars(axes, places, rows, measure, height, COLOURS[index]))
        for place, row in zip(places, rows.to_dict("records"), strict=True):
            if pd.isna(row[measure.column]):
                axes.text(0, place, " no errors" if row["errors"] == 0 else " not scored", va="center", size=7)
    axes.set_xlim(left=0)
    figure.legend(bars, map(label, conditions), loc="outside upper center", ncols=2)
    return figure


def _grid(groups: pd.DataFrame, conditions: list[str], shown: list[str], measure: _Measure) -> Figure:
    every = measure.scale * groups.pivot(index="condition", columns="group", values=measure.column)[shown].astype(float)
    values, darkest = every.reindex(conditions).to_numpy(), max(1, every.max().max())
    names, headings = [label(name, 30) for name in conditions], [label(group, 24) for group in shown]
    lines = max(name.count("\n") + 1 for name in names)
    slant = 0.045 * min(24, max(map(len, shown)))
    figure, axes = canvas(1.1 + slant + len(conditions) * (0.08 + 0.16 * lines))
    axes.pcolormesh(values, cmap="Blues", vmin=0, vmax=darkest, edgecolors="white", linewidth=1)
    for (row, column), value in np.ndenumerate(values):
        text, colour = "–" if np.isnan(value) else f"{value:.1f}", "white" if value > 0.6 * darkest else "black"
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=7.5, color=colour, in_layout=False)
    axes.set_xticks(np.arange(len(shown)) + 0.5, headings, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_yticks(np.arange(len(conditions)) + 0.5, names)
    axes.set(ylim=(len(conditions), 0), xlabel=measure.axis, frame_on=False)
    return figure


def _draw_worst_groups(groups: pd.DataFrame, views: list[View]) -> Iterator[Plot]:
    """Languages share no groups, so each condition has a row for the group that stands out in it."""
    by_condition = dict(list(groups.groupby("condition")))
    labels, found = [], []
    for view in views:
        own = [condition.name for condition in view.conditions if condition.name in by_condition]
        for name in own:
            worst = worst_groups(by_condition[name]).head(1).to_dict("records")
            who = view.name if len(own) == 1 else f"{view.name}, {view.shorten(name)}"
            labels.append(f"{who}: {worst[0]['group'] if worst else 'no group stands out'}")
            found.append(worst[0] if worst else {})
    table = pd.DataFrame(found, columns=groups.columns)
    for measure in _MEASURES:
        for name, rows in _pages(measure.column, len(labels)):
            figure, axes = row_canvas(labels[rows], measure.axis)
            _add_bars(axes, np.arange(len(labels[rows])), table[rows], measure, 0.7, COLOURS[0])
            axes.set_xlim(left=0)
            title = f"{measure.title} of each language's worst group"
            yield Plot(name, title, "Lines are 95% intervals." + measure.reading, figure, "groups")


def draw_gains(diagnosis: Diagnosis) -> Iterator[Plot]:
    if "gains" not in diagnosis.tables:
        return
    gains, leading = diagnosis.tables["gains"], {condition.name for condition in diagnosis.study.leading}
    for name, rows in _pages("ablation_gains", len(gains), _ROWS // 2):
        table = gains[rows]
        labels = [
            row.condition
            + ("" if row.baseline in leading else f" against {row.baseline}")
            + (f", on {row.on}" if diagnosis.study[row.condition].target else "")
            for row in table.itertuples()
        ]
        figure, axes = row_canvas(labels, "Change in accuracy (points)", 0.4)
        places = np.arange(len(table))
        axes.barh(places - 0.2, 100 * table.training, 0.4, color=COLOURS[0], label="effect on the same items")
        axes.hlines(places - 0.2, 100 * table.training_low, 100 * table.training_high, color="0.15", linewidth=1)
        axes.barh(places + 0.2, 100 * table.composition, 0.4, color="0.7", label="composition: other items are scored")
        axes.plot(100 * table.gain, places, "D", color=COLOURS[1], markersize=4, label="gain: their sum")
        axes.axvline(0, color="0.3", linewidth=0.8)
        axes.use_sticky_edges = False
        figure.legend(loc="outside upper center", ncols=3)
        caption = "Only the blue bar, with its 95% interval, shows that the model changed."
        yield Plot(name, "What removing words does", caption, figure, "gains")
