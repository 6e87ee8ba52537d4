"""Figures of many small panels, spread over as many pages as they need."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from morph.reporting.drawing import COLOURS, canvas, label

PANELS_A_PAGE = 9
_MARKERS = "osD^vP"
Part = TypeVar("Part")


def pages(parts: Sequence[Part], size: int) -> Iterator[Sequence[Part]]:
    return (parts[start : start + size] for start in range(0, len(parts), size))


def grid(count: int) -> tuple[Figure, list[Axes]]:
    """`count` panels, in rows of up to three."""
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    figure, axes = canvas(0.8 + rows * (2.2 if columns == 3 else 2.8), rows, columns, squeeze=False)
    for spare in axes.flat[count:]:
        spare.remove()
    return figure, list(axes.flat[:count])


def style(index: int) -> dict[str, Any]:
    """A colour and a marker: 36 series differ in one or the other."""
    turn, colour = divmod(index, len(COLOURS))
    return {"color": COLOURS[colour], "marker": _MARKERS[(colour + turn) % len(_MARKERS)], "markersize": 3.5}


def legend(figure: Figure, handles: dict[str, Any]) -> None:
    """One legend for all the panels. Naming the handles keeps Matplotlib from hiding a name that starts with _."""
    columns = 6 if max(map(len, handles)) <= 10 else 3
    figure.legend(handles.values(), [label(name, 30) for name in handles], loc="outside upper center", ncols=columns)
