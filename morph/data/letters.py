"""A word's units: letters with their marks, or the segments of a transcription such as `tʃ aɪ l d`."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from anyascii import anyascii

_PHONETIC_VOWELS = "ʌɐɑɒɔɛɜɨɯʉʏɤəɪʊ"
_ETHIOPIC_SYLLABLE = re.compile(r"(ETHIOPIC SYLLABLE .*?)([AEIOU]+)")
_CARRIES_VOWELS = ("HEBREW", "ARABIC", "SYRIAC")
_MARK_HOLDER = "◌"
_LONGEST_SEGMENT = 3  # Letters, as in aɪə.


class Letter(NamedTuple):
    """`base` is what ä shares with a, ם with מ, and ሰ with ስ: it is what gets aligned."""

    text: str
    base: str
    is_vowel: bool
    vowel: tuple[str, ...] | None  # Where a consonant carries its vowel, as in Hebrew or Hindi: that vowel's signs.

    @property
    def is_stop(self) -> bool:
        return anyascii(self.text[0]).lower() in set("ptkbdgq")


def is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


@lru_cache(maxsize=1 << 16)
def letter(text: str) -> Letter:
    """One unit, without the space that follows a segment."""
    decomposed = unicodedata.normalize("NFD", text.strip().casefold()) or text
    names = [unicodedata.name(character, character) for character in decomposed]
    if syllable := _ETHIOPIC_SYLLABLE.fullmatch(names[0]):
        return Letter(text, syllable[1], False, (syllable[2].lower(),))
    bare = "".join(character for character in decomposed if not is_mark(character)) or decomposed
    if names[0].startswith(_CARRIES_VOWELS) or any("VOWEL SIGN" in name or "VIRAMA" in name for name in names):
        marks = tuple(character for character in text if is_mark(character))
        return Letter(text, _without_final_shape(bare), False, marks)
    sound = anyascii(bare[0]).lower()
    is_vowel = bare[0] in _PHONETIC_VOWELS or (bool(sound) and set(sound) <= set("aeiouy"))
    return Letter(text, _without_final_shape(bare), is_vowel, None)


def _without_final_shape(bare: str) -> str:
    return " ".join(unicodedata.name(character, character).replace("FINAL ", "") for character in bare)


def are_transcriptions(*words: str) -> bool:
    """Whether spaces part these words' segments, as in `w ɔː k`, and not the words of a phrase."""
    if not any(" " in word for word in words):
        return False
    segments = [segment for word in words for segment in word.split()]
    sizes = [sum(unicodedata.category(character) in ("Ll", "Lu", "Lo") for character in s) for s in segments]
    return bool(sizes) and max(sizes) <= _LONGEST_SEGMENT and sum(sizes) < 1.75 * len(sizes)


def letters(word: str, transcribed: bool = False) -> list[Letter]:
    if transcribed:
        return [letter(segment) for segment in word.split()]
    units: list[str] = []
    for character in word:
        if units and not character.isascii() and is_mark(character):
            units[-1] += character
        else:
            units.append(character)
    return [letter(unit) for unit in units]


def differing_vowels(old: Letter, new: Letter) -> tuple[str, str] | None:
    """For one consonant that carries two different vowels, the signs in which they differ. Otherwise None."""
    if old.base != new.base or (old.vowel is None and new.vowel is None):
        return None
    before, after = old.vowel or (), new.vowel or ()
    return _shown([sign for sign in before if sign not in after]), _shown([s for s in after if s not in before])


def _shown(signs: list[str]) -> str:
    return (_MARK_HOLDER if signs and is_mark(signs[0][0]) else "") + "".join(signs)


@lru_cache(maxsize=1 << 16)
def _sounds_of(character: str) -> str:
    return anyascii(character).lower() if unicodedata.category(character) == "Lo" else character


def sounds(word: str) -> str:
    """The word with syllabic characters spelt out, so that syllables with the same vowel share an ending."""
    return word if word.isascii() else "".join(map(_sounds_of, word))
