"""From a text file or workbook to numbered rows of clean cells."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import BinaryIO, NamedTuple

import charset_normalizer

from morph.common.errors import MorphError

SAMPLE_ROWS = 200
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
LONGEST_LINE = 100_000

_ENCODINGS = ["utf_8", "utf_16", "cp932"]
_KANA = {"Hiragana", "Katakana", "CJK Symbols and Punctuation"}
_ADVICE = "save it as UTF-8 or name its encoding (data.encoding= or --encoding)"
_SAMPLE_BYTES = 1 << 20
_INVISIBLE = re.compile("[\ufeff\u200b]")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?\s*')


class Row(NamedTuple):
    line: int
    cells: list[str]  # Without the empty cells at its end, so a blank row has none.


class NotText(str):
    """A workbook cell that the spreadsheet turned into a date or a truth value."""


def clean(text: str) -> str:
    if text.isascii():
        return " ".join(text.split())
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split()))


def read_rows(stream: BinaryIO, name: str, encoding: str | None = None, sheet: str | None = None) -> Iterator[Row]:
    """Rows in file order, blank ones included. A text file is never held whole."""
    is_workbook = name.lower().endswith(WORKBOOK_SUFFIXES)
    for line, cells in (
        _workbook(stream, name, sheet) if is_workbook else _delimited(_lines(stream, name, encoding), name)
    ):
        while cells and not cells[-1]:
            cells.pop()
        yield Row(line, cells)


class _Replayed(io.RawIOBase):
    """A stream with its sampled start put back; standard input cannot seek."""

    def __init__(self, start: bytes, rest: BinaryIO) -> None:
        self._start, self._rest = io.BytesIO(start), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self._start.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def _encoding(start: bytes, name: str) -> str:
    if len(start) == _SAMPLE_BYTES:  # The sample must not end inside a character.
        end = start.rfind(b"\n")
        start = start[: end & ~1 if b"\0" in start else end]
    matches = charset_normalizer.from_bytes(start, cp_isolation=_ENCODINGS, threshold=1e9, preemptive_behaviour=False)
    # Word lists are not prose, so the library's ranking is no guide, and much else is valid Shift_JIS by accident.
    fitting = [match.encoding for match in matches if match.encoding != "cp932" or _KANA & set(match.alphabets)]
    if not fitting:
        raise MorphError(f"{name}: not UTF-8, UTF-16 or Shift_JIS text; {_ADVICE}")
    return min(fitting, key=_ENCODINGS.index)


def _lines(stream: BinaryIO, name: str, encoding: str | None) -> Iterator[str]:
    start = stream.read(_SAMPLE_BYTES)
    encoding = encoding or _encoding(start, name)
    try:
        text = io.TextIOWrapper(io.BufferedReader(_Replayed(start, stream)), encoding, errors="replace")
    except LookupError:
        raise MorphError(f"{name}: unknown encoding {encoding!r}") from None
    for number, line in enumerate(iter(lambda: text.readline(LONGEST_LINE + 1), ""), 1):
        if len(line) > LONGEST_LINE:
            raise MorphError(f"{name}:{number}: the line is longer than {LONGEST_LINE:,} characters")
        if "\ufffd" in line or "\0" in line:
            raise MorphError(f"{name}:{number}: damaged text, or not {encoding}; {_ADVICE}")
        yield line.lstrip("\ufeff")


def _delimited(lines: Iterator[str], name: str) -> Iterator[tuple[int, list[str]]]:
    sample = list(islice(lines, SAMPLE_ROWS))
    if hint := _SEPARATOR_HINT.fullmatch(sample[0] if sample else ""):
        delimiter, sample[0] = hint[1], "\n"
    else:
        delimiter = _delimiter([line for line in sample if line.strip()])
    if delimiter == "\t":
        # Not the csv module: a word may start with a quote, and must not swallow the rows below.
        for number, line in enumerate(chain(sample, lines), 1):
            yield number, [_unquote(cell) for cell in map(clean, line.split("\t"))]
        return
    reader = csv.reader(chain(sample, lines), delimiter=delimiter, strict=True, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            if any(cell.count("\n") and cell.count(delimiter) >= len(cells) - 1 > 0 for cell in cells):
                raise csv.Error("it runs on into the next row")
            yield number, [clean(cell) for cell in cells]
            number = reader.line_num + 1
    except csv.Error as error:
        raise MorphError(f"{name}:{number}: a quote is not closed properly ({error}); save the file as TSV") from None


def _unquote(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell) if cell.startswith('"') else None
    return clean(quoted[1].replace('""', '"')) if quoted else cell


def _delimiter(lines: list[str]) -> str:
    """Tags hold commas and semicolons too, so the best cuts most lines alike and leaves no bracket open."""
    if 2 * sum("\t" in line for line in lines) >= len(lines):
        return "\t"

    def evenness(delimiter: str) -> int:
        rows = (next(csv.reader([line], delimiter=delimiter)) for line in lines)
        widths = Counter(len(cells) for cells in rows if len(cells) > 1 and all(map(_is_closed, cells)))
        return max(widths.values(), default=0)

    best = max(",;", key=evenness)
    if 2 * sum(best in line for line in lines) > len(lines):
        return best
    return "\t"


def _is_closed(cell: str) -> bool:
    return cell.count("(") == cell.count(")") and '"' not in cell.strip()[1:-1]


def _workbook(stream: BinaryIO, name: str, sheet: str | None) -> Iterable[tuple[int, list[str]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(stream)
        filled = {
            title: page
            for title in book.sheet_names
            if (page := book.get_sheet_by_name(title, load_merged_cells=False)).height
        }
    except CalamineError as error:
        raise MorphError(f"{name}: not a readable workbook ({error})") from None
    if sheet not in filled if sheet else len(filled) > 1:
        raise MorphError(f"{name}: choose one of its sheets (data.sheet= or --sheet): {', '.join(filled)}")
    rows = filled[sheet or next(iter(filled))].to_python(skip_empty_area=False) if filled else []
    return ((number, [_workbook_text(value) for value in row]) for number, row in enumerate(rows, 1))


def _workbook_text(value: object) -> str:
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value).removesuffix(".0")
    return NotText(value)
