"""The simple conditions from which the search builds slices."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from morph.data.examples import Example
from morph.data.letters import sounds
from morph.data.patterns import KINDS
from morph.data.slices import change_names, lemma_conditions, number, unclear_numbers
from morph.data.tags import features

_QUANTILES = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98)


def holders_by_condition(examples: Sequence[Example], fewest: int) -> dict[tuple[str, str], list[int]]:
    """The places of the examples that meet each condition, a field of a slice with its value. Plainest first."""
    holders: dict[tuple[str, str], list[int]] = defaultdict(list)
    by_lemma = {lemma: lemma_conditions(lemma) for lemma in {example.lemma for example in examples}}
    for place, example in enumerate(examples):
        for condition in (*by_lemma[example.lemma], *_cell_conditions(example)):
            holders[condition].append(place)
    holders |= {("column", condition): places for condition, places in _thresholds(examples)}
    common = [condition for condition, places in holders.items() if len(places) >= fewest]
    return {condition: holders[condition] for condition in sorted(common, key=_clumsiness)}


def _cell_conditions(example: Example) -> Iterator[tuple[str, str]]:
    yield from (("change", name) for name in change_names(example.lemma, example.form))
    yield from (("feature", feature) for feature in set(features(example.tags)))
    yield from (("column", f"{name}={value}") for name, value in example.extra)
    yield "tags", example.tags


def _thresholds(examples: Sequence[Example]) -> Iterator[tuple[str, list[int]]]:
    """For each column of numbers, the words up to and above some of its quantiles."""
    columns: dict[str, np.ndarray] = defaultdict(lambda: np.full(len(examples), np.nan))
    for place, example in enumerate(examples):
        for name, text in example.extra:
            columns[name][place] = number(text)
    unclear = unclear_numbers(examples)
    for name, values in columns.items():
        if name not in unclear and len(np.unique(finite := values[np.isfinite(values)])) > 2:
            for limit in np.unique(np.quantile(finite, _QUANTILES, method="lower")).tolist():
                text = repr(limit).removesuffix(".0")
                yield f"{name}<={text}", np.flatnonzero(values <= limit).tolist()
                yield f"{name}>{text}", np.flatnonzero(values > limit).tolist()


def _clumsiness(condition: tuple[str, str]) -> tuple[object, ...]:
    """Of conditions that hold for the same words, the search takes the first."""
    field, value = condition
    return KINDS.index(value) if value in KINDS else -1, len(sounds(value.strip("-"))), len(value), field, value
