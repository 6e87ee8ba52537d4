"""Find a file's header row, and what its names mean."""

import re
import unicodedata
from collections.abc import Sequence

from morph.common.errors import MorphError
from morph.data.cells import IMPLIED_HEADER, Row
from morph.data.options import ReadOptions

# For each role, the header names that mean it. Its own name outranks the others.
NAMES = {
    "lemma": ("lemma", "lemmas", "source", "src", "input", "infinitive", "dictionary_form", "base_form", "base", "verb",
              "word", "辞書形", "基本形"),
    "form": ("form", "gold", "forms", "target", "tgt", "trg", "inflected_form", "inflected", "inflection", "gold_form",
             "target_form", "past_tense", "past_form", "past", "reference", "expected", "過去形"),
    "tags": ("tags", "tag", "features", "feats", "msd"),
    "group": ("group", "verb_type", "class", "inflection_class", "subtype", "type", "category", "label"),
    "spelling": ("spelling", "kanji"),
    "split": ("split",),
    "ablated": ("ablated",),
    "prediction": ("prediction", "predictions", "predicted", "predicted_form", "pred", "answer", "response", "output",
                   "hypothesis"),
    "log_prob": ("log_prob", "score", "loss"),
}  # fmt: skip
_ROLES = {name: role for role, names in NAMES.items() for name in names}
_TITLE_ROWS = 20


def header_key(cell: str) -> str:
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", cell).casefold()).strip("_")


def usual_width(widths: Sequence[int]) -> int:
    """The commonest, and of two as common the greater."""
    return max(set(widths), key=lambda width: (widths.count(width), width), default=0)


def find_header(sample: Sequence[Row], name: str, options: ReadOptions) -> Row | None:
    """Only narrower rows above a header are titles, so a word in the data never hides the rows before it."""
    is_word_list = usual_width([len(row.cells) for row in sample]) == 1
    widest_title = 0
    for row in sample[:_TITLE_ROWS]:
        if _is_header(row, is_word_list, options):
            if len(row.cells) > widest_title:
                return row
            if len(row.cells) > 1 and not options.columns:
                raise MorphError(
                    f"{name}:{row.line}: this looks like a header, but the rows above it look like data; "
                    f"remove it or them, or if it is data too, give {options.mapping(lemma=1, form=2)}"
                )
        widest_title = max(widest_title, len(row.cells))
    if names := [column for column in options.columns.values() if isinstance(column, str)]:
        raise MorphError(f"{name}:{sample[0].line}: no header row names {', '.join(map(repr, names))}")
    return None


def _is_header(row: Row, is_word_list: bool, options: ReadOptions) -> bool:
    """Header names are English words too, so it takes two roles: `form, forms` stays data."""
    keys = {header_key(cell) for cell in row.cells}
    if names := {header_key(column) for column in options.columns.values() if isinstance(column, str)}:
        return names <= keys
    if row.line == IMPLIED_HEADER:
        return True
    if is_word_list and len(row.cells) == 1:
        return keys <= {"lemma", "prediction"} and not options.columns
    return len({_ROLES[key] for key in keys if key in _ROLES}) > 1
