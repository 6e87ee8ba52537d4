"""Tables for booktabs that fit the text of an A4 article, and break across pages when they are long."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from morph.reporting.display import Column, Display
from morph.reporting.latex_text import escape, font_setup, width

# In ems of \footnotesize. The line is the article class's, at 10, 11 or 12 pt.
_LINE, _GAP, _NARROWEST_TEXT, _LONGEST_WORD = 38.5, 0.8, 5.0, 10.0
_LINES_ON_A_PAGE = 48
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
    least: float  # With its cells wrapped, and long words broken.
    unbroken: float  # With its cells wrapped between words.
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
        comments.append(
            "It breaks across pages, so put it in one column and in no table environment, and compile twice."
        )
    if left_out:
        comments.append("The TSV and the workbook also have: " + " ".join("; ".join(left_out).split()) + ".")
    lines = [*(f"% {comment}" for comment in comments), r"\begingroup\footnotesize\setlength{\tabcolsep}{0.4em}"]
    note = "; ".join(f"{column.header}: {column.cells[0]}" for column in constant)
    closing = rf"{{\centering {escape(note[:1].upper() + note[1:], _LINE)}.\par}}" + "\n" if note else ""
    panels = [_panel(*layout, is_long) for layout in layouts]
    return Latex("\n".join([*lines, *commands, ""]), panels, closing + "\\endgroup\n")


def _measure(column: Column) -> _Sized:
    cells = set(column.cells)
    if column.is_numeric:
        cells = {cell.replace("-", "+") for cell in cells}  # A minus sign is as wide as a plus.
    gaps = r" (?=\[)" if column.is_numeric else " "  # An interval can go below its value.
    natural = max(map(width, cells), default=0)
    unbroken = max((width(piece) for cell in cells for piece in re.split(gaps, cell)), default=0)
    least = unbroken
    if not column.is_numeric:
        unbroken = min(unbroken, _LONGEST_WORD)
        least = min(natural, _NARROWEST_TEXT) if natural < _LINE / 2 else _LONGEST_WORD
    header = min(max(map(width, column.header.split()), default=0), _LONGEST_WORD)
    least = max(least, header)
    return _Sized(column, least, max(least, unbroken), max(least, natural))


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
    """Each column's width. Room goes first to keep words whole, then cells on one line, then headers."""
    widths = [size.least for size in part]

    def widen(wanted: list[float], even_if_short: bool) -> None:
        needs = {place: wanted[place] - room for place, room in enumerate(widths) if wanted[place] > room}
        for rank, place in enumerate(sorted(needs, key=needs.__getitem__)):
            spare = _LINE - _total(widths)
            if needs[place] <= (spare / (len(needs) - rank) if even_if_short else spare):
                widths[place] = wanted[place]
            elif even_if_short:
                widths[place] += spare / (len(needs) - rank)

    widen([size.unbroken for size in part], even_if_short=True)
    widen([size.natural for size in part], even_if_short=False)
    widen([0 if size.column.is_numeric else size.natural for size in part], even_if_short=True)
    widen([width(size.column.header) for size in part], even_if_short=False)
    return widths


def _count_lines(part: list[_Sized], widths: list[float]) -> int:
    rows = zip(*(size.column.cells[: _LINES_ON_A_PAGE + 1] for size in part), strict=True)
    return 4 + sum(
        max(math.ceil(width(cell) / room) or 1 for cell, room in zip(row, widths, strict=True)) for row in rows
    )


def _panel(part: list[_Sized], widths: list[float], is_long: bool) -> Panel:
    kinds, headers, columns = [], [], []
    for (column, _, _, natural), room in zip(part, widths, strict=True):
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
