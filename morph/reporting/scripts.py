"""Writing systems: which one a letter belongs to, and words that run from right to left."""

import re

from fontTools import unicodedata

JAPANESE = "Japanese"
START, END = "\u2067", "\u2069"  # Unicode's right-to-left isolate.
_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
_JOINER = "[-'\"ʼ’◌\u0300-\u036f\u200c\u200d]"
# An affix keeps its hyphen, a lone vowel mark its dotted circle, and a form of several words stays one phrase.
_PHRASE = re.compile(f"-?◌?{_LETTER}(?:{_LETTER}|{_JOINER}|[ \u00a0]+(?={_LETTER}))*")


def isolate(text: str) -> str:
    """Put each right-to-left phrase between START and END, so that the arrows and commas around it keep their order."""
    return text if text.isascii() else _PHRASE.sub(rf"{START}\g<0>{END}", text)


def left_to_right(text: str) -> str:
    """The same order for renderers that take a line's direction from its first letter: marks, which have no glyph."""
    return isolate(text).replace(START, "\u200e\u200f").replace(END, "\u200f\u200e")


def script_of(character: str) -> str:
    """As Unicode names it, except that kana and kanji are one script, since they need one font."""
    codes = unicodedata.script_extension(character)
    if codes & {"Hira", "Kana", "Hani"} and character >= "\u2e80":
        return JAPANESE
    return unicodedata.script_name(unicodedata.script(character))
