"""Build the verbs that only `data.extra=embedded` adds, from UniDic. `make extra-verbs` runs this."""

import argparse
import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from morph.common import storage
from morph.common.errors import MorphError, run_command
from morph.data.options import ReadOptions
from morph.data.reader import read_corpus
from morph.languages.japanese.kana import HIRAGANA_WORD, as_hiragana
from morph.languages.japanese.verb_types import GODAN_PAST
from morph.languages.japanese.verbs import EMBEDDED

# Columns of UniDic 3.1's lexicon.
_PART_OF_SPEECH, _CONJUGATION, _CELL, _HEADWORD_READING, _HEADWORD, _READING = 4, 8, 9, 10, 11, 24
# UniDic files these with the regular godan verbs.
_HAS_ITS_OWN_PAST = re.compile("(行く|逝く|往く|問う|請う|乞う|恋う|給う|賜う)$")


class Verb(NamedTuple):
    reading: str
    spelling: str
    conjugation: str

    def past(self) -> str | None:
        """None for an irregular verb."""
        if self.conjugation.startswith(("上一段", "下一段")):
            return self.reading[:-1] + "た"
        if self.conjugation.startswith("五段") and not _HAS_ITS_OWN_PAST.search(self.spelling):
            return self.reading[:-1] + GODAN_PAST[self.reading[-1]]
        return None


def headwords(rows: Iterable[list[str]]) -> Iterator[Verb]:
    """Modern verbs in their dictionary form. Potentials and variants would repeat a word under another name."""
    for row in rows:
        if len(row) > _READING and (row[_PART_OF_SPEECH], row[_CELL]) == ("動詞", "終止形-一般"):
            reading, is_classical = as_hiragana(row[_READING]), row[_CONJUGATION].startswith("文語")
            is_plain_kana = HIRAGANA_WORD.fullmatch(reading) and reading[-1] in GODAN_PAST
            if row[_READING] == row[_HEADWORD_READING] and is_plain_kana and not is_classical:
                yield Verb(reading, row[_HEADWORD].partition("-")[0], row[_CONJUGATION])


def build(verbs: Iterable[Verb], known: set[str]) -> str:
    """`known` has readings and spellings: another reading of a known spelling is no new word."""
    by_reading: dict[str, list[Verb]] = defaultdict(list)
    for verb in verbs:
        by_reading[verb.reading].append(verb)
    rows = ["lemma\tform\tspelling"]
    for reading, homophones in sorted(by_reading.items()):
        form, *rival_forms = {verb.past() for verb in homophones}
        spellings = {verb.spelling for verb in homophones}
        if form and not rival_forms and known.isdisjoint({reading, *spellings}):
            # The past is built on the last kana, so the spelling must show it.
            spelling = min((spelling for spelling in spellings if spelling[-1] == reading[-1]), default=reading)
            rows.append(f"{reading}\t{form}\t{spelling}")
    return "\n".join(rows) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("unidic", type=Path, help="the file lex_3_1.csv of UniDic 3.1")
    parser.add_argument("out", type=Path, help="its verbs that the embedded corpus lacks")
    arguments = parser.parse_args()
    try:
        with arguments.unidic.open(encoding="utf-8", newline="") as lexicon:
            verbs = list(headwords(csv.reader(lexicon)))
    except (UnicodeDecodeError, csv.Error) as error:
        raise MorphError(f"{arguments.unidic}: {error}") from None
    if not verbs:
        raise MorphError(f"{arguments.unidic}: has no verbs in the layout of UniDic 3.1's lex_3_1.csv")
    known = {word for verb in read_corpus(EMBEDDED, ReadOptions()).examples for word in (verb.lemma, verb.spelling)}
    storage.write(arguments.out, build(verbs, known))


if __name__ == "__main__":
    run_command(main)
