"""Overrides that survive both Hydra's parser and a shell."""

import re
import shlex


def override(key: str, value: str) -> str:
    """An override that Hydra reads as this very text: `override("study", "1_2")` is `study='1_2'`."""
    # Hydra takes a backslash as an escape only before `${`, before a quote and at the end.
    value = re.sub(r"(\\*)\$\{", r"\1\1\\${", value)
    value = re.sub(r"(\\*)('|\Z)", r"\1\1\2", value).replace("'", "\\'")
    return f"{key}='{value}'"


def for_shell(argument: str) -> str:
    """Double quotes are easier to read around Hydra's single ones, where nothing in them would expand."""
    return f'"{argument}"' if "'" in argument and not re.search(r'["$`\\!]', argument) else shlex.quote(argument)
