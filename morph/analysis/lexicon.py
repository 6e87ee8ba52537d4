"""The words of a data set, as analysis sees them."""

import json
from functools import cached_property

import numpy as np
import pandas as pd

from morph.data import patterns
from morph.data.examples import Example, RightForms
from morph.data.lookalikes import Lookalikes
from morph.languages import Language, language_of


class Lexicon:
    """A data set's items, shared by every condition that has the same data, groups and script.

    `items` is indexed by item and has lemma, tags, gold, group, source_lemma and source_gold. The last two are the
    words before any change of script. It may also have `extra`, the data file's further columns as a JSON object.
    Its `unit` numbers the lemmas, which are the units of every interval and test.
    """

    def __init__(self, items: pd.DataFrame) -> None:
        self.items = items.assign(unit=pd.factorize(items.source_lemma)[0])

    @cached_property
    def examples(self) -> list[Example]:
        columns = (self.items[name].tolist() for name in ("source_lemma", "source_gold", "tags", "group"))
        extras = self.items.get("extra", [""] * len(self.items))
        return [
            Example(lemma, form, tags, group, item=item, extra=tuple(json.loads(extra).items()) if extra else ())
            for lemma, form, tags, group, item, extra in zip(*columns, self.items.index, extras, strict=True)
        ]

    @cached_property
    def right_forms(self) -> RightForms:
        return RightForms(map(Example, *(self.items[name].tolist() for name in ("lemma", "gold", "tags"))))

    @cached_property
    def language(self) -> Language:
        return language_of(self.examples)

    @cached_property
    def descriptions(self) -> dict[str, str]:
        """Plain words for the groups that are the language's own, or are named after a pattern."""
        members = {example.group: example for example in self.examples}
        return {
            group: f"words where {patterns.describe(group)}"
            for group, member in members.items()
            if group == patterns.change(member.lemma, member.form).name
        } | self.language.describe_groups(self.examples)

    @cached_property
    def _lookalikes(self) -> Lookalikes:
        return Lookalikes(self.examples)

    def lookalikes(self, rows: np.ndarray) -> list[Example]:
        """The words with the tags and ending of the items at these positions, but another change."""
        return self._lookalikes.of(self.examples[row] for row in rows)

    @cached_property
    def lookalike_counts(self) -> dict[str, int]:
        # Look-alikes have a word's tags and another group, so a bundle within one group needs no search.
        is_shared = self.items.groupby("tags").group.transform("nunique").to_numpy() > 1
        groups = self.items.groupby("group").indices
        return {str(group): len(self.lookalikes(rows[is_shared[rows]])) for group, rows in groups.items()}
