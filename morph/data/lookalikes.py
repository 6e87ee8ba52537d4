"""A group's look-alikes: words with the same tags and ending that change in another way."""

from collections import defaultdict
from collections.abc import Iterable

from morph.data.examples import Example
from morph.data.letters import sounds
from morph.data.patterns import change, conditioning_ending


class Lookalikes:
    def __init__(self, examples: Iterable[Example]) -> None:
        self._by_tags: dict[str, list[Example]] = defaultdict(list)
        for example in examples:
            self._by_tags[example.tags].append(example)
        self._by_ending: dict[tuple[str, int], dict[str, list[Example]]] = {}

    def of(self, members: Iterable[Example]) -> list[Example]:
        changes: dict[tuple[str, str], set[str]] = defaultdict(set)
        inside = set()
        for member in members:
            inside.add(member.item)
            changes[member.tags, conditioning_ending(member.lemma, member.form)].add(
                change(member.lemma, member.form).name
            )
        found = {
            example.item: example
            for (tags, ending), own in changes.items()
            for example in self._ending_in(tags, ending)
            if example.item not in inside and change(example.lemma, example.form).name not in own
        }
        return list(found.values())

    def _ending_in(self, tags: str, ending: str) -> list[Example]:
        if (tags, len(ending)) not in self._by_ending:
            index = self._by_ending[tags, len(ending)] = defaultdict(list)
            for example in self._by_tags[tags]:
                index[sounds(example.lemma)[-len(ending) :]].append(example)
        return self._by_ending[tags, len(ending)].get(ending, [])
