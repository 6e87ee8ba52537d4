"""Which letters of a lemma reappear in its form: a local alignment (Smith-Waterman), by Biopython."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from Bio import Align

from morph.data.letters import Letter

_CODES = 256  # 0 starts a word. Vowels get the other even codes, and consonants the odd ones.
_LONGEST_ENDING = 3


@cache
def _aligner() -> Align.PairwiseAligner:
    """Consonants weigh most, since they make a root. A vowel turns into a vowel more readily than into a consonant."""
    is_vowel = np.arange(_CODES) % 2 == 0
    scores = np.where(is_vowel[:, None] == is_vowel, -1.0, -2.75)
    np.fill_diagonal(scores, np.where(is_vowel, 2.0, 3.0))
    scores[0, :] = scores[:, 0] = -100
    scores[0, 0] = 1.25  # Other things being equal, both words start with the stem.
    aligner = Align.PairwiseAligner(mode="local", open_gap_score=-1.5, extend_gap_score=-1)
    aligner.substitution_matrix = scores
    return aligner


def stem_pairs(lemma: Sequence[Letter], form: Sequence[Letter]) -> list[tuple[int, int]]:
    """The places, in the lemma and in the form, of each letter of the stem. It is empty if they share no stem."""
    old, new = [letter.base for letter in lemma], [letter.base for letter in form]
    shared = 0
    while shared < min(len(old), len(new)) and old[shared] == new[shared]:
        shared += 1
    if shared and set(old[shared:]).isdisjoint(new):
        return [(place, place) for place in range(shared)]
    pairs = [(one, other) for one, other in _aligned(lemma, form) if old[one] == new[other]]
    pairs = _without_shared_ending(pairs, lemma)
    if len(pairs) == 1 and pairs != [(0, 0)] and not _is_root(lemma):  # One letter, out of its place, is chance.
        return []
    return pairs


def _is_root(lemma: Sequence[Letter]) -> bool:
    """A lemma of three consonants that carry their vowels, as in Hebrew, has no affix: each letter counts."""
    return len(lemma) <= 3 and all(letter.vowel is not None for letter in lemma)


def _aligned(lemma: Sequence[Letter], form: Sequence[Letter]) -> list[tuple[int, int]]:
    numbers: dict[str, int] = {}

    def coded(word: Sequence[Letter]) -> np.ndarray:
        codes = [0]
        for letter in word:
            number = numbers.setdefault(letter.base, len(numbers)) % (_CODES // 2 - 1)
            codes.append(2 * number + (2 if letter.is_vowel else 1))
        return np.array(codes, np.int32)

    in_lemma, in_form = next(_aligner().align(coded(lemma), coded(form))).coordinates.tolist()
    pairs = []
    for step in range(len(in_lemma) - 1):
        places = range(in_lemma[step] - 1, in_lemma[step + 1] - 1), range(in_form[step] - 1, in_form[step + 1] - 1)
        pairs += [pair for pair in zip(*places, strict=False) if pair[0] >= 0]  # A gap has one empty range.
    return pairs


def runs(pairs: Sequence[tuple[int, int]]) -> list[list[tuple[int, int]]]:
    """The pairs, cut wherever either word has something between them."""
    found: list[list[tuple[int, int]]] = []
    for one, other in pairs:
        if not found or found[-1][-1] != (one - 1, other - 1):
            found.append([])
        found[-1].append((one, other))
    return found


def _without_shared_ending(pairs: list[tuple[int, int]], lemma: Sequence[Letter]) -> list[tuple[int, int]]:
    """The en of machen and machten is no part of the stem: the suffix -ten has replaced the suffix -en."""
    stretches = runs(pairs)
    while len(stretches) > 1:
        before, last = stretches[-2:]
        start = last[0][0]
        follows_insertion = start == before[-1][0] + 1
        is_short = len(last) <= min(_LONGEST_ENDING, len(before))
        if not (follows_insertion and is_short) or lemma[start].text == " " or _is_root(lemma):
            break
        stretches.pop()
    return [pair for stretch in stretches for pair in stretch]
