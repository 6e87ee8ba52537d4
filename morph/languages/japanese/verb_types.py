"""Zhang's verb types, derived from a lemma and its past form."""

from collections.abc import Sequence

from morph.data.examples import Example
from morph.languages.japanese.kana import vowel

UNCLASSIFIED = "unclassified"
TYPE_3 = "3"
GODAN_PAST = {
    "う": "った", "つ": "った", "る": "った", "く": "いた", "ぐ": "いだ", "す": "した",
    "ぬ": "んだ", "ぶ": "んだ", "む": "んだ",
}  # fmt: skip
_TYPE_3_PAST = {"する": "した", "くる": "きた", "ずる": "じた", "来る": "来た", "為る": "為た"}


def verb_type(lemma: str, form: str) -> str:
    if any(lemma.endswith(ending) and form == lemma[:-2] + past for ending, past in _TYPE_3_PAST.items()):
        return TYPE_3
    stem, ending = lemma[:-1], lemma[-1:]
    if not stem or not form.startswith(stem):
        return UNCLASSIFIED
    suffix = form[len(stem) :]
    if ending == "る":
        return _type_of_ru_verb(stem[-1], suffix)
    if (ending, suffix) in {("く", "った"), ("う", "うた")}:
        return "4-3"
    return "1" if GODAN_PAST.get(ending) == suffix else UNCLASSIFIED


def _type_of_ru_verb(before: str, suffix: str) -> str:
    sound = vowel(before)
    if suffix == "た":
        # Only ichidan verbs take a bare た, so here a kanji hides nothing.
        return "2" if sound in {"i", "e"} or "一" <= before <= "鿿" else UNCLASSIFIED
    if suffix == "った" and sound:
        return {"i": "4-1", "e": "4-2"}.get(sound, "1")
    return UNCLASSIFIED


def label(example: Example) -> str:
    return verb_type(example.lemma, example.form)


def applies_to(examples: Sequence[Example]) -> bool:
    """Whether these are Japanese past tenses, on the whole."""
    return 2 * sum(label(example) != UNCLASSIFIED for example in examples) > len(examples)
