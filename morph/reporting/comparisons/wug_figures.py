"""Models beside people."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from morph.reporting.comparisons.panels import PANELS_A_PAGE, grid, legend, pages, style
from morph.reporting.drawing import COLOURS, Plot, label, row_canvas

_MOST_GROUPS = 16


def wug_shares(table: pd.DataFrame) -> Iterator[Plot]:
    for test, rows in table.groupby("test", sort=False):
        people = rows.groupby("group").people_share.first().sort_values(ascending=False, kind="stable")
        caption = (
            "Points are means over seeds. Thin lines are 95% intervals over lemmas; thick ones, ± 1 sd over seeds."
        )
        if len(people) > _MOST_GROUPS:
            caption += f" These are people's {_MOST_GROUPS} commonest groups; the table has all {len(people)}."
            people = people.head(_MOST_GROUPS)
        for page in pages(list(rows.groupby("condition", sort=False)), len(COLOURS)):
            figure, axes = row_canvas(list(people.index), "Share of the answers (%)", 0.2 + 0.09 * len(page))
            handles = {"people": axes.barh(range(len(people)), 100 * people, 0.86, color="0.85")[0]}
            for index, (name, own) in enumerate(page):
                own = 100 * own.set_index("group").filter(like="model_share").reindex(people.index)
                y = np.arange(len(people)) - 0.4 + 0.8 * (index + 0.5) / len(page)
                mean, sd = own.model_share, own.model_share_sd
                axes.hlines(y, own.model_share_low, own.model_share_high, color=COLOURS[index], linewidth=0.8)
                axes.hlines(y, mean - sd, mean + sd, color=COLOURS[index], linewidth=2.5, alpha=0.6)
                (handles[str(name)],) = axes.plot(mean, y, linestyle="", clip_on=False, **style(index))
            axes.set_xlim(left=0)
            legend(figure, handles)
            yield Plot("wug_shares", f"Wug test {test}: each group's share", caption, figure, "wug_shares")


def wug_items(table: pd.DataFrame) -> Iterator[Plot]:
    for test, rows in table.groupby("test", sort=False):
        is_rated = "rating" in rows and rows.rating.notna().any()
        people = rows.rating if is_rated else rows.people_share
        commonest = rows.group.value_counts().index[: len(COLOURS)].tolist()
        shown_as = rows.group.where(rows.group.isin(commonest), "(other groups)")
        for page in pages(list(rows.groupby("condition", sort=False)), PANELS_A_PAGE):
            figure, panels = grid(len(page))
            handles = {}
            for axes, (name, own) in zip(panels, page, strict=True):
                for group, points in own.groupby(shown_as):
                    look = style(commonest.index(group)) if group in commonest else {"color": "0.6", "marker": "."}
                    x, y = people[points.index], points.probability
                    (handles[str(group)],) = axes.plot(x, y, linestyle="", alpha=0.6, markeredgewidth=0, **look)
                if not is_rated:
                    axes.plot([0, 1], [0, 1], color="0.5", linestyle=":", linewidth=1)
                axes.set(title=label(str(name), 30), ylim=(-0.04, 1.04))
            figure.supxlabel("People's mean rating" if is_rated else "People's share of the form", size="medium")
            figure.supylabel("The model's probability", size="medium")
            legend(figure, handles)
            caption = "A point for each listed form, coloured by group. Probabilities are means over seeds."
            yield Plot("wug_items", f"Wug test {test}: every form", caption, figure, "wug_correlations")
