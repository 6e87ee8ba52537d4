"""The training words that end most like a given word, which usually explain its prediction."""

from bisect import bisect_left
from collections import Counter
from functools import lru_cache

import numpy as np

from morph.analysis.lexicon import Lexicon
from morph.data.patterns import change, shared_prefix

_CHANGES_SHOWN = 3
_WORDS_SHOWN = 2
_LAST_CHARACTER = chr(0x10FFFF)


@lru_cache(maxsize=8)
def _by_ending(lexicon: Lexicon) -> tuple[np.ndarray, np.ndarray]:
    """Keys that sort by tags and then from the lemma's end, in order, and the lexicon's row for each."""
    keys = np.array(
        [f"{tags}\t{lemma[::-1]}" for tags, lemma in zip(lexicon.items.tags, lexicon.items.lemma, strict=True)], object
    )
    order = np.argsort(keys, kind="stable")
    return keys[order], order


class Neighbours:
    def __init__(self, lexicon: Lexicon, trained: np.ndarray) -> None:
        keys, rows = _by_ending(lexicon)
        self._keys, self._rows = keys[trained[rows]].tolist(), rows[trained[rows]]
        self._lemmas, self._forms = lexicon.items.lemma.to_numpy(), lexicon.items.gold.to_numpy()
        self._described: dict[str, str] = {}

    def of(self, lemma: str, tags: str) -> tuple[str, str]:
        """The longest shared ending among words with these tags, and how the words that have it inflect."""
        key = f"{tags}\t{lemma[::-1]}"
        place = bisect_left(self._keys, key)
        shared = max((shared_prefix(key, near) for near in self._keys[max(place - 1, 0) : place + 1]), default=0)
        if shared <= len(tags) + 1:
            return "", ""
        prefix = key[:shared]
        if prefix not in self._described:
            self._described[prefix] = self._describe(prefix)
        return prefix[len(tags) + 1 :][::-1], self._described[prefix]

    def _describe(self, prefix: str) -> str:
        rows = self._rows[bisect_left(self._keys, prefix) : bisect_left(self._keys, prefix + _LAST_CHARACTER)]
        words = [
            (change(lemma, form).name, f"{lemma} → {form}")
            for lemma, form in zip(self._lemmas[rows], self._forms[rows], strict=True)
        ]
        return "; ".join(
            f"{count}× {name} ({', '.join([pair for own, pair in words if own == name][:_WORDS_SHOWN])})"
            for name, count in Counter(name for name, _ in words).most_common(_CHANGES_SHOWN)
        )
