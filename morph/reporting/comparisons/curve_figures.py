"""Accuracy over amounts of training data, and over steps."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from morph.analysis.conditions import Study
from morph.analysis.curves import ALL
from morph.analysis.entries import place, size_order
from morph.reporting.comparisons.panels import PANELS_A_PAGE, grid, legend, pages, style
from morph.reporting.drawing import COLOURS, Plot, canvas, label

_ACCURACY = "Accuracy (%)"
_LOGARITHMIC_FROM = 20  # The largest amount over the smallest.


def learning_curves(table: pd.DataFrame) -> Iterator[Plot]:
    overall = _with_places(table[table.group == ALL])
    systems = list(overall.system.unique())
    for page in pages(list(overall.groupby(["place", "axis"], sort=False)), PANELS_A_PAGE):
        figure, panels = grid(len(page))
        handles: dict[str, Any] = {}
        for axes, (_, rows) in zip(panels, page, strict=True):
            handles |= _lines(axes, rows, "system", systems)
            axes.set_title(label(rows.place.iloc[0], 30))
        figure.supylabel(_ACCURACY, size="medium")
        legend(figure, handles)
        caption = "Accuracy on all test items, with 95% intervals."
        yield Plot("learning_curves", "Learning curves", caption, figure, "learning_curves")


def learning_curves_by_group(table: pd.DataFrame) -> Iterator[Plot]:
    for data, rows in _with_places(table[table.group != ALL]).groupby("place", sort=False):
        groups, remark = _most_wrong(rows, rows.group[rows.target].unique())
        if len(groups) < 2:
            continue
        for page in pages(list(rows[rows.group.isin(groups)].groupby(["axis", "system"], sort=False)), PANELS_A_PAGE):
            figure, panels = grid(len(page))
            handles: dict[str, Any] = {}
            for axes, (_, own) in zip(panels, page, strict=True):
                handles |= _lines(axes, own, "group", groups)
                axes.set(title=label(own.system.iloc[0], 30), ylim=(-3, 103))
            figure.supylabel(_ACCURACY, size="medium")
            legend(figure, handles)
            title = f"Learning curves by group: {data}"
            caption = f"Accuracy on each group's test items, with 95% intervals.{remark}"
            yield Plot("learning_curves_by_group", title, caption, figure, "learning_curves", sorted({*rows.condition}))


def _with_places(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(place=list(map(place, rows["data"], rows.get("size", [""] * len(rows)))))


def _most_wrong(rows: pd.DataFrame, always: Iterable[str] = ()) -> tuple[list[str], str]:
    """As many groups as there are colours, and a remark if that leaves some out."""
    errors = rows.groupby("group").errors.sum()
    groups = sorted({*errors.nlargest(len(COLOURS)).index, *always})
    remark = f" Of the {len(errors)} groups, those with fewest errors are only in the table."
    return groups, remark if len(groups) < len(errors) else ""


def _lines(axes: Axes, rows: pd.DataFrame, column: str, series: list[str]) -> dict[str, Any]:
    """A line with a band for each value of `column`, styled by its place in `series`."""
    places = _lay_out_amounts(axes, list(rows.amount.unique()))
    handles: dict[str, Any] = {}
    for name in sorted(rows[column].unique(), key=series.index):
        own = rows[rows[column] == name].assign(x=rows.amount.map(places)).sort_values("x")
        look = style(series.index(name))
        (handles[name],) = axes.plot(own.x, 100 * own.accuracy, linewidth=1.2, **look)
        axes.fill_between(own.x, 100 * own.accuracy_low, 100 * own.accuracy_high, color=look["color"], alpha=0.13, lw=0)
    axes.set_xlabel(label(rows.axis.iloc[0], 34))
    axes.grid(axis="y", color="0.9")
    return handles


def _lay_out_amounts(axes: Axes, amounts: list[str]) -> dict[str, float]:
    """Numbers go to scale; words, such as low and high, are evenly spaced."""
    numbers = pd.to_numeric(amounts, errors="coerce")
    if not np.isfinite(numbers).all():
        amounts = sorted(amounts, key=size_order)
        axes.set_xticks(range(len(amounts)), [label(amount, 10) for amount in amounts])
        return {amount: index for index, amount in enumerate(amounts)}
    if 0 < _LOGARITHMIC_FROM * numbers.min() <= numbers.max():
        axes.set_xscale("log")
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    return dict(zip(amounts, numbers, strict=True))


def training_curves(table: pd.DataFrame, study: Study) -> Iterator[Plot]:
    # A curve ends where its first seed stopped: after that it would describe other runs.
    table = table[(table.group != ALL) & (table.seeds == table.groupby("condition").seeds.transform("max"))]
    data_of = {condition.name: place(condition.data) for condition in study.conditions}
    for data, rows in table.groupby(table.condition.map(data_of), sort=False):
        groups, remark = _most_wrong(rows[rows.step >= rows.groupby("condition").step.transform("max") / 2])
        curves = dict(list(rows.groupby(["condition", "group", "split"])))
        for names in pages(list(rows.condition.unique()), len(COLOURS)):
            figure, panels = canvas(1.1 + 1.15 * len(groups), len(groups), 2, sharex=True, squeeze=False)
            handles: dict[str, Any] = {}
            for (y, x), axes in np.ndenumerate(panels):
                split = ("train", "dev")[x]
                shown = {name: curves[key] for name in names if (key := (name, groups[y], split)) in curves}
                for name, own in shown.items():
                    (handles[name],) = axes.plot(own.step, 100 * own.accuracy, lw=1.2, **style(names.index(name)))
                _frame(axes, list(shown.values()))
                axes.set_title(label(f"Group {groups[y]}: {('training', 'dev')[x]} words"), loc="left")
            figure.supxlabel("Step", size="medium")
            figure.supylabel(_ACCURACY, size="medium")
            legend(figure, handles)
            caption = (
                "Read down a step to see what a group loses when another is learnt. Each panel has its own scale, "
                f"which may cut off the first evaluations.{remark}"
            )
            yield Plot(
                "training_curves", f"Accuracy during training: {data}", caption, figure, "training_curves", names
            )


def _frame(axes: Axes, curves: list[pd.DataFrame]) -> None:
    """Scale to what follows the first climb: from 0, a large group's loss of two points could not be seen."""
    axes.grid(color="0.9")
    if not curves:
        axes.text(0.5, 0.5, "no such words", transform=axes.transAxes, ha="center", color="0.45")
        axes.set_yticks([])
        return
    lowest = min(100 * own.accuracy[own.step >= own.step.max() / 5].min() for own in curves)
    margin = max(0.08 * (100 - lowest), 0.3)
    axes.set_ylim(lowest - margin, 100 + margin)
