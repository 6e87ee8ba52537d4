"""Characters and tag features as integers."""

import unicodedata
from collections.abc import Iterable, Sequence

from morph.data.examples import UNKNOWN_TEXT, Example
from morph.data.tags import features

END = 0  # It also starts the decoder.
UNKNOWN = 1

UNKNOWN_FEATURE = 0


class Vocabulary:
    """Ids from `size` up extend it for one example: `size + i` is character i of that example's lemma."""

    def __init__(self, characters: Sequence[str], tag_features: Sequence[str]) -> None:
        self.characters, self.features = list(characters), list(tag_features)
        self._texts = ["", UNKNOWN_TEXT, *characters]
        self._character_ids = {character: index for index, character in enumerate(characters, UNKNOWN + 1)}
        self._feature_ids = {feature: index for index, feature in enumerate(tag_features, UNKNOWN_FEATURE + 1)}
        self.size, self.feature_count = len(self._texts), len(tag_features) + 1

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "Vocabulary":
        characters = {character for example in examples for character in example.lemma + example.form}
        return cls(sorted(characters), sorted({feature for example in examples for feature in features(example.tags)}))

    def encode(self, word: str, lemma: str) -> list[int]:
        known = self._character_ids.get
        return [known(character) or self._alias(character, lemma) or UNKNOWN for character in word] + [END]

    def encode_as_unseen(self, word: str, lemma: str) -> list[int]:
        """The ids that the word would have if no character of the lemma were known."""
        return [self._alias(c, lemma) or self._character_ids.get(c, UNKNOWN) for c in word] + [END]

    def encode_tags(self, tags: str) -> list[int]:
        return [self._feature_ids.get(feature, UNKNOWN_FEATURE) for feature in features(tags)]

    def decode(self, ids: Iterable[int], lemma: str) -> str:
        texts, size = self._texts, self.size
        return unicodedata.normalize("NFC", "".join([texts[i] if i < size else lemma[i - size] for i in ids]))

    def _alias(self, character: str, lemma: str) -> int | None:
        return self.size + lemma.index(character) if character in lemma else None
