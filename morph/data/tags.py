"""Morphological tag bundles."""

import re
from functools import lru_cache

NO_TAGS = "_"

_TOKEN = re.compile(r"[()]|[^;,|()\s]+")
_BUNDLE = re.compile(r"_|\S*[;=]\S*( \S+)*|\d?[A-Z][A-Z0-9.,:+/|(){}_*?-]*")
_PLAIN_BUNDLE = re.compile(r"[A-Z][^\s;a-z]*(;[^\s;]+)+|\w+=[^\s=,|]+([,|]\w+=[^\s=,|]+)+")


@lru_cache(maxsize=4096)
def features(tags: str) -> tuple[str, ...]:
    """What makes a bundle: its features, whose order does not matter, though a repeat does (PRF;PRF is not PRF).

    Nested features keep their path, so NOM(PL) and ACC(PL) stay apart.

    >>> features("V;PST;NOM(PL)")
    ('NOM', 'NOM/PL', 'PST', 'V')
    """
    path: list[str] = []
    found: list[str] = []
    previous = ""
    for token in _TOKEN.findall(tags):
        if token == "(":
            path.append(previous)
        elif token == ")":
            path = path[:-1]
        elif token != NO_TAGS:
            found.append("/".join([*path, token]))
            previous = token
    return tuple(sorted(found))


def looks_like_tags(text: str) -> bool:
    """True of PL too, though that could as well be a class label."""
    return _BUNDLE.fullmatch(text) is not None


def plainly_tags(text: str) -> bool:
    """Several features, as in V;PST or pos=N,num=PL, which nothing but a bundle looks like."""
    return _PLAIN_BUNDLE.fullmatch(text) is not None
