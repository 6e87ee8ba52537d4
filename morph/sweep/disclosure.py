"""What may leave the machine for W&B, and under which keys. Whatever is not listed here stays."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

from anyascii import anyascii

from morph.common.errors import MorphError, without_folders
from morph.common.storage import is_missing

MOST_GROUPS_AS_KEYS = 20
# For W&B's client: no host name, paths, hardware, console or code.
PRIVATE: dict[str, Any] = {
    "host": "",
    "username": "",
    "program": "morph",
    "program_abspath": "morph",
    "program_relpath": "morph",
    "console": "off",
    "save_code": False,
    "disable_code": True,
    "disable_git": True,
    "x_disable_meta": True,
    "x_disable_stats": True,
    "x_disable_machine_info": True,
    "x_save_requirements": False,
}
# The text columns that name a condition or a set of words. Others may quote training words, or name a GPU.
_NAMES = {
    *("condition", "baseline", "model", "ablation", "recipe", "remedy", "script", "split", "groups", "data", "system"),
    *("group", "on", "scope", "subset", "partition", "taxonomy", "error_class", "earlier_class"),
    *("ending", "beginning", "contains", "change", "tags", "feature", "column"),
}
_MISSED_WORDS = {"item", "lemma", "gold", "prediction"}

Table = tuple[list[str], list[list[object]]]


def key_part(name: str) -> str:
    """W&B sorts and filters only by keys of letters, digits and underscores, so group 4-2 is `4_2`."""
    return re.sub(r"\W+", "_", anyascii(name)).strip("_") or "_"


def metrics(logged: Mapping[str, float]) -> dict[str, float]:
    """Keys such as `dev/accuracy/GROUP` are kept only for a few groups. An undefined figure is left out, never 0."""
    paths = {key: key.split("/", 2) for key in logged}
    groups = {path[2] for path in paths.values() if len(path) == 3}
    are_few = len(set(map(key_part, groups))) == len(groups) <= MOST_GROUPS_AS_KEYS
    return {
        "/".join(map(key_part, path)): logged[key]
        for key, path in paths.items()
        if (len(path) < 3 or are_few) and not is_missing(logged[key])
    }


def group_table(logged: Mapping[str, float]) -> Table:
    """A row for each group, with columns such as `test_accuracy`."""
    by_group: dict[str, dict[str, float]] = defaultdict(dict)
    for key, value in logged.items():
        if len(path := key.split("/", 2)) == 3:
            by_group[path[2]][f"{path[0]}_{path[1]}"] = value
    columns = list(dict.fromkeys(column for own in by_group.values() for column in own))
    return ["group", *columns], [[group, *map(own.get, columns)] for group, own in by_group.items()]


def table(key: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Table | None:
    """Its numbers and names. The only tables of words that leave are those of missed test words."""
    is_of_errors = key.endswith("/errors")
    if "lemma" in columns and not is_of_errors:
        return None
    allowed = _NAMES | _MISSED_WORDS if is_of_errors else _NAMES
    cells = [[None if is_missing(cell) else cell for cell in row] for row in rows]
    kept = [
        index
        for index, column in enumerate(columns)
        if column in allowed or all(isinstance(row[index], Real | None) for row in cells)
    ]
    return [columns[index] for index in kept], [[row[index] for index in kept] for row in cells]


def config(given: Mapping[str, Any]) -> dict[str, Any]:
    """Without the GPU's name."""
    if "provenance" not in given:
        return dict(given)
    device = "cpu" if given["provenance"].get("device") == "cpu" else "gpu"
    return {**given, "provenance": given["provenance"] | {"device": device}}


def failure(error: Exception) -> str:
    """The first line of morph's own reason. Further lines, and another library's message, might quote anything."""
    return without_folders(str(error).partition("\n")[0]) if isinstance(error, MorphError) else type(error).__name__
