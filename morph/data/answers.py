"""Read another system's predictions, in the layouts that the field's tools write."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from morph.data.cells import clean
from morph.data.columns import Columns, is_number
from morph.data.examples import UNKNOWN_TEXT, Example
from morph.data.header import header_key
from morph.data.options import ReadOptions
from morph.data.reader import Table, open_table

_SYMBOL = r"<+\w+>+|."
_SPACED = re.compile(rf"(?:{_SYMBOL})(?: (?:{_SYMBOL}))+")
_SPECIAL_SYMBOLS = {"▁": " ", "<space>": " ", "<unk>": UNKNOWN_TEXT, "<<unk>>": UNKNOWN_TEXT}


class Answer(NamedTuple):
    place: str
    lemma: str
    tags: str
    form: str
    raw: str  # The form as the file has it.
    target: str = ""  # The gold form, if the file repeats it.


class Answers(NamedTuple):
    name: str
    rows: list[Answer]
    has_lemmas: bool
    has_tags: bool
    notes: list[str]


def read_answers(path: Path, gold: Sequence[Example], options: ReadOptions) -> Answers:
    """The file's rows in its own order. `gold` shows whether spaces between letters belong to the words."""
    with open_table(path, options) as table:
        prediction = _prediction_column(table)
        lemma, tags = table.columns.of("lemma"), table.columns.of("tags")
        has_lemmas = lemma not in (None, prediction)
        target = None if has_lemmas else table.columns.of("form")
        wanted = [lemma, tags, prediction, None] if has_lemmas else [None, None, prediction, target]
        rows = [
            Answer(place, cells[0], cells[1], cells[2], raw[2], raw[3])
            for place, cells, raw in table.records(wanted, whole=False, blanks=not has_lemmas)
        ]
    if _are_spaced([row.raw for row in rows]) and not _are_spaced([example.form for example in gold]):
        table.notes.append(f"{path}: its symbols have spaces between them, and are read joined")
        rows = _joined(rows, gold)
    return Answers(str(path), rows, has_lemmas, tags is not None, table.notes)


def _prediction_column(table: Table) -> int:
    columns = table.columns
    if _is_bare(columns) and not table.options.columns:
        return columns.in_use[0]
    role = "form" if table.has("form") and not table.has("prediction") else "prediction"
    table.require(role)
    chosen = columns.of(role) or 0
    if role in table.options.columns or header_key(columns.title(chosen)) == "prediction":
        return chosen
    # A column called answer or form may hold the gold forms, with the system's beside it.
    if rivals := [column for column in columns.unclaimed() if not columns.mostly(column, is_number)]:
        raise columns.ambiguity("prediction", [chosen, *rivals])
    return chosen


def _is_bare(columns: Columns) -> bool:
    """One word a line, or a beam as yoyodyne writes it: words and their scores by turns, the best first."""
    scores = columns.in_use[1::2]
    is_beam = len(columns.in_use) == 2 * len(scores) and all(columns.mostly(column, is_number) for column in scores)
    return not columns.header and (is_beam or len(columns.in_use) == 1)


def _are_spaced(words: Sequence[str]) -> bool:
    longer = [word.strip() for word in words if len(word.strip()) > 1]
    return 2 * sum(_SPACED.fullmatch(word) is not None for word in longer) > len(longer)


def _joined(rows: Sequence[Answer], gold: Sequence[Example]) -> list[Answer]:
    """A space within a word is a symbol too: `g o   o n`, or by other tools' custom `g o _ o n`."""
    special = _SPECIAL_SYMBOLS | ({} if any("_" in example.form for example in gold) else {"_": " "})

    def join(word: str) -> str:
        return "".join(special.get(symbol, symbol) for symbol in re.findall(rf"({_SYMBOL}) ?", word.strip()))

    return [row._replace(form=clean(join(row.raw)), raw=join(row.raw), target=join(row.target)) for row in rows]
