"""Systems by data sets as a shaded table, and the systems' means."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from morph.analysis.benchmark import MEAN
from morph.analysis.entries import at_size, place
from morph.reporting.comparisons.panels import pages
from morph.reporting.drawing import COLOURS, Plot, canvas, label, row_canvas

_ROWS_A_PAGE = 40
_SYSTEMS_A_PAGE = 12
_DARK_FROM = 68  # The accuracy whose shade needs white text.


def systems_by_data(table: pd.DataFrame) -> Iterator[Plot]:
    cells = 100 * table.filter(like="accuracy/").rename(columns=lambda name: name.removeprefix("accuracy/"))
    rows = table.assign(best=cells.max(axis=1))
    if "size" not in table:  # From the easiest data set to the hardest, and then the mean.
        rows = rows.assign(is_mean=table["data"] == MEAN).sort_values(["is_mean", "best"], ascending=[True, False])
    for places in pages(rows.index.tolist(), _ROWS_A_PAGE):
        for systems in pages(cells.columns.tolist(), _SYSTEMS_A_PAGE):
            figure = _shaded(cells.loc[places, systems], rows.loc[places])
            caption = "Darker is more accurate, and the best in each row is bold."
            yield Plot("systems_by_data", "Systems by data set", caption, figure, "systems_by_data")


def _shaded(cells: pd.DataFrame, rows: pd.DataFrame) -> Figure:
    is_crowded = len(cells.columns) > 6
    figure, axes = canvas((1.3 if is_crowded else 0.8) + 0.21 * len(cells))
    axes.imshow(cells, cmap="Blues", vmin=0, vmax=110, aspect="auto", interpolation="none")
    for (y, x), value in np.ndenumerate(cells.to_numpy()):
        text = "missing" if np.isnan(value) else f"{value:.{1 if is_crowded else 2}f}"
        colour = "0.45" if np.isnan(value) else "white" if value > _DARK_FROM else "black"
        weight = "bold" if np.isclose(value, rows.best.iloc[y]) else "normal"
        axes.text(x, y, text, ha="center", va="center_baseline", size=8, color=colour, weight=weight)
    slant = {"rotation": 35, "ha": "left"} if is_crowded else {}
    axes.xaxis.tick_top()
    axes.set_xticks(range(len(cells.columns)), [label(name, 22 if is_crowded else 14) for name in cells], **slant)
    axes.set_yticks(range(len(rows)), [label(place(row.data, getattr(row, "size", ""))) for row in rows.itertuples()])
    for y in np.flatnonzero(rows["data"] == MEAN):
        axes.get_yticklabels()[y].set_fontweight("bold")
        axes.axhline(y + 0.5, color="white", linewidth=3)
    axes.tick_params(length=0)
    axes.set(frame_on=False, xlabel="Accuracy (%)")
    return figure


def ranks(table: pd.DataFrame, cells: pd.DataFrame) -> Iterator[Plot]:
    key = [column for column in ("system", "size") if column in table]
    by_system = cells.groupby(key).accuracy.agg(list).rename("cells")
    for page in pages(list(table.join(by_system, on=key).itertuples()), _ROWS_A_PAGE):
        names = [at_size(str(row.system), getattr(row, "size", "")) for row in page]
        figure, axes = row_canvas(names, "Mean accuracy over data sets (%), with 95% interval")
        for y, row in enumerate(page):
            axes.plot(100 * np.array(row.cells), [y] * len(row.cells), "|", color="0.6")
            axes.plot([100 * row.accuracy_low, 100 * row.accuracy_high], [y, y], color=COLOURS[0], linewidth=2)
            axes.plot(100 * row.accuracy, y, "o", color=COLOURS[0], markersize=4)
            if y and getattr(row, "size", "") != getattr(page[y - 1], "size", ""):
                axes.axhline(y - 0.5, color="0.7", linewidth=0.8)
        caption = "Each grey stroke is one data set. A system that lacks a data set has no mean."
        yield Plot("ranks", "Mean accuracy of each system", caption, figure, "ranks")
