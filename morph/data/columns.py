"""Which column holds what: from the user's mapping, a header, or the look of the cells."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz

from morph.common.errors import MorphError
from morph.data.cells import Row
from morph.data.tags import looks_like_tags

# For each role, the header names that mean it. Earlier names win when a file has several.
NAMES = {
    "lemma": ("lemma", "lemmas", "source", "src", "input", "infinitive", "dictionary_form", "base_form", "base", "verb",
              "word", "辞書形", "基本形"),
    "form": ("gold", "form", "forms", "target", "tgt", "trg", "inflected_form", "inflected", "inflection", "gold_form",
             "target_form", "past_tense", "past_form", "past", "reference", "expected", "過去形"),
    "tags": ("tags", "tag", "features", "feats", "msd"),
    "group": ("group", "verb_type", "class", "inflection_class", "subtype", "type", "category", "label"),
    "spelling": ("spelling", "kanji"),
    "split": ("split",),
    "ablated": ("ablated",),
    "prediction": ("prediction", "predictions", "predicted", "predicted_form", "pred", "answer", "response", "output",
                   "hypothesis"),
}  # fmt: skip
_HOW = "add a header row, or map the columns (data.columns={lemma:1,form:2} or --columns lemma=1,form=2)"
_TITLE_ROWS = 20


class Columns(NamedTuple):
    of_role: dict[str, int]
    header: Row | None


def _key(cell: str) -> str:
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", cell).casefold()).strip("_")


def find_columns(sample: Sequence[Row], name: str, mapping: Mapping[str, int | str]) -> Columns:
    """`sample` is the file's first filled rows; `mapping` gives roles a header name or a column number from 1."""
    if unknown := set(mapping) - set(NAMES):
        raise MorphError(f"unknown column role {min(unknown)!r}; choose from {', '.join(NAMES)}")
    numbered = {role: column - 1 for role, column in mapping.items() if isinstance(column, int)}
    named = {role: _key(column) for role, column in mapping.items() if isinstance(column, str)}
    if any(column < 0 for column in numbered.values()):
        raise MorphError("columns are numbered from 1")
    width = max(len(row.cells) for row in sample)
    for row in sample[:_TITLE_ROWS]:
        found = _header_roles(row, named)
        if named.keys() <= found.keys() and (named or _is_header(found, row, width)):
            found = {role: column for role, column in found.items() if column not in numbered.values()}
            keys = [_key(cell) for cell in row.cells]
            if twice := [row.cells[column] for column in found.values() if keys.count(keys[column]) > 1]:
                raise MorphError(f"{name}:{row.line}: two columns are named {twice[0]!r}")
            return Columns(found | numbered, row)
    if named:
        raise MorphError(f"{name}:{sample[0].line}: no header row names {', '.join(map(repr, named.values()))}")
    index = numbered or _guess(sample, name)
    if _is_unknown_header(sample, index):
        raise MorphError(
            f"{name}:{sample[0].line}: this looks like a header, but its names are unknown; "
            "call the columns lemma, form, tags and group, or map them by name (data.columns= or --columns)"
        )
    return Columns(index, None)


def _header_roles(row: Row, named: Mapping[str, str]) -> dict[str, int]:
    keys = [_key(cell) for cell in row.cells]
    found = {role: keys.index(key) for role, key in named.items() if key in keys}
    for role, names in NAMES.items():
        columns = [keys.index(key) for key in names if key in keys and keys.index(key) not in found.values()]
        if columns and role not in named:
            found[role] = columns[0]
    return found


def _is_header(found: Mapping[str, int], row: Row, width: int) -> bool:
    """Header names are English words too, so `form, forms` or `word, words` must stay data."""
    if width == 1:
        return _key(row.cells[0]) in {"lemma", "prediction"}
    return len(found) > 1 or _key(row.cells[0]) == "prediction" == _key(row.cells[-1])


def _guess(sample: Sequence[Row], name: str) -> dict[str, int]:
    def column(index: int) -> list[str]:
        return [row.cells[index] for row in sample if index < len(row.cells) and row.cells[index]]

    def mostly_tags(index: int) -> bool:
        return 2 * sum(map(looks_like_tags, column(index))) > len(column(index))

    def likeness(index: int) -> float:
        pairs = [(row.cells[first], row.cells[index]) for row in sample if index < len(row.cells)]
        return sum(fuzz.ratio(*pair) for pair in pairs) / len(pairs)

    filled = [len(column(index)) for index in range(max(len(row.cells) for row in sample))]
    first, *rest = [index for index, count in enumerate(filled) if 2 * count >= max(filled)]
    lemmas = column(first)
    if rest and 2 * sum(cell.isdigit() for cell in lemmas) > len(lemmas):
        raise MorphError(f"{name}:{sample[0].line}: the first column holds numbers, not lemmas; {_HOW}")
    if rest and mostly_tags(first) and not any(mostly_tags(index) or likeness(index) >= 50 for index in rest[:2]):
        raise MorphError(f"{name}:{sample[0].line}: the first column holds tags, not lemmas; {_HOW}")
    tags = [index for index in rest[:2] if mostly_tags(index) and likeness(index) < 50]
    words = [index for index in rest[:2] if index not in tags]
    if len(tags) > 1 or len(words) > 1:
        # A class label taken for tags would hand the model its answer.
        raise MorphError(f"{name}:{sample[0].line}: cannot tell which columns hold the form and the tags; {_HOW}")
    return {"lemma": first} | dict(zip(["tags"], tags, strict=False)) | dict(zip(["form"], words, strict=False))


def _is_unknown_header(sample: Sequence[Row], index: Mapping[str, int]) -> bool:
    def cell(row: Row, role: str) -> str:
        return row.cells[index[role]] if index.get(role, len(row.cells)) < len(row.cells) else ""

    def kinds(text: str) -> set[tuple[str, bool]]:
        return {(unicodedata.name(character, "?").split()[0], character.isupper()) for character in text}

    first, rest = sample[0], sample[1:]
    lemma, form, tags = (cell(first, role) for role in ("lemma", "form", "tags"))
    if not rest or not (form or tags):
        return False
    if tags and not looks_like_tags(tags) and all(looks_like_tags(cell(row, "tags") or "_") for row in rest):
        return True
    if not form or fuzz.ratio(lemma, form) >= 60:
        return False
    usual = kinds("".join(cell(row, "lemma") + cell(row, "form") for row in rest))
    names_a_role = _key(lemma) in NAMES["lemma"] or _key(form) in NAMES["form"]
    return names_a_role or (not kinds(lemma) <= usual and not kinds(form) <= usual)
