"""Overrides that survive both Hydra's parser and a shell."""

import re
import shlex
from collections.abc import Sequence


def override(key: str, value: str | Sequence[str]) -> str:
    """An override that Hydra reads as this very text, or list of texts: `override("study", "1_2")` is `study='1_2'`."""
    return f"{key}={_quoted(value)}" if isinstance(value, str) else f"{key}=[{','.join(map(_quoted, value))}]"


def _quoted(value: str) -> str:
    # Hydra takes a backslash as an escape only before `${`, before a quote and at the end.
    value = re.sub(r"(\\*)\$\{", r"\1\1\\${", value)
    value = re.sub(r"(\\*)('|\Z)", r"\1\1\2", value).replace("'", "\\'")
    return f"'{value}'"


def for_shell(argument: str) -> str:
    """Double quotes are easier to read around Hydra's single ones, where nothing in them would expand."""
    return f'"{argument}"' if "'" in argument and not re.search(r'["$`\\!]', argument) else shlex.quote(argument)
