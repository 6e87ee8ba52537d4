"""Checks that a learner makes before a sweep starts: of its libraries and its options."""

from importlib.util import find_spec
from typing import TypeVar

from pydantic import ValidationError

from morph.common.errors import MorphError
from morph.data.settings import Section

Options = TypeVar("Options", bound=Section)


def require(library: str, extra: str) -> None:
    """Refuse if `library` is missing, without taking the time to import it."""
    if find_spec(library) is None:
        raise MorphError(f"the library {library} is missing; install it with: pip install 'morph-inflection[{extra}]'")


def checked(section: type[Options], **options: object) -> Options:
    try:
        return section(**options)
    except ValidationError as error:  # Its own text quotes the value, which might be a key.
        problem = error.errors()[0]
        raise MorphError(f"model.{problem['loc'][0]}: {problem['msg'].removeprefix('Value error, ')}") from None
