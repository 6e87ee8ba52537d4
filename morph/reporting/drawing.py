"""What every figure shares: its style, its canvas, and how it is saved."""

import io
import textwrap
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from morph.reporting import fonts
from morph.reporting.scripts import left_to_right

WIDTH = 7  # Inches.
# Okabe and Ito's, for colour-blind readers.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlesize": 9,
    "legend.frameon": False,
    "pdf.fonttype": 42,
}


class Plot(NamedTuple):
    name: str  # Of its files.
    title: str
    caption: str  # How to read it.
    figure: Figure
    table: str  # The page shows it with this table.
    conditions: Sequence[str] = ()  # If given, it is also shown in the view of the language that these are about.


class Rendered(NamedTuple):
    name: str
    title: str
    caption: str
    table: str
    conditions: Sequence[str]
    png: bytes
    pdf: bytes
    undrawn: set[str]  # Characters that no installed font has.


def canvas(height: float, rows: int = 1, columns: int = 1, **options: Any) -> tuple[Figure, Any]:
    """A figure as wide as a page, and its axes. `height` is in inches; `options` go to `Figure.subplots`."""
    figure = Figure((WIDTH, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def row_canvas(labels: Sequence[str], measure: str, row_height: float = 0.22) -> tuple[Figure, Axes]:
    """A canvas with a row for each label, from the top down at y = 0, 1, 2…, and `measure` along the x axis."""
    wrapped = [label(text) for text in labels]
    lines = max(text.count("\n") + 1 for text in wrapped)
    figure, axes = canvas(1.2 + len(labels) * max(row_height, 0.16 * lines))
    axes.set_yticks(range(len(labels)), wrapped)
    axes.set(ylim=(len(labels) - 0.5, -0.5), xlabel=measure)
    axes.grid(axis="x", color="0.9")
    return figure, axes


def label(text: str, width: int = 44) -> str:
    """A user's text, wrapped to at most three lines, with right-to-left words kept in their places."""
    lines = textwrap.wrap(text, width, max_lines=3, placeholder="…", break_on_hyphens=False)
    return "\n".join(map(left_to_right, lines))


def render(plots: Iterable[Plot]) -> list[Rendered]:
    """Pass a generator: its figures are then made in the report's style, and one at a time."""
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The report names the font to install.
        return [_render(plot) for plot in plots]


def _render(plot: Plot) -> Rendered:
    texts = plot.figure.findobj(Text)
    families, undrawn = fonts.families_for("".join(text.get_text() for text in texts))
    for text in texts:
        text.set_fontfamily(families)
    if layout := plot.figure.get_layout_engine():
        layout.execute(plot.figure)
        plot.figure.set_layout_engine(None)  # Or each format is drawn twice, first to be laid out again.
    png, pdf = io.BytesIO(), io.BytesIO()
    plot.figure.savefig(png, format="png", dpi=150)
    plot.figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Rendered(
        plot.name, plot.title, plot.caption, plot.table, plot.conditions, png.getvalue(), pdf.getvalue(), undrawn
    )
