"""The three figures: error rate by group, disparity ratio, and ablation gains."""

import io
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from morph.analysis.diagnosis import Diagnosis
from morph.reporting.fonts import JAPANESE_FAMILY, JAPANESE_FONT

NAMES = ("error_rate", "disparity_ratio", "ablation_gains")
# Okabe and Ito's, for colour-blind readers.
_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]
_MOST_GROUPS = 12
_MOST_GAINS = 40
_LONGEST_LABEL = 48
_STYLE: dict[Any, Any] = {
    "font.family": ["DejaVu Sans", JAPANESE_FAMILY],
    "font.size": 9,
    "text.parse_math": False,
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "legend.frameon": False,
    "pdf.fonttype": 42,
}


class Rendered(NamedTuple):
    name: str
    png: bytes
    pdf: bytes


def render(diagnosis: Diagnosis) -> list[Rendered]:
    font_manager.fontManager.addfont(JAPANESE_FONT)
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        return [Rendered(name, _save(figure, "png"), _save(figure, "pdf")) for name, figure in _draw(diagnosis)]


def _save(figure: Figure, kind: str) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, dpi=150, metadata={"CreationDate": None} if kind == "pdf" else None)
    figure.set_layout_engine("none")  # The next format can reuse the layout.
    return buffer.getvalue()


def _draw(diagnosis: Diagnosis) -> Iterator[tuple[str, Figure]]:
    leading = [condition.name for condition in diagnosis.study.leading]
    groups = diagnosis.tables["groups"]
    groups = groups[groups.condition.isin(leading)]
    yield "error_rate", _by_group(groups, "error_rate", 100, "Error rate among tested items (%), with 95% interval")
    figure = _by_group(groups, "disparity_ratio", 1, "Share of errors ÷ share of items, with 95% interval")
    figure.axes[0].axvline(1, color="0.3", linestyle=":", linewidth=1)
    yield "disparity_ratio", figure
    if "gains" in diagnosis.tables:
        yield "ablation_gains", _gains(diagnosis.tables["gains"], set(leading))


def _canvas(labels: list[str], bars: int, measure: str, remark: str) -> tuple[Figure, Axes]:
    figure = Figure((7, 1.3 + len(labels) * (0.12 + 0.14 * bars)), layout="constrained")
    axes = figure.subplots()
    axes.set_yticks(range(len(labels)), [_shorten(label) for label in labels])
    axes.set(ylim=(len(labels) - 0.5, -0.5), xlabel=measure, title=remark)
    axes.grid(axis="x", color="0.9")
    return figure, axes


def _shorten(label: str) -> str:
    return "\n".join(
        line if len(line) <= _LONGEST_LABEL else line[: _LONGEST_LABEL - 1] + "…" for line in label.split("\n")
    )


def _by_group(table: pd.DataFrame, column: str, scale: int, measure: str) -> Figure:
    all_conditions, all_groups = table.condition.unique(), table.groupby("group").errors.sum()
    conditions, groups = all_conditions[: len(_COLOURS)], sorted(all_groups.nlargest(_MOST_GROUPS).index)
    cuts = [f"the {len(groups)} groups with most errors"] * (len(groups) < len(all_groups))
    cuts += [f"the first {len(conditions)} conditions"] * (len(conditions) < len(all_conditions))
    figure, axes = _canvas(groups, len(conditions), measure, "; ".join(cuts))
    height = 0.8 / len(conditions)
    bars: list[Any] = []
    for index, (condition, colour) in enumerate(zip(conditions, _COLOURS, strict=False)):
        rows = table[table.condition == condition].set_index("group").reindex(groups)
        places = np.arange(len(groups)) - 0.4 + height * (index + 0.5)
        bars.append(axes.barh(places, scale * rows[column].fillna(0), height, color=colour))
        axes.hlines(places, scale * rows[f"{column}_low"], scale * rows[f"{column}_high"], color="0.15", linewidth=1)
        for place in places[rows[column].isna()]:
            axes.text(0, place, " undefined", va="center", color="0.4", size=7)
    axes.set_xlim(left=0)
    figure.legend(bars, [_shorten(name) for name in conditions], loc="outside upper center", ncols=2)
    return figure


def _gains(table: pd.DataFrame, full: set[str]) -> Figure:
    remark = f"the first {_MOST_GAINS} of {len(table)} contrasts" if len(table) > _MOST_GAINS else ""
    table = table.head(_MOST_GAINS)
    labels = [
        name + ("" if baseline in full else f"\nagainst {baseline}") + ("" if on == "retained items" else f"\non {on}")
        for name, baseline, on in zip(table.condition, table.baseline, table.on, strict=True)
    ]
    figure, axes = _canvas(labels, 2, "Change in accuracy (points), with 95% interval", remark)
    places = np.arange(len(table))
    axes.barh(places - 0.2, 100 * table.composition, 0.4, color="0.7", label="composition: different items are scored")
    axes.barh(places + 0.2, 100 * table.training, 0.4, color=_COLOURS[0], label="training: the model changed")
    axes.hlines(places + 0.2, 100 * table.training_low, 100 * table.training_high, color="0.15", linewidth=1)
    axes.plot(100 * table.gain, places, "D", color=_COLOURS[1], markersize=4, label="gain: their sum")
    axes.axvline(0, color="0.3", linewidth=0.8)
    figure.legend(loc="outside upper center", ncols=2)
    return figure
