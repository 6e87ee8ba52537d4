"""Build the embedded corpus from EDICT: python -m morph.languages.japanese.build_corpus EDICT OUT."""

import argparse
import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from morph.common import storage
from morph.common.errors import MorphError, run_command
from morph.languages.japanese.kana import HIRAGANA_WORD
from morph.languages.japanese.language import RELEASE
from morph.languages.japanese.verb_types import GODAN_PAST

_LINE = re.compile(r"(?P<spelling>\S+) (?:\[(?P<reading>\S+)\] )?/(?P<glosses>.*)/")
_LEADING_MARKS = re.compile(r"(?:[({][^\s()]+[)}] )+")
_KANJI = re.compile("[一-鿿]")
_DIALECTS = {"hob:", "ksb:", "ktb:", "kyb:", "kyu:", "nab:", "osb:", "rkb:", "thb:", "tsb:", "tsug:"}
_LEFT_OUT_SENSES = {"exp", "arch"} | _DIALECTS
_ODD_SPELLINGS = {"iK", "oK", "rK", "sK", "io", "ateji"}
_TYPE_3_PAST = {"vk": "きた", "vs-i": "した", "vs-s": "した", "vz": "じた"}
_VERB_CODE = re.compile(r"v1(-s)?|v5(aru|[bgkmnrstu](-[is])?)|vk|vs-[is]|vz")


class Verb(NamedTuple):
    reading: str
    spelling: str
    code: str
    marks: frozenset[str]


def past(reading: str, code: str) -> str:
    if code in _TYPE_3_PAST:
        return reading[:-2] + _TYPE_3_PAST[code]
    if code == "v5u-s":
        return reading + "た"
    if code == "v5k-s":
        return reading[:-1] + "った"
    return reading[:-1] + ("た" if code.startswith("v1") else GODAN_PAST[reading[-1]])


def senses(glosses: str) -> Iterator[set[str]]:
    """The marks of each sense. Its first gloss opens with them, the part of speech always included."""
    for gloss in glosses.split("/"):
        if opening := _LEADING_MARKS.match(gloss):
            yield set(re.findall(r"[^\s(){},]+", opening[0]))


def verbs(lines: Iterable[str]) -> Iterator[Verb]:
    """Every modern, standard verb sense with a hiragana reading."""
    for entry in filter(None, map(_LINE.fullmatch, lines)):
        reading = entry["reading"] or entry["spelling"]
        if not HIRAGANA_WORD.fullmatch(reading) or reading[-1] not in GODAN_PAST:
            continue
        all_senses = list(senses(entry["glosses"]))
        marks = all_senses[0] & _ODD_SPELLINGS if all_senses else set()
        marks |= {"P"} if entry["glosses"].endswith("(P)") else set()
        for sense in all_senses:
            if not sense & _LEFT_OUT_SENSES:
                for code in filter(_VERB_CODE.fullmatch, sense):
                    yield Verb(reading, entry["spelling"], code, frozenset(marks | (sense & {"uk"})))


def usual_spelling(homophones: list[Verb], familiarity: Counter[str]) -> str:
    """EDICT does not rank spellings, so prefer the regular, the common, then the one with familiar kanji."""

    def rank(verb: Verb) -> tuple[object, ...]:
        kanji = _KANJI.findall(verb.spelling)
        least_familiar = min(familiarity[character] for character in kanji)
        odd, common = bool(verb.marks & _ODD_SPELLINGS), "P" in verb.marks
        return odd, not common, "uk" in verb.marks, -len(kanji), -least_familiar, -len(verb.spelling), verb.spelling

    # The past is built on the last kana, so the spelling must show it.
    spelt = [verb for verb in homophones if _KANJI.search(verb.spelling) and verb.spelling[-1] == verb.reading[-1]]
    return min(spelt, key=rank).spelling if spelt else homophones[0].reading


def build(dictionary: str) -> str:
    lines = dictionary.splitlines()
    familiarity = Counter("".join(line.split(" ", 1)[0] for line in lines if line.endswith("/(P)/")))
    by_reading: dict[str, list[Verb]] = defaultdict(list)
    for verb in verbs(lines):
        by_reading[verb.reading].append(verb)
    rows = ["lemma\tform\tspelling"]
    for reading, homophones in sorted(by_reading.items()):
        forms = {past(reading, verb.code) for verb in homophones}
        codes = {verb.code for verb in homophones}
        built_on_iku = "v5k-s" in codes and not reading.endswith("いく")
        if len(forms) == 1 and not codes & _TYPE_3_PAST.keys() and not built_on_iku:
            rows.append(f"{reading}\t{forms.pop()}\t{usual_spelling(homophones, familiarity)}")
    return "\n".join(rows) + "\n"


def release(content: bytes, path: Path) -> dict[str, str]:
    """Which release of EDICT this is. Its first line gives the date."""
    created = re.search(rb"/Created: (\d{4}-\d\d-\d\d)/", content.partition(b"\n")[0])
    if not created or re.search(rb"/EntL\d+X?/", content):
        raise MorphError(f"{path}: not the file edict, unpacked (edict2 and JMdict have other formats)")
    return {"date": created[1].decode(), "sha256": hashlib.sha256(content).hexdigest()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("edict", type=Path, help="any release of the file edict, in EUC-JP as it is published")
    parser.add_argument("out", type=Path, help=f"the verbs; {RELEASE.name} is written beside them")
    arguments = parser.parse_args()
    content = arguments.edict.read_bytes()
    source = release(content, arguments.edict)
    try:
        dictionary = content.decode("euc_jp")
    except UnicodeDecodeError as error:
        raise MorphError(f"{arguments.edict}: {error}") from None
    storage.write(arguments.out, build(dictionary))
    storage.write(arguments.out.with_name(RELEASE.name), json.dumps(source, indent=2) + "\n")


if __name__ == "__main__":
    run_command(main)
