"""Facts about kana."""

import re

GEMINATE = "っ"
HIRAGANA_WORD = re.compile("[ぁ-ゖ]+")

_ROWS = {
    "a": "あかがさざただなはばぱまやらわぁゃゎ",
    "i": "いきぎしじちぢにひびぴみりゐぃ",
    "u": "うくぐすずつづぬふぶぷむゆるゔぅゅ",
    "e": "えけげせぜてでねへべぺめれゑぇ",
    "o": "おこごそぞとどのほぼぽもよろをぉょ",
}
_VOWELS = {kana: vowel for vowel, row in _ROWS.items() for kana in row}
_FROM_KATAKANA = {code + 0x60: code for code in range(ord("ぁ"), ord("ゖ") + 1)}


def as_hiragana(text: str) -> str:
    return text.translate(_FROM_KATAKANA)


def vowel(character: str) -> str:
    """The vowel that a kana ends in; empty for ん, っ, kanji and anything else."""
    return _VOWELS.get(as_hiragana(character), "")
