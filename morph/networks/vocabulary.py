"""Characters and tag features as integers."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from morph.data.examples import UNKNOWN_TEXT, Example
from morph.data.tags import features

END = 0  # It closes every word, and also starts the decoder.
UNKNOWN = 1

UNKNOWN_FEATURE = 0


def _numbered_features(tags: str) -> list[str]:
    """Tags carry no position, so a repeated feature needs a name of its own: V;PRF;PRF gives PRF, PRF#2 and V."""
    counts = Counter(features(tags))
    return [name if nth == 1 else f"{name}#{nth}" for name, count in counts.items() for nth in range(1, count + 1)]


class Vocabulary:
    """The characters and tag features of a training set.

    Ids below `size` are END, UNKNOWN and the characters. Each example then extends the vocabulary with its own lemma:
    `size + i` means "character i of the lemma". A pointer can so copy a character that training never showed. If only
    a, b and c are known, they are 2, 3 and 4, `size` is 5, and the form `axb` of the lemma `ax` is [2, 6, 3, END].
    """

    def __init__(self, characters: Sequence[str], tag_features: Sequence[str]) -> None:
        self.characters, self.features = list(characters), list(tag_features)
        self._texts = ["", UNKNOWN_TEXT, *characters]
        self._character_ids = {character: index for index, character in enumerate(characters, UNKNOWN + 1)}
        self._feature_ids = {feature: index for index, feature in enumerate(tag_features, UNKNOWN_FEATURE + 1)}
        self.size, self.feature_count = len(self._texts), len(tag_features) + 1

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "Vocabulary":
        characters = {character for example in examples for character in example.lemma + example.form}
        bundles = {example.tags for example in examples}
        return cls(sorted(characters), sorted({feature for tags in bundles for feature in _numbered_features(tags)}))

    def encode(self, word: str, lemma: str = "") -> list[int]:
        """The word's ids and END. An unseen character points into `lemma` if it is there, and is otherwise UNKNOWN."""
        known = self._character_ids.get
        return [known(character) or self._pointer(character, lemma) or UNKNOWN for character in word] + [END]

    def encode_tags(self, tags: str) -> list[int]:
        """Ids below `feature_count`, numbered apart from the characters."""
        return [self._feature_ids.get(feature, UNKNOWN_FEATURE) for feature in _numbered_features(tags)]

    def decode(self, ids: Iterable[int], lemma: str = "") -> str:
        """END gives no text, so padding with it is harmless."""
        texts, size = self._texts, self.size
        return unicodedata.normalize("NFC", "".join([texts[i] if i < size else lemma[i - size] for i in ids]))

    def _pointer(self, character: str, lemma: str) -> int | None:
        return self.size + lemma.index(character) if character in lemma else None
