"""The groupings that `score` and `audit` offer, which take no Hydra configuration."""

from collections.abc import Callable, Sequence

from morph.common.errors import MorphError
from morph.data import groups
from morph.data.dataset import function
from morph.data.examples import Example
from morph.languages import LANGUAGES, check_grouping, language_of

_GENERAL = {"column": groups.column, "tags": groups.tags, "pattern": groups.pattern}
_NAMES = [*_GENERAL, *(name for language in LANGUAGES for name in language.groupings)]
CHOICES = f"{', '.join(_NAMES)}, the name of a further column, or your own function as MODULE.FUNCTION"


def default_grouping(examples: Sequence[Example]) -> str:
    if any(example.group for example in examples):
        return "column"
    general = "tags" if len({example.tags for example in examples}) > 1 else "pattern"
    return next(iter(language_of(examples).groupings), general)


def grouping(name: str, examples: Sequence[Example]) -> Callable[[Example], str]:
    """The function that `--groups name` stands for, if it suits these examples."""
    if name in _GENERAL:
        return _GENERAL[name]
    if any(name in dict(example.extra) for example in examples):
        return lambda example: dict(example.extra).get(name, groups.UNLABELLED)
    for language in LANGUAGES:
        if name in language.groupings:
            check_grouping(name, examples)
            return language.groupings[name]
    if "." not in name and ":" not in name:
        raise MorphError(f"--groups {name}: choose {CHOICES}")
    own = function(name)

    def group(example: Example) -> str:
        try:
            return str(own(example))
        except Exception as error:
            raise MorphError(f"{example.place}: --groups {name} failed on {example.lemma}: {error!r}") from error

    return group
