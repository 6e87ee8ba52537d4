"""How a table is presented."""

from typing import NamedTuple


class Entry(NamedTuple):
    title: str
    caption: str  # How to read it.
    key: str = ""  # The columns that matter most, in order, with spaces between; * is a wildcard. By default, all.
    open: bool = False  # Whether the page shows it before it is asked to.
