"""The error taxonomies of Zhang's two papers, as rules. The first rule that fits decides; docs/method.md lists them."""

import re
from typing import NamedTuple

from morph.data.examples import UNKNOWN_TEXT
from morph.data.patterns import shared_prefix
from morph.languages.japanese.kana import GEMINATE, vowel
from morph.languages.japanese.scripts import in_kana
from morph.languages.japanese.verb_types import GODAN_PAST

NOT_ALL_IRREGULARITY = "Not All Irregularity Is Equal"
WHEN_IRREGULARITY_HELPS = "When Irregularity Helps"

_LENGTHENS = {"あ": "a", "い": "ie", "う": "uo", "え": "e", "お": "o", "ー": "aiueo"}
_PAST_ENDING = re.compile("(?:[っいしんう]?[ただ]|(?:t|i|shi|n|u)?[td]a)$")
_SHORTEST_COMPOUND = 5


class _Edit(NamedTuple):
    """The one stretch of the gold form that the prediction replaces."""

    start: int
    lost: str
    gained: str

    @classmethod
    def of(cls, gold: str, prediction: str) -> "_Edit":
        start = shared_prefix(gold, prediction)
        end = shared_prefix(gold[start:][::-1], prediction[start:][::-1])
        return cls(start, gold[start : len(gold) - end], prediction[start : len(prediction) - end])


def not_all_irregularity(lemma: str, gold: str, prediction: str) -> str:
    edit = _Edit.of(gold, prediction)
    if UNKNOWN_TEXT in prediction:
        return "unknown character"
    if edit[1:] == (GEMINATE, ""):
        return "gemination omission"
    if edit[1:] == ("", GEMINATE):
        return "gemination insertion"
    if len(edit.lost + edit.gained) == 1:
        return "morpheme boundary"
    if _keeps_stem(lemma, prediction) or len(edit.lost) == len(edit.gained) <= 2:
        return "phonological substitution"
    if len(lemma) >= _SHORTEST_COMPOUND and edit.start >= 2:
        return "compound structure"
    return "other"


def when_irregularity_helps(lemma: str, gold: str, prediction: str) -> str:
    edit = _Edit.of(gold, prediction)
    stray = edit.lost + edit.gained
    if UNKNOWN_TEXT in prediction:
        return "other"
    if stray == GEMINATE:
        return "gemination"
    if stray in _LENGTHENS and edit.start and (vowel(gold[edit.start - 1]) or "none") in _LENGTHENS[stray]:
        return "vowel length"
    if prediction == lemma[:-1] + GODAN_PAST.get(lemma[-1], ""):
        return "over-regularisation"
    if _keeps_stem(lemma, prediction) or len(edit.lost) == len(edit.gained) <= 2:
        return "stem alternation"
    if len(stray) == 1 or edit.start >= 2:
        return "morpheme boundary"
    return "other"


def _keeps_stem(lemma: str, prediction: str) -> bool:
    return prediction.startswith(lemma[:-1]) and len(prediction) <= len(lemma) + 1


def classify(lemma: str, reading: str, gold_reading: str, prediction: str) -> dict[str, str]:
    """Both taxonomies' classes, judged in kana whatever script `lemma` and `prediction` are in."""
    prediction = in_kana(prediction, lemma, reading)
    if prediction == gold_reading:  # Misspelt, but with the right sound.
        return {NOT_ALL_IRREGULARITY: "other", WHEN_IRREGULARITY_HELPS: "other"}
    return {
        NOT_ALL_IRREGULARITY: not_all_irregularity(reading, gold_reading, prediction),
        WHEN_IRREGULARITY_HELPS: when_irregularity_helps(reading, gold_reading, prediction),
    }


def has_right_ending(gold: str, prediction: str) -> bool:
    """Whether the model chose the right past ending, however it copied the stem."""
    return _PAST_ENDING.findall(gold) == _PAST_ENDING.findall(prediction) != []
