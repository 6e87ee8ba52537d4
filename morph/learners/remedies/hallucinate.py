"""Invent words: the start of one stem, then the ending of another, which conditions the change."""

from collections import defaultdict
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveInt

from morph.data import patterns
from morph.data.examples import Example
from morph.data.patterns import stem_blocks
from morph.data.reader import LONGEST_WORD
from morph.learners.remedies import BaseRemedy
from morph.learners.remedies.oversample import boosts


class Remedy(BaseRemedy):
    version = f"1, patterns {patterns.VERSION}"

    amount: Annotated[float, Field(gt=0, le=20)]  # Invented words for each real one.
    keep: PositiveInt  # Characters of the stem that stay before the change.
    power: Annotated[float, Field(ge=0, le=1)]  # How far rare groups are favoured, as in oversampling.

    def resample(self, examples: list[Example], random: np.random.Generator) -> list[Example]:
        stems = {example: blocks[0] for example in examples if (blocks := stem_blocks(example.lemma, example.form))}
        if not stems:
            return []
        # A word's start may condition a prefix, so a donor must take the same one.
        donors: dict[tuple[str, str, str], list[str]] = defaultdict(list)
        pools = {}
        for example, (start, form_start, size) in stems.items():
            pools[example] = donors[example.tags, example.lemma[:start], example.form[:form_start]]
            pools[example].append(example.lemma[start : start + size])
        models, weights = list(stems), boosts(list(stems), self.power)
        invented = []
        for index in random.choice(len(models), round(self.amount * len(examples)), p=weights / weights.sum()):
            example = models[index]
            start, form_start, size = stems[example]
            donor = pools[example][random.integers(len(pools[example]))]
            head, cut = donor[: random.integers(len(donor)) + 1], max(0, size - self.keep)
            lemma = example.lemma[:start] + head + example.lemma[start + cut :]
            form = example.form[:form_start] + head + example.form[form_start + cut :]
            if max(len(lemma), len(form)) <= LONGEST_WORD:
                invented.append(example._replace(lemma=lemma, form=form, item=""))
        return invented
