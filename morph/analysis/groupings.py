"""The groupings that `score` and `audit` offer, which take no Hydra configuration."""

from collections.abc import Callable, Sequence

from morph.data import groups
from morph.data.examples import Example
from morph.languages.japanese import verb_types

GROUPINGS: dict[str, Callable[[Example], str]] = {
    "column": groups.column,
    "japanese_past": verb_types.label,
    "tags": groups.tags,
    "pattern": groups.pattern,
}


def default_grouping(examples: Sequence[Example]) -> str:
    if any(example.group for example in examples):
        return "column"
    if verb_types.applies_to(examples):
        return "japanese_past"
    return "tags" if len({example.tags for example in examples}) > 1 else "pattern"
