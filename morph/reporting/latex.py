"""Tables for booktabs that fit the text of an A4 article, and break across pages when they are long."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from morph.reporting.display import Column, Display
from morph.reporting.latex_text import escape, font_setup, width

# In ems of \footnotesize. The line is the article class's, at 10, 11 or 12 pt.
_LINE, _GAP, _NARROWEST_TEXT = 38.5, 0.8, 5.0
_LINES_ON_A_PAGE = 42
_NAMING_COLUMNS = 2


class Panel(NamedTuple):
    """One tabular. A table with too many columns for a line is several, one below the other."""

    head: str
    rows: list[str]
    foot: str


class Latex(NamedTuple):
    opening: str
    panels: list[Panel]
    closing: str

    def __str__(self) -> str:
        body = "".join(panel.head + "".join(panel.rows) + panel.foot for panel in self.panels)
        return self.opening + body + self.closing


class _Sized(NamedTuple):
    column: Column
    least: float  # With its cells wrapped.
    natural: float


def latex(table: Display, title: str = "", left_out: Sequence[str] = ()) -> Latex:
    """`left_out` names the columns that only the table's other files have."""
    constant = [c for c in table.columns if not c.is_numeric and len(c.cells) > 1 and len(set(c.cells)) == 1]
    sized = [_measure(column) for column in table.columns]
    if _total([size.natural for size in sized]) <= _LINE or len(constant) == len(sized):
        constant = []  # Otherwise they make room, and are said once below the table.
    parts = _split([size for size in sized if size.column not in constant])
    layouts = [(part, _share_line(part)) for part in parts]
    is_long = sum(_count_lines(*layout) for layout in layouts) > _LINES_ON_A_PAGE

    preamble, commands = font_setup(text for column in table.columns for text in {column.header, *column.cells})
    comments = [
        f"{title or 'A table'}. "
        + ("Compile with XeLaTeX, with" if preamble else "It needs")
        + " this in the preamble:",
        r"  \usepackage{booktabs" + (",longtable}" if is_long else "}"),
        *(f"  {line}" for line in preamble),
    ]
    if is_long:
        comments.append("It breaks across pages, so put it in no table environment and in one column.")
    if left_out:
        comments.append("The TSV and the workbook also have: " + " ".join(", ".join(left_out).split()) + ".")
    lines = [*(f"% {comment}" for comment in comments), r"\begingroup\footnotesize\setlength{\tabcolsep}{0.4em}"]
    note = "; ".join(f"{column.header}: {column.cells[0]}" for column in constant)
    closing = rf"{{\centering In every row, {escape(note, _LINE)}.\par}}" + "\n" if note else ""
    panels = [_panel(*layout, is_long) for layout in layouts]
    return Latex("\n".join([*lines, *commands, ""]), panels, closing + "\\endgroup\n")


def _measure(column: Column) -> _Sized:
    cells = set(column.cells)
    natural = max(map(width, cells), default=0)
    if column.is_numeric:  # An interval can go below its value.
        least = max((width(piece) for cell in cells for piece in re.split(r" (?=\[)", cell)), default=0)
    else:
        least = min(natural, _NARROWEST_TEXT if natural < _LINE / 2 else 2 * _NARROWEST_TEXT)
    header = min(max(map(width, column.header.split()), default=0), 2 * _NARROWEST_TEXT)
    return _Sized(column, max(least, header), max(natural, header))


def _total(widths: Sequence[float]) -> float:
    return sum(widths) + _GAP * (len(widths) - 1)


def _split(sized: list[_Sized]) -> list[list[_Sized]]:
    """Into parts that fit the line, each of which starts with the columns that name the row."""
    naming = [size for size in sized[:_NAMING_COLUMNS] if not size.column.is_numeric]
    parts: list[list[_Sized]] = [[]]
    for size in sized:
        if _total([other.least for other in [*parts[-1], size]]) > _LINE:
            parts.append(list(naming))
        parts[-1].append(size)
    return parts


def _share_line(part: list[_Sized]) -> list[float]:
    """Each column's width. The room to spare goes first to the columns that need least of it to stay on one line."""
    widths = [size.least for size in part]
    spare = _LINE - _total(widths)
    needy = sorted(range(len(part)), key=lambda place: part[place].natural - part[place].least)
    for place in needy:
        need = part[place].natural - part[place].least
        if need <= spare:
            widths[place], spare = part[place].natural, spare - need
    wrapped = [place for place in needy if widths[place] < part[place].natural and not part[place].column.is_numeric]
    for place in wrapped:
        widths[place] += spare / len(wrapped)
    return widths


def _count_lines(part: list[_Sized], widths: list[float]) -> int:
    rows = zip(*(size.column.cells[: _LINES_ON_A_PAGE + 1] for size in part), strict=True)
    return 4 + sum(
        max(math.ceil(width(cell) / room) or 1 for cell, room in zip(row, widths, strict=True)) for row in rows
    )


def _panel(part: list[_Sized], widths: list[float], is_long: bool) -> Panel:
    kinds, headers, columns = [], [], []
    for (column, _, natural), room in zip(part, widths, strict=True):
        side, ragged = ("r", r"\raggedleft ") if column.is_numeric else ("l", r"\raggedright ")
        wraps = room < natural
        kinds.append(f"p{{{room:.2f}em}}" if wraps else side)
        if wraps or width(column.header) > room:
            headers.append(rf"\parbox[b]{{{room:.2f}em}}{{{ragged}{escape(column.header, room)}\strut}}")
        else:
            headers.append(escape(column.header))
        written = {cell: _cell(cell, column.is_numeric, room if wraps else None) for cell in set(column.cells)}
        columns.append([ragged + written[cell] if wraps else written[cell] for cell in column.cells])
    ending = " \\tabularnewline\n" if kinds[-1].startswith("p") else " \\\\\n"  # \raggedright redefines \\.
    rows = [" & ".join(cells) + ending for cells in zip(*columns, strict=True)]
    head = f"{{@{{}}{''.join(kinds)}@{{}}}}\n\\toprule\n{' & '.join(headers)} \\\\\n\\midrule\n"
    if is_long:
        return Panel(f"\\begin{{longtable}}{head}\\endhead\n\\bottomrule\n\\endfoot\n", rows, "\\end{longtable}\n")
    return Panel(f"{{\\centering\\begin{{tabular}}{head}", rows, "\\bottomrule\n\\end{tabular}\\par}\\smallskip\n")


def _cell(text: str, is_numeric: bool, room: float | None) -> str:
    if is_numeric:
        return re.sub(r"(?<!e)-", "$-$", escape(text)).replace(", ", ",~")
    return escape(text, room)
