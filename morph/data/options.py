"""How to read a file, where the file alone does not settle it."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class ReadOptions:
    """The options know what the user calls them, so that a message can name the one to give.

    >>> ReadOptions(prefix="--prediction-").name("encoding")
    '--prediction-encoding'
    """

    encoding: str | None = None
    sheet: str | None = None
    columns: Mapping[str, int | str] = field(default_factory=dict)  # A role's header name, or its number from 1.
    prefix: str = "--"  # Or "--prediction-", or "data." in training; empty for a file that takes no options.

    def name(self, option: str) -> str:
        return self.prefix + option if self.prefix else "this file takes no such option"

    def mapping(self, **columns: int | str) -> str:
        """What to type for these columns."""
        if self.prefix.startswith("--"):
            return f"{self.name('columns')} " + ",".join(f"{role}={column}" for role, column in columns.items())
        pairs = ",".join(f"{role}:{column}" for role, column in columns.items())
        return f'"{self.name("columns")}={{{pairs}}}"'
