"""Which column holds what: from the user's mapping, a header, or the layout of the shared tasks' files."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import chain

from rapidfuzz import fuzz

from morph.common.errors import MorphError
from morph.data.cells import IMPLIED_HEADER, Row
from morph.data.header import NAMES, find_header, header_key, usual_width
from morph.data.options import ReadOptions
from morph.data.tags import looks_like_tags, plainly_tags

_HEADINGS = {*chain(*NAMES.values()), "singular", "plural", "present", "noun", "stem", "root"}
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*([eE][-+]?\d+)?|inf|nan)")


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def are_related(first: str, second: str) -> bool:
    """Whether two words look like forms of one, as Kuh and Kühe or かく and かいた do."""
    shares_stem = len(first) > 1 and second.startswith(first[:-1])
    return shares_stem or fuzz.ratio(*(unicodedata.normalize("NFD", word) for word in (first, second))) >= 60


class Columns:
    """The layout of a file, judged on `sample`, its first filled rows."""

    def __init__(self, sample: Sequence[Row], name: str, options: ReadOptions) -> None:
        self._name, self._options = name, options
        self.notes: list[str] = []
        self.header = find_header(sample, name, options)
        self.rows = sample[sample.index(self.header) + 1 :] if self.header else sample
        self.width = len(self.header.raw) if self.header else usual_width([len(row.raw) for row in sample])
        self.least_width = min(self.width, usual_width([len(row.cells) for row in self.rows]))
        self.in_use = [c for c in range(self.width) if self.values(c) or (self.header and self.header.cell(c))]
        # Several columns for one role matter only to a command that reads that role.
        self._candidates = self._mapped()
        if self.header:
            self._add_named(self.header)
        else:
            self._candidates = self._candidates or self._by_position()
            self._check_first_row()

    def has(self, role: str) -> bool:
        return role in self._candidates

    def of(self, role: str) -> int | None:
        """The role's column, counted from 0."""
        candidates = self._candidates.get(role, [])
        if len(candidates) > 1:
            raise self.ambiguity(role, candidates)
        return candidates[0] if candidates else None

    def unclaimed(self) -> list[int]:
        claimed = {column for columns in self._candidates.values() for column in columns}
        return [column for column in self.in_use if column not in claimed]

    def title(self, column: int) -> str:
        return (self.header and self.header.cell(column)) or f"column {column + 1}"

    def values(self, column: int) -> list[str]:
        return [row.cell(column) for row in self.rows if row.cell(column)]

    def mostly(self, column: int, test: Callable[[str], bool]) -> bool:
        values = self.values(column)
        return 2 * sum(map(test, values)) > len(values)

    def resembles(self, column: int, other: int) -> bool:
        pairs = [(row.cell(other), row.cell(column)) for row in self.rows if row.cell(column)]
        return 2 * sum(are_related(*pair) for pair in pairs) > len(pairs)

    def ambiguity(self, role: str, columns: Sequence[int]) -> MorphError:
        titles = [self.title(column) for column in sorted(columns)]
        choice = {role: "NAME" if self.header and len(set(titles)) == len(titles) else "NUMBER"}
        others = {} if self.header else self._numbers("lemma", "tags")
        mapping = self._options.mapping(**others, **choice)
        return self.error(f"{' and '.join(titles)} could each hold the {role}; choose with {mapping}")

    def _numbers(self, *roles: str) -> dict[str, int]:
        return {role: self._candidates[role][0] + 1 for role in roles if self.has(role)}

    def error(self, message: str) -> MorphError:
        first = self.header or self.rows[0]
        return MorphError(f"{self._name}:{first.line or 1}: {message}")

    def _mapped(self) -> dict[str, list[int]]:
        option, found = self._options.name("columns"), {}
        for role, column in self._options.columns.items():
            if role not in NAMES:
                raise MorphError(f"{option}: unknown role {role!r}; choose from {', '.join(NAMES)}")
            if isinstance(column, str):
                found[role] = [c for c in self.in_use if header_key(self.title(c)) == header_key(column)]
            elif 1 <= column <= max(self.in_use, default=0) + 1:
                found[role] = [column - 1]
            else:
                raise self.error(f"there is no column {column} for the {role}; {option} numbers them from 1")
        if len({columns[0] for columns in found.values()}) < len(found):
            raise MorphError(f"{option} gives one column two roles")
        return found

    def _add_named(self, header: Row) -> None:
        keys = {column: header_key(header.cell(column)) for column in self.unclaimed()}
        for role, names in NAMES.items():
            # Beside a column named gold, one named form may be a system's.
            own_names = {role, "gold"} if role == "form" else {role}
            own = [column for column, key in keys.items() if key in own_names]
            if columns := own or [column for column, key in keys.items() if key in names]:
                self._candidates.setdefault(role, columns)
        if not self.has("tags") and (columns := [c for c in self.unclaimed() if self.mostly(c, plainly_tags)]):
            self._candidates["tags"] = columns
            self.notes.append(f"{self._name}: the column {self.title(columns[0])} is read as tags")
        if self.width == 1 and header.line != IMPLIED_HEADER and not self._options.columns:
            self.notes.append(f"{self._name}:{header.line}: {header.cells[0]} is read as a header, not as a word")

    def _by_position(self) -> dict[str, list[int]]:
        """The lemma, then the form and the tags in either order."""
        advice = f"add a header row, or map the columns, as in {self._options.mapping(lemma=1, form=2)}"
        lemma, *others = self.in_use or [0]
        if others and self.mostly(lemma, is_number):
            raise self.error(f"the first column holds numbers, not lemmas; {advice}")
        if others and self.mostly(others[0], is_number):  # A count or a score, after which the layout is unknown.
            return {"lemma": [lemma]}
        tags = [c for c in others[:2] if self.mostly(c, looks_like_tags) and not self.resembles(c, lemma)]
        forms = [column for column in others[:2] if column not in tags]
        if forms and not tags and self.mostly(lemma, looks_like_tags) and not self.resembles(forms[0], lemma):
            raise self.error(f"the first column holds tags, not lemmas; {advice}")
        if len(tags) > 1 or len(forms) > 1:  # A class label taken for tags would hand the model its answer.
            first, second = (self.title(column) for column in others[:2])
            choice = self._options.mapping(lemma=lemma + 1, form="NUMBER")
            raise self.error(
                f"cannot tell which of {first} and {second} holds the form; add a header row, or give {choice}, "
                "and the column of any tags likewise"
            )
        return {role: columns for role, columns in (("lemma", [lemma]), ("form", forms), ("tags", tags)) if columns}

    def _check_first_row(self) -> None:
        """A header in the user's own words must not pass for a word."""
        first, *rest = self.rows
        lemma, form, tags = self.of("lemma"), self.of("form"), self.of("tags")
        refusal = (
            "this looks like a header, but its names are unknown; call the columns lemma, form, tags and group, "
            f"or give {self._options.mapping(lemma='NAME', form='NAME')}"
        )
        if tags is not None and first.cell(tags) and rest:
            if looks_like_tags(first.cell(tags)) and not first.cell(tags).isalpha():
                return
            if not looks_like_tags(first.cell(tags)) and all(map(looks_like_tags, self.values(tags)[1:])):
                raise self.error(refusal)
        if lemma is None or form is None or not first.cell(form) or not rest:
            return
        words = first.cell(lemma), first.cell(form)
        usual = _kinds("".join(row.cell(lemma) + row.cell(form) for row in rest))
        foreign = [not _kinds(word) <= usual for word in words]
        is_heading = all(foreign) or any(header_key(word) in _HEADINGS for word in words)
        if is_heading and not are_related(*words) and not self._options.columns:
            numbers = self._options.mapping(**self._numbers("lemma", "form", "tags"))
            raise self.error(f"{refusal}; if it is a word, give {numbers}")
        if any(foreign) or not are_related(*words):
            self.notes.append(f"{self._name}:{first.line}: {' → '.join(words)} is read as a word, not as a header")


def _kinds(text: str) -> set[tuple[str, bool]]:
    """Its scripts and cases, such as lower-case Latin."""
    return {(unicodedata.name(letter, "?").split()[0], letter.isupper()) for letter in text}
