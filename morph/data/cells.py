"""From TSV, CSV, JSON Lines, fairseq's output or a workbook to numbered rows of cells."""

import csv
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, BinaryIO, NamedTuple

from morph.common.errors import MorphError
from morph.data.options import ReadOptions
from morph.data.tags import plainly_tags
from morph.data.text import read_lines

SAMPLE_ROWS = 200  # A file's layout is judged on its first rows.
IMPLIED_HEADER = 0  # The line number of a header that the format implies, such as the keys of JSON.

_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_INVISIBLE = re.compile("[\ufeff\u200b]")
_QUOTED = re.compile(r'\s*"((?:[^"]|"")*)"\s*')
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?\s*')
_FAIRSEQ_HYPOTHESIS = re.compile(r"H-(\d+)\t[^\t]+\t(.*)")

_Lines = Iterable[tuple[int, str]]
_Rows = Iterator[tuple[int, list[str]]]


class Row(NamedTuple):
    line: int
    cells: list[str]  # Clean, and without the empty cells at the end, so a blank row has none.
    raw: list[str]  # As the file has them.

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class NotText(str):
    """A cell that holds something else, such as a date. Its text says what."""


def clean(text: str) -> str:
    """In Unicode NFC, with single spaces between words and none around them."""
    if isinstance(text, NotText):
        return text
    if text.isascii():
        return " ".join(text.split())
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split()))


def read_rows(stream: BinaryIO, name: str, options: ReadOptions) -> Iterator[Row]:
    """Rows in file order, blank ones included."""
    read = _workbook if name.lower().endswith(_WORKBOOK_SUFFIXES) else _text
    for line, raw in read(stream, name, options):
        cells = [clean(cell) for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        yield Row(line, cells, raw)


def _text(stream: BinaryIO, name: str, options: ReadOptions) -> _Rows:
    rest = read_lines(stream, name, options)
    sample = list(islice(rest, SAMPLE_ROWS))
    if hint := _SEPARATOR_HINT.fullmatch(sample[0] if sample else ""):
        sample[0] = "\n"
    filled = [line for line in sample if line.strip()]
    lines = chain(sample, rest)
    if any(re.match(r'\s*\[?\s*\{\s*("|$)', line) for line in filled[:2]):
        return _json_lines(enumerate(lines, 1), name)
    if any(map(_FAIRSEQ_HYPOTHESIS.match, filled)):
        return _fairseq(enumerate(lines, 1), name)
    delimiter = hint[1] if hint else _delimiter(filled)
    return _tsv(enumerate(lines, 1), name) if delimiter == "\t" else _csv(lines, name, delimiter)


def _delimiter(lines: list[str]) -> str:
    """Tags hold commas and semicolons too, so the best cuts most lines alike and leaves no bracket open."""
    if 2 * sum("\t" in line for line in lines) >= len(lines):
        return "\t"

    def evenness(delimiter: str) -> int:
        rows = (next(csv.reader([line], delimiter=delimiter)) for line in lines)
        widths = Counter(len(cells) for cells in rows if len(cells) > 1 and all(map(_is_closed, cells)))
        return max(widths.values(), default=0)

    best = max(",;", key=evenness)
    return best if 2 * sum(best in line for line in lines) > len(lines) else "\t"


def _is_closed(cell: str) -> bool:
    return cell.count("(") == cell.count(")") and '"' not in cell.strip()[1:-1]


def _tsv(lines: Iterator[tuple[int, str]], name: str) -> _Rows:
    """A word may start with a quote, so a quote spans tabs and lines only in a row that would not fit otherwise."""
    width = 0
    for number, line in lines:
        cells = line.rstrip("\n").split("\t")
        if '"' in line:
            is_open = any(cell.startswith('"') and not _QUOTED.fullmatch(cell) for cell in cells)
            if is_open and width > 1 and len(cells) != width:
                _, cells = next(_csv(chain([line], (later for _, later in lines)), name, "\t", number))
            else:
                cells = [_unquoted(cell) for cell in cells]
        width = len(cells) if line.strip() else width
        yield number, cells


def _unquoted(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _csv(lines: Iterable[str], name: str, delimiter: str, number: int = 1) -> _Rows:
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    try:
        for cells in reader:
            if len(cells) > 1 and any("\n" in cell and cell.count(delimiter) >= len(cells) - 1 for cell in cells):
                raise csv.Error("it runs on into the next row")
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise MorphError(f"{name}:{number}: a quote is not closed properly ({error})") from None


def _json_lines(lines: _Lines, name: str) -> _Rows:
    records = ((number, _json_object(line, f"{name}:{number}")) for number, line in lines if line.strip())
    sample = list(islice(records, SAMPLE_ROWS))
    keys = {key: None for _, record in sample for key in record}
    yield IMPLIED_HEADER, list(keys)
    for number, record in chain(sample, records):
        if new := record.keys() - keys.keys():
            raise MorphError(f"{name}:{number}: has the key {min(new)!r}, which the first {SAMPLE_ROWS} lines lack")
        yield number, [_as_text(record.get(key)) for key in keys]


def _json_object(line: str, place: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
        json.dumps(record, ensure_ascii=False).encode()  # An escape may spell half of a character.
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise MorphError(f"{place}: not a JSON object; JSON Lines has one whole object on each line, and nothing else")
    return record


def _fairseq(lines: _Lines, name: str) -> _Rows:
    """fairseq-generate numbers its inputs, answers them in any order amid its log, and puts the best answer first."""
    best: dict[int, tuple[int, list[str]]] = {}
    for number, line in lines:
        if hypothesis := _FAIRSEQ_HYPOTHESIS.match(line):
            best.setdefault(int(hypothesis[1]), (number, [hypothesis[2]]))
    yield IMPLIED_HEADER, ["prediction"]
    for index in range(len(best)):
        if index not in best:
            raise MorphError(f"{name}: fairseq's output has no line H-{index}")
        yield best[index]


def _workbook(stream: BinaryIO, name: str, options: ReadOptions) -> _Rows:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(stream)
        sheets = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in book.sheet_names}
    except CalamineError as error:
        raise MorphError(f"{name}: not a readable workbook ({error})") from None
    filled = [title for title, sheet in sheets.items() if sheet.height]
    chosen = [title for title in filled if options.sheet in (None, title)]
    if filled and len(chosen) != 1:
        raise MorphError(f"{name}: choose one of its sheets ({options.name('sheet')}): {', '.join(filled)}")
    rows = sheets[chosen[0]].to_python(skip_empty_area=False) if chosen else []
    return ((number, [_as_text(value) for value in row]) for number, row in enumerate(rows, 1))


def _as_text(value: object) -> str:
    """A value of JSON or of a workbook."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list) and plainly_tags(bundle := ";".join(map(str, value))):
        return bundle
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value).removesuffix(".0")
    return NotText(value)
