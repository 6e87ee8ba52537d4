"""The one reader that every command shares."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from morph.common.errors import MorphError
from morph.data.cells import SAMPLE_ROWS, NotText, Row, read_rows
from morph.data.columns import Columns, find_columns
from morph.data.examples import Corpus, Example, with_one_spelling
from morph.data.tags import NO_TAGS, looks_like_tags

LONGEST_WORD = 256
_NUMBER = re.compile(r"[-+.\de]*")
_SPLITS = {"train": "train", "trn": "train", "dev": "dev", "val": "dev", "valid": "dev", "validation": "dev",
           "test": "test", "tst": "test"}  # fmt: skip


@dataclass(frozen=True)
class ReadOptions:
    encoding: str | None = None
    sheet: str | None = None
    columns: Mapping[str, int | str] = field(default_factory=dict)


class Table:
    """A file's rows by role, read as they are asked for. `notes` is complete once they have all been read."""

    def __init__(self, stream: BinaryIO, name: str, options: ReadOptions) -> None:
        self.name = name
        self.notes: list[str] = []
        rows = read_rows(stream, name, options.encoding, options.sheet)
        start: list[Row] = []
        filled: list[Row] = []
        for row in rows:
            start.append(row)
            filled += [row] if row.cells else []
            if len(filled) == SAMPLE_ROWS:
                break
        self.columns = find_columns(filled, name, options.columns) if filled else Columns({}, None)
        self._rows = chain(start, rows)
        self.mapped = bool(options.columns)
        self._width = (
            len(self.columns.header.cells) if self.columns.header else max(self.columns.of_role.values(), default=0) + 1
        )
        unread = [row for row in filled if len(row.cells) > self._width]
        # Further columns are a layout when most rows have them, and a slip when few do.
        self._ignores_more = self.mapped or 2 * len(unread) > len(filled)
        self.has_unread_words = any(not _NUMBER.fullmatch(cell) for row in unread for cell in row.cells[self._width :])
        if unread and self._ignores_more and not self.mapped:
            self.notes.append(f"{name}: columns after column {self._width} are not read")

    def has(self, role: str) -> bool:
        return role in self.columns.of_role

    def require(self, *roles: str) -> None:
        if not self.columns.of_role:
            raise MorphError(f"{self.name}: the file is empty")
        for role in roles:
            if not self.has(role):
                line = self.columns.header.line if self.columns.header else 1
                raise MorphError(
                    f"{self.name}:{line}: found no {role} column; separate columns with tabs, commas or semicolons, "
                    "and name them in a header or map them (data.columns= or --columns)"
                )

    def records(self, roles: Sequence[str], blanks: bool = False) -> Iterator[tuple[str, list[str]]]:
        """Each row's place and its cells for `roles`; a role that the file lacks is empty."""
        header = self.columns.header
        indexes = [self.columns.of_role.get(role) for role in roles]
        for line, cells in self._rows:
            place = f"{self.name}:{line}"
            if header and (line <= header.line or cells == header.cells):
                if cells and line != header.line:
                    self.notes.append(f"{place}: skipped, as a title or a repeated header")
                continue
            if len(cells) > self._width and not self._ignores_more:
                raise MorphError(f"{place}: {len(cells)} columns, where other rows have {self._width}")
            if cells or blanks:
                picked = [cells[index] if index is not None and index < len(cells) else "" for index in indexes]
                for cell in picked:
                    if isinstance(cell, NotText):
                        raise MorphError(f"{place}: the spreadsheet turned a cell into {cell}; format it as text")
                yield place, picked

    def inputs(self) -> Iterator[Example]:
        """Lemmas and tags alone."""
        self.require("lemma")
        for place, (lemma, tags) in self.records(("lemma", "tags")):
            yield Example(check_word(lemma, "lemma", place), "", _tags(tags, place), place=place)

    def examples(self) -> Iterator[Example]:
        self.require("lemma", "form")
        roles = ("lemma", "form", "tags", "group", "spelling", "split", "ablated")
        header = self.columns.header.cells if self.columns.header else []
        further = {name: i for i, name in enumerate(header) if name and i not in self.columns.of_role.values()}
        self.columns.of_role.update({f"+{name}": index for name, index in further.items()})
        for place, cells in self.records([*roles, *(f"+{name}" for name in further)]):
            lemma, form, tags, group, spelling, split, ablated, *values = cells
            extra = tuple((name, value) for name, value in zip(further, values, strict=True) if value)
            check_word(lemma, "lemma", place)
            if not (form or tags or group):
                raise MorphError(f"{place}: the form is missing; if {lemma[:40]!r} is a title or a note, remove it")
            check_word(form, "form", place)
            check_word(spelling or lemma, "spelling", place)
            if (
                not (self.columns.header or self.mapped)
                and tags
                and looks_like_tags(form)
                and not looks_like_tags(tags)
            ):
                raise MorphError(f"{place}: the form and the tags seem to have changed places")
            if split and split.lower() not in _SPLITS:
                raise MorphError(f"{place}: the split is {split!r}, not train, dev or test")
            tags, group, split = _tags(tags, place), _label(group), split and _SPLITS[split.lower()]
            yield Example(lemma, form, tags, group, spelling, split, "", place, ablated.lower() == "true", extra)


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
    return word


def read_corpus(path: Path, options: ReadOptions, covered: bool = False) -> Corpus:
    """With `covered`, a file with no forms is accepted, and its rows are returned as the corpus's covered ones."""
    with path.open("rb") as stream:
        table = Table(stream, str(path), options)
        if covered and not table.has("form"):
            return Corpus([], table.notes, list(table.inputs()))
        examples = with_one_spelling(list(table.examples()))
    if not examples:
        raise MorphError(f"{path}: the file has a header but no rows")
    return Corpus(examples, table.notes)
