"""The same verb in romaji or kanji, and the way back to kana."""

import re

import romkan2

from morph.common.errors import MorphError
from morph.data.examples import UNKNOWN_TEXT, Example
from morph.data.patterns import shared_prefix

_KANA_RUN = re.compile("([ぁ-ゖ]+)")


def romaji(example: Example) -> Example:
    """Hepburn, but with ぢ as di and づ as du, so that it can be undone."""
    lemma, form = map(romkan2.to_hepburn, (example.lemma, example.form))
    if (romkan2.to_hiragana(lemma), romkan2.to_hiragana(form)) != (example.lemma, example.form) or not form.isascii():
        raise MorphError(f"{example.place}: script=romaji needs hiragana, and cannot write {example.lemma} reversibly")
    return example._replace(lemma=lemma, form=form)


def kanji(example: Example) -> Example:
    if not example.spelling:
        raise MorphError(
            f"{example.place}: script=kanji needs a spelling for {example.lemma} (a column named spelling)"
        )
    stem = shared_prefix(example.lemma, example.form)
    changed = example.lemma[stem:]
    if not example.spelling.endswith(changed):
        raise MorphError(f"{example.place}: the spelling {example.spelling} does not end in {changed}, which inflects")
    return example._replace(lemma=example.spelling, form=example.spelling.removesuffix(changed) + example.form[stem:])


def in_kana(word: str, lemma: str, reading: str) -> str:
    """A word that a model wrote for `lemma`, whose kana reading is `reading`, put back into kana."""
    if lemma == reading:
        return word
    if lemma.isascii():
        return UNKNOWN_TEXT.join(map(romkan2.to_hiragana, word.split(UNKNOWN_TEXT)))
    runs = list(filter(None, _KANA_RUN.split(lemma)))
    aligned = re.fullmatch("".join(f"({run})" if _KANA_RUN.fullmatch(run) else "(.+?)" for run in runs), reading)
    pairs = zip(runs, aligned.groups(), strict=True) if aligned else [(lemma[:-1], reading[:-1])]
    for written, read in pairs:
        word = word.replace(written, read, 1)
    return word
