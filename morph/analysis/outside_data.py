"""The gold and training files of one data set, as the items that all outside systems on it share."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from morph.analysis.groupings import default_grouping, grouping
from morph.common.errors import MorphError, some
from morph.data.examples import Example, kept_repeats, with_items, with_one_spelling
from morph.data.groups import UNLABELLED
from morph.data.manifest import FULL, Entry
from morph.data.options import ReadOptions
from morph.data.reader import formless_note, read_every_row


class OutsideData:
    """Each file is read once, however many of the `entries` name it."""

    def __init__(self, entries: Sequence[Entry], groups: str | None, options: ReadOptions) -> None:
        golds = dict.fromkeys(entry.gold for entry in entries)
        paths = golds | dict.fromkeys(entry.train for entry in entries if entry.train)
        self.files = {path: read_every_row(path, options) for path in paths}
        respelt = iter(with_one_spelling([e for corpus in self.files.values() for e in corpus.examples]))
        # Rows with no form stay among `rows`, since a system's lines answer them too, but are no items.
        self.rows = {path: with_items(islice(respelt, len(corpus.examples))) for path, corpus in self.files.items()}
        self._items_of = {path: {e.item for e in rows if e.form} for path, rows in self.rows.items()}
        examples: dict[str, Example] = {}
        for example in (example for rows in self.rows.values() for example in rows if example.form):
            examples.setdefault(example.item, example)

        tested = {item for path in golds for item in self._items_of[path]}
        gold = [example for example in examples.values() if example.item in tested]
        self.grouping = groups or default_grouping(gold)
        group = grouping(self.grouping, gold)

        def label(example: Example) -> str:
            # Training rows serve as neighbours and look-alikes, so they need no label of their own.
            needs_none = self.grouping == "column" and not example.group and example.item not in tested
            return UNLABELLED if needs_none else group(example)

        self.examples = {item: example._replace(group=label(example)) for item, example in examples.items()}
        self.notes = [note for path in paths for note in self.files[path].notes + formless_note(self.rows[path])]
        self.notes += [note for path in golds for note in kept_repeats([e for e in self.rows[path] if e.form])]
        self._test_files = self._find_test_files(entries)
        self._conditions: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
        for entry in entries:
            self._conditions[entry.condition].append(entry)
        self._ablated = {condition: self._find_ablated(seeds) for condition, seeds in self._conditions.items()}

    def tested(self, entry: Entry) -> set[str]:
        """The test items of its seed, even those that its ablation took out of its own gold file."""
        return self._items_of[self._test_files[entry.seed]]

    def trained(self, entry: Entry) -> set[str]:
        return self._items_of[entry.train] if entry.train else set()

    def ablated(self, entry: Entry) -> set[str]:
        return self._ablated[entry.condition]

    def _find_test_files(self, entries: Sequence[Entry]) -> dict[int, Path]:
        """For each seed, the gold file with all of its test items. Runs are compared item by item."""
        files: dict[int, Path] = {}
        for entry in sorted(entries, key=lambda entry: -len(self._items_of[entry.gold])):
            fullest = files.setdefault(entry.seed, entry.gold)
            own, whole = self._items_of[entry.gold], self._items_of[fullest]
            if own != whole and (entry.ablation == FULL or not own < whole):
                raise MorphError(
                    f"{entry.place}: {entry.gold} and {fullest} have different rows, but the same data and seed; "
                    "only an ablation may leave gold rows out, so give another test set another name or seed"
                )
        return files

    def _find_ablated(self, seeds: Sequence[Entry]) -> set[str]:
        """The items that a condition's gold files mark or lack; failing that, those of the groups that it removes."""
        marked = {example.item for entry in seeds for example in self.rows[entry.gold] if example.ablated}
        lacking = {item for entry in seeds for item in self.tested(entry) - self._items_of[entry.gold]}
        first = seeds[0]
        if marked or lacking or first.ablation == FULL:
            return marked | lacking
        present = {example.group for example in self.examples.values()}
        removed = _named_groups(first.ablation, present)
        if not removed and all(entry.train for entry in seeds):
            unablated = self._conditions.get(first._replace(ablation=FULL).condition, [])
            removed = self._groups_trained_on(unablated) - self._groups_trained_on(seeds)
        found = f"the groups {some(sorted(removed))}" if removed else "no group, so it is scored on every test item"
        self.notes.append(f"on {first.data}, the ablation {first.ablation} is taken to remove {found}")
        return {item for item, example in self.examples.items() if example.group in removed}

    def _groups_trained_on(self, entries: Sequence[Entry]) -> set[str]:
        return {self.examples[item].group for entry in entries for item in self.trained(entry)}


def _named_groups(ablation: str, groups: set[str]) -> set[str]:
    """The groups in a name such as minus_4_1_4_2, if it names nothing else."""
    if not ablation.startswith("minus_"):
        return set()
    rest, named = f"_{_slug(ablation.removeprefix('minus_'))}_", set()
    for group in sorted(groups, key=lambda group: (-len(_slug(group)), group)):
        if f"_{_slug(group)}_" in rest:
            rest = rest.replace(f"_{_slug(group)}_", "_", 1)
            named.add(group)
    return named if rest == "_" else set()


def _slug(name: str) -> str:
    return re.sub(r"\W", "_", name)
