"""Morphological tag bundles."""

import re
from functools import lru_cache

NO_TAGS = "_"

_TOKEN = re.compile(r"[()]|[^;,|()\s]+")
_BUNDLE = re.compile(r"_|\S*[;=]\S*( \S+)*|\d?[A-Z][A-Z0-9.,:+/|(){}_*?-]*")


@lru_cache(maxsize=4096)
def features(tags: str) -> tuple[str, ...]:
    """The bundle as an unordered set. Nested features keep their path, so NOM(PL) and ACC(PL) stay apart."""
    path: list[str] = []
    found: set[str] = set()
    previous = ""
    for token in _TOKEN.findall(tags):
        if token == "(":
            path.append(previous)
        elif token == ")":
            path = path[:-1]
        elif token != NO_TAGS:
            found.add("/".join([*path, token]))
            previous = token
    return tuple(sorted(found))


def looks_like_tags(text: str) -> bool:
    return _BUNDLE.fullmatch(text) is not None
