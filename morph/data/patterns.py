"""The change between a lemma and its form, found with no knowledge of the language.

A change is a list of parts, each `old>new` with 0 for nothing: `-y>-ied` is a suffix, `0>ge-` a prefix and `-i->-a-`
stem-internal. `~` repeats the stem's last consonant, as in stop, stopped: `0>-~ed`.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from os.path import commonprefix
from typing import NamedTuple

from morph.data.alignment import runs, stem_pairs
from morph.data.letters import Letter, are_transcriptions, differing_vowels, letter, letters, sounds

VERSION = 2
UNCHANGED = "unchanged"
SUPPLETIVE = "suppletive"
KINDS = VOWEL, STOP, CONSONANT, INTERNAL = "stem-vowel", "stem-stop", "stem-consonant", "stem-internal"
_IN_WORDS = {
    UNCHANGED: "nothing changes",
    SUPPLETIVE: "the form shares no stem with the lemma",
    INTERNAL: "the stem changes",
    VOWEL: "a vowel of the stem changes",
    STOP: "a stop such as k, p or t changes in the stem (consonant gradation)",
    CONSONANT: "a consonant of the stem changes",
}
_PREFIX, _INSIDE, _SUFFIX = "{}-", "-{}-", "-{}"


class Change(NamedTuple):
    name: str
    parts: tuple[str, ...]
    internal: bool = False
    removed: int = 0  # Characters taken from the lemma's end.
    alternations: frozenset[str] = frozenset()  # Single letters of the stem that change, and their kinds.


def shared_prefix(first: str, second: str) -> int:
    return len(commonprefix((first, second)))  # noqa: RUF071


@lru_cache(maxsize=1 << 18)
def change(lemma: str, form: str) -> Change:
    """How `lemma` becomes `form`.

    >>> change("Abt", "Äbte").parts
    ('-a->-ä-', '0>-e')
    """
    if lemma == form:
        return Change(UNCHANGED, (UNCHANGED,))
    transcribed = are_transcriptions(lemma, form)
    old, new = letters(lemma, transcribed), letters(form, transcribed)
    pairs = stem_pairs(old, new)
    if not pairs:
        return Change(SUPPLETIVE, (SUPPLETIVE,))
    joint = "_" if transcribed else ""
    last, form_last = pairs[-1]
    if last == len(old) - 1 and old[last] != new[form_last]:  # A mark on the last letter belongs to the suffix.
        pairs = pairs[:-1]
    else:
        last, form_last = last + 1, form_last + 1
    start, form_start = pairs[0] if pairs else (last, form_last)
    edits = list(_stem_edits(old, new, [*pairs, (last, form_last)]))
    inside = [part for edit in edits if (part := _part(*edit, _INSIDE, joint))]
    suffix = _part(old[last:], new[form_last:], _SUFFIX, joint)
    if last == len(old) and len(new) > form_last + 1 and new[form_last] == old[-1] and _is_consonant(old[-1]):
        suffix = _part([], [letter("~"), *new[form_last + 1 :]], _SUFFIX, joint)
    parts = tuple(filter(None, [_part(old[:start], new[:form_start], _PREFIX, joint), *inside, suffix]))
    edits += _edit_before_suffix(old, new, last, form_last)
    alternations = {name for edit in edits for name in _alternations(*edit)}
    removed = len(" ".join(unit.text for unit in old[last:]) if transcribed else _text(old[last:], ""))
    parts = parts or ("respelt",)  # Only spaces differ, or the order of a letter's marks.
    return Change(" ".join(parts), parts, bool(inside), removed, frozenset(alternations))


Edit = tuple[Sequence[Letter], Sequence[Letter]]


def _stem_edits(old: list[Letter], new: list[Letter], pairs: list[tuple[int, int]]) -> Iterator[Edit]:
    """The letters that differ in their marks, and what lies between the letters that both words have."""
    for (one, other), (following, form_following) in pairwise(pairs):
        if old[one] != new[other]:
            yield [old[one]], [new[other]]
        if (following, form_following) != (one + 1, other + 1):
            yield old[one + 1 : following], new[other + 1 : form_following]


def _edit_before_suffix(old: list[Letter], new: list[Letter], last: int, form_last: int) -> list[Edit]:
    """The t of Finnish pata, padoissa. No shared letter follows it, so the change's name counts it as suffix."""
    if len(old) - last < 2 or form_last == len(new):
        return []
    before, after = old[last], new[form_last]
    if not before.is_vowel and old[last + 1].is_vowel:
        if after.is_vowel:
            return [([before], [])]
        if form_last + 1 < len(new) and new[form_last + 1].is_vowel:
            return [([before], [after])]
    if before.is_vowel and after == old[last - 1] and _is_consonant(after):
        return [([], [after])]
    return []


def _is_consonant(unit: Letter) -> bool:
    return not unit.is_vowel and unit.vowel is None and sounds(unit.text)[-1:] not in "aeiou"


def _alternations(old: Sequence[Letter], new: Sequence[Letter]) -> set[str]:
    name = _part(old, new, _INSIDE, "")
    if not name:
        return set()
    if all(unit.is_vowel for unit in [*old, *new]) or (old and new and differing_vowels(old[0], new[0])):
        kind = {VOWEL}
    elif all(_is_consonant(unit) for unit in [*old, *new]):
        kind = {CONSONANT, STOP} if all(unit.is_stop for unit in old or new) else {CONSONANT}
    else:
        kind = set()
    return kind | ({name} if max(len(old), len(new)) == 1 else set())


def _text(units: Sequence[Letter], joint: str) -> str:
    return joint.join(unit.text for unit in units).replace(" ", "_")


def _part(old: Sequence[Letter], new: Sequence[Letter], shape: str, joint: str) -> str:
    before, after = _text(old, joint), _text(new, joint)
    if old and new and (vowels := differing_vowels(old[0], new[0])):
        before, after = vowels[0] + _text(old[1:], joint), vowels[1] + _text(new[1:], joint)
    elif shape == _INSIDE and before.isupper() and after.isupper():  # Abt has the umlaut of Abfall.
        before, after = before.lower(), after.lower()
    if not before and not after:
        return ""
    return ">".join(shape.format(text) if text else "0" for text in (before, after))


def describe(name: str) -> str:
    """A change, a part of one or a kind of change, in words.

    >>> describe("-a->-ä- 0>-e")
    'a becomes ä in the stem and -e is added'
    """
    *others, last = [_IN_WORDS.get(part) or _describe_part(part) for part in name.split(" ")]
    return f"{', '.join(others)} and {last}" if others else last


def _describe_part(part: str) -> str:
    old, _, new = part.partition(">")
    place = ""
    if any(len(side) > 2 and side[0] == side[-1] == "-" for side in (old, new)):
        old, new, place = old.strip("-"), new.strip("-"), " in the stem"
    old, new = old.replace("_", " "), new.replace("_", " ")
    if new.startswith("-~"):
        return f"the last consonant is doubled before -{new[2:].strip()}"
    if not new:
        return old
    if "0" in (old, new):
        return f"{new} is added{place}" if old == "0" else f"{old} is lost{place}"
    return f"{old} becomes {new}{place}"


def stem_blocks(lemma: str, form: str) -> list[tuple[int, int, int]]:
    """The stretches of characters that the form keeps of the lemma's stem: (start in lemma, start in form, size)."""
    old, new = letters(lemma), letters(form)
    starts, form_starts = ([0, *accumulate(len(unit.text) for unit in word)] for word in (old, new))
    kept = [(one, other) for one, other in stem_pairs(old, new) if old[one] == new[other]]
    return [
        (starts[run[0][0]], form_starts[run[0][1]], starts[run[-1][0] + 1] - starts[run[0][0]]) for run in runs(kept)
    ]


def conditioning_ending(lemma: str, form: str) -> str:
    """What the change removes, or else the last character, with the sound before it."""
    size = max(1, change(lemma, form).removed)
    before = sounds(lemma[:-size])
    return before[-2 if before.endswith(" ") else -1 :] + sounds(lemma[-size:])


def stem(lemma: str, form: str) -> str:
    """The longest stretch of the lemma that the form keeps."""
    return max((lemma[start : start + size] for start, _, size in stem_blocks(lemma, form)), key=len, default="")
