"""A slice names words by their lemma's ending, their change and their tags, with no need of labels."""

from typing import NamedTuple

from morph.data.examples import Example
from morph.data.letters import sounds
from morph.data.patterns import INTERNAL, change


def change_names(lemma: str, form: str) -> set[str]:
    """Every name that a slice may give to this change: the whole, each part, and its kind."""
    found = change(lemma, form)
    return {found.name, *found.parts} | ({INTERNAL} if found.internal else set())


class Slice(NamedTuple):
    """An empty field matches every word."""

    ending: str = ""
    change: str = ""
    tags: str = ""

    def holds(self, example: Example) -> bool:
        return (
            self.tags in ("", example.tags)
            and (example.lemma.endswith(self.ending) or sounds(example.lemma).endswith(self.ending))
            and (not self.change or self.change in change_names(example.lemma, example.form))
        )
