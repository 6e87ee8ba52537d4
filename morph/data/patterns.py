"""The change between a lemma and its form, found with no knowledge of the language.

A change is a list of parts, each `old>new` with 0 for nothing: `-y>-ied` is a suffix, `0>ge-` a prefix and `-i->-a-`
stem-internal. `~` repeats the stem's last consonant, as in stop, stopped: `0>-~ed`.
"""

import unicodedata
from difflib import SequenceMatcher
from functools import lru_cache
from os.path import commonprefix
from typing import NamedTuple

from anyascii import anyascii

UNCHANGED = "unchanged"
SUPPLETIVE = "suppletive"
_LONGEST_ENDING = 3


class Change(NamedTuple):
    name: str
    parts: tuple[str, ...]
    internal: bool
    removed: int  # Characters taken from the lemma's end.


def shared_prefix(first: str, second: str) -> int:
    return len(commonprefix((first, second)))  # noqa: RUF071


@lru_cache(maxsize=1 << 18)
def change(lemma: str, form: str) -> Change:
    if lemma == form:
        return Change(UNCHANGED, (UNCHANGED,), False, 0)
    blocks = stem_blocks(lemma, form)
    if not blocks:
        return Change(SUPPLETIVE, (SUPPLETIVE,), False, 0)
    parts = [_part(lemma[: blocks[0][0]], form[: blocks[0][1]], "{}-")]
    for (start, form_start, size), (stop, form_stop, _) in zip(blocks, blocks[1:], strict=False):  # noqa: RUF007
        parts.append(_part(lemma[start + size : stop], form[form_start + size : form_stop], "-{}-"))
    start, form_start, size = blocks[-1]
    old, new = lemma[start + size :], form[form_start + size :]
    if not old and len(new) > 1 and new[0] == lemma[-1] and anyascii(new[0])[-1:] not in "aeiou":
        new = "~" + new[1:]
    found = tuple(part for part in [*parts, _part(old, new, "-{}")] if part)
    return Change(" ".join(found), found, len(blocks) > 1, len(old))


def _part(old: str, new: str, shape: str) -> str:
    if not old and not new:
        return ""
    return ">".join(shape.format(text.replace(" ", "_")) if text else "0" for text in (old, new))


def stem_blocks(lemma: str, form: str) -> list[tuple[int, int, int]]:
    """The stretches that both words share, as (start in lemma, start in form, size), less chance matches in affixes."""
    shared = shared_prefix(lemma, form)
    if shared and set(lemma[shared:]).isdisjoint(form[shared:]):
        return [(0, 0, shared)]
    blocks = [(a, b, size) for a, b, size in SequenceMatcher(None, lemma, form, False).get_matching_blocks() if size]
    while len(blocks) > 1:
        (before, _, before_size), (start, form_start, size) = blocks[-2:]
        ends_both = start + size == len(lemma) and form_start + size == len(form)
        follows_insertion = before + before_size == start
        if not (size == 1 and not ends_both) and not (follows_insertion and size <= min(_LONGEST_ENDING, before_size)):
            break
        blocks.pop()
    while blocks and blocks[0][2] == 1 and blocks[0][:2] != (0, 0):
        blocks.pop(0)
    return blocks


@lru_cache(maxsize=1 << 16)
def _sounds_of(character: str) -> str:
    return anyascii(character).lower() if unicodedata.category(character) == "Lo" else character


def sounds(word: str) -> str:
    """The word with syllabic characters spelt out, so that syllables with the same vowel share an ending."""
    return "".join(map(_sounds_of, word))


def conditioning_ending(lemma: str, form: str) -> str:
    """What the change removes, or else the last character, with the sound before it."""
    size = max(1, change(lemma, form).removed)
    return sounds(lemma[:-size])[-1:] + sounds(lemma[-size:])


def stem(lemma: str, form: str) -> str:
    """The longest stretch of the lemma that the form keeps."""
    return max((lemma[start : start + size] for start, _, size in stem_blocks(lemma, form)), key=len, default="")
