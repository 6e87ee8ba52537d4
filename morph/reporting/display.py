"""Tables as people read them, for the page, LaTeX and the terminal: percentages, and intervals beside values."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

import pandas as pd

from morph.analysis.findings import p_text
from morph.common.storage import is_missing
from morph.data.tags import NO_TAGS
from morph.reporting.columns import HEADERS, MEAN_COUNTS, POINTS, SYSTEM_PREFIX, UNSIGNED, is_percent

UNDEFINED = "n/a"
_LIMITS = ("_low", "_high")


class Column(NamedTuple):
    name: str
    header: str
    is_numeric: bool
    cells: list[str]


class Display(NamedTuple):
    columns: list[Column]

    @property
    def headers(self) -> list[str]:
        return [column.header for column in self.columns]

    @property
    def numeric(self) -> list[bool]:
        return [column.is_numeric for column in self.columns]

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    def select(self, patterns: str) -> "Display":
        """The columns that these names or wildcards match, in their order."""
        chosen = {c.name: c for pattern in patterns.split() for c in self.columns if fnmatchcase(c.name, pattern)}
        return Display(list(chosen.values()))


def display(table: pd.DataFrame, headers: Mapping[str, str] = HEADERS) -> Display:
    limits = {name + limit for name in table.columns for limit in _LIMITS if not name.startswith(SYSTEM_PREFIX)}
    names = [name for name in table.columns if name not in limits]
    if "tags" in names and table["tags"].isin([NO_TAGS, ""]).all():
        names.remove("tags")
    columns = []
    for name in names:
        is_numeric = table[name].infer_objects().dtype.kind in "iuf"
        cells = [_text(name, value, is_numeric) for value in table[name].tolist()]
        if f"{name}_low" in limits and f"{name}_low" in table:
            intervals = zip(table[f"{name}_low"].tolist(), table[f"{name}_high"].tolist(), strict=True)
            cells = [_with_interval(name, cell, *interval) for cell, interval in zip(cells, intervals, strict=True)]
        columns.append(Column(name, _header(name, headers), is_numeric, cells))
    return Display(columns)


def _header(name: str, headers: Mapping[str, str]) -> str:
    if name.startswith(SYSTEM_PREFIX):
        return name.removeprefix(SYSTEM_PREFIX)
    return headers.get(name, name.replace("_", " ")) + (" %" if is_percent(name) else "")


def _with_interval(column: str, cell: str, low: float, high: float) -> str:
    if cell == UNDEFINED or (is_missing(low) and is_missing(high)):
        return cell
    return f"{cell} [{_text(column, low)}, {_text(column, high)}]"


def _text(column: str, value: object, is_numeric: bool = True) -> str:
    if isinstance(value, str):
        return value
    if is_missing(value) or value is pd.NA:
        return "missing" if column.startswith(SYSTEM_PREFIX) else UNDEFINED if is_numeric else ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, float):
        return str(value)
    if is_percent(column):
        return f"{100 * value:.2f}"
    if column in POINTS:
        return f"{100 * value:.2f}" if column in UNSIGNED else f"{100 * value:+z.2f}"
    if column == "p" or column.startswith("p_"):
        return p_text(value)
    if "ratio" in column.split("_"):
        return f"{value:.3f}" if 0 < value < 0.01 else f"{value:.2f}"
    if column in MEAN_COUNTS:
        return f"{value:.1f}"
    return f"{value:.0f}" if value.is_integer() else f"{value:.3f}"  # Counts become floats beside a NaN.
