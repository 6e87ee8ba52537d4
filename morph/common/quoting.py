"""Overrides that survive both Hydra's parser and a shell."""

import re
import shlex

from hydra.core.override_parser.types import Quote, QuotedString


def override(key: str, value: str) -> str:
    return f"{key}={QuotedString(value, Quote.single).with_quotes()}".replace("${", "\\${")


def for_shell(argument: str) -> str:
    """Double quotes are easier to read around Hydra's single ones, where nothing in them would expand."""
    return f'"{argument}"' if "'" in argument and not re.search(r'["$`\\!]', argument) else shlex.quote(argument)
