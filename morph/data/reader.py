"""The one reader that every command shares."""

import re
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple

from morph.common.errors import MorphError
from morph.data.cells import SAMPLE_ROWS, NotText, Row, read_rows
from morph.data.columns import Columns
from morph.data.examples import Corpus, Example, note, with_one_spelling
from morph.data.options import ReadOptions
from morph.data.tags import NO_TAGS, looks_like_tags, plainly_tags

LONGEST_WORD = 256
_SPLITS = {"": "", "train": "train", "trn": "train", "dev": "dev", "val": "dev", "valid": "dev", "validation": "dev",
           "test": "test", "tst": "test"}  # fmt: skip


class Record(NamedTuple):
    place: str
    cells: list[str]
    raw: list[str]


class Table:
    """A file's rows, read as they are asked for. `notes` is complete once they have all been read."""

    def __init__(self, stream: BinaryIO, name: str, options: ReadOptions) -> None:
        self.name, self.options = name, options
        rows = read_rows(stream, name, options)
        start: list[Row] = []
        sample: list[Row] = []
        for row in rows:
            start.append(row)
            if row.cells:
                sample.append(row)
            if len(sample) == SAMPLE_ROWS:
                break
        if not sample:
            raise MorphError(f"{name}: the file is empty")
        self._rows = chain(start, rows)
        self.columns = Columns(sample, name, options)
        self.notes = list(self.columns.notes)

    def has(self, role: str) -> bool:
        return self.columns.has(role)

    def require(self, *roles: str) -> None:
        for role in roles:
            if not self.has(role):
                raise self.columns.error(
                    f"found no {role} column; separate columns with tabs, commas or semicolons, "
                    f"and name them in a header or map them ({self.options.name('columns')})"
                )

    def records(self, columns: Sequence[int | None], whole: bool = True, blanks: bool = False) -> Iterator[Record]:
        """Each row's cells in these columns; None gives an empty one. The columns left unread are noted.

        With `whole`, a row that is shorter than the others is refused. With `blanks`, blank rows are kept.
        """
        if unread := [self.columns.title(column) for column in self.columns.in_use if column not in columns]:
            self.notes.append(f"{self.name}: not read: {', '.join(unread)}")
        # Only these must be text: a further column may well hold dates, and `ablated` truth values.
        words = {*columns} - {*self.columns.unclaimed(), self.columns.of("ablated")}
        for row in self._body():
            if not (row.cells or blanks):
                continue
            place = f"{self.name}:{row.line}"
            self._check_width(row, place, whole)
            cells = ["" if column is None else row.cell(column) for column in columns]
            for column, cell in zip(columns, cells, strict=True):
                if isinstance(cell, NotText) and column in words:
                    raise MorphError(f"{place}: a cell holds {cell[:40]}, which is not text; format it as text")
            yield Record(place, cells, [row.raw[c] if c is not None and c < len(row.raw) else "" for c in columns])

    def _body(self) -> Iterator[Row]:
        header = self.columns.header
        for row in self._rows:
            is_repeat = header and row.cells == header.cells and len(row.cells) > 1
            if not header or (row.line > header.line and not is_repeat):
                yield row
            elif row.cells and row is not header:
                self.notes.append(f"{self.name}:{row.line}: skipped, as a title or a repeated header")

    def _check_width(self, row: Row, place: str, whole: bool) -> None:
        if len(row.cells) > self.columns.width:
            others = "the header has" if self.columns.header else "other rows have"
            raise MorphError(f"{place}: {len(row.cells)} columns, where {others} {self.columns.width}")
        if whole and row.cells and len(row.raw) < self.columns.least_width:
            raise MorphError(
                f"{place}: lacks a column: it has {len(row.raw)}, where other rows have {self.columns.least_width}; "
                f"add the separator, or remove the line if {row.cells[0][:40]!r} is a title or a note"
            )

    def inputs(self) -> Iterator[Example]:
        """Lemmas and tags alone."""
        self.require("lemma")
        for place, (lemma, tags), _ in self.records([self.columns.of("lemma"), self.columns.of("tags")]):
            yield Example(check_word(lemma, "lemma", place), "", _tags(tags, place), place=place)

    def examples(self) -> Iterator[Example]:
        """Every row, each of which must have a form."""
        self.require("lemma", "form")
        for example, _ in self.examples_with_raw():
            check_word(example.form, "form", example.place)
            yield example

    def examples_with_raw(self) -> Iterator[tuple[Example, list[str]]]:
        """Every row, with or without a form, and its lemma, form and tags as the file has them."""
        self.require("lemma")
        roles = ("lemma", "form", "tags", "group", "spelling", "split", "ablated")
        # Beside a system's predictions, further columns may give away whether it was right.
        further = self.columns.unclaimed() if self.columns.header and not self.has("prediction") else []
        names = [self.columns.title(column) for column in further]
        if names:
            self.notes.append(f"{self.name}: further columns, which no built-in model reads: {', '.join(names)}")
        by_position = not (self.columns.header or self.options.columns)
        for place, cells, raw in self.records([*map(self.columns.of, roles), *further]):
            lemma, form, tags, group, spelling, split, ablated, *values = cells
            check_word(lemma, "lemma", place)
            check_word(form or lemma, "form", place)
            check_word(spelling or lemma, "spelling", place)
            if by_position and looks_like_tags(form) and not looks_like_tags(tags) and (tags or plainly_tags(form)):
                raise MorphError(f"{place}: the form and the tags seem to have changed places")
            if split.lower() not in _SPLITS:
                raise MorphError(f"{place}: the split is {split!r}, not train, dev or test")
            extra = tuple((name, str(value)) for name, value in zip(names, values, strict=True) if value)
            example = Example(
                lemma, form, _tags(tags, place), _label(group), spelling, _SPLITS[split.lower()],
                place=place, ablated=ablated.lower() == "true", extra=extra,
            )  # fmt: skip
            yield example, raw[:3]


def _tags(cell: str, place: str) -> str:
    return _label(check_word(cell, "tag bundle", place)) if cell else NO_TAGS


@lru_cache(maxsize=4096)
def _label(text: str) -> str:
    """One class must not become two because a row has full-width signs, or 1.0 for 1."""
    return re.sub(r"^(\d+)\.0+$", r"\1", unicodedata.normalize("NFKC", text))


def check_word(word: str, role: str, place: str) -> str:
    if not word:
        raise MorphError(f"{place}: the {role} is missing")
    if len(word) > LONGEST_WORD:
        raise MorphError(f"{place}: the {role} has {len(word):,} characters; the limit is {LONGEST_WORD}")
    if role != "tag bundle" and " " in word and plainly_tags(word.split()[-1]):
        raise MorphError(f"{place}: lacks a column: the {role} {word!r} ends in tags, with no separator before them")
    if "\ufffd" in word:
        raise MorphError(f"{place}: the {role} {word} is damaged: it was once read in the wrong encoding")
    return word


@contextmanager
def open_table(path: str | Path, options: ReadOptions) -> Iterator[Table]:
    """The table in a file, or on standard input if `path` is the string "-"."""
    with sys.stdin.buffer if path == "-" else Path(path).open("rb") as stream:
        yield Table(stream, "standard input" if path == "-" else str(path), options)


def read_every_row(path: Path, options: ReadOptions, needs_forms: bool = True) -> Corpus:
    """A file's rows in order, those with no form included."""
    examples, raw = [], {}
    with open_table(path, options) as table:
        if needs_forms:
            table.require("lemma", "form")
        for example, (lemma, form, tags) in table.examples_with_raw():
            examples.append(example)
            if (lemma, form, tags or NO_TAGS) != example[:3]:
                raw[example.place] = example._replace(lemma=lemma, form=form, tags=tags or NO_TAGS)
    if not examples:
        raise MorphError(f"{path}: the file has a header but no rows")
    if needs_forms and not any(example.form for example in examples):
        raise MorphError(f"{path}: no row has a form")
    order = sorted(filter(table.has, ("lemma", "form", "tags")), key=lambda role: table.columns.of(role) or 0)
    return Corpus(examples, table.notes, raw=raw, column_order=order)


def read_corpus(path: Path, options: ReadOptions, covered: bool = False) -> Corpus:
    """A file's examples. Rows with no form are left out and noted.

    With `covered`, a file with no forms at all is accepted, and its rows become the corpus's covered ones.
    """
    corpus = read_every_row(path, options, needs_forms=not covered)
    if not any(example.form for example in corpus.examples):
        return corpus._replace(examples=[], covered=corpus.examples)
    examples = with_one_spelling([example for example in corpus.examples if example.form])
    return corpus._replace(examples=examples, notes=corpus.notes + formless_note(corpus.examples))


def formless_note(examples: Sequence[Example]) -> list[str]:
    return note("rows with no form, left out", [example for example in examples if not example.form])
