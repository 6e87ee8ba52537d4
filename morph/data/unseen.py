"""Features that training never showed: a model can only guess what they ask for."""

from collections.abc import Iterable, Iterator

from morph.common.errors import some
from morph.data.examples import Example
from morph.data.tags import features

_SHOWN = 50


class UnseenFeatures:
    """Remembers where each feature first occurs that none of the training `bundles` has.

    >>> unseen = UnseenFeatures(["V;PST"])
    >>> examples = list(unseen.watch([Example("go", tags="V;FUT", place="words.tsv:3")]))
    >>> unseen.notes()
    ['features unseen in training: FUT (first at words.tsv:3)']
    """

    def __init__(self, bundles: Iterable[str]) -> None:
        self._seen = {feature for bundle in set(bundles) for feature in features(bundle)}
        self._first_places: dict[str, str] = {}

    def is_in(self, example: Example) -> bool:
        return not self._seen.issuperset(features(example.tags))

    def watch(self, examples: Iterable[Example]) -> Iterator[Example]:
        """Pass the examples on, one at a time."""
        for example in examples:
            for feature in features(example.tags):
                if feature not in self._seen:
                    self._first_places.setdefault(feature, example.place)
            yield example

    def notes(self) -> list[str]:
        found = [f"{feature} (first at {place})" for feature, place in self._first_places.items()]
        return [f"features unseen in training: {some(found, _SHOWN)}"] if found else []


def unseen_notes(train: Iterable[Example], others: Iterable[Example]) -> list[str]:
    """The note on the features of `others` that `train` lacks, in whatever order `others` come."""
    unseen = UnseenFeatures(example.tags for example in train)
    list(unseen.watch(sorted(filter(unseen.is_in, others), key=_file_order)))
    return unseen.notes()


def _file_order(example: Example) -> tuple[str, int, str]:
    file, _, line = example.place.rpartition(":")
    return file, len(line), line
