"""What morph can say of any language. A particular language extends this and overrides what it knows better."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from morph.data.examples import UNKNOWN_TEXT, Example
from morph.data.patterns import SUPPLETIVE, change, stem

ANY_LANGUAGE = "any language"
_COMMON = 50  # Words with the same tags, among which a change that stands alone is odd.


class Credit(NamedTuple):
    """Whom a report must thank for its words, and the address of their licence."""

    text: str
    url: str


class Language:
    """A language's groups, error classes, scripts and suspect forms.

    >>> Language().classify("sing", "sing", "sang", "sing")
    {'any language': 'lemma unchanged'}
    """

    name = ""  # Empty when the words alone do not tell.
    task = ""  # Which forms its groups and error classes are about, if not all.
    groupings: Mapping[str, Callable[[Example], str]] = {}  # Its own ways to group words, the usual one first.
    scripts: Mapping[str, Callable[[Example], Example]] = {}  # Its other ways of writing, by their `script=`.
    # Each taxonomy of errors, and the column of the errors table that holds its classes.
    taxonomies: Mapping[str, str] = {ANY_LANGUAGE: "error_class"}
    has_papers_counting = False  # Whether there are published figures, to be matched by counting as their papers do.
    # Given a gold form and a prediction, whether the ending is right however the stem was copied.
    has_right_ending: Callable[[str, str], bool] | None = None

    def fits(self, examples: Sequence[Example]) -> bool:
        """Whether these examples are, on the whole, what this object describes."""
        return True

    def describe_groups(self, examples: Sequence[Example]) -> dict[str, str]:
        """Plain words for those of the examples' groups that are the language's own."""
        return {}

    def credits(self, labels: Mapping[str, str]) -> list[Credit]:
        """What is due for the data of a condition with these labels."""
        return []

    def classify(self, lemma: str, source_lemma: str, source_gold: str, prediction: str) -> dict[str, str]:
        """A wrong prediction's class in each taxonomy. The source words are those before any change of script."""
        return {ANY_LANGUAGE: _error_class(source_lemma, source_gold, prediction)}

    def suspects(self, examples: Sequence[Example]) -> Iterator[tuple[Example, str]]:
        """The examples that may be slips, each with the reason."""
        changes = [change(example.lemma, example.form) for example in examples]
        parts = Counter(part for found in changes for part in found.parts)
        bundles = Counter(example.tags for example in examples)
        characters = Counter(character for example in examples for character in {*example.lemma, *example.form})
        for example, found in zip(examples, changes, strict=True):
            strays = [letter for letter in example.form if characters[letter] == 1 and letter not in example.lemma]
            if found.name == SUPPLETIVE:
                yield example, "shares no stem with its lemma"
            elif strays and len(examples) >= _COMMON:
                yield example, f"no other row has the character {strays[0]}"
            elif found.internal and bundles[example.tags] >= _COMMON and min(parts[part] for part in found.parts) == 1:
                yield example, f"no other row changes like {found.name}"


def _error_class(lemma: str, gold: str, prediction: str) -> str:
    if not prediction:
        return "no answer"
    if UNKNOWN_TEXT in prediction:
        return "unknown character"
    if prediction == lemma:
        return "lemma unchanged"
    return "wrong change" if stem(lemma, gold) in prediction else "stem altered"
