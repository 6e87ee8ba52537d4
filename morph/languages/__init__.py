"""What morph knows about languages. Other packages ask here, and name none themselves."""

import re
from collections.abc import Sequence

from morph.common.errors import MorphError
from morph.data.examples import Example
from morph.languages.japanese.language import Japanese
from morph.languages.language import Credit, Language

__all__ = ["LANGUAGES", "Credit", "Language", "check_grouping", "language_name", "language_of"]

LANGUAGES = (Japanese(), Language())  # The general one fits anything, so it comes last.

# A code alone, or as a shared task's file has it. dev, trn and tst are languages too, but hardly here.
_TASK_NAME = re.compile(r"(?!dev|trn|tst)([a-z]{3})(?:[._-](?:trn|train|dev|tst|test|gold|large|small|\d+))*")
_TASK_CODES = {"jap": "jpn"}


def language_of(examples: Sequence[Example]) -> Language:
    """The language that fits these examples, or the general one.

    >>> language_of([Example("かく", "かいた")]).name
    'Japanese'
    """
    return next(language for language in LANGUAGES if language.fits(examples))


def check_grouping(name: str, examples: Sequence[Example]) -> None:
    """Refuse a language's own grouping for other words, most of which it could only call unclassified."""
    for language in LANGUAGES:
        if name in language.groupings and not language.fits(examples):
            raise MorphError(
                f"the groups {name} are for {language.name}, and fit under half of these words, "
                f"such as those at {examples[0].place}; choose tags or pattern"
            )


def language_name(data: str) -> str:
    """The language that a data set is named after by its ISO 639-3 code, or an empty string.

    >>> language_name("deu"), language_name("pol.gold"), language_name("nouns.tsv")
    ('German', 'Polish', '')
    """
    import pycountry  # Slow to import, and few commands need it.

    named = _TASK_NAME.fullmatch(data)
    language = named and pycountry.languages.get(alpha_3=_TASK_CODES.get(named[1], named[1]))
    return language.name.removesuffix(" (macrolanguage)") if language else ""
