"""What a lemma shows besides its ending: its shape, and its relatives among the training lemmas.

Stored models hold a weight for each cue by name, so a cue that changes its meaning needs a new name.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator

_SHORTEST_STEM = 2  # A shorter one starts many lemmas by chance.
_START_VALUE = 2.0  # Few words share a start, so each may move its weight further.
_LAST_CHARACTER = chr(0x10FFFF)


class Lexicon:
    """A lemma is not its own relative, so training words and new words look alike."""

    def __init__(self, lemmas: Iterable[str]) -> None:
        self._lemmas = set(lemmas)
        self._in_order = sorted(self._lemmas)

    def cues(self, lemma: str) -> dict[str, float]:
        """Each cue's name and value."""
        return dict.fromkeys([*_shape(lemma), *self._relatives(lemma)], 1.0) | {f"starts {lemma[:2]}": _START_VALUE}

    def _relatives(self, lemma: str) -> Iterator[str]:
        """How other lemmas go on from this one's stem. すべりこむ links すべ to こむ by り, as befits すべった."""
        stem = lemma[:-1]
        if len(stem) < _SHORTEST_STEM:
            return
        start, stop = bisect_left(self._in_order, stem), bisect_left(self._in_order, stem + _LAST_CHARACTER)
        rests = [other.removeprefix(stem) for other in self._in_order[start:stop] if other != lemma]
        yield f"relatives {min(len(rests), 3)} of a stem of {min(len(stem), 3)}"
        for rest in rests:
            yield f"goes on {rest}"
            yield from (f"links by {rest[:size]}" for size in (0, 1) if rest[size:] in self._lemmas)


def _shape(lemma: str) -> Iterator[str]:
    yield "any"
    yield f"length {min(len(lemma), 6)}"
    yield f"ends {lemma[-3:]} at length {min(len(lemma), 7)}"
    yield from (f"holds {character}" for character in lemma[:-2])
